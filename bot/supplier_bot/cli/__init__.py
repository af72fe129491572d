"""The `supplier-bot` command. Commands import what they need when they run, so `--help` is quick."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer
from typer.models import CommandInfo

from supplier_bot.cli.common import guarded, say
from supplier_bot.cli.contents import Contents
from supplier_bot.monitoring.memory import allocate_sparingly

MODULES = (
    "requests",
    "running",
    "installing",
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
BRIEF = ("check", "submit", "amend", "decide", "show")  # Nearly all that these allocate is code, which stays.
LIBRARY_DEFAULTS = {
    "OPENBLAS_NUM_THREADS": "1",  # Our arrays are tiny, and its idle threads spin.
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # Or it reads every installed package's entry points.
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # Its own pool reserves memory in huge pages.
}


def program(first_word: str = "") -> typer.Typer:
    """Builds the command line. If the first word names a command or a group, no other is built."""
    app = typer.Typer(
        help="Approve new suppliers in Slack. The model explains; rules and people decide; the ledger proves it.",
        callback=_options,
        no_args_is_help=True,
        cls=Contents,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    parts: list[typer.Typer] = []
    for module in MODULES:
        parts.append(import_module(f"supplier_bot.cli.{module}").app)
        if named := [command for command in parts[-1].registered_commands if _name_of(command) == first_word]:
            app.registered_commands = named
            return app
    # Several modules may add commands to one group, so all are loaded by now.
    if groups := [group for part in parts for group in part.registered_groups if group.name == first_word]:
        app.registered_groups = groups
        return app
    for part in parts:
        app.add_typer(part)
    return app


def _name_of(command: CommandInfo) -> str:
    assert command.callback
    return command.name or command.callback.__name__.replace("_", "-")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"supplier-bot {version('supplier-bot')}")
        raise typer.Exit


def _options(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Declares the options that come before any command."""


def main() -> None:
    first_word = "".join(sys.argv[1:2])
    # At the default of 700, loading and serving both spend much of their time collecting.
    gc.set_threshold(2_000_000 if first_word in BRIEF else 20_000)
    atexit.register(gc.freeze)  # Spares the last collection, of memory that is about to be given back anyway.
    allocate_sparingly()
    for name, value in LIBRARY_DEFAULTS.items():
        os.environ.setdefault(name, value)
    guarded(program(first_word))
