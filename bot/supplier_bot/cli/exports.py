"""Commands that write the ledger's content to files."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from supplier_agent.text.errors import InputError
from supplier_agent.text.figures import counted
from supplier_bot.cli.common import AsJson, emit, emit_check, progress, require_store, runtime, say

app = typer.Typer()
export = typer.Typer(help="Write what the ledger holds to standard output or a file.", no_args_is_help=True)
app.add_typer(export, name="export")
First = Annotated[str | None, typer.Option("--from", metavar="DATE", help="The first day, in UTC.")]
Last = Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last day. Today by default.")]


@export.command()
def records(
    layout: Annotated[str | None, typer.Option("--format", metavar="jsonl|csv|xlsx|quickbooks|xero")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Instead of standard output.")] = None,
    as_json: AsJson = False,
) -> None:
    """Every recorded approval, oldest first. For an accounting system: each supplier that stands approved."""
    from supplier_agent.store.rebuild import counts_differ
    from supplier_bot.exports import records

    layout, failed = records.choose_format(layout, out), list[str]()
    with runtime() as run:
        found = run.service.queries.records(failed.append)
        rows = records.rows_for(layout, found, run.cases, run.register, run.directory.names())
        if out and str(out) != "-":
            files: list[str] = []
            for number, part in enumerate(records.parts_for(layout, rows), 1):
                file = out.with_stem(f"{out.stem}-{number}") if files else out
                with records.saving(file) as stream:
                    records.write(layout, part, stream)
                files.append(str(file))
            emit({"ok": True, "files": files}, f"Wrote {', '.join(files)}.", as_json)
        elif as_json:
            records.write("json", rows, sys.stdout.buffer)
        elif layout == "xlsx" and sys.stdout.isatty():
            raise InputError("A terminal cannot show a workbook. Add --out records.xlsx.")
        else:
            parts = records.parts_for(layout, rows)
            if len(parts) > 1:
                raise InputError(f"One import takes 1,000 rows, so these need {len(parts)} files. Add --out FILE.")
            records.write(layout, parts[0], sys.stdout.buffer)
        if failed or counts_differ(run.database):
            which = f" These failed verification: {', '.join(failed[:20])}." if failed else ""
            say(f"Error: The export may be incomplete.{which} Run `supplier-bot verify`.", err=True)
            raise typer.Exit(1)


@export.command()
def requests(
    first: First = None,
    last: Last = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="An .xlsx or .csv file. Else CSV is shown.")] = None,
    as_json: AsJson = False,
) -> None:
    """Each request that was open in a period, as it stands today, with names, amounts, dates and tasks."""
    from pydantic_core import to_jsonable_python

    from supplier_agent.audit.report.contents import Period
    from supplier_bot.exports.records import saving
    from supplier_bot.exports.requests import sheet, writer_for

    out = None if str(out) == "-" else out
    write, period = writer_for(out.suffix if out else ".csv"), Period.typed(first, last)
    with runtime() as run:
        require_store(run)
        found = run.reports.requests(period, None)
        table = sheet(found)
        if out:
            with saving(out) as stream:
                write(table, stream)
            emit({"file": str(out), "rows": len(found.cases)}, f"Wrote {counted(len(found.cases))} to {out}.", as_json)
        elif as_json:
            emit(to_jsonable_python([dict(zip(table.columns, row, strict=True)) for row in table.rows]), "", as_json)
        else:
            write(table, sys.stdout.buffer)
    if halted := [case.id for case in found.cases if case.halted]:
        say(
            f"Error: These are halted, and have no figures: {', '.join(halted[:20])}. Run `supplier-bot verify`.",
            err=True,
        )
        raise typer.Exit(1)


@app.command()
def audit(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A workbook (.xlsx) or a printable page (.html).")],
    first: First = None,
    last: Last = None,
    as_json: AsJson = False,
) -> None:
    """Write the audit report for a period."""
    from supplier_agent.audit.report.contents import Period
    from supplier_bot.exports.audit_report import writer_for
    from supplier_bot.exports.records import saving

    write, period = writer_for(out), Period.typed(first, last)
    with saving(out) as stream, runtime() as run:
        require_store(run)
        with progress("Reading the ledger") as step, run.reports.audit(period, None, step) as (report, summary):
            write(report, summary, stream)
    figures = {name: figure.value for name, figure in summary.figures.items()}
    result = {"file": str(out), "summary": summary.text, "worded_by": summary.worded_by, "figures": figures}
    emit_check(report.passed, result, f"{summary.text}\n\nWrote {out}.", as_json)
