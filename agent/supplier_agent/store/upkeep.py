"""Shows whether the database takes a write and is served, and clears away what is kept only for a time."""

import time

from sqlalchemy import select

from supplier_agent.store.database import Database, put
from supplier_agent.store.queue.receipts import forget_old
from supplier_agent.store.schema import counters
from supplier_agent.store.tokens import forget_expired

BEAT_SECONDS = 2
_SERVED = counters.c.name == "served_at"


def probe(database: Database) -> None:
    with database.write() as connection:
        put(connection, counters, {"name": "health", "value": time.time()})


def mark_served(database: Database) -> None:
    with database.write() as connection:
        put(connection, counters, {"name": "served_at", "value": time.time()})


def mark_stopped(database: Database) -> None:
    with database.write() as connection:
        connection.execute(counters.delete().where(_SERVED))


def is_served(database: Database) -> bool:
    """Says whether a bot runs on this store. One that was killed leaves its mark, so a mark counts once it moves."""

    def mark() -> object:
        with database.read() as connection:
            return connection.scalar(select(counters.c.value).where(_SERVED))

    first, deadline = mark(), time.monotonic() + 3 * BEAT_SECONDS
    while first and time.monotonic() < deadline:
        time.sleep(0.1)
        if (now := mark()) != first:
            return now is not None
    return False


def tidy(database: Database) -> None:
    with database.write() as connection:
        forget_old(connection)
        forget_expired(connection)


def note_port(database: Database, port: int) -> None:
    """Keep the port on which the bot listens, for the links that other processes make."""
    with database.write() as connection:
        put(connection, counters, {"name": "port", "value": port})


def served_port(database: Database) -> int | None:
    with database.read() as connection:
        port = connection.scalar(select(counters.c.value).where(counters.c.name == "port"))
    return int(port) if port else None
