"""What each command came to, kept so that a repeat after a crash or a replay changes nothing."""

import time
from typing import Any

from sqlalchemy import Connection, bindparam, select

from supplier_agent.store.database import lock, put_new
from supplier_agent.store.schema import jobs, receipts

KEEP_SECONDS = 30 * 86400
_RESULT = select(receipts.c.result).where(receipts.c.key == bindparam("key"))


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
