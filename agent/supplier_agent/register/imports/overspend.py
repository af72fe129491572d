"""Payments against what was approved."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache

from supplier_agent.domain.form.currency import USD, Exchange
from supplier_agent.domain.form.price import Price
from supplier_agent.domain.rules.rulebook import SpendCheck
from supplier_agent.register.imports.payees import Payee, Payees
from supplier_agent.register.imports.payments import Payment, totals
from supplier_agent.register.imports.suspensions import Suspensions
from supplier_agent.register.imports.terms import Term, Terms, key_of

Rates = Callable[[date], Exchange]  # Those in force on a day.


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
    approved: Decimal
    paid: Decimal
    currency: str  # Of both.
    approved_usd: Decimal | None  # None where no rate is known.
    paid_usd: Decimal | None


@dataclass(frozen=True)
class Findings:
    while_suspended: list[Paid]
    unapproved: list[Paid]
    outside_approval: list[Paid]  # Before it, or after its end.
    not_approved_here: list[Paid]  # Known from an import of suppliers.
    over_approved: list[Excess]
    not_compared: dict[str, int]  # Rows, by cause.
    allowance: SpendCheck
    within_allowance: list[Excess]  # Above the approved amount, by no more than the pack allows.
    ignored: list[Paid]
    remembered: list[Payee]  # What was said of the payees of these payments.


@dataclass(frozen=True)
class Basis:
    """What payments are compared with."""

    terms: Terms
    suspensions: Suspensions
    payees: Payees
    rates: Rates
    allowance: SpendCheck


def compare(new: Sequence[Payment], every: Sequence[Payment], basis: Basis) -> Findings:
    """Compare the `new` payments with the approvals. `every` is all that their suppliers were paid, `new` included."""
    terms, payees, rates = basis.terms, basis.payees, cache(basis.rates)
    remembered = payees.among(payment.supplier for payment in new)
    suspended = [payment for payment in new if _is_barred(payment, basis)]
    ignored = [payment for payment in new if payees.ignores(payment.supplier)]
    new = [p._replace(supplier=payees.supplier(p.supplier)) for p in new if not payees.ignores(p.supplier)]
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
        if payment.supplier and (lacking := _lacking_rate(payment, terms, rates(payment.day))) is not None:
            causes[_no_rate(lacking)] += 1
    excess = _excess(every, terms, rates, basis.allowance.factor)
    reported = {(key_of(each.supplier), each.year_from) for each in excess}
    strictly = _excess(every, terms, rates, Decimal(1)) if basis.allowance.factor > 1 else []
    return Findings(
        _by_supplier(suspended),
        _by_supplier(unapproved),
        _by_supplier(outside),
        _by_supplier(imported),
        excess,
        dict(causes),
        basis.allowance,
        [each for each in strictly if (key_of(each.supplier), each.year_from) not in reported],
        _by_supplier(ignored),
        remembered,
    )


def excess_of(every: Sequence[Payment], basis: Basis) -> list[Excess]:
    return _excess(every, basis.terms, cache(basis.rates), basis.allowance.factor)


def _is_barred(payment: Payment, basis: Basis) -> bool:
    """Tell whether it was paid during a suspension. Nothing that was said of a payee hides that."""
    names = {payment.supplier, basis.payees.supplier(payment.supplier)}
    return payment.amount > 0 and any(basis.suspensions.cover(name, payment.day) for name in names)


def _lacking_rate(payment: Payment, terms: Terms, exchange: Exchange) -> str | None:
    """Name the currency without whose rate the payment cannot be set against its approvals."""
    in_force = _in_force(terms.of(payment.supplier), payment.day)
    limits = [_limit(term, exchange).currency for term in in_force if term.approved_here or term.row.spend_cents]
    for currency in limits or [exchange.currency]:
        if exchange.quote(payment.currency, currency) is None:
            return currency if exchange.quote(payment.currency) else payment.currency
    return None


def _no_rate(currency: str) -> str:
    if not currency:
        return "The currency is unknown. Import the file again with --currency."
    return f"The policy pack has no rate for {currency} on the day of payment. Add one, and import the file again."


def _in_force(terms: Iterable[Term], day: date) -> list[Term]:
    return [term for term in terms if term.first <= day <= term.last]


def _excess(payments: Iterable[Payment], terms: Terms, rates: Rates, leeway: Decimal) -> list[Excess]:
    """Find spend beyond the approvals. Of several at once, the older fills first and the newest takes the rest."""
    paid: dict[tuple[Term, date], Decimal] = defaultdict(Decimal)
    for payment in sorted(payments, key=lambda payment: (payment.day, -payment.amount)):
        in_force = _in_force(terms.of(payment.supplier), payment.day)
        years = [(t, t.year_of(payment.day)) for t in in_force if t.approved_here or t.row.spend_cents]
        exchange = rates(payment.day)
        quotes = {term: exchange.quote(payment.currency, _limit(term, exchange).currency) for term, _ in years}
        factors = {term: quote.factor for term, quote in quotes.items() if quote}
        if not years or len(factors) < len(years):
            continue
        left = payment.amount
        *first, last = years if left > 0 else reversed(years)  # A refund empties them in the other order.
        for year in first:
            room = max(_limit(year[0], exchange).amount * leeway - paid[year], Decimal(0))
            rest = left * factors[year[0]]
            part = min(rest, room) if left > 0 else max(rest, -paid[year])
            paid[year] += part
            left -= part / factors[year[0]]
        paid[last] += left * factors[last[0]]
    latest = rates(date.max)
    found = [_set_against(term, year, round(amount, 2), latest) for (term, year), amount in paid.items()]
    over = [each for each in found if each.paid > round(each.approved * leeway, 2)]
    return sorted(over, key=lambda each: each.approved - each.paid)


def _set_against(term: Term, year: date, paid: Decimal, exchange: Exchange) -> Excess:
    row, limit = term.row, _limit(term, exchange)
    in_dollars = (exchange.convert(amount, limit.currency, USD) for amount in (limit.amount, paid))
    return Excess(row.name, row.request_id, term.approved_here, year, limit.amount, paid, limit.currency, *in_dollars)


def _limit(term: Term, exchange: Exchange) -> Price:
    """Give what was approved for a year. From before a change of the company's currency, it stands as it was priced."""
    row = term.row
    if row.currency == exchange.currency:
        return Price(Decimal(row.spend_cents).scaleb(-2), row.currency, "year")
    return Price(Decimal(row.price_cents).scaleb(-2), row.price_currency, "year")


def _by_supplier(payments: Iterable[Payment]) -> list[Paid]:
    """Add up the payments of each supplier, largest first."""
    groups = defaultdict(list)
    for payment in payments:
        groups[key_of(payment.supplier), payment.currency].append(payment)
    found = [Paid(each[0].supplier, len(each), totals(each)[code], code) for (_, code), each in groups.items()]
    return sorted(found, key=lambda paid: (-paid.amount, paid.supplier))
