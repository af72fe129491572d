"""Payments against what was approved."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache

from supplier_agent.domain.form.currency import USD, Exchange, Rate
from supplier_agent.register.imports.payments import Payment, totals
from supplier_agent.register.imports.suspensions import Suspensions
from supplier_agent.register.imports.terms import Term, Terms, key_of


@dataclass(frozen=True)
class Paid:
    """One supplier's payments in one currency."""

    supplier: str
    rows: int
    amount: Decimal
    currency: str


@dataclass(frozen=True)
class Excess:
    supplier: str
    request_id: str
    approved_here: bool
    year_from: date
    approved_usd: Decimal
    paid_usd: Decimal


@dataclass(frozen=True)
class Findings:
    while_suspended: list[Paid]
    unapproved: list[Paid]
    outside_approval: list[Paid]  # Before it, or after its end.
    not_approved_here: list[Paid]  # Known from an import of suppliers.
    over_approved: list[Excess]
    not_compared: dict[str, int]  # Rows, by cause.


def compare(
    new: Sequence[Payment], every: Iterable[Payment], terms: Terms, suspensions: Suspensions, rates: Sequence[Rate]
) -> Findings:
    """Compare the `new` payments with the approvals. `every` is all that their suppliers were paid, `new` included."""

    @cache
    def rate(currency: str, day: date) -> Decimal | None:
        if currency == "USD":
            return Decimal(1)
        found = Exchange.on(day, USD, rates).quote(currency)
        return found.factor if found else None

    unapproved, outside, imported = [], [], []
    causes: dict[str, int] = defaultdict(int)
    for payment in new:
        if not payment.supplier:
            causes["No supplier is named."] += 1
        elif not (known := terms.of(payment.supplier)):
            unapproved.append(payment)
        elif not (in_force := _in_force(known, payment.day)):
            outside.append(payment)
        elif not any(term.approved_here for term in in_force):
            imported.append(payment)
            if not any(term.row.spend_cents for term in in_force):
                causes["The imported supplier has no amount."] += 1
        if payment.supplier and rate(payment.currency, payment.day) is None:
            causes[_no_rate(payment.currency)] += 1
    excess = _excess(every, terms, rate)
    suspended = [payment for payment in new if payment.amount > 0 and suspensions.cover(payment.supplier, payment.day)]
    return Findings(
        _by_supplier(suspended),
        _by_supplier(unapproved),
        _by_supplier(outside),
        _by_supplier(imported),
        excess,
        dict(causes),
    )


def _no_rate(currency: str) -> str:
    if not currency:
        return "The currency is unknown. Import the file again with --currency."
    return f"The policy pack has no rate for {currency} on the day of payment. Add one, and import the file again."


def _in_force(terms: Iterable[Term], day: date) -> list[Term]:
    return [term for term in terms if term.first <= day <= term.last]


def _excess(payments: Iterable[Payment], terms: Terms, rate: Callable[[str, date], Decimal | None]) -> list[Excess]:
    """Find spend beyond the approvals. Of several at once, the older fills first and the newest takes the rest."""
    paid: dict[tuple[Term, date], Decimal] = defaultdict(Decimal)
    for payment in sorted(payments, key=lambda payment: (payment.day, -payment.amount)):
        in_force = _in_force(terms.of(payment.supplier), payment.day)
        years = [(t, t.year_of(payment.day)) for t in in_force if t.approved_here or t.row.spend_cents]
        if not years or (usd := rate(payment.currency, payment.day)) is None:
            continue
        left = payment.amount * usd
        *first, last = years if left > 0 else reversed(years)  # A refund empties them in the other order.
        for year in first:
            part = min(left, max(_limit(year[0]) - paid[year], Decimal(0))) if left > 0 else max(left, -paid[year])
            paid[year] += part
            left -= part
        paid[last] += left
    found = [
        Excess(term.row.name, term.row.request_id, term.approved_here, year, _limit(term), round(amount, 2))
        for (term, year), amount in paid.items()
        if round(amount, 2) > _limit(term)
    ]
    return sorted(found, key=lambda excess: excess.approved_usd - excess.paid_usd)


def _limit(term: Term) -> Decimal:
    return Decimal(term.row.spend_cents).scaleb(-2)


def _by_supplier(payments: Iterable[Payment]) -> list[Paid]:
    """Add up the payments of each supplier, largest first."""
    groups = defaultdict(list)
    for payment in payments:
        groups[key_of(payment.supplier), payment.currency].append(payment)
    found = [Paid(each[0].supplier, len(each), totals(each)[code], code) for (_, code), each in groups.items()]
    return sorted(found, key=lambda paid: (-paid.amount, paid.supplier))
