"""Which outcomes were handed to the webhook, and since when it is on."""

import time

from sqlalchemy import Connection, select

from supplier_agent.store.database import Database, put_new
from supplier_agent.store.schema import announcements, counters

_SINCE = counters.c.name == "webhook_since"


def switch_on(database: Database) -> float:
    """When it was switched on, which a restart does not change."""
    with database.write() as connection:
        put_new(connection, counters, {"name": "webhook_since", "value": time.time()})
        return float(connection.execute(select(counters.c.value).where(_SINCE)).scalar_one())


def switch_off(database: Database) -> None:
    with database.write() as connection:
        connection.execute(counters.delete().where(_SINCE))


def is_first(connection: Connection, message_id: str) -> bool:
    return put_new(connection, announcements, {"id": message_id})
