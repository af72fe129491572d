"""Months as people write them, down a column or across a header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache

from supplier_agent.files.tables.days import OrderUnknown, is_date, read_dates
from supplier_agent.files.tables.headers import Column, Headers
from supplier_agent.files.tables.sheets import MAX_COLUMNS, Line
from supplier_agent.files.tables.table import Row
from supplier_agent.text.dates import month_in
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

_FIGURE = re.compile(r"(?!\d\d\.20\d\d$)[\d.,]+ ?%?")  # 03.2027 is a month.


def read_months(rows: Sequence[Row]) -> Iterator[date | InputError]:
    """Return the first day of each row's `month`. A month with no year takes the row's `year`."""
    for row, day in zip(rows, read_dates(rows, "month", _day_first(rows)), strict=True):
        if isinstance(day, date | OrderUnknown):
            yield day.replace(day=1) if isinstance(day, date) else day
        else:
            fault = f"“{shorten(row['month'], 40)}” is not a month of a year. Write it like 2027-03."
            yield _month(row["month"][:40], row["year"][:40]) or InputError(fault)


def one_month_a_line(lines: Iterable[Line], columns: Sequence[Column]) -> Iterator[Line]:
    """Rewrites a table that has a column for each month. Any other passes unchanged."""
    headers, rest = Headers(columns), iter(lines)
    months: dict[int, str] = {}
    places: dict[str, int] = {}
    for number, whole in rest:
        cells = [cell.strip() for cell in (whole or ())[:MAX_COLUMNS]]
        found = {at: cell for at, cell in enumerate(cells) if cell and _heads_a_month(cell[:40])}
        named = {} if any(map(_FIGURE.fullmatch, cells)) else headers.places(cells)
        if not found and headers.required <= named.keys():
            yield number, whole
            yield from rest
        elif found and ("supplier" in named or (len(found) > 1 and 0 not in found)):
            months, places = found, {"supplier": 0} | named
            yield number, ["supplier", "year", "month", "uptime"]
        elif months and whole:
            by_place = dict(enumerate(cells))
            same = [by_place.get(places.get(key, -1), "") for key in ("supplier", "year")]
            yield from ((number, [*same, month, by_place[at]]) for at, month in months.items() if by_place.get(at))
        else:
            yield number, whole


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
