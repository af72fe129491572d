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


class _Band(NamedTuple):
    line: int
    rule: Rule
    rest: frozenset[str]  # The other clauses of its condition.
    low: Decimal  # Both ends are inclusive.
    high: Decimal

    def shares_ladder(self, other: "_Band") -> bool:
        return self.rest == other.rest and self.rule.then == other.rule.then != "block"


def band_faults(
    rules: Sequence[tuple[int, Rule]], facts: Sequence[Field], unread: Collection[Decimal]
) -> Iterator[tuple[int, str]]:
    """Find gaps and overlaps among valid rules. `unread` holds the numbers of faulty rules, which may fill a gap."""
    for amount in (fact for fact in facts if fact.type in ("money", "price")):
        bands = [band for line, rule in rules if (band := _band(line, rule, amount))]
        for band in bands:
            if band.low > band.high:
                yield band.line, f"No {amount.name} is within these bounds, so the rule never applies. Correct them."
        bands = sorted((band for band in bands if band.low <= band.high), key=lambda band: (band.low, band.high))
        for band in bands:
            if not _is_continued(band, bands) and not {band.high, band.high + CENT} & {*unread}:
                yield from _gap(band, bands, amount.name)
        for lower, upper in combinations(bands, 2):
            if _overlap(lower, upper) and not _is_continued(lower, bands):
                span = f"{amount.name} {_span(upper.low, lower.high)}"
                yield upper.line, f"Overlap: this band and the one on line {lower.line} both cover {span}. {_MEET}"


def _band(line: int, rule: Rule, amount: Field) -> _Band | None:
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
        return _Band(line, rule, rest, _ENDLESS, Decimal(0)) if edges else None
    if any(inside[0] < probe < inside[-1] and probe not in inside for probe in probes):
        return None  # Two ranges are not a band.
    return _Band(line, rule, rest, inside[0], _ENDLESS if inside[-1] == probes[-1] else inside[-1])


def _is_continued(band: _Band, bands: Sequence[_Band]) -> bool:
    """Say whether another band takes over where this one ends, perhaps with more or fewer conditions."""
    return any(
        other.low == band.high + CENT
        and (other.rest <= band.rest or (other.rest > band.rest and other.rule.stage == band.rule.stage))
        for other in bands
    )


def _gap(band: _Band, bands: Sequence[_Band], amount: str) -> Iterator[tuple[int, str]]:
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
        span = f"{amount} {_span(low, high)}"
        yield following.line, f"Gap: neither this band nor the one on line {band.line} covers {span}. {_MEET}"


def _overlap(lower: _Band, upper: _Band) -> bool:
    """Say whether two bands clash. One inside another adds a reviewer; one in another stage is of another chain."""
    return (
        lower.shares_ladder(upper)
        and lower.low < upper.low <= lower.high < upper.high
        and (lower.rule.stage == upper.rule.stage or upper.low == lower.high)
    )


def _span(low: Decimal, high: Decimal) -> str:
    return f"at exactly {show(low)}" if low == high else f"from {show(low)} to {show(high)}"
