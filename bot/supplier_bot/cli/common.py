"""What every command shares: its runtime, its output and its exit codes."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.text.errors import Denied, InputError, LedgerError, SetupError, SupplierError, Unavailable

if TYPE_CHECKING:
    from supplier_bot.wiring import Runtime

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
As = Annotated[str, typer.Option("--as", metavar="USER", help="Who acts: a Slack user id or a mail address.")]
RequestId = Annotated[str, typer.Argument(metavar="ID", help="Such as SUP-2026-001.")]
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def runtime(**overrides: object) -> Runtime:
    from supplier_bot.settings import load_settings
    from supplier_bot.wiring import Runtime

    return Runtime(load_settings().model_copy(update={k: v for k, v in overrides.items() if v is not None}))


def require_store(run: Runtime) -> None:
    """Refuses to go on without a store, since a new and empty one would pass any check."""
    if not run.has_store:
        raise SetupError(
            f"There is no ledger in {run.settings.data_dir}. Run this in the bot's folder, or set DATA_DIR."
        )


def require_folder(folder: Path | None) -> None:
    if folder and not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the policies and rules.toml.")


def read_file(path: Path, limit: int) -> bytes:
    """Reads at most one byte more than `limit`, enough for a reader to refuse it. `-` is standard input."""
    if str(path) == "-":
        return sys.stdin.buffer.read(limit + 1)
    with path.open("rb") as file:
        return file.read(limit + 1)


def say(text: str, *, err: bool = False) -> None:
    """Prints text without its control characters, so that stored text cannot steer the terminal."""
    typer.echo(_CONTROL.sub("", text), err=err)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Shows a bar on standard error, which takes what is done and the total."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=sys.stderr.isatty(), redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def working(label: str) -> AbstractContextManager[object]:
    """Shows in a terminal that work of unknown length goes on."""
    return progress(label) if sys.stderr.isatty() else nullcontext()


def emit(value: object, text: str, as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps(value, indent=2))
    else:
        say(text)


def emit_check(ok: bool, details: Mapping[str, object], text: str, as_json: bool) -> None:
    """Prints the result of a check, and exits with 1 if it failed."""
    emit({"ok": ok, **details}, text, as_json)
    if not ok:
        raise typer.Exit(1)


def guarded(run: Callable[[], object]) -> None:
    """Explains an error, and exits with 1 for a refusal or a failed check, or 2 for bad input or settings."""
    try:
        run()
    except Exception as error:
        known = _explained(error)
        if "--json" in sys.argv:
            typer.echo(json.dumps({"ok": False, "error": str(known)}))
        say(f"Error: {known}", err=True)
        sys.exit(1 if isinstance(known, Denied | Unavailable | LedgerError) else 2)


def _explained(error: Exception) -> SupplierError:
    if isinstance(error, SupplierError):
        return error
    if isinstance(error, OSError):
        return InputError(f"Cannot use {error.filename or 'a file'}: {error.strerror}. Check the path and its rights.")
    from supplier_agent.store.engines import database_fault

    if fault := database_fault(error):
        return fault
    raise error
