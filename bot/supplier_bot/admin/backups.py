"""Backup, restore and the move to PostgreSQL: what goes where, and what happens to the keys. Nothing is discarded."""

import os
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from supplier_agent.payables.vault_keys import KEY_FILE, NEXT_KEY_FILE
from supplier_agent.store import vault
from supplier_agent.store.backup_file import open_backup, write_backup
from supplier_agent.store.database import Database
from supplier_agent.store.ledger.keys import SigningKey, write_secret
from supplier_agent.store.ledger.streams import count_streams, is_empty, open_ledger
from supplier_agent.store.transfer import doubt_open_cards, frozen, is_intact, replace_all
from supplier_agent.store.upkeep import is_served, mark_stopped
from supplier_agent.text.errors import Denied, SetupError
from supplier_bot.admin.signing_key import KEY
from supplier_bot.admin.vault import key_fault, key_on_disk
from supplier_bot.wiring import Runtime

LEDGER, CHECKPOINTS = "ledger.db", "checkpoints.db"
_SIDE_FILES = ("", "-wal", "-shm", "-journal")


@dataclass
class Done:
    requests: int = 0
    notes: list[str] = field(default_factory=list)  # What the operator should know or do next.


def back_up(run: Runtime, file: Path) -> tuple[Done, bool]:
    """Saves the store to the file, and says whether that holds the signing key."""
    # A scheduled backup that runs in the wrong folder must fail, not save nothing every night.
    if not run.has_store or is_empty(run.database):
        raise SetupError("There is no store to back up. Check DATA_DIR and DATABASE_URL, and the folder you are in.")
    open_ledger(run.database, run.read_key())  # A backup whose key is lost could not be restored.
    secret = _key_to_save(run)
    note = (
        "The file holds the ledger's signing key: keep it as you would a password."
        if secret
        else "The file does not hold the signing key. To restore it you need LEDGER_SIGNING_KEY: keep that safe too."
    )
    done = Done(_save(run, file), [note])
    if in_use := _vault_key_id(run):
        done.notes.append(
            "It also holds the vault and its key, so its holder can read suppliers' bank details."
            if key_on_disk(run, in_use)
            else key_fault(run) or "It holds the vault, but not its key: keep VAULT_KEY safe too."
        )
    return done, bool(secret)


def _save(run: Runtime, file: Path) -> int:
    return write_backup(run.database, file, _key_to_save(run), partial(key_on_disk, run))


def _key_to_save(run: Runtime) -> str | None:
    """Gives the signing key, unless it is a setting, which is never copied anywhere."""
    return None if run.settings.ledger_signing_key else _key_on_disk(run)


def restore(run: Runtime, file: Path, force: bool) -> Done:
    done = Done()
    with open_backup(file, run.data_dir) as backup:
        secret = _key_of(backup.database, run, backup.secret)
        done.notes.append(f"The backup was made at {backup.made_at}.")
        _set_aside_if_unusable(run, force, done)
        if not run.has_store:
            (run.data_dir / LEDGER).touch()  # A key without its ledger is refused everywhere else.
        _require_stopped(run.database)
        with frozen(run.database) as target, backup.database.read() as source:
            if held := count_streams(target, "request/"):
                if not force:
                    raise Denied(
                        f"The store already holds requests ({held:,}), so nothing was restored. "
                        "To replace it, stop the bot and add --force, which saves the present store first."
                    )
                saved = _dated(run.data_dir / "before-restore.backup")
                _save(run, saved)
                done.notes.append(f"The store as it was is saved in {saved}.")
            replace_all(source, target)
            for suffix in _SIDE_FILES:
                (run.data_dir / f"{CHECKPOINTS}{suffix}").unlink(missing_ok=True)
            done.requests = count_streams(target, "request/")
    _keep_key(run, secret, done)
    _keep_vault_key(run, backup.vault_secret, done)
    if _vault_key_id(run):
        done.notes.append("Suppliers' details that were erased after the backup are back. Erase them again.")
    mark_stopped(run.database)  # The backup may have been made while a bot ran.
    with Runtime(run.settings.model_copy(update={"ledger_signing_key": secret})) as restored:
        cases = restored.cases
        # Slack went on after the backup, so a card may show a decision that this ledger does not hold.
        with cases.database.write() as connection:
            for request_id in doubt_open_cards(connection):
                cases.show(connection, request_id)
    return done


def move_to_postgres(run: Runtime) -> Done:
    path, done = run.settings.data_dir / LEDGER, Done()
    if not run.settings.database_url:
        raise SetupError("DATABASE_URL is not set. Set it to the empty PostgreSQL database that the store moves to.")
    if not path.exists():
        raise SetupError(f"There is no {path} to move. Check DATA_DIR, and the folder you are in.")
    with closing(Database(path)) as old:
        secret = _key_of(old, run, None)
        _require_stopped(old)
        with frozen(old) as source, frozen(run.database) as target:
            if held := count_streams(target, "request/"):
                raise Denied(f"The database in DATABASE_URL already holds requests ({held:,}). Give an empty one.")
            replace_all(source, target)
            done.requests = count_streams(target, "request/")
    # Renamed, so that a process without DATABASE_URL cannot decide the same requests a second time.
    done.notes.append(f"The SQLite store is kept as {_set_aside(path, 'moved')}. Delete it when all is well.")
    _keep_key(run, secret, done)
    _keep_vault_key(run, None, done)
    return done


