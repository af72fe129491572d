"""Transactions, locks and migrations, alike on SQLite and PostgreSQL."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import Connection as Connection
from sqlalchemy import Executable, Row, Select, Table, inspect, text, tuple_
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

from supplier_agent.store.engines import OneConnection, connect_sqlite, postgres_engine
from supplier_agent.store.schema import REVISION, TRUTH, metadata
from supplier_agent.text.errors import SetupError

# The server ends a transaction whose replica hangs or vanishes, which would otherwise hold its lock for hours.
_LOCK = text("SELECT set_config('idle_in_transaction_session_timeout', '10s', true), pg_advisory_xact_lock(:number)")
CHECKPOINTS = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")  # LangGraph's tables in PostgreSQL.
_DISK_FULL = {"sqlstate": "53100", "sqlite_errorname": "SQLITE_FULL"}


class Database:
    def __init__(self, location: Path | str) -> None:
        """Open and migrate the database. A path is a SQLite file, and a string is a PostgreSQL URL."""
        self.location = location
        self.is_sqlite = isinstance(location, Path)
        self._file = OneConnection(location) if isinstance(location, Path) else None
        self.engine = self._file.engine if self._file else postgres_engine(str(location))
        self.last_full = float("-inf")  # When there was last no room for a write, on the monotonic clock.
        self._migrate()

    def read(self) -> AbstractContextManager[Connection]:
        return self._file.lend() if self._file else self.engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Open a transaction. Call `lock` before reading anything that the write depends on."""
        callbacks: list[Callable[[], None]] = []
        try:
            with self.read() as connection:
                connection.info["after_commit"] = callbacks
                try:
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
                    yield connection
                    connection.commit()
                except BaseException:
                    connection.close()  # That rolls back, even after a commit that failed.
                    raise
                for callback in callbacks:
                    callback()
        except DBAPIError as error:
            if any(getattr(error.orig, name, None) == code for name, code in _DISK_FULL.items()):
                self.last_full = time.monotonic()
            raise

    def pages(
        self, query: Select[*tuple[Any, ...]], size: int, after: tuple[object, ...] = ("",)
    ) -> Iterator[Sequence[Row[*tuple[Any, ...]]]]:
        """Read a page at a time, so that memory stays flat and the bot can write in between.

        The rows are ordered by their first columns, as many as `after` has values, which together must be unique.
        """
        order = list(query.selected_columns)[: len(after)]
        while True:
            with self.read() as connection:
                page = connection.execute(query.where(tuple_(*order) > after).order_by(*order).limit(size)).all()
            if page:
                yield page
            if len(page) < size:
                return
            after = tuple(page[-1][: len(after)])

    def rows(self, query: Select[*tuple[Any, ...]], size: int, after: tuple[object, ...] = ("",)) -> Iterator[Any]:
        return chain.from_iterable(self.pages(query, size, after))

    def close(self) -> None:
        if self._file:
            self._file.close()
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.read() as connection:
            tables = set(inspect(connection).get_table_names())
            if tables.issuperset(metadata.tables) and _revision(connection) == REVISION:
                return
        from alembic import command
        from alembic.config import Config

        with self.write() as connection:
            lock(connection, "migrations")
            if _revision(connection) > REVISION:
                raise SetupError("The database was written by a newer supplier-bot. Upgrade this one.")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
            command.upgrade(config, "head")
            if not all(inspect(connection).has_table(table.name) for table in TRUTH):
                raise SetupError("The ledger's tables are missing from the database. Restore a backup.")
            metadata.create_all(connection)  # Any other table can be made again if it was dropped.


def _revision(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")) or "")


def checkpoints_are_sound(path: Path) -> bool:
    try:
        with closing(connect_sqlite(path)) as connection:
            connection.execute("SELECT task_path FROM checkpoints, writes LIMIT 1").fetchall()
            return bool(connection.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)])
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname in ("SQLITE_ERROR", "SQLITE_CORRUPT", "SQLITE_NOTADB"):
            return False
        raise


def clear_for_checkpoints(driver: Any) -> None:
    """Lock LangGraph's tables until this psycopg transaction ends, and drop them all if one is missing."""
    driver.execute("SELECT pg_advisory_xact_lock(%s)", [_lock_number("checkpoint tables")])
    tables = (*CHECKPOINTS, "checkpoint_migrations")
    if any(driver.execute("SELECT 1 WHERE to_regclass(%s) IS NULL", [name]).fetchone() for name in tables):
        driver.execute(f"DROP TABLE IF EXISTS {', '.join(tables)}")


def _lock_number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


def lock(connection: Connection, name: str) -> None:
    """Take a lock until the transaction ends. On SQLite a writer already holds the whole file."""
    if connection.dialect.name != "sqlite":
        connection.execute(_LOCK, {"number": _lock_number(name)})


def after_commit(connection: Connection, callback: Callable[[], None]) -> None:
    """Have this called once the transaction is stored. It must not ask for another connection."""
    connection.info["after_commit"].append(callback)


def insert(dialect: str, table: Table) -> sqlite.Insert:
    """Begin an INSERT that can say what happens on a conflict. Both dialects offer the same methods for that."""
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)  # type: ignore[return-value]


def put(connection: Connection, table: Table, row: dict[str, object]) -> None:
    """Insert the row, or replace the one with its primary key."""
    connection.execute(_put(connection.dialect.name, table), row)


def put_new(connection: Connection, table: Table, row: dict[str, object]) -> bool:
    """Insert the row unless its primary key is taken, and tell whether it was inserted."""
    return connection.execute(_put_new(connection.dialect.name, table), row).first() is not None


@cache
def _put(dialect: str, table: Table) -> Executable:
    statement = insert(dialect, table)
    others = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=others)


@cache
def _put_new(dialect: str, table: Table) -> Executable:
    return insert(dialect, table).on_conflict_do_nothing().returning(*table.primary_key)
