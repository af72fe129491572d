"""A file of measured uptime, read."""

import re
import unicodedata
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from supplier_agent.files.tables.months import one_month_a_line, read_months
from supplier_agent.files.tables.table import Column, Problem, read_table
from supplier_agent.register.imports.payments import SUPPLIER_HEADERS
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

_UPTIME_HEADERS = (
    "measured uptime", "actual uptime", "measured availability", "actual availability", "uptime", "uptime percent",
    "availability", "measured", "actual",
)  # fmt: skip
_COLUMNS = (
    Column("supplier", (*SUPPLIER_HEADERS, "service"), loose=True),
    Column("month", ("month", "period", "date"), loose=True),
    Column("uptime", _UPTIME_HEADERS, loose=True),
    Column("year", ("year",), required=False),
)
_PERCENT = re.compile(r"((?:\d{1,3}(?:[.,]\d{1,20})?|[.,]\d{1,20})(?:[Ee][-+]?0?\d)?) ?(%?)")


class Measurement(NamedTuple):
    supplier: str
    month: date  # Its first day.
    percent: Decimal


def read_measurements(data: bytes, name: str) -> tuple[list[Measurement], list[Problem]]:
    table = read_table(data, name, _COLUMNS, lambda lines: one_month_a_line(lines, _COLUMNS))
    rows = [row for row in table.rows if not (row.is_note or (row.says_total and not row["month"]))]
    found, problems = [], table.problems
    for row, month in zip(rows, read_months(rows), strict=True):
        try:
            if not row["supplier"]:
                raise InputError("It has no supplier.")
            if isinstance(month, InputError):
                raise month
            found.append(Measurement(shorten(row["supplier"], 300), month, _percent(row["uptime"])))
        except InputError as error:
            problems.append(row.problem(error))
    if problems and not found:
        raise InputError("\n".join([f"No row of {name} can be read.", *map(str, problems[:10])]))
    return found, problems


def _percent(cell: str) -> Decimal:
    """Without a percent sign, a number up to 1 is a fraction."""
    if found := _PERCENT.fullmatch(unicodedata.normalize("NFKC", cell)):
        number = Decimal(found[1].replace(",", "."))
        if number <= 100:
            return number.scaleb(2) if number <= 1 and not found[2] else number
    raise InputError(f"“{shorten(cell, 40)}” is not an uptime from 0 to 100%. Write it like 99.95.")
