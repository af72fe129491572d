"""The vault's rows. Nothing here can read them: `payables/vault.py` encrypts and decrypts."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from supplier_agent.store.database import after_commit, put, put_new
from supplier_agent.store.schema import vault, vault_terms

_AT_ONCE = 500
_ANY_KEY_ID = select(vault.c.key_id).limit(1)


class Row(NamedTuple):
    id: str
    supplier: str
    key_id: str
    sealed: bytes


def key_in_use(connection: Connection) -> str | None:
    """Name the key of the rows, if there are any. A rotation changes them all in one transaction."""
    return connection.execute(_ANY_KEY_ID).scalar()


def count_rows(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(vault)) or 0


def put_row(connection: Connection, row: Row, terms: Iterable[str]) -> None:
    put(connection, vault, row._asdict())
    for term in terms:
        put_new(connection, vault_terms, {"term": term, "id": row.id})


def rows_by_id(connection: Connection, ids: Sequence[str]) -> Iterator[Row]:
    for start in range(0, len(ids), _AT_ONCE):
        found = connection.execute(select(vault).where(vault.c.id.in_(ids[start : start + _AT_ONCE]))).all()
        yield from map(Row._make, found)


def all_rows(connection: Connection) -> Iterator[Row]:
    """Yield every row, a few at a time, since some are files. The caller may rewrite them meanwhile."""
    ids = connection.scalars(select(vault.c.id)).all()
    for start in range(0, len(ids), 20):
        yield from rows_by_id(connection, ids[start : start + 20])


def ids_with_terms(connection: Connection, terms: Sequence[str]) -> list[str]:
    return sorted(set(connection.scalars(select(vault_terms.c.id).where(vault_terms.c.term.in_(terms)))))


def delete_row(connection: Connection, row_id: str) -> None:
    connection.execute(vault.delete().where(vault.c.id == row_id))


def delete_rows(connection: Connection, ids: Sequence[str]) -> None:
    connection.execute(vault_terms.delete().where(vault_terms.c.id.in_(ids)))
    connection.execute(vault.delete().where(vault.c.id.in_(ids)))


def delete_supplier(connection: Connection, supplier: str) -> int:
    theirs = vault.c.supplier == supplier
    connection.execute(vault_terms.delete().where(vault_terms.c.id.in_(select(vault.c.id).where(theirs))))
    count = connection.execute(vault.delete().where(theirs)).rowcount
    if count:
        leave_no_copy(connection)
    return count


def delete_all(connection: Connection) -> int:
    begin_rewrite(connection)
    return connection.execute(vault.delete()).rowcount


def begin_rewrite(connection: Connection) -> None:
    """Keep everyone else out of the vault until this transaction ends, and empty the index."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql("LOCK TABLE vault, vault_terms IN ACCESS EXCLUSIVE MODE")
    connection.execute(vault_terms.delete())


def leave_no_copy(connection: Connection) -> None:
    """Clear SQLite's files of what this transaction deletes or replaces.

    `secure_delete` is not enough: a row that once moved to another page may have left a copy in its old one. So the
    tables are emptied, which clears every page of theirs, and filled again.
    """
    if connection.dialect.name != "sqlite":
        return
    for name in (vault.name, vault_terms.name):
        connection.exec_driver_sql(f"CREATE TABLE kept AS SELECT * FROM {name}")
        connection.exec_driver_sql(f"DELETE FROM {name}")
        connection.exec_driver_sql(f"INSERT INTO {name} SELECT * FROM kept")
        connection.exec_driver_sql("DROP TABLE kept")
    after_commit(connection, partial(_empty_log, connection))


def _empty_log(connection: Connection) -> None:
    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
