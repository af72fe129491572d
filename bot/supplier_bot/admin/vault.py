"""Looks after the vault's key: in a backup, after a restore or a move, and in a rotation."""

import os
from contextlib import suppress
from pathlib import Path

from supplier_agent.payables.vault_keys import KEY_FILE, NEXT_KEY_FILE, KeySource, VaultError, VaultKey
from supplier_agent.store import vault as rows
from supplier_agent.store.ledger.keys import make_secret_once, new_secret, write_secret
from supplier_agent.text.errors import SetupError
from supplier_bot.wiring import Runtime


def key_on_disk(run: Runtime, key_id: str | None) -> str | None:
    """Finds the secret with this id in DATA_DIR. A key that comes from VAULT_KEY is never copied anywhere."""
    if key_id and not run.settings.vault_key:
        with suppress(VaultError):
            return KeySource(run.data_dir).key(key_id).secret
    return None


def rotate(run: Runtime, out: Path | None) -> tuple[str, int]:
    """Encrypts the vault under a new key, and gives its id and the number of values.

    The key is on disk before one transaction makes the rows depend on it, so a kill leaves one of two keys working.
    """
    with run.database.write() as connection:
        old = run.vault.key(connection)
        if bool(run.settings.vault_key) != bool(out):
            raise SetupError("Give --out FILE for the new key if VAULT_KEY is set, and otherwise leave it out.")
        draft = out or run.data_dir / NEXT_KEY_FILE
        if out:
            write_secret(out, new_secret())
        else:
            _settle(run, old.id)
            make_secret_once(draft)
        _sync_folder(draft.parent)
        new = VaultKey(draft.read_text())
        count = run.vault.rewrite(connection, new)
    if not out:
        with run.database.write() as connection:  # Under the lock, so that two rotations cannot swap each other's key.
            _settle(run, rows.key_in_use(connection) or new.id)
    return new.id, count


def key_fault(run: Runtime) -> str:
    """Says why the vault's values cannot be read, if it has any and they cannot."""
    try:
        with run.database.read() as connection:
            if rows.key_in_use(connection):
                run.vault.key(connection)
    except VaultError as error:
        return str(error)
    return ""


def _settle(run: Runtime, in_use: str) -> None:
    """Puts the next key in place if the rows use it, and otherwise removes it."""
    draft = run.data_dir / NEXT_KEY_FILE
    if not draft.exists():
        return
    if VaultKey(draft.read_text(), str(draft)).id == in_use:
        draft.replace(run.data_dir / KEY_FILE)
    else:
        draft.unlink()


def _sync_folder(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
