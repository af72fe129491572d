"""A column of dates. One order of day and month holds for all of it."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from supplier_agent.files.tables.table import Row
from supplier_agent.text.dates import readings
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

_TIME = re.compile(r"[ T,]+\d{1,2}:\d\d.*")
_SERIAL = re.compile(r"([2-7]\d,?\d{3})(?:[.,]\d+)?")
_EXCEL_DAY_ZERO = date(1899, 12, 30)


class OrderUnknown(InputError):
    """No date of the column shows whether the day or the month comes first."""


def read_dates(rows: Sequence[Row], key: str, day_first: bool | None = None) -> list[date | InputError | None]:
    """Read each row's date, or None for an empty cell. `day_first` counts only if the dates leave the order open."""
    by_cell = {cell: _readings(cell) for cell in {row[key] for row in rows}}
    shown = {order for each in by_cell.values() if len(each) == 1 for order in each}
    if len(shown) == 1:
        day_first = next(iter(shown))

    def choose(cell: str) -> date | InputError:
        each = by_cell[cell]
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
    """Return the date under each order that fits: True is day first."""
    text = _TIME.sub("", cell[:60]).lstrip("'")
    if found := _SERIAL.fullmatch(text):
        return dict.fromkeys((True, False), _EXCEL_DAY_ZERO + timedelta(days=int(found[1].replace(",", ""))))
    days, whole = readings(text, only_figures=not re.search("[A-Za-z]{3}", text))
    return {order: day for order, day in days.items() if whole and 1900 <= day.year < 2200}
