"""A request's start, end and term, which must agree."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from supplier_agent.domain.form.fields import BUILT_IN, MAX_TERM_MONTHS
from supplier_agent.text.dates import YEARS, last_day_of, months_between, parse_date
from supplier_agent.text.errors import InputError

STARTS, ENDS, TERM = "starts_on", "ends_on", "term_months"
_TERM_FIELD = next(field for field in BUILT_IN if field.name == TERM)


def _day(given: Mapping[str, object], name: str) -> date | None:
    with suppress(InputError):
        return parse_date(given[name]) if name in given else None
    return None


def term_by_dates(given: Mapping[str, object]) -> int | None:
    """Gives the months from the start to the end, if both are given."""
    start, end = _day(given, STARTS), _day(given, ENDS)
    return months_between(start, end) if start and end and start <= end and end.year in YEARS else None


def term_in(given: Mapping[str, object]) -> int | None:
    """Gives the term that is stated, or else the one that follows from the dates."""
    with suppress(InputError):
        return int(_TERM_FIELD.parse(given.get(TERM)))
    return term_by_dates(given)


def date_faults(given: Mapping[str, object]) -> dict[str, str]:
    """Names each date that cannot be right, by its field."""
    start, end = _day(given, STARTS), _day(given, ENDS)
    if odd := [name for name, day in ((STARTS, start), (ENDS, end)) if day and day.year not in YEARS]:
        return dict.fromkeys(odd, f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
    if start is None or end is None:
        return {}
    if end < start:
        return {ENDS: f"This is before the start, {start}. Correct one."}
    months, stated = months_between(start, end), term_in(given)
    if months > MAX_TERM_MONTHS:
        return {ENDS: f"This is over {MAX_TERM_MONTHS:,} months after the start. Correct one."}
    if stated and stated != months:
        ends = f"A term of {_TERM_FIELD.show(stated)} from {start} ends on {last_day_of(start, stated)}"
        return {ENDS: f"{ends}. Correct the end or the term, or leave one out."}
    return {}
