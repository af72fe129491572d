"""A column of amounts, as accounts write them: signed, in any currency, with either decimal mark, and with totals."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from supplier_agent.files.tables.currencies import without_marks
from supplier_agent.files.tables.sheets import Number
from supplier_agent.files.tables.table import Row
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import MAX_AMOUNT
from supplier_agent.text.values import shorten

_SHAPE = re.compile(r"(?P<before>[-+(]{0,2})(?P<digits>[\d.,']*\d\.?)(?P<power>E\+?\d\d?)?(?P<after>-|\)|CR|DR)?")
_NOTATIONS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
_UNIT = re.compile(r"(?:[£€$(]|\b(?:gbp|usd|eur|in) )\W{0,2}(?:(000s?|k|thousands?)|mn?|millions?)\b", re.IGNORECASE)
_PLAIN = str.maketrans("−–—‐", "----", " '’=\"")


def read_amounts(rows: Sequence[Row], key: str) -> list[Decimal | InputError | None]:
    """Read each row's amount, or None for an empty cell. The other cells settle whether `1.234` has decimals."""
    readings = [_readings(row[key]) for row in rows]
    shown = {
        point for row, each in zip(rows, readings, strict=True) for point in each
        if len(each) == 1 and not isinstance(row[key], Number)
    }  # fmt: skip
    units = {header: _unit(header) for header in {row.headers.get(key, "") for row in rows}}
    return [
        _choose(row[key], each, shown, units[row.headers.get(key, "")])
        for row, each in zip(rows, readings, strict=True)
    ]


def scales_of(rows: Sequence[Row], key: str) -> list[str]:
    """Name the scales that the column's headers state, such as thousands."""
    units = {_unit(header) for header in {row.headers.get(key, "") for row in rows}}
    return [name for unit, name in ((10**3, "thousands"), (10**6, "millions")) if unit in units]


def _unit(header: str) -> int:
    """Return the unit that a header states: `Amount (£000s)` is in thousands."""
    if found := _UNIT.search(header):
        return 10**3 if found[1] else 10**6
    return 1


def _readings(cell: str) -> dict[str, Decimal]:
    """Return the value under each decimal mark that fits."""
    text = without_marks(unicodedata.normalize("NFKC", cell[:61])).translate(_PLAIN)
    if text in ("-", "--", "NIL"):
        return dict.fromkeys(_NOTATIONS, Decimal(0))
    found = _SHAPE.fullmatch(text)
    if not found or len(cell) > 60 or ("(" in found["before"]) != (found["after"] == ")"):
        return {}
    sign = "-" if "-" in found["before"] or found["after"] in ("-", ")", "CR") else ""
    return {
        point: Decimal(sign + re.sub(rf"[^\d{point}]", "", found["digits"]).replace(",", ".") + (found["power"] or ""))
        for point, notation in _NOTATIONS.items()
        if notation.fullmatch(found["digits"]) and (point == "." or not isinstance(cell, Number))
    }


def _choose(cell: str, readings: dict[str, Decimal], shown: set[str], unit: int) -> Decimal | InputError | None:
    if not cell:
        return None
    if not readings:
        return InputError(f"“{shorten(cell, 40)}” is not an amount. Write it like 1234.50.")
    if len(set(readings.values())) == 1:
        amount = next(iter(readings.values()))
    elif len(shown) == 1:
        amount = readings[next(iter(shown))]
    elif not shown and "," in cell:  # Money seldom has three decimals.
        amount = readings["."]
    else:
        return InputError(f"“{cell}” is ambiguous: its separator could mark thousands or decimals. Add the cents.")
    if abs(amount * unit) > MAX_AMOUNT:
        return InputError(f"“{cell}” is above the limit of {MAX_AMOUNT:,}. Check it for extra digits.")
    return amount * unit + 0


def without_totals(rows: Sequence[Row], amount: str, identifying: Sequence[str]) -> list[Row]:
    """Leave out notes and totals. `identifying` are the columns that a real row fills, such as a name and a date.

    A total shows two of three signs: it says so, it lacks such cells, and it equals the sum of the rows above it.
    """
    kept: list[Row] = []
    running = Decimal(0)
    starts = {running}  # The running sum wherever a part may have begun.
    previous = None
    for row, value in zip(rows, read_amounts(rows, amount), strict=True):
        if previous and row.headers is not previous.headers:
            starts.add(running)
        previous = row
        cells = [row[key] for key in identifying if key in row.headers]
        adds_up = isinstance(value, Decimal) and round(running - value, 2) in starts
        labelled = row.says_total and (not all(cells) or (len(cells) == 1 and (adds_up or row.filled <= 2)))
        hinted = not any(cells) or (not all(cells) and any(cell.lower().startswith("total") for cell in cells))
        if row.is_note or labelled or (adds_up and (hinted or (row.says_total and len(kept) > 1))):
            starts.add(round(running, 2))
        else:
            kept.append(row)
            running += value if isinstance(value, Decimal) else 0
    return kept
