"""The `supplier-bot` command. Commands import what they need when they run, so `--help` is quick."""

import gc
from importlib import import_module

import typer

from supplier_bot.cli.common import guarded

# In the order of `--help`.
MODULES = (
    "running",
    "requests",
    "forwarding",
    "register",
    "policies",
    "sanctions",
    "rates",
    "contracts",
    "imports",
    "evaluation",
    "store",
    "verify",
    "exports",
    "api",
)
app = typer.Typer(
    help="Approve new suppliers in Slack. The model explains; rules and people decide; the ledger proves it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in MODULES:
    app.add_typer(import_module(f"supplier_bot.cli.{module}").app)


def main() -> None:
    gc.set_threshold(20_000)  # At the default of 700, loading and serving both spend much of their time collecting.
    guarded(app)
