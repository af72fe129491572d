"""The backup format: a SQLite store, with one more table that marks it as finished and may hold its keys."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from supplier_agent.store.database import Database
from supplier_agent.store.ledger.streams import count_streams
from supplier_agent.store.transfer import is_intact, snapshot
from supplier_agent.store.vault import key_in_use
from supplier_agent.text.errors import InputError, SetupError

_SQLITE_HEADER = b"SQLite format 3\0"


@dataclass(frozen=True)
class Backup:
    database: Database
    made_at: str
    secret: str | None = field(repr=False)
    vault_secret: str | None = field(repr=False)


def write_backup(
    source: Database, path: Path, secret: str | None, vault_key: Callable[[str | None], str | None]
) -> int:
    """Write a backup, whole or not at all, that only its owner can read. Return the number of requests.

    `vault_key` is given the id of the key that the saved vault needs, and returns the secret to keep with it, if any.
    """
    if os.path.lexists(path):
        raise InputError(f"{path} already exists. Choose another name; nothing was overwritten.")
    try:
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=path.parent) as folder:
            draft = Path(folder, "store.db")
            draft.touch(mode=0o600)
            snapshot(source, draft)
            with closing(Database(draft)) as copy, copy.read() as connection:
                count = count_streams(connection, "request/")
                vault_secret = vault_key(key_in_use(connection))
            _mark(draft, secret, vault_secret)
            _publish(draft, path)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(
            f"Cannot write {path}: {cause}. Check that its folder exists, is writable and has free space."
        ) from None
    return count


@contextmanager
def open_backup(path: Path, scratch: Path) -> Iterator[Backup]:
    """Check the file, and bring it to this version's schema. Both are done on a copy in `scratch`."""
    not_a_backup = InputError(f"{path} is not a backup. Give a file that `supplier-bot backup` wrote.")
    with tempfile.TemporaryDirectory(prefix=".restore-", dir=scratch) as folder:
        copy = Path(folder, "store.db")
        with path.open("rb") as original, copy.open("wb") as out:
            if original.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER:
                raise not_a_backup
            out.write(_SQLITE_HEADER)
            shutil.copyfileobj(original, out)
        if not is_intact(copy):
            raise InputError(f"{path} is cut short or damaged. Copy it again, or use an earlier backup.")
        try:
            with closing(sqlite3.connect(copy)) as connection:
                connection.row_factory = sqlite3.Row
                [mark] = map(dict, connection.execute("SELECT * FROM backup"))
            made_at, secret = mark["made_at"], mark["signing_key"]
        except (sqlite3.OperationalError, ValueError, KeyError):
            raise not_a_backup from None
        try:
            database = Database(copy)
        except SetupError as error:
            raise InputError(f"{path} cannot be restored. {error}") from None
        with closing(database):
            yield Backup(database, made_at, secret, mark.get("vault_key"))


def _mark(draft: Path, secret: str | None, vault_secret: str | None) -> None:
    with closing(sqlite3.connect(draft)) as connection, connection:
        connection.execute("PRAGMA journal_mode=DELETE").fetchall()  # One file, with no log beside it.
        connection.execute("DROP TABLE IF EXISTS backup")  # An earlier backup may have been put in place by hand.
        connection.execute("CREATE TABLE backup (made_at TEXT NOT NULL, signing_key TEXT, vault_key TEXT)")
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        connection.execute("INSERT INTO backup VALUES (?, ?, ?)", (now, secret, vault_secret))


def _publish(draft: Path, path: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    try:
        path.hardlink_to(draft)  # Unlike a rename, it fails if the name was taken meanwhile.
    except OSError:
        if os.path.lexists(path):
            raise
        draft.rename(path)  # Network shares and memory sticks often have no links.
