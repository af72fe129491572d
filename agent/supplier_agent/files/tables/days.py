"""Dates down a column, and months down a column or across a header. One order of day and month holds for a column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import lru_cache

from supplier_agent.files.tables.headers import Headers, PlacedHeader
from supplier_agent.files.tables.sheets import MAX_COLUMNS, Line, Unsaved
from supplier_agent.files.tables.table import Row
from supplier_agent.text.dates import month_in, readings
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

_TIME = re.compile(r"[ T,]+\d{1,2}:\d\d.*")
_SERIAL = re.compile(r"([2-7]\d,?\d{3})(?:[.,]\d+)?")
_EXCEL_DAY_ZERO = date(1899, 12, 30)


_FIGURE = re.compile(r"(?!\d\d\.20\d\d$)[\d.,]+ ?%?")  # 03.2027 is a month.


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


def read_months(rows: Sequence[Row]) -> Iterator[date | InputError]:
    """Return the first day of each row's `month`. A month with no year takes the row's `year`."""
    for row, day in zip(rows, read_dates(rows, "month", _day_first(rows)), strict=True):
        if isinstance(day, date | OrderUnknown):
            yield day.replace(day=1) if isinstance(day, date) else day
        else:
            fault = f"“{shorten(row['month'], 40)}” is not a month of a year. Write it like 2027-03."
            yield _month(row["month"][:40], row["year"][:40]) or InputError(fault)


def one_month_a_line(lines: Iterable[Line], headers: Headers) -> Iterator[Line]:
    """Rewrites a table that has a column for each month. Any other passes unchanged."""
    rest = iter(lines)
    months: dict[int, str] = {}
    places: dict[str, int] = {}
    for number, whole in rest:
        cells = [cell and cell.strip() for cell in (whole or ())[:MAX_COLUMNS]]
        found = {at: cell for at, cell in enumerate(cells) if cell and _heads_a_month(cell[:40])}
        named = {} if any(map(_FIGURE.fullmatch, cells)) else headers.places(cells).taken
        if not found and headers.required <= named.keys():
            yield number, whole
            yield from rest
        elif found and ("supplier" in named or (len(found) > 1 and 0 not in found)):
            months, places = found, {"supplier": 0} | named
            yield number, _header_of_months(cells, months, places)
        elif months and whole:
            by_place = dict(enumerate(cells))
            same = [by_place.get(places.get(key, -1), "") for key in ("supplier", "year")]
            measured = {at for at, cell in by_place.items() if cell or isinstance(cell, Unsaved)}
            yield from ((number, [*same, month, by_place[at]]) for at, month in months.items() if at in measured)
        else:
            yield number, whole


def _header_of_months(cells: list[str], months: dict[int, str], places: dict[str, int]) -> PlacedHeader:
    """Head the rewritten lines with the file's own words, and end with the headers that are not read."""
    first, *later = months.values()
    span = f"{first} to {later[-1]}" if later else first
    year = cells[places["year"]] if "year" in places else ""
    read = {*months, places["supplier"], places.get("year")}
    others = [cell for at, cell in enumerate(cells) if at not in read]
    taken = {"supplier": 0, "month": 2, "uptime": 3} | ({"year": 1} if year else {})
    return PlacedHeader([cells[places["supplier"]] or "the first column", year, span, span, *others], taken)


@lru_cache(maxsize=1024)
def _heads_a_month(cell: str) -> bool:
    return not _FIGURE.fullmatch(cell) and (is_date(cell) or _month(cell, "2000") is not None)


def _day_first(rows: Sequence[Row]) -> bool | None:
    """Infer the order of a column of months: of 01/03/2027 and 01/04/2027, the part that changes is the month."""
    parts = [found.groups() for row in rows if (found := re.match(r"0?(\d\d?)\D0?(\d\d?)\D\d\d", row["month"]))]
    first, second = ({part[at] for part in parts} for at in (0, 1))
    return first == {"1"} if (first == {"1"}) != (second == {"1"}) and len(set(parts)) > 1 else None


@lru_cache(maxsize=1024)
def _month(cell: str, year: str) -> date | None:
    return month_in(cell) or month_in(f"{cell} {year}")
