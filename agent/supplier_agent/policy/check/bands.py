"""Gaps and overlaps in a ladder: rules of one effect that differ only in their bounds on one amount."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.condition_source import compared_numbers, conjuncts, is_bound, required_groups
from supplier_agent.domain.rules.conditions import Condition, inputs_for
from supplier_agent.domain.rules.rulebook import Rule
from supplier_agent.text.money import CENT
from supplier_agent.text.numbers import show

_MEET = "Make their bounds meet, with < on one side and >= on the other."
_ENDLESS = Decimal("Infinity")


class Place(NamedTuple):
    """Where a rule is written: a line of rules.toml, or a row of the matrix."""

    line: int
    is_row: bool = False

    def seen_from(self, other: "Place") -> str:
        if self.is_row:
            return f"in row {self.line}{'' if other.is_row else ' of the matrix'}"
        return f"on line {self.line}{' of rules.toml' if other.is_row else ''}"

    @property
    def remedy(self) -> str:
        return "Make the lower row's Below equal the higher row's From." if self.is_row else _MEET

    def name_of(self, amount: str) -> str:
        return "totals" if self.is_row and amount == "supplier_total" else amount


class _Band(NamedTuple):
    place: Place
    rule: Rule
    rest: frozenset[str]  # The other clauses of its condition.
    low: Decimal  # Both ends are inclusive.
    high: Decimal

    def shares_ladder(self, other: "_Band") -> bool:
        return self.rest == other.rest and self.rule.then == other.rule.then != "block"


def band_faults(
    rules: Sequence[tuple[Place, Rule]], facts: Sequence[Field], unread: Collection[Decimal]
) -> Iterator[tuple[Place, str]]:
    """Find gaps and overlaps among valid rules. `unread` holds the numbers of faulty rules, which may fill a gap."""
    for amount in (fact for fact in facts if fact.type in ("money", "price")):
        bands = [band for place, rule in rules if (band := _band(place, rule, amount))]
        for band in bands:
            if band.low > band.high:
                yield band.place, f"No {amount.name} is within these bounds, so the rule never applies. Correct them."
        bands = sorted((band for band in bands if band.low <= band.high), key=lambda band: (band.low, band.high))
        for band in bands:
            if not _is_continued(band, bands) and not {band.high, band.high + CENT} & {*unread}:
                yield from _gap(band, bands, amount.name)
        for lower, upper in combinations(bands, 2):
            if _overlap(lower, upper) and not _is_continued(lower, bands):
                span = f"{upper.place.name_of(amount.name)} {_span(upper.low, lower.high)}"
                other = lower.place.seen_from(upper.place)
                yield upper.place, f"Overlap: this band and the one {other} both cover {span}. {upper.place.remedy}"


def _band(place: Place, rule: Rule, amount: Field) -> _Band | None:
    """Find a rule's bounds by trying the amounts around each number, so that any way of writing them will do."""
    clauses = conjuncts(rule.when)
    bounds = " && ".join(f"({clause})" for clause in clauses if is_bound(clause, amount.name))
    if not bounds:
        return None
    edges = {number.quantize(CENT) for number in compared_numbers(bounds) if number < 10**13}
    probes = sorted({Decimal(0)} | {edge + step for edge in edges for step in (-CENT, 0, CENT) if edge + step > 0})
    condition = Condition(bounds, [amount])
    inside = [p for p in probes if condition.holds(inputs_for({amount.name: str(p)}, [amount], Context()))]
    others = (clause for clause in clauses if not is_bound(clause, amount.name) and not required_groups(clause))
    rest = frozenset("".join(clause.replace("'", '"').split()) for clause in others)
    if not inside:
        return _Band(place, rule, rest, _ENDLESS, Decimal(0)) if edges else None
    if any(inside[0] < probe < inside[-1] and probe not in inside for probe in probes):
        return None  # Two ranges are not a band.
    return _Band(place, rule, rest, inside[0], _ENDLESS if inside[-1] == probes[-1] else inside[-1])


def _is_continued(band: _Band, bands: Sequence[_Band]) -> bool:
    """Say whether another band takes over where this one ends, perhaps with more or fewer conditions."""
    following = [other for other in bands if other.low == band.high + CENT]
    narrower = [other for other in following if other.rest > band.rest and other.rule.stage == band.rule.stage]
    goes_on = any(o.shares_ladder(band) and o.rule.stage == band.rule.stage and o.low > band.high for o in bands)
    # One row for one department does not fill the gap between two rows for all.
    enough = 2 if band.place.is_row and goes_on else 1
    return len(narrower) >= enough or any(other.rest <= band.rest for other in following)


def _gap(band: _Band, bands: Sequence[_Band], amount: str) -> Iterator[tuple[Place, str]]:
    above = [other for other in bands if other.shares_ladder(band) and other.low > band.high]
    if not above:
        return
    following = next((other for other in above if other.rule.stage == band.rule.stage), above[0])
    low, high = band.high + CENT, following.low - CENT
    covering = [other for other in bands if other.rest <= band.rest and other.low <= low <= other.high]
    # Another chain of approval does not fill a gap in this one, and nobody leaves out less than a dollar on purpose.
    if band.rule.stage == following.rule.stage:
        covering = [other for other in covering if other.rule.stage == band.rule.stage]
    if not covering or high - low < 1:
        here = following.place
        span = f"{here.name_of(amount)} {_span(low, high)}"
        yield here, f"Gap: neither this band nor the one {band.place.seen_from(here)} covers {span}. {here.remedy}"


def _overlap(lower: _Band, upper: _Band) -> bool:
    """Say whether two bands clash. One inside another adds a reviewer; one in another stage is of another chain."""
    return (
        lower.shares_ladder(upper)
        and lower.low < upper.low <= lower.high < upper.high
        and (lower.rule.stage == upper.rule.stage or upper.low == lower.high)
    )


def _span(low: Decimal, high: Decimal) -> str:
    return f"at exactly {show(low)}" if low == high else f"from {show(low)} to {show(high)}"
