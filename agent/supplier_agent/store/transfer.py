"""Copying a whole store between SQLite and PostgreSQL, in flat memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Connection, Table, Text, cast, inspect, select, table

from supplier_agent.store.database import CHECKPOINTS, Database
from supplier_agent.store.derived.request_list import FINAL
from supplier_agent.store.schema import blobs, jobs, messages, metadata, requests


def snapshot(source: Database, path: Path) -> None:
    """Write the store as it stands at one instant to a new SQLite file, while others keep using it."""
    if isinstance(source.location, Path):
        with closing(sqlite3.connect(source.location, timeout=30)) as live, closing(sqlite3.connect(path)) as copy:
            copy.execute("PRAGMA synchronous=OFF")  # Writers may be waiting; the caller syncs the file afterwards.
            live.backup(copy)
        return
    with closing(Database(path)) as target, target.write() as writing, source.engine.connect() as reading:
        _copy(reading.execution_options(isolation_level="REPEATABLE READ"), writing)


@contextmanager
def frozen(database: Database) -> Iterator[Connection]:
    """Open a transaction during which others can read the store, but not change it."""
    with database.write() as connection:
        if not database.is_sqlite:
            connection.exec_driver_sql(f"LOCK TABLE {', '.join(metadata.tables)} IN EXCLUSIVE MODE")
        yield connection


def replace_all(source: Connection, target: Connection) -> None:
    """Replace the target's contents. Leases and checkpoints describe work on the old ones, so both go."""
    for name in (*metadata.tables, *filter(inspect(target).has_table, CHECKPOINTS)):
        target.execute(table(name).delete())
    _copy(source, target)
    target.execute(jobs.update().values(owner=None, leased_until=0))


def doubt_open_cards(connection: Connection) -> list[str]:
    """Forget what the messages of open requests show, and name those requests."""
    still_open = select(requests.c.request_id).where(requests.c.status.not_in(FINAL))
    connection.execute(messages.update().where(messages.c.request_id.in_(still_open)).values(content=""))
    return list(connection.scalars(still_open))


def is_intact(path: Path) -> bool:
    """Tell whether SQLite finds the file whole. A file that is only busy or unreadable raises."""
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                return False
            [page_size] = connection.execute("PRAGMA page_size").fetchone()
            return bool(path.stat().st_size % page_size == 0)  # SQLite pads a last page that was cut short.
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return False
        raise


def _copy(source: Connection, target: Connection) -> None:
    """Copy every table through the drivers, JSON as text: a statement for each row is many times slower."""
    for each in metadata.sorted_tables:
        into = f"{each.name} ({', '.join(map(target.dialect.identifier_preparer.quote, each.c.keys()))})"
        cursor: Any
        with closing(target.connection.cursor()) as cursor:
            if target.dialect.name == "sqlite":
                cursor.executemany(f"INSERT INTO {into} VALUES ({', '.join('?' * len(each.c))})", _rows(source, each))
            else:
                with cursor.copy(f"COPY {into} FROM STDIN") as stream:
                    for row in _rows(source, each):
                        stream.write_row(row)


def _rows(source: Connection, each: Table) -> Iterator[tuple[Any, ...]]:
    query = select(*(cast(column, Text) if isinstance(column.type, JSON) else column for column in each.c))
    with source.execute(query.execution_options(yield_per=1 if each is blobs else 1000)) as rows:
        yield from map(tuple, rows)
