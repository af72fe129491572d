"""The sanctions lists as they were last loaded."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from supplier_agent.store.database import put
from supplier_agent.store.schema import sanctions_lists as table

_LISTS = select(table).where(table.c.entries > 0).order_by(table.c.source)
_HEADS = _LISTS.with_only_columns(*(column for column in table.c if column.name != "data"))


@dataclass(frozen=True)
class StoredList:
    source: str
    list_date: str
    hash: str
    entries: int
    loaded_at: float
    data: bytes = b""


def lists_in_force(connection: Connection, *, with_data: bool = False) -> list[StoredList]:
    return [StoredList(*row) for row in connection.execute(_LISTS if with_data else _HEADS)]


def lists_named(connection: Connection, sources: list[str]) -> list[StoredList]:
    return [StoredList(*row) for row in connection.execute(select(table).where(table.c.source.in_(sources)))]


def put_list(connection: Connection, stored: StoredList) -> None:
    put(connection, table, vars(stored))
