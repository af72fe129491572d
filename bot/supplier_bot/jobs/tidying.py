"""Clears away what is kept only for a time."""

from supplier_agent.store.database import Database
from supplier_agent.store.queue.receipts import forget_old
from supplier_agent.store.tokens import forget_expired


def tidy(database: Database) -> None:
    with database.write() as connection:
        forget_old(connection)
        forget_expired(connection)
