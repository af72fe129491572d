"""Commands that read tables from outside, and what they print."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.errors import InputError
from supplier_agent.text.figures import counted, plain_decimal
from supplier_bot.cli.common import As, AsJson, emit, progress, runtime, say
from supplier_bot.cli.tables import MAX_LISTED, Choices, Encoding, layout_json, layout_text, table_file

if TYPE_CHECKING:
    from supplier_agent.files.tables.table import Layout, TableFile
    from supplier_agent.payables.acceptance import Line
    from supplier_agent.register.imports.history import Import
    from supplier_agent.register.imports.spend import SpendReport
    from supplier_agent.service.imports import Read, Report
    from supplier_agent.service.lists import Loaded

app = typer.Typer()
group = typer.Typer(help="Read suppliers, spend, uptime, people or budgets from CSV or XLSX.", no_args_is_help=True)
app.add_typer(group, name="import")
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show how the file is read, and store nothing.")]
Admin = Annotated[str, typer.Option("--as", metavar="USER", help="The admin who proposes it, if it needs approval.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="For whoever approves it.")]


@group.command()
def spend(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    currency: Annotated[str, typer.Option("--currency", metavar="C", help="Of rows that name none, such as GBP.")] = "",
    day_first: Annotated[bool, typer.Option("--day-first", help="Read 01/02/2027 as 1 February.")] = False,
    month_first: Annotated[bool, typer.Option("--month-first", help="Read 01/02/2027 as 2 January.")] = False,
    dry_run: DryRun = False,
    encoding: Encoding = "",
    choices: Choices = None,
    as_json: AsJson = False,
) -> None:
    """Store payments, and list those that nobody approved or that exceed an approval."""
    from supplier_agent.service.imports import Sent

    if day_first and month_first:
        raise InputError("Give --day-first or --month-first, not both.")
    sent = Sent(table_file(file, encoding, choices), dry_run, currency, day_first if day_first or month_first else None)
    with runtime() as run:
        read = run.imports.spend(sent, None)
        lines = list(_text(read, dry_run, run.directory.name))
    _emit(_spend_json(read), lines, read.layout, dry_run, as_json)


@group.command()
def payee(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As the file of payments has it.")],
    user: As,
    supplier: Annotated[str, typer.Option("--is", metavar="SUPPLIER", help="Count it as this supplier.")] = "",
    ignore: Annotated[bool, typer.Option("--ignore", help="It needs no approval, as with tax or rent.")] = False,
    forget: Annotated[bool, typer.Option("--forget", help="Take back what was said of it.")] = False,
    reason: Annotated[str, typer.Option("--reason", metavar="TEXT", help="Needed with --ignore.")] = "",
    as_json: AsJson = False,
) -> None:
    """Tell the spend check that a payee is a known supplier, or is to be ignored. For admins."""
    from pydantic_core import to_jsonable_python

    from supplier_bot.wording.imports import payee_in_words

    if [bool(supplier), ignore, forget].count(True) != 1:
        raise InputError("Give one of --is SUPPLIER, --ignore and --forget.")
    with runtime() as run:
        caller = Caller(user, "terminal")
        if forget:
            said = run.imports.forget(name, caller)
        elif ignore:
            said = run.imports.ignore(name, reason, caller)
        else:
            said = run.imports.match(name, supplier, reason, caller)
        words = payee_in_words(said, run.directory.name)
    emit(to_jsonable_python(said), f"{'Forgotten' if forget else 'Remembered'}: {words}", as_json)


@group.command()
def payees(as_json: AsJson = False) -> None:
    """List the payees that the spend check remembers."""
    from pydantic_core import to_jsonable_python

    from supplier_bot.wording.imports import payee_in_words

    with runtime() as run:
        found = run.imports.payees(None)
        text = "\n".join(payee_in_words(each, run.directory.name) for each in found)
    emit(to_jsonable_python({"payees": found}), text or "No payee is remembered.", as_json)


@group.command()
def sla(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    dry_run: DryRun = False,
    encoding: Encoding = "",
    choices: Choices = None,
    as_json: AsJson = False,
) -> None:
    """Compare measured uptime with what was promised, and report each breach once."""
    from supplier_agent.service.imports import Sent

    sent = Sent(table_file(file, encoding, choices), dry_run)
    with runtime() as run:
        read = run.imports.uptime(sent, None)
        lines = list(_text(read, dry_run, run.directory.name))
    found = asdict(read.report) | {"unreadable": read.problems, "left_out": read.left_out}
    _emit(found, lines, read.layout, dry_run, as_json)


@group.command("suppliers")
def import_suppliers(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or XLSX, with one supplier in each row.")],
    dry_run: DryRun = False,
    encoding: Encoding = "",
    choices: Choices = None,
    importer: Annotated[
        str, typer.Option("--as", metavar="USER", help="A member of payables, to take accounts and phones too.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Add existing suppliers to the register, marked as imported and not as approved."""
    from supplier_agent.service.imports import Sent
    from supplier_bot.wording.imports import told

    sent = Sent(table_file(file, encoding, choices), dry_run)
    with runtime() as run:
        with progress("Reading" if dry_run else "Importing") as show:
            read = run.imports.suppliers(sent, None, show, _caller(importer))
        if not dry_run:
            run.finish_all()
        said = told(read, dry_run, run.directory.name)
    lines = [*said.lead, *(str(line) for section in said.sections for line in section.lines)]
    details = {"details": asdict(read.details)} if read.details else {}
    if read.needs_payables:
        details = {"details": {"left_out": said.lead[-1]}}
    _emit(asdict(read.report) | details, lines, read.layout, dry_run, as_json)
    for match in read.matches:
        say(f"Possible sanctions match, {match}", err=as_json)


