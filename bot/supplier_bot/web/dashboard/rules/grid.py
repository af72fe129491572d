"""The matrix as a form holds it, and how two matrices differ."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import count, takewhile, zip_longest

from supplier_agent.policy.matrix.sheet import MAX_COLUMNS, MAX_ROWS, Sheet
from supplier_agent.policy.pack import Pack
from supplier_agent.text.errors import InputError, SetupError

_EMPTY = Sheet(("From", "Below", "Approver", "Stage", "Policy"), {})
Cells = tuple[tuple[str, str], ...]  # A row's filled cells, each with its heading.


@dataclass(frozen=True)
class RowChange:
    before: Cells
    after: Cells


def stored(pack: Pack) -> Sheet:
    """Gives the pack's matrix, or an empty one if it has none that can be read."""
    with suppress(SetupError):
        return pack.sheet or _EMPTY
    return _EMPTY


def typed_sheet(typed: Mapping[str, str]) -> Sheet:
    """Reads the form, without its empty rows and without a row or column whose Remove was pressed."""
    places = list(takewhile(lambda at: f"head-{at}" in typed, count()))
    lines = list(takewhile(lambda line: f"cell-{line}-0" in typed, count()))
    if not 0 < len(places) <= MAX_COLUMNS or len(lines) > MAX_ROWS + 1:
        raise InputError(f"The table may have {MAX_ROWS} rows and {MAX_COLUMNS} columns. Go back, and remove some.")
    places = [at for at in places if str(at) != typed.get("drop_column")]
    lines = [line for line in lines if str(line) != typed.get("drop_row")]
    header = tuple(_tidy(typed[f"head-{at}"]) for at in places)
    rows = (tuple(_tidy(typed.get(f"cell-{line}-{at}", "")) for at in places) for line in lines)
    return Sheet(header, dict(enumerate(filter(any, rows), 2)))


def with_column(sheet: Sheet, heading: str) -> Sheet:
    """Adds a column before the approver's, where the conditions are, unless it is there."""
    if heading in sheet.header:
        return sheet
    at = sheet.header.index("Approver") if "Approver" in sheet.header else len(sheet.header)
    rows = {number: (*cells[:at], "", *cells[at:]) for number, cells in sheet.rows.items()}
    return sheet._replace(header=(*sheet.header[:at], _tidy(heading), *sheet.header[at:]), rows=rows)


def with_empty_row(sheet: Sheet) -> Sheet:
    number = max(sheet.rows, default=sheet.header_row) + 1
    return sheet._replace(rows=sheet.rows | {number: ("",) * len(sheet.header)})


def same(one: Sheet, other: Sheet) -> bool:
    return (one.header, list(one.rows.values())) == (other.header, list(other.rows.values()))


def row_changes(before: Sheet, after: Sheet) -> Iterator[RowChange]:
    old, new = _filled(before), _filled(after)
    for fate, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if fate != "equal":
            yield from (RowChange(*pair) for pair in zip_longest(old[start:end], new[first:last], fillvalue=()))


def _filled(sheet: Sheet) -> list[Cells]:
    return [tuple(pair for pair in zip(sheet.header, row, strict=True) if pair[1]) for row in sheet.rows.values()]


def _tidy(cell: str) -> str:
    return " ".join(cell.split())
