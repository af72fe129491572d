"""Connecting to SQLite or PostgreSQL."""

import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from supplier_agent.text.errors import SetupError

STORE_FAULTS = (SQLAlchemyError, SetupError)
_BUSY_SECONDS = 30
# A dead server must be noticed in seconds, or health checks and acknowledgements hang.
_POSTGRES_DEFAULTS = {"connect_timeout": "3", "tcp_user_timeout": "10000", "keepalives_idle": "10"}
# A pooler such as PgBouncer may give each transaction another session, in which a prepared statement is unknown.
DRIVER_OPTIONS = {"prepare_threshold": None}


def journal_mode() -> str:
    """Choose WAL only where SQLite has mended the WAL-reset bug, which can lose commits."""
    version = sqlite3.sqlite_version_info
    backports = {(3, 44): 6, (3, 50): 7, (3, 51): 3}
    mended = version >= (3, 53) or version[2] >= backports.get(version[:2], 10**6)
    return "WAL" if mended else "DELETE"


def connect_sqlite(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, check_same_thread=False)
    connection.text_factory = lambda data: data.decode(errors="replace")  # A damaged cell must not stop a whole read.
    connection.execute(f"PRAGMA journal_mode={journal_mode()}")
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA secure_delete=ON")  # What is erased from the vault must leave the file.
    return connection


class OneConnection:
    """Lends a SQLite file's one connection. Threads queue here, which is quicker than SQLite's sleeping handler."""

    def __init__(self, path: Path) -> None:
        self.engine = create_engine("sqlite://", creator=lambda: connect_sqlite(path), poolclass=NullPool)
        self._connection: Connection | None = None
        # With one lock, a loop over many requests would take the connection back before any waiting thread has woken.
        self._next_in_line, self._in_use = threading.Lock(), threading.Lock()

    @contextmanager
    def lend(self) -> Iterator[Connection]:
        _wait_for(self._next_in_line)
        try:
            _wait_for(self._in_use)
        finally:
            self._next_in_line.release()
        try:
            connection = self._connection
            if connection is None or connection.closed or connection.invalidated:
                connection = self._connection = self.engine.connect()
            yield connection
        finally:
            self._in_use.release()

    def close(self) -> None:
        """Close the connection. One that is in use is closed when its borrower drops it."""
        connection, self._connection = self._connection, None
        if connection and self._in_use.acquire(blocking=False):
            connection.close()
            self._in_use.release()


def _wait_for(turn: "threading.Lock") -> None:
    if not turn.acquire(timeout=_BUSY_SECONDS):
        raise PoolTimeout("it has been busy for too long")


def postgres_url(text: str) -> URL:
    try:
        if re.match(r"postgres(ql)?(\+\w+)?://", text, re.IGNORECASE):
            url = make_url(text)
            return url.set(drivername="postgresql+psycopg", query=_POSTGRES_DEFAULTS | dict(url.query))
    except (ArgumentError, ValueError):
        pass
    raise SetupError("DATABASE_URL must look like postgresql://user:password@host/name. Leave it empty for SQLite.")


def postgres_engine(text: str) -> Engine:
    """Make a pool in which, as on SQLite, only BEGIN opens a transaction."""
    pool = {"pool_size": 12, "max_overflow": 0, "pool_timeout": 10}
    try:
        return create_engine(postgres_url(text), isolation_level="AUTOCOMMIT", connect_args=DRIVER_OPTIONS, **pool)
    except ImportError:
        raise SetupError(
            "PostgreSQL needs the extra `postgres`: in the clone, run `pip install '.[postgres]'`."
        ) from None


def database_fault(error: BaseException) -> SetupError | None:
    """Put a driver's error in words. SQLAlchemy's own message would quote the statement."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    if isinstance(cause, sqlite3.Error):
        remedy = "Check that DATA_DIR is writable and has free space, or restore a backup."
    elif isinstance(cause, PoolTimeout) or type(cause).__module__.startswith("psycopg"):
        remedy = "Check DATABASE_URL, and that the server is running and has free space."
    else:
        return None
    return SetupError(f"The database cannot be used: {str(cause).strip().partition(chr(10))[0]}. {remedy}")
