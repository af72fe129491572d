"""Whether a request is new, a renewal or an addition, and by how much a renewal's price rises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.suppliers import IMPORTED, RegisterRow
from supplier_agent.domain.form.currency import USD, Exchange
from supplier_agent.domain.form.fields import KIND, PRICE_RISE
from supplier_agent.domain.form.price import SPEND, Price
from supplier_agent.domain.rules.assessment import Fact, Flag
from supplier_agent.text.errors import FieldErrors
from supplier_agent.text.money import cents, show_amount

NEAR_ITS_END = timedelta(days=90)


@dataclass(frozen=True)
class PriceChange:
    """Compares what a year costs at two prices, each in the currency in which it was given."""

    before: Price
    after: Price
    exchange: Exchange

    @classmethod
    def of(
        cls, row: RegisterRow, old: Case | None, new: Case, facts: Sequence[Fact], exchange: Exchange
    ) -> "PriceChange":
        """Takes each form's price, unless a contract has raised it. An imported `row` has no `old` request."""
        before = Price(Decimal(row.price_cents) / 100, row.price_currency, "year")
        if old and (row.price_cents, row.price_currency) == (cents(old.priced_yearly), old.price.currency):
            before = _for_a_year(old)
        after, name = _for_a_year(new), SPEND if exchange.currency == USD else "annual_spend"
        in_contract = max((Decimal(f.value) for f in facts if f.name == name and f.place), default=Decimal(0))
        if in_contract > (exchange.convert(after.amount, after.currency) or 0) + 1:
            after = Price(in_contract, exchange.currency, "year")
        return cls(before, after, exchange)

    @property
    def percent(self) -> Decimal | None:
        """Gives the rise, or None if there is no earlier price with which to compare."""
        before = self.exchange.convert(self.before.amount, self.before.currency, self.after.currency)
        if before == self.after.amount:
            return Decimal(0)
        return (self.after.amount - before) * 100 / before if before else None

    @property
    def fact(self) -> Fact:
        """Gives the rise to the rules. One that cannot be worked out counts as a doubling, so that it is looked at."""
        value, shown = "100", "no earlier price to compare"
        if self.percent is not None:
            value, shown = f"{round(self.percent, 4).normalize():f}", f"{self.percent:+,.1f}%"
        return Fact.derived(PRICE_RISE, value, shown)

    def __str__(self) -> str:
        before, after = (show_amount(price.amount, price.currency) for price in (self.before, self.after))
        if before == after:
            return f"{after} a year, unchanged"
        if not self.before.amount:
            return f"{after} a year, and none before"
        converted = self.percent is not None and self.before.currency != self.after.currency
        how = " at today's rate" if converted else ""
        return f"{before} → {after} a year ({self.fact.shown}{how})"


def _for_a_year(case: Case) -> Price:
    """Spreads a shorter term over a year, so that a longer one at the same rate is no rise."""
    return Price(case.price.yearly(int(case.answers.get("term_months", 0)), renews=True), case.price.currency, "year")


def renewal_flag(replaced: RegisterRow, change: PriceChange) -> Flag:
    what = "the imported supplier" if replaced.status == IMPORTED else "the approval"
    text = f"It would replace {what} {replaced.request_id}, also in the total. Price: {change}."
    return Flag(kind="history", text=text)


def kind_facts(case: Case, replaces: bool, adds: bool) -> Iterator[Fact]:
    """Yields the kind that the register shows, unless the requester has said the same."""
    kind = "addition" if adds else "new"
    if replaces:
        kind = "renewal"
    if case.answers.get(KIND.name) != kind:
        yield Fact.derived(KIND, kind, kind)


def is_running(row: RegisterRow, today: date) -> bool:
    return (row.on(today).ends_on or "9") >= today.isoformat()


def is_near_its_end(row: RegisterRow, today: date) -> bool:
    """Says whether it ends soon, or has just ended."""
    ends_on = row.on(today).ends_on
    return ends_on is not None and abs(date.fromisoformat(ends_on) - today) <= NEAR_ITS_END


def to_renew(rows: Sequence[RegisterRow], today: date) -> str | None:
    """Picks what a renewal replaces: the only one near its end, or else the only one there is. Never a one-off."""
    rows = [row for row in rows if not row.one_off]
    near = [row for row in rows if is_near_its_end(row, today)]
    likely = near or [row for row in rows if is_running(row, today)] or rows
    if len(likely) > 1:
        ids = " or ".join(row.request_id for row in likely[:5])
        raise FieldErrors(
            {KIND.name: f"That could renew {ids}. Press Renew on the one you mean, or give supersedes=ID."}
        )
    return likely[0].request_id if likely else None
