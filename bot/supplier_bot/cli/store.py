"""Commands on the store as a whole."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.text.figures import counted
from supplier_bot.cli.common import AsJson, emit, runtime, working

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
