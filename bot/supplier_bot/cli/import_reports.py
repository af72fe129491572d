"""What `import spend` and `import sla` print."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from decimal import Decimal

from pydantic_core import to_jsonable_python

from supplier_agent.files.tables.table import Problem
from supplier_agent.register.imports.overspend import Excess, Paid
from supplier_agent.register.imports.payments import PaymentFile
from supplier_agent.register.imports.sla import SlaReport
from supplier_agent.register.imports.spend import SpendReport
from supplier_agent.text.money import show_amount

MAX_LISTED = 20
_OUTCOMES = {
    "imported": "Imported {}.",
    "corrected": "Read {} again. This replaces the earlier import of these rows.",
    "unchanged": "Read {}. Nothing is new.",
}


def spend_json(report: SpendReport, file: PaymentFile) -> object:
    """A file in several currencies has no one total."""
    totals = {code: _decimal(total) for code, total in report.totals.items()}
    currency = next(iter(totals), "") if len(totals) < 2 else None
    return to_jsonable_python(
        {
            "rows": report.rows,
            "total": None if currency is None else totals.get(currency, "0.00"),
            "currency": currency or None,
            "totals": totals,
            "outcome": report.outcome,
            "seen_before": report.seen_before,
            **asdict(report.findings),
            "unreadable": file.problems,
            "left_out": file.left_out,
        }
    )


def spend_text(report: SpendReport, file: PaymentFile) -> Iterator[str]:
    found, sums = report.findings, " and ".join(_money(total, code) for code, total in report.totals.items())
    yield _OUTCOMES[report.outcome].format(_rows(report.rows)) + (f" Total: {sums}." if sums else "")
    if sum(payment.amount < 0 for payment in file.payments) * 2 > report.rows:
        yield "WARNING: most rows are negative, and count as refunds. If they are payments, overspend is missed."
    if report.seen_before:
        yield f"Other imports also hold {_rows(report.seen_before)} of these. Each counts once."
    yield from _section("Not imported, because they cannot be read", file.problems)
    yield from _section("Paid, but approved by nobody", list(map(_paid, found.unapproved)))
    yield from _section("Paid above the approved amount", list(map(_excess, found.over_approved)))
    yield from _section("Paid when no approval was in force", list(map(_paid, found.outside_approval)))
    yield from _section("Paid to imported suppliers, not approved here", list(map(_paid, found.not_approved_here)))
    yield from _section("Not compared with an amount", [f"{_rows(n)}: {why}" for why, n in found.not_compared.items()])
    yield from _section("Left out", file.left_out)


def sla_json(report: SlaReport, problems: Sequence[Problem]) -> object:
    return to_jsonable_python(asdict(report) | {"unreadable": problems})


def sla_text(report: SlaReport, problems: Sequence[Problem]) -> Iterator[str]:
    new = sum(breach.new for breach in report.breaches)
    yield f"Read {_rows(report.rows)}. New breaches: {new:,}."
    yield from _section("Not imported, because they cannot be read", problems)
    breaches = sorted(report.breaches, key=lambda breach: not breach.new)
    yield from _section("Breaches", [f"{b.request_id}: {b}{'' if b.new else ' Reported before.'}" for b in breaches])
    yield from _section("Not in the register", report.unknown_suppliers)
    yield from _section("No approval was in force", report.outside_approval)
    yield from _section("No uptime was promised", report.no_promise)
    yield from _section("Not compared, because the request is halted", report.halted)


def _section(title: str, items: Sequence[object]) -> Iterator[str]:
    if items:
        yield f"\n{title} ({len(items):,}):"
        yield from (f"  {item}" for item in items[:MAX_LISTED])
    if len(items) > MAX_LISTED:
        yield f"  … and {len(items) - MAX_LISTED:,} more. --json lists them all."


def _paid(paid: Paid) -> str:
    return f"{paid.supplier}: {_money(paid.amount, paid.currency)} in {_rows(paid.rows)}"


def _excess(excess: Excess) -> str:
    basis = f"approved in {excess.request_id}" if excess.approved_here else "imported, not approved here"
    paid, limit = show_amount(excess.paid_usd), show_amount(excess.approved_usd)
    return f"{excess.supplier}: {paid} in the year from {excess.year_from}, against {limit} {basis}"


def _money(amount: Decimal, currency: str) -> str:
    return show_amount(amount, currency).strip()


def _decimal(amount: Decimal) -> str:
    return f"{amount:.2f}" if amount == round(amount, 2) else f"{amount:f}"


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"
