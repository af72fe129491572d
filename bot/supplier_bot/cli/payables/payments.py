"""The check of a payment run."""

from pathlib import Path
from typing import Annotated

import typer

from supplier_agent.text.errors import SetupError
from supplier_bot.cli.common import AsJson, emit_check, runtime
from supplier_bot.cli.tables import Choices, Encoding, layout_json, layout_text, table_file

app = typer.Typer()
group = typer.Typer(help="Compare a payment run with the approved accounts.", no_args_is_help=True)
app.add_typer(group, name="payments")


@group.command()
def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, XLSX, ISO 20022 pain.001 or NACHA.")],
    encoding: Encoding = "",
    choices: Choices = None,
    as_json: AsJson = False,
) -> None:
    """Name each line that would pay an unknown, suspended or not yet payable supplier, or a wrong account."""
    from supplier_bot.wording.payables import payments as words

    sent = table_file(file, encoding, choices)
    with runtime() as run:
        if not run.directory.has_payables:
            raise SetupError("No accounts are kept, so a run cannot be checked. Set GROUP_PAYABLES to begin.")
        checked = run.payments.check(sent, None)
    lines, details = [words.headline(checked)], words.as_json(checked)
    for title, section in words.sections(checked).items():
        lines += [f"\n{title} ({len(section):,}):", *(f"  {line}" for line in section)]
    lines += ["", *words.notes(checked)]
    if checked.layout:
        lines += layout_text(checked.layout)
        details |= layout_json(checked.layout)
    emit_check(checked.ok, details, "\n".join(lines).rstrip(), as_json)