def give_up_vault(run: Runtime) -> tuple[int, Path]:
    """Empties a vault whose key is lost, and gives the number of values and the backup that keeps them."""
    if not key_fault(run):
        raise Denied("The vault can be read, so nothing was changed. Leave out --lost.")
    saved = _dated(run.data_dir / "before-new-vault.backup")
    _save(run, saved)
    with run.database.write() as connection:
        count = vault.delete_all(connection)
    _set_vault_keys_aside(run)
    return count, saved


def _vault_key_id(run: Runtime) -> str | None:
    with run.database.read() as connection:
        return vault.key_in_use(connection)


def _set_vault_keys_aside(run: Runtime) -> list[Path]:
    paths = (run.data_dir / name for name in (KEY_FILE, NEXT_KEY_FILE))
    return [_set_aside(path, "replaced") for path in paths if path.exists()]


def _keep_vault_key(run: Runtime, carried: str | None, done: Done) -> None:
    """Puts the backup's key in place. Without its key, the vault is restored all the same, and that is said."""
    in_use, path = _vault_key_id(run), run.data_dir / KEY_FILE
    fault = key_fault(run)
    if not fault:
        return
    if carried and not key_on_disk(run, in_use):
        done.notes += [f"The earlier vault key is kept as {aside}." for aside in _set_vault_keys_aside(run)]
        write_secret(path, carried)
    if not (carried or key_on_disk(run, in_use)):
        done.notes.append(fault)
    elif run.settings.database_url or run.settings.vault_key:
        done.notes.append(f"Before you start the bot, set VAULT_KEY on every replica to the text in {path}.")


def _require_stopped(database: Database) -> None:
    if is_served(database):
        raise Denied("The bot is running on this store, so nothing was changed. Stop every `serve`, and try again.")


def _key_on_disk(run: Runtime) -> str | None:
    path = run.data_dir / KEY
    return path.read_text(errors="replace").strip() if path.exists() else None


def _key_of(source: Database, run: Runtime, carried: str | None) -> str:
    """Finds the secret that the bot would sign with afterwards, and checks that it signed `source`."""
    given = run.settings.ledger_signing_key
    secret = given or carried or _key_on_disk(run)
    remedy = (
        "Unset LEDGER_SIGNING_KEY to use the key in the backup."
        if given and carried
        else "Set LEDGER_SIGNING_KEY to the key that it was written with."
    )
    if not secret:
        raise SetupError(f"The ledger's signing key is missing, so nothing was changed. {remedy}")
    found_in = "the key in the backup" if carried else str(run.data_dir / KEY)
    origin = "LEDGER_SIGNING_KEY" if given else found_in
    key = SigningKey(secret, origin)
    try:
        open_ledger(source, key)
    except SetupError:
        raise SetupError(f"That ledger was not signed with {origin}, so nothing was changed. {remedy}") from None
    return secret


def _keep_key(run: Runtime, secret: str, done: Done) -> None:
    path = run.data_dir / KEY
    if run.settings.ledger_signing_key:
        done.notes.append("Keep LEDGER_SIGNING_KEY as it is, in every process that uses this store.")
        return
    if _key_on_disk(run) != secret:
        if path.exists():
            done.notes.append(f"The earlier signing key is kept as {_set_aside(path, 'replaced')}.")
            done.notes.append(
                "The backup's key signs from now on. If it had been retired, run `supplier-bot rotate-key`."
            )
        path.touch(mode=0o600)
        with path.open("w") as file:
            print(secret, file=file, flush=True)
            os.fsync(file.fileno())
    if run.settings.database_url:
        done.notes.append(f"Before you start the bot, set LEDGER_SIGNING_KEY on every replica to the text in {path}.")


def _set_aside_if_unusable(run: Runtime, force: bool, done: Done) -> None:
    """Renames a SQLite store that is damaged or too new, since it can be neither counted nor backed up."""
    path = run.data_dir / LEDGER
    if run.settings.database_url or not path.exists() or _opens(path):
        return
    if not force:
        raise Denied(f"{path} is damaged or from a newer version. Add --force to rename it and restore in its place.")
    done.notes.append(f"The store that could not be opened is kept as {_set_aside(path, 'unusable')}.")


def _opens(path: Path) -> bool:
    if not is_intact(path):
        return False
    try:
        Database(path).close()
    except SetupError:
        return False
    return True


def _set_aside(path: Path, why: str) -> Path:
    aside = _dated(path.with_stem(f"{path.stem}-{why}"))
    for suffix in _SIDE_FILES:
        if (each := Path(f"{path}{suffix}")).exists():
            each.rename(f"{aside}{suffix}")
    return aside


def _dated(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}")
