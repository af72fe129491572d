"""An order's yearly fee and its total, from its charges. Figures that do not add up are rivals, and not a value."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, pairwise

from supplier_agent.diligence.contracts.candidates import LABELLED, WEAK, Candidate
from supplier_agent.diligence.contracts.clauses import Clause, Contract, pattern
from supplier_agent.diligence.quotes.charges import GROSS, LATER_YEARS, MONTHS, Charge, Charges, percent_off, same
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.diligence.quotes.payment import yearly_rise
from supplier_agent.diligence.quotes.term_dates import year_begun
from supplier_agent.text.money import CENT
from supplier_agent.text.prices import Basis, Stated
from supplier_agent.text.sums import dollar_in

ANNUAL, TOTAL, ONE_OFF = "annual_value", "total_value", "one_off_fees"
_MOST_CHARGES = 300
_MOST_SENTENCES = 4  # More fees than this in prose are a price list.
_MOST_TAX = Decimal("1.3")
_ZERO = Decimal(0)
# "option b"
_A_CHOICE = pattern(r"\boption\b|\balternative|\bchoose\b|\beither\b|\btier\s\d|\bor\b\W*$|\b(?:from|between)\s$")
# "pro"
_A_PLAN = pattern(
    r"\b(?:basic|starter|standard|pro|growth|team|business|premium|enterprise|bronze|silver|gold)(?:\s(?:plan|tier))?\W*$"
)
_GENERAL = pattern(r"""
    \b(?:the|an?|annual|yearly|monthly|fees?|price|cost|is|are|of|shall|will|be|pay|customer|client|order|form
        |billed|annually|per|year|month|amount|due)\b | [\W\d]
