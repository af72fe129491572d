"""How far something outside has been read. Without its cursor, it is read again from the start."""

from datetime import UTC, datetime

from sqlalchemy import Connection, select

from supplier_agent.store.database import put
from supplier_agent.store.schema import counters


def cursor(connection: Connection, name: str) -> datetime | None:
    value = connection.scalar(select(counters.c.value).where(counters.c.name == f"cursor:{name}"))
    return None if value is None else datetime.fromtimestamp(value, UTC)


def move_cursor(connection: Connection, name: str, to: datetime) -> None:
    put(connection, counters, {"name": f"cursor:{name}", "value": to.timestamp()})
