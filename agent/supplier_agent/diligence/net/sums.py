"""The sums in a file that nothing explains. Whether one is too large is judged later, against the declared price."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from supplier_agent.diligence.contracts.clauses import Clause, pattern
from supplier_agent.diligence.net.figures import A_CHARGE, PER_UNIT, Figure, figures_by_clause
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
_ON_TOP = pattern(r"\b(?:further|additional|addition|extra|plus|also|another|separate(?:ly)?)\b")  # "a further"
_NOT_OWED = pattern(
    r"\b(?:optional|may|if|includ\w+|of\swhich|equivalent|tax|vat|gst|hst|instal+ments?)\b"
)  # "may buy"
_WAIVED = pattern(r"\)?\s?[:|—-]?\s?\(?waived\W*$")  # "): waived"
_FALLS_DUE = pattern(r"""
    \s(?:is\s)?(?:due\s|payable\s)?(?:on|upon|at|in|by)\s
    (?:sign|deliver|complet|accept|go-live|kick|launch|\d|jan|feb|mar(?!k)|apr|may|jun|jul|aug|sep|oct|nov|dec)
""")  # " on signing"
_LEAST_ON_TOP = Decimal("0.1")  # Of the price.
_IN_A_YEAR = {"month": 12, "quarter": 4}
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
            if fees.accounts_for(figure.clause, figure.value) or _WAIVED.match(figure.tail):
                continue
            basis, times = period_of(figure)
            amount = min(figure.value * times * count_of(figure, figures, counts), MAX_AMOUNT).quantize(CENT)
            taxed = _WITH_TAX.search(figure.clause.text) and amount <= max(prices, default=0) * MOST_TAX
            amount = max(amount, _scheduled(figure, figures))
            yearly = amount * _IN_A_YEAR.get(basis, 1)
            if taxed or round(yearly) in adjusted:
                continue
            currency = figure.currency or own
            if currency == own and _is_on_top(figure, yearly, basis, terms):
                amount, basis = yearly + min(prices), "once" if basis == "once" else "year"
            if amount > largest.get((currency, basis), (0,))[0]:
                largest[currency, basis] = amount, figure
    found = []
    for (currency, basis), (amount, figure) in largest.items():
        quoted = excerpt(figure.clause, figure.start)
        said = {"amount": str(amount), "currency": currency, "basis": basis}
        found.append(Mention.model_validate({"about": FEE, "quote": quoted.quote, "page": quoted.page} | said))
    return found


def _scheduled(figure: Figure, figures: list[Figure]) -> Decimal:
    """Adds up a sentence's payments, as in "$900 on signing and $900 in June"."""
    if not _FALLS_DUE.match(figure.tail):
        return Decimal(0)
    due = (each.value for each in figures if each.currency == figure.currency and _FALLS_DUE.match(each.tail))
    return min(sum(due, Decimal(0)), MAX_AMOUNT)


def _is_on_top(figure: Figure, yearly: Decimal, basis: Basis, terms: Mapping[str, Term]) -> bool:
    """Tells whether a sum that is smaller than the price is owed beside it, so that the two count together."""
    read = [terms[name] for name in PRICES if name in terms]
    price = min((Decimal(str(term.value)) for term in read), default=0)
    if not price * _LEAST_ON_TOP <= yearly < price * (1 - _LEAST_ON_TOP / 10):
        return False
    text, written = figure.clause.text, figure.clause.written[figure.start : figure.end]
    if _NOT_OWED.search(text) or PER_UNIT.search(text) or any(written in term.quote for term in read):
        return False
    return basis == "month" or _ON_TOP.search(figure.lead[-50:]) is not None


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
