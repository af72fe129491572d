"""Shows whether the database still takes a write, and clears away what is kept only for a time."""

import time

from supplier_agent.store.database import Database, put
from supplier_agent.store.queue.receipts import forget_old
from supplier_agent.store.schema import counters
from supplier_agent.store.tokens import forget_expired


def probe(database: Database) -> None:
    with database.write() as connection:
        put(connection, counters, {"name": "health", "value": time.time()})


def tidy(database: Database) -> None:
    with database.write() as connection:
        forget_old(connection)
        forget_expired(connection)
