"""The one reader of tables. A caller names its columns and gets the rows below each header.

Blank rows, titles and repeated headers are left out. Notes and totals are rows like any other, since only the caller
knows what a row must hold: see `Row.is_note` and `amounts.without_totals`. `amounts` and `days` read whole columns.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from supplier_agent.files.decoding import decode
from supplier_agent.files.tables import sheets
from supplier_agent.files.tables.headers import Column, Headers
from supplier_agent.files.tables.sheets import MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS, Line, Number
from supplier_agent.text.errors import InputError

__all__ = ["MAX_FILE_BYTES", "Column", "Problem", "Row", "Table", "read_table"]

HEADER_WITHIN = 100  # Lines that are not blank.
_FIGURE = re.compile(r"\W{0,4}\d[\d\W]*")
_TOTAL = re.compile(
    r"\W*(?:(?:grand|sub|report|overall|page)\W?)?(?:totals?|sum|summe|gesamt|totaal)\b(?: (?:for|of)\b.*|.*:|"
    r" (?:spend|paid|amount|payments|expenditure|value)\b.*|\W*)|.* (?:sub\W?)?total:?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    reason: str
    sheet: str = ""

    def __str__(self) -> str:
        return f"{f'Sheet {self.sheet}, line' if self.sheet else 'Line'} {self.line}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    sheet: str
    cells: Mapping[str, str]  # Every column's key is there; what the file lacks is "".
    headers: Mapping[str, str]  # As written above this row, for the columns that the file has.
    filled: int  # Cells that hold something, in any column.
    says_total: bool
    heading: str = ""  # The last line above it that held a single cell.

    def __getitem__(self, key: str) -> str:
        return self.cells[key]

    @property
    def is_note(self) -> bool:
        """Say whether the row is one cell of words in a table of several columns."""
        return self.filled == 1 and len(self.headers) > 1 and not any(map(_FIGURE.fullmatch, self.cells.values()))

    def problem(self, reason: object) -> Problem:
        return Problem(self.line, str(reason), self.sheet)


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # Lines that could not be split into cells.
    other_sheets: list[str] = field(default_factory=list)  # Those that hold something, but not these columns.


Reshape = Callable[[Iterable[Line]], Iterable[Line]]


def read_table(data: bytes, name: str, columns: Sequence[Column], reshape: Reshape = iter) -> Table:
    """Read the rows of a CSV file or a workbook. `reshape` may rewrite each sheet's lines before they are read."""
    if not data:
        raise InputError(f"{name} is empty. Check that it is the right file, and save it again.")
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} has a password or is in Excel's old format. Save it as a plain .xlsx or as CSV.")
    reader = _Reader(name, columns)
    if data.startswith(b"PK\x03\x04"):
        for title, lines in sheets.workbook_sheets(data, name):
            reader.read(reshape(lines), title)
    else:
        reader.read_text(decode(data, name), reshape)
    if missing := [
        column.key.replace("_", " ") for column in columns if column.required and column.key not in reader.closest
    ]:
        raise InputError(
            f"{name} has no column {' and no column '.join(f'`{each}`' for each in missing)}. "
            f"Put each column's name in one line, above its values, "
            f"within the first {HEADER_WITHIN} lines and {MAX_COLUMNS} columns."
        )
    return reader.table


class _Reader:
    def __init__(self, name: str, columns: Sequence[Column]) -> None:
        self.name, self.keys, self.headers = name, [column.key for column in columns], Headers(columns)
        self.table = Table()
        self._last: list[str] = []
        self.closest: set[str] = set()  # The required columns of the line that is most like a header.

    def read_text(self, text: str, reshape: Reshape) -> None:
        stated = re.match(r'"?sep=([^\r\n"])', text, re.IGNORECASE)
        delimiter = (
            stated[1] if stated else max(",;\t|", key=lambda each: self._fit(sheets.csv_lines(text, each), reshape))
        )
        self.read(reshape(sheets.csv_lines(text, delimiter)), "", delimiter)

    def _fit(self, lines: Iterable[Line], reshape: Reshape) -> tuple[int, int, int]:
        first = islice(((number, cells) for number, cells in lines if cells and any(cells)), HEADER_WITHIN)
        found = [(self.headers.places(_tidy(cells)), len(cells[:MAX_COLUMNS])) for _, cells in reshape(first) if cells]
        fits = [(len(self.headers.required & set(at)), len(at), width) for at, width in found]
        return max(fits, default=(0, 0, 0))

    def read(self, lines: Iterable[Line], sheet: str, delimiter: str = "") -> None:
        places: dict[str, int] = {}
        headers: dict[str, str] = {}
        width, above, heading = 0, 0, ""
        for number, raw in lines:
            if len(self.table.rows) + len(self.table.problems) > MAX_ROWS:
                break
            cells = _tidy(raw or [])
            if raw is None:
                self.table.problems.append(Problem(number, "A quotation mark is not closed. Correct it.", sheet))
            elif not any(cells):
                continue
            elif found := self._header(cells, first=not places):
                places, headers, width = found, {key: cells[at] for key, at in found.items()}, len(cells)
            elif not places:
                if (above := above + 1) >= HEADER_WITHIN:
                    break
            elif delimiter and len(cells) > width > 1 and _splits_a_number(cells, places):
                reason = "A comma in a number splits it over two cells. Put the number in quotation marks."
                self.table.problems.append(Problem(number, reason, sheet))
            else:
                if delimiter and width == 1:  # With one column, an unquoted comma is part of the value.
                    cells = [f"{delimiter} ".join(filter(None, cells))]
                by_key = dict.fromkeys(self.keys, "") | {
                    key: cells[at] for key, at in places.items() if at < len(cells)
                }
                filled = [cell for cell in cells if cell]
                says_total = any(len(cell) < 120 and _TOTAL.fullmatch(cell) for cell in filled[:3])
                self.table.rows.append(Row(number, sheet, by_key, headers, len(filled), says_total, heading))
                heading = filled[0] if len(filled) == 1 and not says_total else heading
        if len(self.table.rows) + len(self.table.problems) > MAX_ROWS:
            raise InputError(f"{self.name} has more than {MAX_ROWS:,} rows. Split it.")
        if above and not places:
            self.table.other_sheets.append(sheet)

    def _header(self, cells: list[str], first: bool) -> dict[str, int]:
        # A header that stood alone in its line may have been a title.
        settled = len(self.keys) == 1 or (len(self.headers.required) == 1 and sum(map(bool, self._last)) > 1)
        if not first and (any(map(_FIGURE.fullmatch, cells)) or (settled and cells != self._last)):
            return {}  # One word is too little to tell a new header from a row.
        found = self.headers.places(cells)
        required = self.headers.required & set(found)
        self.closest = max(self.closest, required, key=len)
        if required != self.headers.required:
            return {}
        self._last = cells
        return found


def _tidy(cells: list[str]) -> list[str]:
    return [
        cell if isinstance(cell, Number) else unicodedata.normalize("NFC", " ".join(cell.split()))
        for cell in cells[:MAX_COLUMNS]
    ]


def _splits_a_number(cells: list[str], places: Mapping[str, int]) -> bool:
    pairs = (",".join(cells[at : at + 2]) for at in places.values())
    return any(re.fullmatch(r"\W{0,3}(?:\d{1,3},\d{3}(?:\.\d+)?|[\d.]+,\d\d?) ?[)%€]?", pair) for pair in pairs)
