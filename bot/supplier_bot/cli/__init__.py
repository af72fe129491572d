"""The `supplier-bot` command. Commands import what they need when they run, so `--help` is quick."""

import atexit
import gc
import os
from importlib import import_module
from typing import Annotated

import typer

from supplier_bot.cli.common import guarded, say
from supplier_bot.cli.contents import Contents

MODULES = (
    "running",
    "installing",
    "requests",
    "forwarding",
    "register",
    "payables.details",
    "policies",
    "publishing.commands",
    "sanctions",
    "rates",
    "contracts",
    "imports",
    "payables.payments",
    "books",
    "evaluation",
    "store",
    "verify",
    "exports",
    "api",
)
app = typer.Typer(
    help="Approve new suppliers in Slack. The model explains; rules and people decide; the ledger proves it.",
    no_args_is_help=True,
    cls=Contents,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in MODULES:
    app.add_typer(import_module(f"supplier_bot.cli.{module}").app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"supplier-bot {version('supplier-bot')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Declares the options that come before any command."""


def main() -> None:
    gc.set_threshold(20_000)  # At the default of 700, loading and serving both spend much of their time collecting.
    atexit.register(gc.freeze)  # Spares the last collection, of memory that is about to be given back anyway.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our arrays are tiny, and its idle threads spin.
    guarded(app)