""")  # "the annual fee is"
# "plan"
_RECURS = pattern(r"subscri|licen[cs]e|\bseats?\b|\bplan\b|\bedition\b|\bsaas\b|renew|\bannual|yearly|retainer")
_PRICES = pattern(r"\b(?:prices|amounts|fees|figures)\b")  # "all prices"


@dataclass(frozen=True)
class _Figure:
    name: str
    amount: Decimal
    sources: Sequence[Charge]


@dataclass(frozen=True)
class Fees:
    candidates: tuple[Candidate, ...] = ()
    price: Stated | None = None  # As a requester would put it in the form.
    used: tuple[Charge, ...] = ()
    most: Decimal = _ZERO  # That a sum can be, before a discount or with tax, and still be part of this price.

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
        or (any(map(_says_prices_hold_tax, lines)) and not _has(charges, "tax"))
    ):
        return Fees()
    currencies = {charge.currency for charge in charges}
    if len(currencies) > 1 or "" in currencies:
        return Fees()
    charges = _by_calendar(_with_gross(charges))
    order = _Order(charges, lines, months)
    figures = [each for each in order.figures() if each.amount >= 0 and each.sources]
    if not figures:
        return Fees()
    currency = currencies.pop()
    found = [Candidate("currency", figures[0].sources[0].line.term(contract, currency), LABELLED)]
    for each in figures:
        amount = each.amount.quantize(CENT)
        terms = [
            charge.line.term(contract, float(amount) if amount % 1 else int(amount)) for charge in each.sources[:6]
        ]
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
    most = (max(each.amount for each in figures) + _sum(_has(charges, "discount"))) * _MOST_TAX
    return Fees(tuple(found), _price(figures, currency), used, most if order.is_confirmed else _ZERO)


def _with_gross(charges: list[Charge]) -> list[Charge]:
    """Knows the total with tax by its place and its amount, whatever it is called."""
    for number, (tax, after) in enumerate(pairwise(charges)):
        nets = [_sum(_has(charges[:number], "fee")), *(each.amount for each in charges[:number])]
        if tax.role == "tax" and after.role == "fee" and _among(after.amount - tax.amount, nets):
            return [replace(each, role="gross") if each is after else each for each in charges]
    return charges


def _by_calendar(charges: list[Charge]) -> list[Charge]:
    """Numbers the years of a ramp whose rows give only their dates."""
    begun = {}
    for fee in (each for each in _has(charges, "fee") if each.basis != "once" and not each.years):
        named = re.findall(r"\b20\d\d\b", fee.label) if fee.basis == "year" else []
        if year := int(named[0]) if len(named) == 1 else year_begun(fee.line.text):
            begun[fee] = year
    if len(set(begun.values())) < 2:
        return charges
    before = min(begun.values()) - 1
    return [replace(each, years=(begun[each] - before,)) if each in begun else each for each in charges]


def _says_prices_hold_tax(line: Line) -> bool:
    return "incl" in line.text and bool(GROSS.search(line.text) and _PRICES.search(line.text))


def _price(figures: Sequence[_Figure], currency: str) -> Stated:
    by_name = {each.name: each for each in figures}
    recurs = ANNUAL in by_name and any(charge.basis in MONTHS for charge in by_name[ANNUAL].sources)
    if ANNUAL in by_name and (TOTAL not in by_name or (recurs and ONE_OFF not in by_name)):
        annual = by_name[ANNUAL]
        bases = {charge.basis for charge in annual.sources}
        basis: Basis = "month" if bases == {"month"} else "quarter" if bases == {"quarter"} else "year"
        return Stated((annual.amount * MONTHS[basis] / 12).quantize(CENT), currency, basis)
    total = by_name.get(TOTAL, figures[0])
    is_once = all(charge.basis == "once" for charge in total.sources)
    return Stated(total.amount.quantize(CENT), currency, "once" if is_once else "term")


def _has(charges: Iterable[Charge], *roles: str) -> list[Charge]:
    return [charge for charge in charges if charge.role in roles]


def _sum(charges: Iterable[Charge]) -> Decimal:
    return sum((charge.amount for charge in charges), _ZERO)


def _a_year(charge: Charge) -> Decimal:
    return charge.amount * 12 / MONTHS.get(charge.basis, 12)


class _Order:
    """Adds up an order's fees, and holds the result against the totals that it states."""

    def __init__(self, charges: Sequence[Charge], lines: Sequence[Line], months: int | None) -> None:
        self._months, self._lines = months, lines
        self._rates = _has(charges, "rate")
        self.left_out = [*self._rates, *_has(charges, "part")]
        self.is_confirmed = False  # A total that it states is what its fees come to.
        self._totals = _net_totals(charges)
        fees, parts = [each for each in _has(charges, "fee") if each.amount], _has(charges, "part")
        self._fees = self._without_repeats(fees or ([] if self._totals else parts))
        self._fees = self._discounted(_has(charges, "discount"), _has(charges, "subtotal"))

    def figures(self) -> Iterator[_Figure]:
        self._settle_periods()
        fees, totals = self._fees, self._totals
        once = [each for each in fees if each.basis == "once"]
        lump = [each for each in fees if each.basis in (None, "term") and not each.years]
        recurring = [each for each in fees if each not in once and each not in lump]
        years = self._years(recurring)
        annual, one_off = max(years, default=_ZERO), _sum(once)
        whole = None if any(LATER_YEARS in each.years for each in fees) else self._over_the_term(years)
        added = None if whole is None else whole + one_off + _sum(lump)

        # What a total without a period may be the total of.
        parts = [*years, annual / 12, annual / 4, one_off, _sum(each for each in fees if each.years in ((), (1,)))]
        parts += [year + one_off for year in years[:1]]
        stated = [each for each in totals if each.basis == "term" or (each.basis is None and not each.years)]
        if recurring:
            stated = [each for each in stated if each.basis or not _among(each.amount, parts) or self._is(each, added)]
        stated = _outermost(stated, one_off)
        yearly = _outermost([each for each in totals if each.basis in MONTHS and not each.years], _ZERO)
        is_confirmed = any(_among(_a_year(each), [annual, annual + one_off, *years]) for each in yearly)
        is_confirmed |= any(_among(each.amount, [*parts, added or _ZERO]) for each in totals)
        self.is_confirmed = is_confirmed

        if not is_confirmed and (rivals := self._rivals(recurring, ANNUAL) or self._rivals([*lump, *once], TOTAL)):
            yield from rivals
            return
        if not totals and any(each.basis in MONTHS for each in self._rates):
            return  # A price for each seat, and no count of them.
        if recurring and lump and not (stated and self._is(stated[0], added)):
            yield from (_Figure(ANNUAL, annual, recurring), _Figure(ANNUAL, annual + _sum(lump), fees))
            return

        annuals = [_Figure(ANNUAL, annual, recurring)] if recurring else []
        if recurring and lump:
            annuals = [_Figure(ANNUAL, annual + _sum(lump) * 12 / max(self._months or 12, 12), fees)]
        for each in yearly:
            if not recurring or not _among(_a_year(each), [annual, annual + one_off, *years]):
                annuals.append(_Figure(ANNUAL, _a_year(each), [each]))
        if not recurring and annuals:
            whole = self._over_the_term([annuals[0].amount])
            added = None if whole is None else whole + one_off

        wholes = [_Figure(TOTAL, each.amount, [each]) for each in stated]
        is_short = (self._months or 12) < 12 and all(each.basis != "year" for each in (*recurring, *yearly))
        if stated and added and not _among(stated[0].amount, [added, added - one_off]):
            if annuals:
                spread = (stated[0].amount - one_off) * 12 / (self._months or 12)
                annuals.append(_Figure(ANNUAL, spread, stated))
            if stated[0].basis is None or (not annuals and added > stated[0].amount):
                wholes.append(_Figure(TOTAL, added, fees))
        elif not stated and added and (once or lump or is_short or len(set(years)) > 1):
            wholes = [_Figure(TOTAL, added, fees or yearly)]
        if not annuals and len(wholes) == 1 and (lump or not once):
            annuals = self._spread(wholes[0], one_off, lump)
        yield from annuals if not (is_short and wholes) else ()
        yield from wholes
        if once and (annuals or lump):
            yield _Figure(ONE_OFF, one_off, once)

    @staticmethod
    def _is(total: Charge, amount: Decimal | None) -> bool:
        return amount is not None and same(total.amount, amount)

    def _without_repeats(self, fees: list[Charge]) -> list[Charge]:
        """Drops a fee that says again what another says, and takes one that sums up the others for a total."""
        kept: list[Charge] = []
        for fee in sorted(fees, key=lambda each: (each.is_prose, each.basis is None)):
            twins = [each for each in kept if same(_a_year(each), _a_year(fee)) and each.years == fee.years]
            is_repeat = any(
                fee.is_prose or each.line is fee.line or not _name(fee) or not _name(each) for each in twins
            )
            is_repeat |= any(each.label == fee.label and each.basis != fee.basis for each in twins)
            if is_repeat:
                self._totals += [replace(fee, role="total")] if fee.basis in MONTHS and not twins[0].basis else []
            elif fee.is_prose and fee.basis is None and not fee.years and (kept or self._totals):
                self.left_out.append(fee)
            else:
                kept.append(fee)
        for fee in kept:
            others = [each for each in kept if each is not fee and (each.basis != "once" or fee.basis not in MONTHS)]
            is_nameless = not _GENERAL.sub("", fee.label.partition(": ")[2])
            restates = is_nameless and others and any(same(fee.amount, total.amount) for total in self._totals)
            sums_up = len(others) > 1 and same(sum(map(_a_year, others), _ZERO), _a_year(fee)) and not fee.years
            if restates or (sums_up and not any(self._is(total, _sum(kept)) for total in self._totals)):
                self._totals.append(replace(fee, role="total"))
                return [each for each in kept if each is not fee]
        by_year = [replace(each, role="fee") for each in self._totals if each.years]
        if len({each.years for each in by_year}) > 1 and not any(each.years for each in kept):
            return by_year
        return kept

    def _discounted(self, discounts: list[Charge], subtotals: list[Charge]) -> list[Charge]:
        """Takes each discount off the fees, unless the totals show that it already was."""
        fees = self._fees or [replace(each, role="fee") for each in subtotals[:1] if discounts]
        if any(self._is(total, _sum(fees)) for total in self._totals) or not fees:
            return fees
        if self._fees and any(each.amount > _sum(fees) for each in subtotals):
            return fees  # They are what is left of a list price.
        recurring = [each for each in fees if each.basis != "once"] or fees
        if not discounts:
            for line in self._lines:
                if percent := percent_off(line):
                    amount, years = _sum(recurring) * percent / 100, (1,) if "first year" in line.text else ()
                    discounts = [replace(recurring[0], amount=amount, line=line, years=years, label=line.text)]
        for discount in discounts:
            if discount.basis == "once" or discount.years:
                fees = [*fees, replace(discount, amount=-discount.amount, basis="once")]
                continue
            percents = [Decimal(each) for each in re.findall(r"(\d+(?:\.\d+)?) ?%", discount.line.text)]
            groups = [recurring, fees, *([each] for each in fees)]
            fitting = (each for each in groups for p in percents if same(_sum(each) * p / 100, discount.amount))
            group = next(fitting, recurring)
            amount = discount.amount
            if discount.basis in MONTHS and group[0].basis in MONTHS:
                amount = _a_year(discount) * MONTHS[group[0].basis] / 12
            share = 1 - amount / (_sum(group) or 1)
            fees = [replace(each, amount=each.amount * share) if each in group else each for each in fees]
            recurring = [each for each in fees if each.basis != "once"] or fees
        return fees

    def _settle_periods(self) -> None:
        """Gives fees that name no period that of the total which they add up to."""
        for total in (each for each in self._totals if each.basis in MONTHS or each.basis == "once"):
            plain = [each for each in self._fees if each.basis is None and not each.years]
            alike = [each for each in self._fees if each.basis == total.basis]
            once = [each for each in self._fees if each.basis == "once"]
            if plain and _among(total.amount, [_sum(plain), _sum(plain) + _sum(alike), _sum(plain) + _sum(once)]):
                self._fees = [replace(each, basis=total.basis) if each in plain else each for each in self._fees]
            elif total.basis == "once" and not once:
                self._fees.append(replace(total, role="fee"))

    def _years(self, recurring: Sequence[Charge]) -> list[Decimal]:
        """Lists what each year costs, or just one year if all cost the same."""
        by_year: defaultdict[int, Decimal] = defaultdict(Decimal)
        for fee in recurring:
            for year in fee.years or (0,):
                by_year[year] += _a_year(fee)
        every = by_year.pop(0, _ZERO)
        years = [by_year[year] + every for year in sorted(by_year)] or ([every] if recurring else [])
        if len(years) == 1 and (self._months or 0) > 12 and (rise := yearly_rise(self._lines)):
            return [years[0] * (1 + rise / 100) ** n for n in range(-(-(self._months or 0) // 12))]
        return years

    def _over_the_term(self, years: Sequence[Decimal]) -> Decimal | None:
        if len(years) == 1:
            return years[0] * self._months / 12 if self._months else None
        is_complete = not years or (self._months or 0) <= 12 * len(years)
        return sum(years, _ZERO) if is_complete else None

    @staticmethod
    def _rivals(fees: Sequence[Charge], name: str) -> list[_Figure]:
        """Lists fees that no total confirms, if they may be options and not parts."""
        fees = [each for each in fees if each.amount > 0]
        names = [(_name(each), each.years, each.basis == "once") for each in fees]
        are_alike = len(set(names)) < len(names) or any(not name and not years for name, years, _ in names)
        are_options = any(_A_CHOICE.search(each.label) for each in fees)
        are_options |= sum(bool(_A_PLAN.search(each.label)) for each in fees) > 1
        are_many = sum(each.is_prose for each in fees) > _MOST_SENTENCES
        if len(fees) > 1 and (are_alike or are_options or are_many):
            return [_Figure(name, _a_year(each), [each]) for each in fees] + [
                _Figure(name, sum(map(_a_year, fees), _ZERO), fees)
            ]
        return []

    def _spread(self, total: _Figure, one_off: Decimal, lump: Sequence[Charge]) -> list[_Figure]:
        """Gives the yearly share of a subscription's total. A project has none."""
        months = self._months or 0
        if months < 12 or not any(_RECURS.search(line.text) for line in self._lines):
            return []
        amount = total.amount - one_off
        share = _Figure(ANNUAL, amount * 12 / months, total.sources)
        is_whole = any(each.basis == "term" for each in (*total.sources, *lump))
        is_whole |= bool(lump) and all(len(re.findall(r"\b20\d\d\b", each.line.text)) > 1 for each in lump)
        return [share] if is_whole or months == 12 else [share, _Figure(ANNUAL, amount, total.sources)]


def _among(amount: Decimal, amounts: Iterable[Decimal]) -> bool:
    return any(each and same(amount, each) for each in amounts)


def _name(fee: Charge) -> str:
    """Gives the words that set a fee apart from others, which "the annual fee is" has none of."""
    heading, _, label = fee.label.partition(": ")
    is_title = re.search(r"order|quot|summary|pricing", heading)
    return _GENERAL.sub("", label) + "".join(re.findall(r"\d", label)) or (
        "" if is_title else _GENERAL.sub("", heading)
    )


def _net_totals(charges: Sequence[Charge]) -> list[Charge]:
    """Lists the totals before tax and after discounts."""
    taxes, fees = _has(charges, "tax"), _has(charges, "fee")
    tax, discount = _sum({each.amount: each for each in taxes}.values()), _sum(_has(charges, "discount"))
    subtotals, totals = _has(charges, "subtotal"), [each for each in _has(charges, "total") if each.amount]
    if tax:
        last_tax = taxes[-1].line.start
        nets = [_sum(fees), _sum(fees) - discount, *(each.amount for each in (*subtotals, *totals))]
        nets += [each.amount - discount for each in subtotals]
        gross = [each for each in totals if each.line.start >= last_tax and _among(each.amount - tax, nets)]
        gross += _has(charges, "gross")
        totals = [each for each in totals if each not in gross]
        totals += [replace(each, role="total", amount=each.amount - tax) for each in gross]
    if discount:
        amounts = [each.amount for each in totals]
        totals = [each for each in totals if not _among(each.amount - discount, amounts)]
    if not totals and not discount and len(subtotals) == 1:
        return subtotals
    return totals


def _outermost(totals: Sequence[Charge], one_off: Decimal) -> list[Charge]:
    """Keeps each different total, but not those of sections that another total adds up."""
    if any(each.basis == "term" for each in totals):
        largest = max(each.amount for each in totals if each.basis == "term")
        totals = [each for each in totals if each.basis == "term" or each.amount > largest]
    kept: list[Charge] = []
    for total in sorted(totals, key=_a_year, reverse=True):
        if not _among(_a_year(total), map(_a_year, kept)):
            kept.append(total)
    rest = sum(map(_a_year, kept[1:]), _ZERO)
    return kept[:1] if kept and _among(_a_year(kept[0]), [rest, rest + one_off]) else kept
