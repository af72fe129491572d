"""Where LangGraph keeps its bookmarks. They can be lost at any time: `repair` makes a place for new ones."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from supplier_agent.store.database import Database, checkpoints_are_sound, clear_for_checkpoints
from supplier_agent.store.engines import DRIVER_OPTIONS, connect_sqlite, journal_mode


class Checkpoints(Protocol):
    saver: BaseCheckpointSaver[Any]

    def repair(self) -> None: ...

    def close(self) -> None: ...


def _serializer() -> JsonPlusSerializer:
    """Make a serializer that takes no custom types: a tampered checkpoint must not be able to run code."""
    return JsonPlusSerializer(allowed_msgpack_modules=None)


class SqliteCheckpoints:
    def __init__(self, database: Database, path: Path) -> None:
        self._database, self._path = database, path
        self._saver = SqliteSaver(self._connect(), serde=_serializer())
        self._saver.is_setup = True  # Or its first use would switch the file to WAL.
        self.saver: BaseCheckpointSaver[Any] = self._saver

    def repair(self) -> None:
        fresh = self._connect()
        with self._saver.lock:
            self._saver.conn.close()
            self._saver.conn = fresh

    def close(self) -> None:
        self._saver.conn.close()

    def _connect(self) -> sqlite3.Connection:
        with self._database.write():  # The ledger's lock makes processes that start together take turns.
            if not checkpoints_are_sound(self._path):
                self._path.unlink(missing_ok=True)
                with closing(connect_sqlite(self._path)) as connection:
                    SqliteSaver(connection).setup()
                    connection.execute(f"PRAGMA journal_mode={journal_mode()}").fetchall()
        return connect_sqlite(self._path)


class PostgresCheckpoints:
    def __init__(self, database: Database) -> None:
        from langgraph.checkpoint.postgres import PostgresSaver
        from psycopg.rows import dict_row
        from psycopg_pool import ConnectionPool

        _, options = database.engine.dialect.create_connect_args(database.engine.url)
        options = {name: value for name, value in options.items() if name != "context"}
        self._options: dict[str, Any] = options | DRIVER_OPTIONS | {"autocommit": True, "row_factory": dict_row}
        self._pool: ConnectionPool[Any] = ConnectionPool(kwargs=self._options, min_size=1, timeout=5, open=False)
        self.saver: BaseCheckpointSaver[Any] = PostgresSaver(self._pool, serde=_serializer())
        self._set_up()
        self._pool.open()

    def repair(self) -> None:
        self._set_up()
        self._pool.check()

    def close(self) -> None:
        self._pool.close()

    def _set_up(self) -> None:
        import psycopg
        from langgraph.checkpoint.postgres import PostgresSaver

        connection: psycopg.Connection[Any]
        with psycopg.connect(**self._options) as connection, connection.transaction():
            clear_for_checkpoints(connection)
            saver = PostgresSaver(connection)
            # One transaction, since behind a pooler no lock outlasts it. There an index cannot be built concurrently.
            saver.MIGRATIONS = [step.replace(" CONCURRENTLY", "") for step in saver.MIGRATIONS]
            saver.setup()
