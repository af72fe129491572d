"""The sums in a file that nothing explains. Whether one is too large is judged later, against the declared price."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from supplier_agent.diligence.contracts.clauses import Clause, pattern
from supplier_agent.diligence.net.figures import A_CHARGE, Figure, figures_by_clause
from supplier_agent.diligence.net.limits import without_limits
from supplier_agent.diligence.net.multiples import count_of, period_of, unit_counted
from supplier_agent.diligence.net.sentences import excerpt
from supplier_agent.diligence.quotes.fees import MOST_TAX, Fees
from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.rules.findings import Mention, Term
from supplier_agent.domain.rules.unexplained import FEE, PRICES
from supplier_agent.text.money import CENT, MAX_AMOUNT
from supplier_agent.text.prices import Basis

_MAX_ADJUSTMENTS = 20
_DOLLARS = ("CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD")
_ADJUSTMENT = pattern(r"\b(?:discount\w*|rebate|credit|less|savings?|off|tax(?:es)?|vat|gst|hst)\b")  # "discount"
_WITH_TAX = pattern(r"\b(?:incl\w*\.?|inc\.?|with|after)\s(?:of\s)?(?:\S+\s){0,2}(?:tax|vat|gst|hst)")  # "incl. vat"
_PERCENT = pattern(r"(?<![\d.])(\d{1,2}(?:\.\d{1,3})?)\s?%")  # "20%"


def stray_sums(
    clauses: Sequence[Clause], terms: Mapping[str, Term], fees: Fees, *, is_certificate: bool
) -> list[Mention]:
    """Gives the largest such sum for each currency and period, since no smaller one can matter."""
    own = str(terms["currency"].value) if "currency" in terms else ""
    by_clause = list(figures_by_clause(clauses, own if own in _DOLLARS else USD))
    counts: dict[str, Decimal] = {}
    for figure in (figure for figures in by_clause for figure in figures):
        if (unit := unit_counted(figure)) is not None and unit != "day":
            counts[unit] = max(figure.value, counts.get(unit, figure.value))
    prices = {Decimal(str(terms[name].value)) for name in PRICES if name in terms}
    adjusted = _before_discount_or_after_tax(by_clause, prices)
    largest: dict[tuple[str, Basis], tuple[Decimal, Figure]] = {}
    for figures in by_clause:
        for figure in without_limits(figures, is_certificate):
            if fees.accounts_for(figure.clause, figure.value):
                continue
            basis, times = period_of(figure)
            amount = min(figure.value * times * count_of(figure, figures, counts), MAX_AMOUNT).quantize(CENT)
            taxed = _WITH_TAX.search(figure.clause.text) and amount <= max(prices, default=0) * MOST_TAX
            if taxed or round(amount * {"month": 12, "quarter": 4}.get(basis, 1)) in adjusted:
                continue
            currency = figure.currency or own
            if amount > largest.get((currency, basis), (0,))[0]:
                largest[currency, basis] = amount, figure
    found = []
    for (currency, basis), (amount, figure) in largest.items():
        quoted = excerpt(figure.clause, figure.start)
        said = {"amount": str(amount), "currency": currency, "basis": basis}
        found.append(Mention.model_validate({"about": FEE, "quote": quoted.quote, "page": quoted.page} | said))
    return found


def is_a_fee(mention: Mention) -> bool:
    return A_CHARGE.search(mention.quote.lower()) is not None


def _before_discount_or_after_tax(by_clause: list[list[Figure]], prices: set[Decimal]) -> set[int]:
    """Works out what the price that was read comes to, with each discount or tax that the file names."""
    named = [figures for figures in by_clause if figures and _ADJUSTMENT.search(figures[0].clause.text)]
    found = set()
    for figures in named[:_MAX_ADJUSTMENTS]:
        shares = [Decimal(share) / 100 for share in _PERCENT.findall(figures[0].clause.text)]
        for price in prices:
            found |= {price + figure.value for figure in figures if figure.currency is not None}
            found |= {total for share in shares for total in (price * (1 + share), price / (1 - share))}
    return {round(total) for total in found}
