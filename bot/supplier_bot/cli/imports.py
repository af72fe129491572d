"""Commands that read tables from outside, and what they print."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.domain.approval.people import OPERATOR, Caller
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import show_amount
from supplier_bot.cli.common import AsJson, counted, emit, progress, runtime, say
from supplier_bot.cli.tables import MAX_LISTED, Choices, Encoding, layout_json, layout_text, table_file

if TYPE_CHECKING:
    from supplier_agent.files.tables.table import Layout, TableFile
    from supplier_agent.register.imports.history import Import
    from supplier_agent.register.imports.overspend import Excess, Paid
    from supplier_agent.register.imports.payments import PaymentFile
    from supplier_agent.register.imports.sla import SlaReport, UptimeFile
    from supplier_agent.register.imports.spend import SpendReport
    from supplier_agent.service.lists import Loaded

app = typer.Typer()
group = typer.Typer(help="Read suppliers, spend, uptime, people or budgets from CSV or XLSX.", no_args_is_help=True)
app.add_typer(group, name="import")
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show how the file is read, and store nothing.")]
Admin = Annotated[str, typer.Option("--as", metavar="USER", help="The admin who proposes it, if it needs approval.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="For whoever approves it.")]
_OUTCOMES = {
    "imported": "Imported {}.",
    "corrected": "Read {} again. This replaces the earlier import of these rows.",
    "unchanged": "Read {}. Nothing is new.",
}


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
    from supplier_agent.register.imports.payments import currency_code, read_payments
    from supplier_agent.register.imports.spend import import_spend

    if day_first and month_first:
        raise InputError("Give --day-first or --month-first, not both.")
    code = currency and currency_code(currency)
    read = read_payments(table_file(file, encoding, choices), day_first if day_first or month_first else None)
    with runtime() as run:
        book = run.live_pack.pack.gate.book
        named = book.currency if "currency" in book.model_fields_set else ""  # Dollars are never assumed for a file.
        rates = partial(book.exchange, fetched=run.rates.history())
        report = import_spend(run.cases, _stored_name(file), read, code, rates, OPERATOR, dry_run, named)
    units = [read.layout.units["amount"], *(code or "no known currency" for code in report.totals)]
    read.layout.units["amount"] = ", ".join(filter(None, units))
    _emit(_spend_json(report, read), _spend_text(report, read, dry_run), read.layout, dry_run, as_json)


@group.command()
def sla(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    dry_run: DryRun = False,
    encoding: Encoding = "",
    choices: Choices = None,
    as_json: AsJson = False,
) -> None:
    """Compare measured uptime with what was promised, and report each breach once."""
    from supplier_agent.register.imports.sla import import_sla, read_measurements

    read = read_measurements(table_file(file, encoding, choices))
    with runtime() as run:
        report = import_sla(run.cases, _stored_name(file), read.measurements, OPERATOR, dry_run)
    found = asdict(report) | {"unreadable": read.problems, "left_out": read.left_out}
    _emit(found, _sla_text(report, read), read.layout, dry_run, as_json)


@group.command("suppliers")
def import_suppliers(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or XLSX, with one supplier in each row.")],
    dry_run: DryRun = False,
    encoding: Encoding = "",
    choices: Choices = None,
    as_json: AsJson = False,
) -> None:
    """Add existing suppliers to the register, marked as imported and not as approved."""
    from supplier_agent.diligence.rescreen import rescreen
    from supplier_agent.register.imports import suppliers
    from supplier_agent.register.imports.supplier_list import read_suppliers

    source, matches = table_file(file, encoding, choices), []
    with runtime() as run:
        read = read_suppliers(source, run.exchange())
        with progress("Reading" if dry_run else "Importing") as show:
            result = suppliers.import_suppliers(run.cases, run.directory.ids, source, read, show, dry_run)
        if not dry_run:
            matches = rescreen(run.cases, run.sanctions, run.directory) if run.sanctions.states() else []
            run.finish_all()
    would = "would be " if dry_run else ""
    done = f"{result.added:,} {would}added and {result.updated:,} updated, as imported and not approved here."
    done = "This file was imported before, so nothing changed." if result.repeated else done
    lines = [
        f"Suppliers: {result.rows:,}. {done}",
        *(f"Line {row.line}: {row.name} lacks: {', '.join(row.lacks)}." for row in result.incomplete),
        *map(str, result.problems),
    ]
    _emit(asdict(result), lines, read.layout, dry_run, as_json)
    for line_id, match in matches:
        say(f"Possible sanctions match, {line_id}: {match}", err=as_json)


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
    from supplier_agent.register.imports.undo import imports, one, undo
    from supplier_agent.service.lists import KINDS

    with runtime() as run:
        every = imports(run.cases)
        if (chosen := one(every, which.strip())).kind in KINDS:
            if (newest := [each for each in every if each.kind == chosen.kind][-1]) != chosen:
                raise InputError(f"{newest.event.file} ({newest.id}) has replaced that list. Take it back first.")
            loaded = run.lists.undo(chosen.kind, _caller(admin), reason)
            emit(_import_json(chosen) | _outcome_json(loaded), "\n".join(loaded.lines), as_json)
            return
        undone = undo(run.cases, which, OPERATOR)
    emit(_import_json(undone), f"Taken back: {_import_text(undone)}", as_json)


def _import_json(found: Import) -> dict[str, object]:
    file, rows = found.event.file, found.event.rows
    return {"id": found.id, "kind": found.kind, "file": file, "rows": rows, "at": found.at.isoformat()}


def _import_text(found: Import) -> str:
    return f"{found.id}  {found.at:%Y-%m-%d}  {found.kind}  {found.event.file}, {counted(found.event.rows, 'row')}"


def _stored_name(file: Path) -> str:
    """Gives the file's name as valid Unicode, which an event needs."""
    return file.name.encode(errors="replace").decode()


