"""How often a sum is due, and for how many of something."""

import re
from collections.abc import Mapping
from decimal import Decimal

from supplier_agent.diligence.contracts.clauses import pattern
from supplier_agent.diligence.net.figures import A_YEAR, COUNT_LABEL, PER_UNIT, PERIODS, TIMES_BEFORE, UNITS, Figure
from supplier_agent.text.prices import Basis

_PEOPLE = ("user", "seat", "licence", "license", "employee", "member", "person", "people", "head", "editor", "staff")
_COUNTED = pattern(rf"\)?\s?(?:[a-z-]+\s){{0,2}}?(?P<unit>{UNITS})s?\b")  # " named users"
_TIMES_AFTER = pattern(
    r"\s?(?:[a-z]+\s){0,2}(?:[x×*@]|at)\s | \s(?:\w+\s){0,2}(?:payments|instal+ments)\sof\b"
)  # " x $40"
_NEXT_SUM = pattern(r"[;$£€|]|\d{3}|\b(?:and|or|plus|usd|eur|gbp)\b")  # " plus "
_BILLED = pattern(r"\b(?:billed|invoiced|paid|payable)\s(?:in\s(?:\w+\s)?)?(?:month|quarter)ly")  # "billed monthly"


def period_of(figure: Figure) -> tuple[Basis, int]:
    """Finds how often a sum is due: by the words right after it, or else by the nearest before it."""
    tail = _NEXT_SUM.split(_BILLED.sub("", figure.tail))[0]
    after = [(found.start(), basis, times) for words, basis, times in PERIODS if (found := words.search(tail))]
    lead = f"{figure.column} {_BILLED.sub('', figure.lead[-70:])}"
    before = [(-found.start(), basis, times) for words, basis, times in PERIODS for found in words.finditer(lead)]
    _, basis, times = min(after or before, default=(0, "once", 1))
    return basis, times


def unit_counted(figure: Figure) -> str | None:
    """Names what a figure counts, or gives "" for a quantity of nothing in particular."""
    if figure.currency is not None:
        return None
    found = _COUNTED.match(figure.tail) or COUNT_LABEL.search(figure.lead[-30:])
    found = found or COUNT_LABEL.search(f"{figure.column.strip()} ")
    return _kind_of_unit(found["unit"] or "") if found else None


def _kind_of_unit(unit: str) -> str:
    return "user" if unit in _PEOPLE else unit.replace("hr", "hour")


def count_of(figure: Figure, figures: list[Figure], counts: Mapping[str, Decimal]) -> Decimal:
    """Finds how many times a sum is due: by a count in its own sentence, or else anywhere in the file."""
    words = f"{_NEXT_SUM.split(figure.tail[:40])[0]} ; {figure.column} ; {figure.lead[-30:]}"
    each = PER_UNIT.search(words)
    unit = _kind_of_unit(each["unit"] or "") if each else ""
    is_rate = bool(each) or bool(re.search(r"\bunit\b", words))
    at = figures.index(figure)
    for other in figures[max(0, at - 1) : at + 2]:
        times = _TIMES_AFTER.match(other.tail) if other.start < figure.start else TIMES_BEFORE.search(other.lead)
        is_count = other.currency is None and not A_YEAR.fullmatch(str(other.value))
        if is_count and times and abs(other.start - figure.start) < 45:
            return Decimal(1) if period_of(figure)[1] > 1 or _is_instalment(other, figure) else other.value
    is_rate = is_rate or "each of" in figure.lead[-60:]
    if not is_rate:
        return Decimal(1)
    nearby = [other.value for other in figures[max(0, at - 5) : at + 6] if unit_counted(other) in {unit, ""}]
    if not unit:
        nearby += [other.value for other in figures[max(0, at - 5) : at + 6] if unit_counted(other)]
    return max(nearby, default=None) or counts.get(unit) or counts.get("") or Decimal(1)


def _is_instalment(count: Figure, figure: Figure) -> bool:
    """Tells whether the count is one of periods, as in "12 monthly payments of $75", which the period covers."""
    return period_of(figure)[0] != "once" and bool(re.match(r"\s?(?:\w+ )?(?:month|quarter|year|annual)", count.tail))
