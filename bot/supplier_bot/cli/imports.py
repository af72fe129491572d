"""Commands that read tables from outside."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from supplier_agent.text.errors import InputError
from supplier_bot.cli.common import AsJson, emit, read_file, runtime

app = typer.Typer()
group = typer.Typer(help="Read suppliers, spend or measured uptime from a CSV or XLSX file.", no_args_is_help=True)
app.add_typer(group, name="import")


@group.command()
def spend(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    currency: Annotated[str, typer.Option("--currency", metavar="C", help="Of rows that name none, such as GBP.")] = "",
    day_first: Annotated[bool, typer.Option("--day-first", help="Read 01/02/2027 as 1 February.")] = False,
    month_first: Annotated[bool, typer.Option("--month-first", help="Read 01/02/2027 as 2 January.")] = False,
    as_json: AsJson = False,
) -> None:
    """Store payments, and list those that nobody approved or that exceed an approval."""
    from supplier_agent.domain.approval.people import OPERATOR
    from supplier_agent.files.tables.table import MAX_FILE_BYTES
    from supplier_agent.register.imports.payments import currency_code, read_payments
    from supplier_agent.register.imports.spend import import_spend
    from supplier_bot.cli.import_reports import spend_json, spend_text

    if day_first and month_first:
        raise InputError("Give --day-first or --month-first, not both.")
    code = currency and currency_code(currency)
    read = read_payments(read_file(file, MAX_FILE_BYTES), str(file), day_first if day_first or month_first else None)
    with runtime() as run:
        report = import_spend(run.cases, _stored_name(file), read, code, run.live_pack.pack.gate.book.rates, OPERATOR)
    emit(spend_json(report, read), "\n".join(spend_text(report, read)), as_json)


@group.command()
def sla(file: Annotated[Path, typer.Argument(metavar="FILE")], as_json: AsJson = False) -> None:
    """Compare measured uptime with what was promised, and report each breach once."""
    from supplier_agent.domain.approval.people import OPERATOR
    from supplier_agent.files.tables.table import MAX_FILE_BYTES
    from supplier_agent.register.imports.sla import import_sla, read_measurements
    from supplier_bot.cli.import_reports import sla_json, sla_text

    measurements, problems = read_measurements(read_file(file, MAX_FILE_BYTES), str(file))
    with runtime() as run:
        report = import_sla(run.cases, _stored_name(file), measurements, OPERATOR)
    emit(sla_json(report, problems), "\n".join(sla_text(report, problems)), as_json)


def _stored_name(file: Path) -> str:
    """A file's name need not be valid Unicode, but an event must."""
    return file.name.encode(errors="replace").decode()