def _emit(report: Mapping[str, object], lines: Iterable[str], layout: Layout, dry_run: bool, as_json: bool) -> None:
    from pydantic_core import to_jsonable_python

    text = [*lines, "", *layout_text(layout), *(["", "This was a dry run: nothing was stored."] if dry_run else [])]
    emit(to_jsonable_python({**report, **layout_json(layout), "dry_run": dry_run}), "\n".join(text), as_json)


def _spend_json(report: SpendReport, file: PaymentFile) -> dict[str, object]:
    """Gives the report for --json. A file in several currencies has no one total."""
    sheets = [
        {"line": 1, "reason": f"the whole sheet, which {why}", "sheet": sheet}
        for sheet, why in file.layout.sheets_left_out.items()
    ]
    totals = {code: _decimal(total) for code, total in report.totals.items()}
    currency = next(iter(totals), "") if len(totals) < 2 else None
    return {
        "rows": report.rows,
        "total": None if currency is None else totals.get(currency, "0.00"),
        "currency": currency or None,
        "totals": totals,
        "outcome": report.outcome,
        "seen_before": report.seen_before,
        **asdict(report.findings),
        "unreadable": file.problems,
        "left_out": [*file.left_out, *sheets],
    }


def _spend_text(report: SpendReport, file: PaymentFile, dry_run: bool) -> Iterator[str]:
    found, sums = report.findings, " and ".join(_money(total, code) for code, total in report.totals.items())
    outcome = "Read {}." if dry_run and report.outcome != "unchanged" else _OUTCOMES[report.outcome]
    yield outcome.format(counted(report.rows, "row")) + (f" Total: {sums}." if sums else "")
    if sum(payment.amount < 0 for payment in file.payments) * 2 > report.rows:
        yield "WARNING: most rows are negative, and count as refunds. If they are payments, overspend is missed."
    if report.seen_before:
        yield f"Other imports also hold {counted(report.seen_before, 'row')} of these. Each counts once."
    yield from _section("Paid during a suspension", list(map(_paid, found.while_suspended)))
    yield from _section("Not imported, because they cannot be read", file.problems)
    yield from _section("Paid, but approved by nobody", list(map(_paid, found.unapproved)))
    yield from _section("Paid above the approved amount", list(map(_excess, found.over_approved)))
    yield from _section("Paid when no approval was in force", list(map(_paid, found.outside_approval)))
    yield from _section("Paid to imported suppliers, not approved here", list(map(_paid, found.not_approved_here)))
    yield from _section(
        "Not compared with an amount", [f"{counted(n, 'row')}: {why}" for why, n in found.not_compared.items()]
    )
    yield from _section("Left out", file.left_out)


def _sla_text(report: SlaReport, file: UptimeFile) -> Iterator[str]:
    new = sum(breach.new for breach in report.breaches)
    yield f"Read {counted(report.rows, 'row')}. New breaches: {new:,}."
    yield from _section("Not imported, because they cannot be read", file.problems)
    breaches = sorted(report.breaches, key=lambda breach: not breach.new)
    yield from _section("Breaches", [f"{b.request_id}: {b}{'' if b.new else ' Reported before.'}" for b in breaches])
    yield from _section("Not in the register", report.unknown_suppliers)
    yield from _section("No approval was in force", report.outside_approval)
    yield from _section("No uptime was promised", report.no_promise)
    yield from _section("Not compared, because the request is halted", report.halted)
    yield from _section("Left out", file.left_out)


def _section(title: str, items: Sequence[object]) -> Iterator[str]:
    if items:
        yield f"\n{title} ({len(items):,}):"
        yield from (f"  {item}" for item in items[:MAX_LISTED])
    if len(items) > MAX_LISTED:
        yield f"  … and {len(items) - MAX_LISTED:,} more. --json lists them all."


def _paid(paid: Paid) -> str:
    return f"{paid.supplier}: {_money(paid.amount, paid.currency)} in {counted(paid.rows, 'row')}"


def _excess(excess: Excess) -> str:
    basis = f"approved in {excess.request_id}" if excess.approved_here else "imported, not approved here"
    paid, limit = show_amount(excess.paid, excess.currency), show_amount(excess.approved, excess.currency)
    return f"{excess.supplier}: {paid} in the year from {excess.year_from}, against {limit} {basis}"


def _money(amount: Decimal, currency: str) -> str:
    return show_amount(amount, currency).strip()


def _decimal(amount: Decimal) -> str:
    return f"{amount:.2f}" if amount == round(amount, 2) else f"{amount:f}"
