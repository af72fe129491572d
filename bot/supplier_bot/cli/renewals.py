"""Commands on existing suppliers, and on what runs out."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from supplier_bot.cli.common import AsJson, emit, progress, read_file, runtime, say
from supplier_bot.cli.imports import group

app = typer.Typer()


@app.command()
def renewals(days: Annotated[int, typer.Option(help="How far to look ahead.")] = 90, as_json: AsJson = False) -> None:
    """List the notice windows, certificates, confirmations and exceptions that run out soon."""
    with runtime() as run:
        found = run.service.suppliers.falling_due(days, None)
    lines = [
        f"{each.due_on}  {each.id}  {each.supplier_name}, owner {each.owner or 'none'}. {each.text}"
        + (" Warned." if each.warned else "")
        for each in found
    ]
    emit([asdict(each) for each in found], "\n".join(lines) or f"Nothing falls due in the next {days} days.", as_json)


@group.command("suppliers")
def import_suppliers(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or XLSX, with one supplier in each row.")],
    as_json: AsJson = False,
) -> None:
    """Add existing suppliers to the register, marked as imported and not as approved."""
    from supplier_agent.diligence.rescreen import rescreen
    from supplier_agent.domain.form.currency import rates_on
    from supplier_agent.files.tables.table import MAX_FILE_BYTES
    from supplier_agent.register.imports import suppliers
    from supplier_agent.text.clock import today

    data = read_file(file, MAX_FILE_BYTES)
    with runtime() as run:
        rates = rates_on(today(), run.live_pack.prose.gate.book.rates)
        with progress("Importing") as show:
            result = suppliers.import_suppliers(run.cases, run.directory.ids, data, file.name, rates, show)
        matches = rescreen(run.cases, run.sanctions, run.directory) if run.sanctions.states() else []
        run.finish_all()
    done = f"{result.added:,} added and {result.updated:,} updated, as imported and not approved here."
    done = "This file was imported before, so nothing changed." if result.repeated else done
    lines = [
        f"Suppliers: {result.rows:,}. {done}",
        *(f"Line {row.line}: {row.name} lacks: {', '.join(row.lacks)}." for row in result.incomplete),
        *map(str, result.problems),
    ]
    emit(asdict(result), "\n".join(lines), as_json)
    for line_id, match in matches:
        say(f"Possible sanctions match, {line_id}: {match}", err=as_json)
