"""Commands on the store as a whole, and on its keys."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.text.errors import InputError
from supplier_agent.text.figures import counted
from supplier_bot.cli.common import AsJson, emit, require_store, runtime, working

if TYPE_CHECKING:
    from supplier_bot.admin.backups import Done

app = typer.Typer()
File = Annotated[Path, typer.Argument(metavar="FILE")]


def _report(done: Done, headline: str, as_json: bool, **more: object) -> None:
    emit({"ok": True, **more, **asdict(done)}, "\n".join([headline, *done.notes]), as_json)


@app.command()
def backup(file: File, as_json: AsJson = False) -> None:
    """Save the store to one new file. The bot can keep running."""
    from supplier_bot.admin.backups import back_up

    with working("Saving"), runtime() as run:
        done, holds_key = back_up(run, file)
    _report(done, f"Saved {counted(done.requests)} to {file}.", as_json, file=str(file), holds_key=holds_key)


@app.command()
def restore(
    file: File,
    force: Annotated[bool, typer.Option("--force", help="Replace a store with requests, saving it first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fill the store from a backup. Stop the bot first."""
    from supplier_bot.admin import backups

    with working("Restoring"), runtime() as run:
        done = backups.restore(run, file, force)
    _report(done, f"Restored {counted(done.requests)} from {file}.", as_json, file=str(file))


@app.command()
def move_to_postgres(as_json: AsJson = False) -> None:
    """Move the SQLite store to DATABASE_URL. Stop the bot first."""
    from supplier_bot.admin import backups

    with working("Moving"), runtime() as run:
        done = backups.move_to_postgres(run)
    _report(done, f"Moved {counted(done.requests)} to PostgreSQL.", as_json)


@app.command()
def rebuild(as_json: AsJson = False) -> None:
    """Make the request list and the records again from the ledger."""
    from supplier_agent.store.rebuild import rebuild

    with working("Rebuilding"), runtime() as run:
        count = rebuild(run.cases)
    emit({"ok": True, "requests": count}, f"Rebuilt {counted(count)} from the ledger.", as_json)


@app.command()
def seal(as_json: AsJson = False) -> None:
    """Seal the ledger now. `serve` does this each day, and posts each seal."""
    from supplier_bot.admin.signing_key import seal_now

    with runtime() as run:
        made = seal_now(run)
    text = f"Seal {made.event.number}: {made.hash}\nKeep it outside this machine, for `verify --seal`."
    emit({"ok": True, "number": made.event.number, "seal": made.hash}, text, as_json)


@app.command()
def rotate_key(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="If the key is a setting: a file for the new one.")
    ] = None,
    vault: Annotated[bool, typer.Option("--vault", help="Replace the vault's key instead.")] = False,
    lost: Annotated[bool, typer.Option("--lost", help="With --vault: its key is gone, so empty it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Sign with a new key from now on. Old events still verify."""
    if lost and (out or not vault):
        raise InputError("--lost goes with --vault, and without --out.")
    if vault:
        _rotate_vault_key(out, lost, as_json)
    else:
        _rotate_signing_key(out, as_json)


def _rotate_signing_key(out: Path | None, as_json: bool) -> None:
    from supplier_bot.admin.signing_key import rotate

    with runtime() as run:
        fingerprint = rotate(run, out)
    then = f"Set LEDGER_SIGNING_KEY to the contents of {out}, and restart each replica. " if out else ""
    text = f"The new key is {fingerprint}\n{then}Give that fingerprint to your auditors, and make a new backup."
    emit({"ok": True, "fingerprint": fingerprint}, text, as_json)


def _rotate_vault_key(out: Path | None, lost: bool, as_json: bool) -> None:
    from supplier_bot.admin.backups import give_up_vault
    from supplier_bot.admin.vault import rotate

    with runtime() as run:
        require_store(run)
        if lost:
            count, saved = give_up_vault(run)
            text = f"The vault is empty, so ask suppliers for their details again. Its values are saved in {saved}."
            emit({"ok": True, "values": count, "file": str(saved)}, text, as_json)
            return
        key_id, count = rotate(run, out)
    then = f"Set VAULT_KEY to the contents of {out}, and restart each replica. " if out else ""
    text = f"The vault's new key is {key_id}. Values encrypted again: {count:,}.\n{then}Make a new backup."
    emit({"ok": True, "key_id": key_id, "values": count}, text, as_json)
