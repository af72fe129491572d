"""An order's yearly fee and its total, as terms with their quotes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice

from supplier_agent.diligence.contracts.candidates import LABELLED, WEAK, Candidate
from supplier_agent.diligence.contracts.clauses import Clause, Contract, pattern
from supplier_agent.diligence.quotes.amounts import LATER_YEARS, MONTHS, ZERO, Charge, sum_of, with_role
from supplier_agent.diligence.quotes.charges import Charges
from supplier_agent.diligence.quotes.labels import GROSS
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.diligence.quotes.tally import ANNUAL, ONE_OFF, TOTAL, Figure, Tally
from supplier_agent.diligence.quotes.term_dates import year_begun
from supplier_agent.diligence.quotes.totals import with_gross
from supplier_agent.text.figures import as_number
from supplier_agent.text.money import CENT
from supplier_agent.text.prices import Basis, Stated
from supplier_agent.text.sums import dollar_in

_MOST_CHARGES = 300
MOST_TAX = Decimal("1.3")
_PRICES = pattern(r"\b(?:prices|amounts|fees|figures)\b")  # "all prices"


@dataclass(frozen=True)
class Fees:
    candidates: tuple[Candidate, ...] = ()
    price: Stated | None = None  # As a requester would put it in the form.
    used: tuple[Charge, ...] = ()
    most: Decimal = ZERO  # That a sum can be, before a discount or with tax, and still be part of this price.

    def accounts_for(self, clause: Clause, amount: Decimal) -> bool:
        """Tells whether a sum in this clause went into figures that add up."""
        if amount > self.most:
            return False
        end = clause.offset + len(clause.source)
        return any(
            amount in each.sums and each.line.start < end and clause.offset < each.line.end for each in self.used
        )


def fees_in(contract: Contract, lines: Sequence[Line], months: int | None) -> Fees:
    charges = list(islice(Charges(lines, months, dollar_in(contract.text)), _MOST_CHARGES + 1))
    if (
        not charges
        or len(charges) > _MOST_CHARGES
        or (any(map(_says_prices_hold_tax, lines)) and not with_role(charges, "tax"))
    ):
        return Fees()
    currencies = {charge.currency for charge in charges}
    if len(currencies) > 1 or "" in currencies:
        return Fees()
    charges = _by_calendar(with_gross(charges))
    order = Tally(charges, lines, months)
    figures = [each for each in order.figures() if each.amount >= 0 and each.sources]
    if not figures:
        return Fees()
    currency = currencies.pop()
    found = [Candidate("currency", figures[0].sources[0].line.term(contract, currency), LABELLED)]
    for each in figures:
        amount = each.amount.quantize(CENT)
        terms = [charge.line.term(contract, as_number(amount)) for charge in each.sources[:6]]
        quote = " … ".join(dict.fromkeys(term.quote for term in terms))
        term = terms[0].model_copy(update={"quote": quote}) if len(quote) <= 600 else terms[0]
        names = [each.name, f"{each.name}_usd"] if currency == "USD" and each.name != ONE_OFF else [each.name]
        has_rivals = sum(other.name == each.name for other in figures) > 1
        found += [Candidate(name, term, LABELLED, conditional=has_rivals) for name in names]
    last_year = max((charge for charge in charges if charge.years), key=lambda each: each.years[-1], default=None)
    if last_year and 1 < last_year.years[-1] < LATER_YEARS:
        found.append(Candidate("term_months", last_year.line.term(contract, 12 * last_year.years[-1]), WEAK))
    if len({each.name for each in figures}) < len(figures):
        return Fees(tuple(found))
    used = tuple(charge for charge in charges if charge not in order.left_out)
    most = (max(each.amount for each in figures) + sum_of(with_role(charges, "discount"))) * MOST_TAX
    return Fees(tuple(found), _price(figures, currency), used, most if order.is_confirmed else ZERO)


def _by_calendar(charges: list[Charge]) -> list[Charge]:
    """Numbers the years of a ramp whose rows give only their dates."""
    begun = {}
    for fee in (each for each in with_role(charges, "fee") if each.basis != "once" and not each.years):
        named = re.findall(r"\b20\d\d\b", fee.label) if fee.basis == "year" else []
        if year := int(named[0]) if len(named) == 1 else year_begun(fee.line.text):
            begun[fee] = year
    if len(set(begun.values())) < 2:
        return charges
    before = min(begun.values()) - 1
    return [replace(each, years=(begun[each] - before,)) if each in begun else each for each in charges]


def _says_prices_hold_tax(line: Line) -> bool:
    return "incl" in line.text and bool(GROSS.search(line.text) and _PRICES.search(line.text))


def _price(figures: Sequence[Figure], currency: str) -> Stated:
    by_name = {each.name: each for each in figures}
    recurs = ANNUAL in by_name and any(charge.basis in MONTHS for charge in by_name[ANNUAL].sources)
    if ANNUAL in by_name and (TOTAL not in by_name or (recurs and ONE_OFF not in by_name)):
        annual = by_name[ANNUAL]
        bases = {charge.basis for charge in annual.sources}
        basis: Basis = "year"
        if bases == {"month"}:
            basis = "month"
        elif bases == {"quarter"}:
            basis = "quarter"
        return Stated((annual.amount * MONTHS[basis] / 12).quantize(CENT), currency, basis)
    total = by_name.get(TOTAL, figures[0])
    is_once = all(charge.basis == "once" for charge in total.sources)
    return Stated(total.amount.quantize(CENT), currency, "once" if is_once else "term")
