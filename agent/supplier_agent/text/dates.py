"""Dates as people write them. Forms, tables and documents each choose among the same readings."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from supplier_agent.text.errors import InputError

DAY = timedelta(days=1)
YEARS = range(1900, 2200)  # In which a contract can start or end.
MONTH_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"  # In lower case.
_EXAMPLE = "Write it like 2027-03-31 or 31 March 2027."
_YEAR_LAST = re.compile(r"(\d{1,2}) ?[-/. ] ?(\d{1,2}) ?[-/. ] ?(\d{4}|\d\d)\.?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ](\d\d?)[-/. ](\d\d?)|(\d{4})(\d\d)(\d\d)")
_MONTHS = ("%Y %m", "%m %Y", "%Y%m", "%Y M%m", "%YM%m", "%b %Y", "%B %Y", "%Y %b", "%Y %B", "%b %y", "%B %y", "%b%y")


class Readings(NamedTuple):
    days: dict[bool, date]  # The date under each order that fits. True is day first.
    whole: bool = True  # Otherwise a part was not written, and `days` holds guesses.


def stored_day(value: object) -> date | None:
    """Reads an answer or a fact as a date, if it is one. A pack's own field of a date's name may hold anything."""
    with suppress(ValueError):
        return date.fromisoformat(str(value))
    return None


def readings(text: str, *, only_figures: bool = False) -> Readings:
    """Give every reading of a written date. `only_figures` takes just the usual forms in figures, which is quick."""
    parts: dict[bool, list[int]] = {}
    if found := _YEAR_LAST.fullmatch(text):
        one, two, year = map(int, found.groups())
        if year < 100:
            year += 2000 if year < 70 else 1900
        parts = {True: [year, two, one], False: [year, one, two]}
    elif found := _YEAR_FIRST.fullmatch(text):
        parts = {order: [int(part) for part in found.groups() if part] for order in (True, False)}
    days = {}
    for order, (year, month, day) in parts.items():
        with suppress(ValueError):
            days[order] = date(year, month, day)
    if days or only_figures:
        return Readings(days)
    try:
        month_first = _guess(text, 1, day_first=False)
        day_first = _guess(text, 3, day_first=not re.match(r"\d{4}", text))
        whole = month_first == day_first or month_first == _guess(text, 3, day_first=False)
    except (ValueError, ArithmeticError):
        return Readings({})
    return Readings({True: day_first, False: month_first}, whole)


def _guess(text: str, absent: int, *, day_first: bool) -> date:
    """Read any wording, with `absent` for each part that is not written. A whole date does not depend on it."""
    from dateutil import parser

    default = datetime(absent, absent, absent)  # noqa: DTZ001
    return parser.parse(text, default=default, dayfirst=day_first, ignoretz=True).date()


def parse_date(value: object) -> date:
    """Read a form's date, which must have only one reading."""
    text = " ".join(str(value).split())[:60]
    if not re.search(r"\d{4}", text):
        raise InputError(f"“{text}” is not a date with a four-digit year. {_EXAMPLE}")
    days, whole = readings(text)
    if not days:
        raise InputError(f"“{text}” is not a date. {_EXAMPLE}")
    if not whole or len(set(days.values())) > 1:
        raise InputError(f"“{text}” is ambiguous: it does not say which day and month it means. {_EXAMPLE}")
    return min(days.values())


def month_in(text: str) -> date | None:
    """Read a month of a year, such as `2027-03` or `Sept 27`, as its first day."""
    words = re.sub(r"(?i)\bsept\b", "Sep", " ".join(re.findall(r"[^\W_]+", text)))
    for form in _MONTHS:
        with suppress(ValueError):
            if 1990 <= (month := datetime.strptime(words, form).date()).year < 2200:  # noqa: DTZ007
                return month
    return None


def months_after(day: date, months: int) -> date:
    return day + relativedelta(months=months)


def last_day_of(start: date, months: int) -> date:
    """Gives the last day of a term: 24 months from 1 February end on 31 January."""
    return months_after(start, months) - DAY


def months_between(start: date, end: date) -> int:
    """Counts a term's months. A part of one counts, but an end on the anniversary opens none."""
    apart = relativedelta(end, start)
    return max(1, 12 * apart.years + apart.months + bool(apart.days))
