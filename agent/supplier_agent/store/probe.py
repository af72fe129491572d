"""A write that shows whether the database still takes any."""

import time

from supplier_agent.store.database import Database, put
from supplier_agent.store.schema import counters


def probe(database: Database) -> None:
    with database.write() as connection:
        put(connection, counters, {"name": "health", "value": time.time()})