@group.command()
def accept(
    which: Annotated[str, typer.Argument(metavar="FILE", help="The file's name, or the id that its import gave.")],
    user: As,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List them, and accept nothing.")] = False,
    decline: Annotated[bool, typer.Option("--decline", help="Delete them instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make imported accounts and phones count. For a second member of payables."""
    from supplier_bot.wording.imports import DECLINED, accepted

    with runtime() as run:
        acceptance, caller = run.imports.details, Caller(user, "terminal")
        batch = acceptance.one(which, caller)
        if dry_run:
            lines = acceptance.lines(batch, caller)
            emit({"id": batch.id, "lines": list(map(asdict, lines))}, "\n".join(map(_line_text, lines)), as_json)
        elif decline:
            acceptance.decline(batch, caller)
            emit({"id": batch.id, "declined": True}, DECLINED, as_json)
        else:
            taken = acceptance.accept(batch, caller)
            emit(asdict(taken), "\n".join([accepted(taken), *map(str, taken.skipped)]), as_json)


def _line_text(line: Line) -> str:
    endings = {"account": line.account_last4, "phone": line.phone_last4}
    held = ", ".join(f"{what} ending {digits}" for what, digits in endings.items() if digits)
    return " ".join([f"{line.name}: {held or 'erased'}.", *line.warnings])


@group.command()
def people(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An HR export: mail, name, manager and department.")],
    dry_run: DryRun = False,
    encoding: Encoding = "",
    choices: Choices = None,
    admin: Admin = "",
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """Set everyone's name, manager and department. It replaces the last such file."""
    _load("people", table_file(file, encoding, choices), admin, reason, dry_run, as_json)


@group.command()
def budgets(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Department, year and amount, and any owner.")],
    dry_run: DryRun = False,
    encoding: Encoding = "",
    choices: Choices = None,
    admin: Admin = "",
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """Set budgets by department and year, for the card and the rules."""
    _load("budgets", table_file(file, encoding, choices), admin, reason, dry_run, as_json)


def _load(kind: str, file: TableFile, admin: str, reason: str, dry_run: bool, as_json: bool) -> None:
    with runtime() as run:
        loaded = run.lists.load(kind, file, _caller(admin), dry_run, reason)
    report = {"rows": loaded.rows, "problems": loaded.problems, "notes": loaded.notes, **_outcome_json(loaded)}
    _emit(report, [*loaded.lines, *_section("To mend", loaded.problems)], loaded.layout, dry_run, as_json)


def _caller(admin: str) -> Caller | None:
    return Caller(admin, "terminal") if admin else None


def _outcome_json(loaded: Loaded) -> dict[str, object]:
    return {"outcome": loaded.outcome, "rerouted": loaded.rerouted, "change": loaded.change or None}


@group.command("list")
def list_imports(as_json: AsJson = False) -> None:
    """List the imports that stand, oldest first."""
    from supplier_agent.register.imports.undo import imports

    with runtime() as run:
        found = imports(run.cases)
    text = "\n".join(map(_import_text, found)) or "No import stands."
    emit({"imports": list(map(_import_json, found))}, text, as_json)


@group.command("undo")
def undo_import(
    which: Annotated[str, typer.Argument(metavar="FILE", help="The file's name, or an id from `import list`.")],
    admin: Admin = "",
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """Take an import back. The ledger keeps it, and says that it no longer counts."""
    from supplier_agent.service.lists import KINDS

    with runtime() as run:
        chosen = run.imports.named(which)
        proposer = _caller(admin) if chosen.kind in KINDS else None  # Only a list can need approval.
        loaded = run.imports.take_back(chosen, reason, proposer)
    if loaded:
        emit(_import_json(chosen) | _outcome_json(loaded), "\n".join(loaded.lines), as_json)
    else:
        emit(_import_json(chosen), f"Taken back: {_import_text(chosen)}", as_json)


def _import_json(found: Import) -> dict[str, object]:
    file, rows = found.event.file, found.event.rows
    return {"id": found.id, "kind": found.kind, "file": file, "rows": rows, "at": found.at.isoformat()}


def _import_text(found: Import) -> str:
    return f"{found.id}  {found.at:%Y-%m-%d}  {found.kind}  {found.event.file}, {counted(found.event.rows, 'row')}"


def _emit(report: Mapping[str, object], lines: Iterable[str], layout: Layout, dry_run: bool, as_json: bool) -> None:
    from pydantic_core import to_jsonable_python

    text = [*lines, "", *layout_text(layout), *(["", "This was a dry run: nothing was stored."] if dry_run else [])]
    emit(to_jsonable_python({**report, **layout_json(layout), "dry_run": dry_run}), "\n".join(text), as_json)


def _spend_json(read: Read[SpendReport]) -> dict[str, object]:
    """Gives the report for --json. A file in several currencies has no one total."""
    report = read.report
    sheets = [
        {"line": 1, "reason": f"the whole sheet, which {why}", "sheet": sheet}
        for sheet, why in read.layout.sheets_left_out.items()
    ]
    totals = {code: plain_decimal(total) for code, total in report.totals.items()}
    currency = next(iter(totals), "") if len(totals) < 2 else None
    return {
        "rows": report.rows,
        "total": None if currency is None else totals.get(currency, "0.00"),
        "currency": currency or None,
        "totals": totals,
        "outcome": report.outcome,
        "seen_before": report.seen_before,
        **asdict(report.findings),
        "unreadable": read.problems,
        "left_out": [*read.left_out, *sheets],
    }


def _text(read: Read[Report], dry_run: bool, name: Callable[[str], str]) -> Iterator[str]:
    from supplier_bot.wording.imports import told

    said = told(read, dry_run, name)
    yield from said.lead
    for section in said.sections:
        yield from _section(section.title, section.lines)


def _section(title: str, items: Sequence[object]) -> Iterator[str]:
    if items:
        yield f"\n{title} ({len(items):,}):"
        yield from (f"  {item}" for item in items[:MAX_LISTED])
    if len(items) > MAX_LISTED:
        yield f"  … and {len(items) - MAX_LISTED:,} more. --json lists them all."
