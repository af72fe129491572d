"""A column of dates. One order of day and month holds for all of it."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from dateutil import parser

from supplier_agent.files.tables.table import Row
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

_TIME = re.compile(r"[ T,]+\d{1,2}:\d\d.*")
_IN_FIGURES = re.compile(r"(\d{1,2}) ?[-/. ] ?(\d{1,2}) ?[-/. ] ?(\d{4}|\d\d)\.?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ](\d\d?)[-/. ](\d\d?)|(\d{4})(\d\d)(\d\d)")
_SERIAL = re.compile(r"([2-7]\d,?\d{3})(?:[.,]\d+)?")
_EXCEL_DAY_ZERO = date(1899, 12, 30)


class OrderUnknown(InputError):
    """No date of the column shows whether the day or the month comes first."""


def read_dates(rows: Sequence[Row], key: str, day_first: bool | None = None) -> list[date | InputError | None]:
    """One for each row; None for an empty cell. `day_first` counts only where the dates do not settle the order."""
    readings = {cell: _readings(cell) for cell in {row[key] for row in rows}}
    shown = {order for each in readings.values() if len(each) == 1 for order in each}
    if len(shown) == 1:
        day_first = next(iter(shown))

    def choose(cell: str) -> date | InputError:
        each = readings[cell]
        if not each:
            return InputError(f"“{shorten(cell, 40)}” is not a date. Write it like 2027-03-31.")
        if len(set(each.values())) == 1:
            return next(iter(each.values()))
        if day_first is not None:
            return each[day_first]
        cause = "the other dates are in both orders" if shown else "no other date shows which"
        return OrderUnknown(f"“{cell}” could have the day or the month first, and {cause}. Write it like 2027-03-31.")

    return [choose(row[key]) if row[key] else None for row in rows]


def is_date(cell: str) -> bool:
    return bool(_readings(cell))


def _readings(cell: str) -> dict[bool, date]:
    """The date under each order that fits: True is day first."""
    text = _TIME.sub("", cell[:60]).lstrip("'")
    if found := _IN_FIGURES.fullmatch(text):
        one, two, year = map(int, found.groups())
        year += 0 if year > 99 else 2000 if year < 70 else 1900
        both = {True: _date(year, two, one), False: _date(year, one, two)}
        return {order: day for order, day in both.items() if day}
    day = _plain(text)
    return {True: day, False: day} if day else {}


def _plain(text: str) -> date | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return _date(*(int(part) for part in found.groups() if part))
    if found := _SERIAL.fullmatch(text):
        return _EXCEL_DAY_ZERO + timedelta(days=int(found[1].replace(",", "")))
    if not re.search("[A-Za-z]{3}", text):
        return None
    try:  # With other guesses for absent parts, a whole date comes out the same.
        one, other = (parser.parse(text, default=datetime(n, n, n), ignoretz=True) for n in (1, 3))  # noqa: DTZ001
    except (ValueError, ArithmeticError):
        return None
    return _date(one.year, one.month, one.day) if one == other else None


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1900 <= year < 2200 else None
    except ValueError:
        return None
