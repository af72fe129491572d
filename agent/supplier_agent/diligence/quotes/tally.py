"""An order's fees, added up. Figures that do not add up are rivals, and not a value."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from supplier_agent.diligence.contracts.clauses import pattern
from supplier_agent.diligence.quotes.amounts import (
    LATER_YEARS,
    MONTHS,
    ZERO,
    Charge,
    a_year,
    is_among,
    same,
    sum_of,
    with_role,
)
from supplier_agent.diligence.quotes.labels import percent_off
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.diligence.quotes.payment import yearly_rise
from supplier_agent.diligence.quotes.totals import net_totals, outermost

ANNUAL, TOTAL, ONE_OFF = "annual_value", "total_value", "one_off_fees"
_MOST_SENTENCES = 4  # More fees than this in prose are a price list.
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


@dataclass(frozen=True)
class Figure:
    name: str
    amount: Decimal
    sources: Sequence[Charge]


@dataclass(frozen=True)
class _Sums:
    """The fees by how often they are paid, and what they come to."""

    once: list[Charge]
    lump: list[Charge]  # They name no period, or the whole term.
    recurring: list[Charge]
    years: list[Decimal]  # What the recurring ones cost in each year.
    added: Decimal | None  # All of them over the term, if that is known.

    @property
    def annual(self) -> Decimal:
        return max(self.years, default=ZERO)

    @property
    def one_off(self) -> Decimal:
        return sum_of(self.once)

    def is_a_year(self, total: Charge) -> bool:
        """Tells whether a total for a period is what one of the years costs."""
        return is_among(a_year(total), [self.annual, self.annual + self.one_off, *self.years])


class Tally:
    """Adds up an order's fees, and holds the result against the totals that it states."""

    def __init__(self, charges: Sequence[Charge], lines: Sequence[Line], months: int | None) -> None:
        self._months, self._lines = months, lines
        self._rates = with_role(charges, "rate")
        self.left_out = [*self._rates, *with_role(charges, "part")]
        self.is_confirmed = False  # A total that it states is what its fees come to.
        self._totals = net_totals(charges)
        fees, parts = [each for each in with_role(charges, "fee") if each.amount], with_role(charges, "part")
        self._fees = self._without_repeats(fees or ([] if self._totals else parts))
        self._fees = self._discounted(with_role(charges, "discount"), with_role(charges, "subtotal"))

    def figures(self) -> Iterator[Figure]:
        self._settle_periods()
        sums, totals = self._sums(), self._totals
        once, lump, recurring, annual = sums.once, sums.lump, sums.recurring, sums.annual
        parts = self._parts(sums)
        stated = [each for each in totals if each.basis == "term" or (each.basis is None and not each.years)]
        if recurring:
            stated = [
                each for each in stated if each.basis or not is_among(each.amount, parts) or self._is(each, sums.added)
            ]
        stated = outermost(stated, sums.one_off)
        yearly = outermost([each for each in totals if each.basis in MONTHS and not each.years], ZERO)
        self.is_confirmed = any(map(sums.is_a_year, yearly))
        self.is_confirmed |= any(is_among(each.amount, [*parts, sums.added or ZERO]) for each in totals)

        if not self.is_confirmed and (rivals := self._rivals(recurring, ANNUAL) or self._rivals([*lump, *once], TOTAL)):
            yield from rivals
        elif not totals and any(each.basis in MONTHS for each in self._rates):
            return  # A price for each seat, and no count of them.
        elif recurring and lump and not (stated and self._is(stated[0], sums.added)):
            yield from (Figure(ANNUAL, annual, recurring), Figure(ANNUAL, annual + sum_of(lump), self._fees))
        else:
            yield from self._against_totals(sums, stated, yearly)

    def _sums(self) -> _Sums:
        fees = self._fees
        once = [each for each in fees if each.basis == "once"]
        lump = [each for each in fees if each.basis in (None, "term") and not each.years]
        recurring = [each for each in fees if each not in once and each not in lump]
        years = self._years(recurring)
        whole = None if any(LATER_YEARS in each.years for each in fees) else self._over_the_term(years)
        return _Sums(once, lump, recurring, years, None if whole is None else whole + sum_of(once) + sum_of(lump))

    def _parts(self, sums: _Sums) -> list[Decimal]:
        """Lists what a total without a period may be the total of."""
        first_year = sum_of(each for each in self._fees if each.years in ((), (1,)))
        with_one_off = [year + sums.one_off for year in sums.years[:1]]
        return [*sums.years, sums.annual / 12, sums.annual / 4, sums.one_off, first_year, *with_one_off]

    def _against_totals(self, sums: _Sums, stated: list[Charge], yearly: list[Charge]) -> Iterator[Figure]:
        """Yields the fees' figures, with a rival for each total that they do not come to."""
        fees, once, lump, recurring = self._fees, sums.once, sums.lump, sums.recurring
        annual, one_off, added = sums.annual, sums.one_off, sums.added
        annuals = [Figure(ANNUAL, annual, recurring)] if recurring else []
        if recurring and lump:
            annuals = [Figure(ANNUAL, annual + sum_of(lump) * 12 / max(self._months or 12, 12), fees)]
        for each in yearly:
            if not recurring or not sums.is_a_year(each):
                annuals.append(Figure(ANNUAL, a_year(each), [each]))
        if not recurring and annuals:
            whole = self._over_the_term([annuals[0].amount])
            added = None if whole is None else whole + one_off

        wholes = [Figure(TOTAL, each.amount, [each]) for each in stated]
        is_short = (self._months or 12) < 12 and all(each.basis != "year" for each in (*recurring, *yearly))
        if stated and added and not is_among(stated[0].amount, [added, added - one_off]):
            if annuals:
                spread = (stated[0].amount - one_off) * 12 / (self._months or 12)
                annuals.append(Figure(ANNUAL, spread, stated))
            if stated[0].basis is None or (not annuals and added > stated[0].amount):
                wholes.append(Figure(TOTAL, added, fees))
        elif not stated and added and (once or lump or is_short or len(set(sums.years)) > 1):
            wholes = [Figure(TOTAL, added, fees or yearly)]
        if not annuals and len(wholes) == 1 and (lump or not once):
            annuals = self._spread(wholes[0], one_off, lump)
        yield from annuals if not (is_short and wholes) else ()
        yield from wholes
        if once and (annuals or lump):
            yield Figure(ONE_OFF, one_off, once)

    @staticmethod
    def _is(total: Charge, amount: Decimal | None) -> bool:
        return amount is not None and same(total.amount, amount)

    def _without_repeats(self, fees: list[Charge]) -> list[Charge]:
        """Drops a fee that says again what another says, and takes one that sums up the others for a total."""
        kept: list[Charge] = []
        for fee in sorted(fees, key=lambda each: (each.is_prose, each.basis is None)):
            twins = [each for each in kept if same(a_year(each), a_year(fee)) and each.years == fee.years]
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
            sums_up = len(others) > 1 and same(sum(map(a_year, others), ZERO), a_year(fee)) and not fee.years
            if restates or (sums_up and not any(self._is(total, sum_of(kept)) for total in self._totals)):
                self._totals.append(replace(fee, role="total"))
                return [each for each in kept if each is not fee]
        by_year = [replace(each, role="fee") for each in self._totals if each.years]
        if len({each.years for each in by_year}) > 1 and not any(each.years for each in kept):
            return by_year
        return kept

    def _discounted(self, discounts: list[Charge], subtotals: list[Charge]) -> list[Charge]:
        """Takes each discount off the fees, unless the totals show that it already was."""
        fees = self._fees or [replace(each, role="fee") for each in subtotals[:1] if discounts]
        if any(self._is(total, sum_of(fees)) for total in self._totals) or not fees:
            return fees
        if self._fees and any(each.amount > sum_of(fees) for each in subtotals):
            return fees  # They are what is left of a list price.
        recurring = [each for each in fees if each.basis != "once"] or fees
        if not discounts:
            for line in self._lines:
                if percent := percent_off(line):
                    amount, years = sum_of(recurring) * percent / 100, (1,) if "first year" in line.text else ()
                    discounts = [replace(recurring[0], amount=amount, line=line, years=years, label=line.text)]
        for discount in discounts:
            if discount.basis == "once" or discount.years:
                fees = [*fees, replace(discount, amount=-discount.amount, basis="once")]
                continue
            percents = [Decimal(each) for each in re.findall(r"(\d+(?:\.\d+)?) ?%", discount.line.text)]
            if _is_taken_already(discount, percents, recurring):
                continue
            groups = [recurring, fees, *([each] for each in fees)]
            fitting = (each for each in groups for p in percents if same(sum_of(each) * p / 100, discount.amount))
            group = next(fitting, recurring)
            amount = discount.amount
            if discount.basis in MONTHS and group[0].basis in MONTHS:
                amount = a_year(discount) * MONTHS[group[0].basis] / 12
            share = 1 - amount / (sum_of(group) or 1)
            fees = [replace(each, amount=each.amount * share) if each in group else each for each in fees]
            recurring = [each for each in fees if each.basis != "once"] or fees
        return fees

    def _settle_periods(self) -> None:
        """Gives fees that name no period that of the total which they add up to."""
        for total in (each for each in self._totals if each.basis in MONTHS or each.basis == "once"):
            plain = [each for each in self._fees if each.basis is None and not each.years]
            alike = [each for each in self._fees if each.basis == total.basis]
            once = [each for each in self._fees if each.basis == "once"]
            if plain and is_among(
                total.amount, [sum_of(plain), sum_of(plain) + sum_of(alike), sum_of(plain) + sum_of(once)]
            ):
                self._fees = [replace(each, basis=total.basis) if each in plain else each for each in self._fees]
            elif total.basis == "once" and not once:
                self._fees.append(replace(total, role="fee"))

    def _years(self, recurring: Sequence[Charge]) -> list[Decimal]:
        """Lists what each year costs, or just one year if all cost the same."""
        by_year: defaultdict[int, Decimal] = defaultdict(Decimal)
        for fee in recurring:
            for year in fee.years or (0,):
                by_year[year] += a_year(fee)
        every = by_year.pop(0, ZERO)
        years = [by_year[year] + every for year in sorted(by_year)] or ([every] if recurring else [])
        if len(years) == 1 and (self._months or 0) > 12 and (rise := yearly_rise(self._lines)):
            return [years[0] * (1 + rise / 100) ** n for n in range(-(-(self._months or 0) // 12))]
        return years

    def _over_the_term(self, years: Sequence[Decimal]) -> Decimal | None:
        if len(years) == 1:
            return years[0] * self._months / 12 if self._months else None
        is_complete = not years or (self._months or 0) <= 12 * len(years)
        return sum(years, ZERO) if is_complete else None

    @staticmethod
    def _rivals(fees: Sequence[Charge], name: str) -> list[Figure]:
        """Lists fees that no total confirms, if they may be options and not parts."""
        fees = [each for each in fees if each.amount > 0]
        names = [(_name(each), each.years, each.basis == "once") for each in fees]
        are_alike = len(set(names)) < len(names) or any(not name and not years for name, years, _ in names)
        are_options = any(_A_CHOICE.search(each.label) for each in fees)
        are_options |= sum(bool(_A_PLAN.search(each.label)) for each in fees) > 1
        are_many = sum(each.is_prose for each in fees) > _MOST_SENTENCES
        if len(fees) > 1 and (are_alike or are_options or are_many):
            together = Figure(name, sum(map(a_year, fees), ZERO), fees)
            return [*(Figure(name, a_year(each), [each]) for each in fees), together]
        return []

    def _spread(self, total: Figure, one_off: Decimal, lump: Sequence[Charge]) -> list[Figure]:
        """Gives the yearly share of a subscription's total. A project has none."""
        months = self._months or 0
        if months < 12 or not any(_RECURS.search(line.text) for line in self._lines):
            return []
        amount = total.amount - one_off
        share = Figure(ANNUAL, amount * 12 / months, total.sources)
        is_whole = any(each.basis == "term" for each in (*total.sources, *lump))
        is_whole |= bool(lump) and all(len(re.findall(r"\b20\d\d\b", each.line.text)) > 1 for each in lump)
        return [share] if is_whole or months == 12 else [share, Figure(ANNUAL, amount, total.sources)]


def _name(fee: Charge) -> str:
    """Gives the words that set a fee apart from others, which "the annual fee is" has none of."""
    heading, _, label = fee.label.partition(": ")
    if own := _GENERAL.sub("", label) + "".join(re.findall(r"\d", label)):
        return own
    is_title = re.search(r"order|quot|summary|pricing", heading)
    return "" if is_title else _GENERAL.sub("", heading)


def _is_taken_already(discount: Charge, percents: Sequence[Decimal], fees: Sequence[Charge]) -> bool:
    """Tells whether the fees stand below the discount, and are what its percentage leaves."""
    if any(fee.line.start <= discount.line.start for fee in fees):
        return False
    shares = [percent / 100 for percent in percents]
    is_of_fees = any(same(sum_of(fees) * share, discount.amount) for share in shares)
    return not is_of_fees and any(same((sum_of(fees) + discount.amount) * share, discount.amount) for share in shares)
