"""What each command came to and what the webhook was handed, so that a repeat after a crash changes nothing."""

import time
from typing import Any

from sqlalchemy import Connection, bindparam, select

from supplier_agent.store.database import Database, lock, put_new
from supplier_agent.store.schema import announcements, counters, jobs, receipts

KEEP_SECONDS = 30 * 86400
_RESULT = select(receipts.c.result).where(receipts.c.key == bindparam("key"))
_WEBHOOK_SINCE = counters.c.name == "webhook_since"


def recall(connection: Connection, key: str | None) -> dict[str, Any] | None:
    if key is None:
        return None
    lock(connection, key)
    result: dict[str, Any] | None = connection.scalar(_RESULT, {"key": key})
    return result


def remember(connection: Connection, key: str | None, result: dict[str, Any]) -> bool:
    """False if the key was there already."""
    return key is not None and put_new(connection, receipts, {"key": key, "result": result, "at": time.time()})


def forget_old(connection: Connection) -> None:
    """Slack replays nothing for so long. A receipt whose job is still queued stays."""
    old = receipts.c.at < time.time() - KEEP_SECONDS
    connection.execute(receipts.delete().where(old, receipts.c.key.not_in(select(jobs.c.key))))


def switch_webhook_on(database: Database) -> float:
    """Gives the time when it was switched on, which a restart does not change."""
    with database.write() as connection:
        put_new(connection, counters, {"name": "webhook_since", "value": time.time()})
        return float(connection.execute(select(counters.c.value).where(_WEBHOOK_SINCE)).scalar_one())


def switch_webhook_off(database: Database) -> None:
    with database.write() as connection:
        connection.execute(counters.delete().where(_WEBHOOK_SINCE))


def is_first_announcement(connection: Connection, message_id: str) -> bool:
    return put_new(connection, announcements, {"id": message_id})
