"""The one reader of tables. A caller names its columns and gets the rows below each header.

Blank rows, titles and repeated headers are left out. Notes and totals are rows like any other, since only the caller
knows what a row must hold: see `Row.is_note` and `amounts.without_totals`. `amounts` and `days` read whole columns.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath

from supplier_agent.files.decoding import OLD_OFFICE, ZIPPED, decode_as
from supplier_agent.files.tables import sheets
from supplier_agent.files.tables.headers import Column, Headers, PlacedHeader, Places, letter_of
from supplier_agent.files.tables.sheets import MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS, Line, Number, Unsaved
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

__all__ = ["MAX_FILE_BYTES", "Column", "Layout", "Problem", "Row", "Table", "TableFile", "read_table"]

HEADER_WITHIN = 100  # Lines that are not blank.
_FIGURE = re.compile(r"\W{0,4}\d[\d\W]*")
_WEB_PAGE = re.compile(
    r"\s*(?:<(?:!doctype|!--|\?xml|html|head|meta|body|style|div|table)\b|MIME-Version:)", re.IGNORECASE
)
_UNSAVED = "“{}” is a formula with no saved result. Open the file in a spreadsheet program, and save it again."
_TOTAL = re.compile(
    r"\W*(?:(?:grand|sub|report|overall|page)\W?)?(?:totals?|sum|summe|gesamt|totaal)\b(?: (?:for|of)\b.*|.*:|"
    r" (?:spend|paid|amount|payments|expenditure|value)\b.*|\W*)|.* (?:sub\W?)?total:?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TableFile:
    """A file, and what a person has said about how to read it."""

    data: bytes
    name: str
    encoding: str = ""
    choices: Sequence[str] = ()  # Each is FIELD=HEADER.

    @property
    def plain_name(self) -> str:
        """Gives the name without its folder and as valid Unicode, which an event needs."""
        return PurePath(self.name).name.encode(errors="replace").decode()


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    reason: str
    sheet: str = ""

    def __str__(self) -> str:
        return f"{f'Sheet {self.sheet}, line' if self.sheet else 'Line'} {self.line}: {self.reason}"

    def place(self) -> tuple[str, int]:
        """Gives the key that sorts problems as they stand in the file."""
        return self.sheet, self.line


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
class Layout:
    """How a file was read, for the person to check."""

    code_page: str | None = None  # None for Unicode, which leaves nothing to assume.
    unused: dict[str, list[str]] = field(default_factory=dict)  # By sheet: the headers that were not taken.
    taken: dict[tuple[str, str, str], None] = field(default_factory=dict)  # In order: sheet, column and header.
    units: dict[str, str] = field(default_factory=dict)  # By column. The caller, who reads the values, fills it.
    sheets_left_out: dict[str, str] = field(default_factory=dict)  # Why, as in "lacks the columns".
    remarks: list[Problem] = field(default_factory=list)

    @property
    def columns(self) -> dict[str, str]:
        """Give the header that was read as each column, or its several headers with bars between them."""
        found: dict[str, dict[str, None]] = {}
        for sheet, key, header in self.taken:
            if sheet not in self.sheets_left_out:
                found.setdefault(key, {})[header] = None
        return {key: " | ".join(headers) for key, headers in found.items()}

    @property
    def columns_left_out(self) -> list[str]:
        read = [headers for sheet, headers in self.unused.items() if sheet not in self.sheets_left_out]
        return list(dict.fromkeys(header for headers in read for header in headers))


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # Lines that could not be split into cells, or read.
    layout: Layout = field(default_factory=Layout)

    def leave_out(self, sheet: str, why: str) -> None:
        self.layout.sheets_left_out[sheet] = why
        self.rows = [row for row in self.rows if row.sheet != sheet]
        self.problems = [problem for problem in self.problems if problem.sheet != sheet]


Reshape = Callable[[Iterable[Line], Headers], Iterable[Line]]


def read_table(file: TableFile, columns: Sequence[Column], reshape: Reshape | None = None) -> Table:
    """Read the rows of a CSV file or a workbook. `reshape` may rewrite each sheet's lines before they are read."""
    data, name = file.data, file.name
    if not data:
        raise InputError(f"{name} is empty. Check that it is the right file, and save it again.")
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    if data.startswith(OLD_OFFICE):
        raise InputError(f"{name} has a password or is in Excel's old format. Save it as a plain .xlsx or as CSV.")
    reader = _Reader(file, columns, reshape)
    if data.startswith(ZIPPED):
        reader.read_workbook()
    else:
        reader.read_text()
    reader.check_columns()
    return reader.table


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    places: Places
    by_key: dict[str, str]

    def unsaved(self, row: list[str]) -> list[str]:
        return [key for key, at in self.places.taken.items() if isinstance(_at(row, at), Unsaved)]

    def question(self, row: list[str]) -> str:
        """Ask which header is meant, if the row has different values under two that could be one column."""
        for key, rivals in self.places.rivals.items():
            first = self.places.taken[key]
            if differing := [at for at in rivals if _at(row, at) not in ("", _at(row, first))]:
                places = sorted([first, *differing])
                names = [shorten(self.cells[at], 120) for at in places]
                answers = names if len(set(names)) == len(names) else map(letter_of, places)
                flags = " or ".join(f'--column "{key}={answer}"' for answer in answers)
                return f"“{'” and “'.join(names)}” could each be the column `{key}`, and they differ. Give {flags}."
        return ""


class _Reader:
    def __init__(self, file: TableFile, columns: Sequence[Column], reshape: Reshape | None) -> None:
        self.table = Table()
        self._file, self._reshape, self._layout = file, reshape, self.table.layout
        self._keys, self._headers = [column.key for column in columns], Headers(columns, file.choices)
        self._last: list[str] = []
        self._closest: set[str] = set()  # The required columns of the line that is most like a header.
        self._unmet = {key: header for key, header in self._headers.chosen.items() if header}

    def read_workbook(self) -> None:
        for sheet in sheets.workbook_sheets(self._file.data, self._file.name):
            if sheet.hidden:
                self.table.leave_out(sheet.title, "is hidden")
            else:
                self._read(sheet.lines, sheet.title)

    def read_text(self) -> None:
        remedy = "save it as .xlsx or as CSV in UTF-8, or name its encoding with --encoding"
        text, encoding = decode_as(self._file.data, self._file.name, self._file.encoding, remedy)
        self._layout.code_page = None if encoding.lower().startswith("utf") else encoding
        if _WEB_PAGE.match(text):
            raise InputError(
                f"{self._file.name} is a web page or XML, whatever its name says. "
                "Open it in a spreadsheet program, and save it as .xlsx or CSV."
            )
        stated = re.match(r'"?sep=([^\r\n"])', text, re.IGNORECASE)
        delimiter = stated[1] if stated else max(",;\t|", key=lambda each: self._fit(sheets.csv_lines(text, each)))
        self._read(sheets.csv_lines(text, delimiter), "", delimiter)

    def check_columns(self) -> None:
        """Refuse a file that lacks a required column, or a header that the person chose."""
        name = self._file.name
        if missing := [key for key in self._keys if key in self._headers.required - self._closest]:
            raise InputError(
                f"{name} has no column {' and no column '.join(f'`{each}`' for each in missing)}. "
                f"Put each column's name in one line, above its values, "
                f"within the first {HEADER_WITHIN} lines and {MAX_COLUMNS} columns. "
                f"If it has another header, give --column {missing[0]}=HEADER, spelt as in the file."
            )
        if self._unmet:
            raise InputError(f"{name} has no header “{min(self._unmet.values())}”. Spell it as the file does.")

    def _reshaped(self, lines: Iterable[Line]) -> Iterable[Line]:
        return self._reshape(lines, self._headers) if self._reshape else lines

    def _places(self, raw: list[str]) -> Places:
        return raw.places if isinstance(raw, PlacedHeader) else self._headers.places(_tidy(raw))

    def _fit(self, lines: Iterable[Line]) -> tuple[int, int, int]:
        first = islice(((number, cells) for number, cells in lines if cells and any(cells)), HEADER_WITHIN)
        found = [(self._places(cells).taken, len(cells[:MAX_COLUMNS])) for _, cells in self._reshaped(first) if cells]
        fits = [(len(self._headers.required & set(at)), len(at), width) for at, width in found]
        return max(fits, default=(0, 0, 0))

    def _read(self, lines: Iterable[Line], sheet: str, delimiter: str = "") -> None:
        header: _Header | None = None
        above: list[int] = []
        heading = ""
        for number, raw in self._reshaped(lines):
            cells = _tidy(raw or [])
            if raw is None:
                self.table.problems.append(Problem(number, "A quotation mark is not closed. Correct it.", sheet))
            elif not any(cells) and not (header and header.unsaved(cells)):
                continue
            elif places := self._header(raw, cells, first=header is None):
                header = self._take(cells, places, sheet)
            elif header is None:
                above.append(number)
                if len(above) >= HEADER_WITHIN:
                    break
            elif delimiter and len(cells) > len(header.cells) > 1 and _splits_a_number(cells, header.places.taken):
                reason = "A comma in a number splits it over two cells. Put the number in quotation marks."
                self.table.problems.append(Problem(number, reason, sheet))
            else:
                if delimiter and len(header.cells) == 1:  # With one column, an unquoted comma is part of the value.
                    cells = [f"{delimiter} ".join(filter(None, cells))]
                row = self._add(number, sheet, cells, header, heading)
                heading = next(filter(None, cells)) if row.filled == 1 and not row.says_total else heading
            if len(self.table.rows) + len(self.table.problems) > MAX_ROWS:
                raise InputError(f"{self._file.name} has more than {MAX_ROWS:,} rows. Split it.")
        if above and header is None:
            self._layout.sheets_left_out[sheet] = "lacks the columns"
        elif above:
            more = f", as is all down to line {above[-1]}" if len(above) > 1 else ""
            self._layout.remarks.append(Problem(above[0], f"It is above the header, so it is left out{more}.", sheet))

    def _header(self, raw: list[str], cells: list[str], first: bool) -> Places | None:
        # A header that stood alone in its line may have been a title.
        settled = len(self._keys) == 1 or (len(self._headers.required) == 1 and sum(map(bool, self._last)) > 1)
        like_a_row = any(map(_FIGURE.fullmatch, cells)) or settled
        if like_a_row and not (first or cells == self._last or isinstance(raw, PlacedHeader)):
            return None  # One word is too little to tell a new header from a row.
        found = self._places(raw)
        required = self._headers.required & set(found.taken)
        self._closest = max(self._closest, required, key=len)
        if required != self._headers.required:
            return None
        self._last = cells
        return found

    def _take(self, cells: list[str], places: Places, sheet: str) -> _Header:
        for key, at in places.taken.items():
            self._layout.taken[sheet, key, cells[at]] = None
            if self._headers.is_chosen(key, cells, at):
                self._unmet.pop(key, None)
        unused = [cell for at, cell in enumerate(cells) if cell and at not in places.taken.values()]
        self._layout.unused.setdefault(sheet, []).extend(unused)
        return _Header(cells, places, {key: cells[at] for key, at in places.taken.items()})

    def _add(self, number: int, sheet: str, cells: list[str], header: _Header, heading: str) -> Row:
        filled = [cell for cell in cells if cell]
        says_total = any(len(cell) < 120 and _TOTAL.fullmatch(cell) for cell in filled[:3])
        by_key = dict.fromkeys(self._keys, "") | {key: _at(cells, at) for key, at in header.places.taken.items()}
        row = Row(number, sheet, by_key, header.by_key, len(filled), says_total, heading)
        if question := header.question(cells):
            raise InputError(f"{self._file.name}. {row.problem(question)}")
        unsaved = [] if says_total else header.unsaved(cells)
        faults = [row.problem(_UNSAVED.format(header.by_key[key])) for key in unsaved]
        if self._headers.required.isdisjoint(unsaved):
            self.table.rows.append(row)
            self._layout.remarks += faults
        else:
            self.table.problems.append(faults[0])
        return row


def _at(cells: list[str], place: int) -> str:
    return cells[place] if place < len(cells) else ""


def _tidy(cells: list[str]) -> list[str]:
    return [
        cell if isinstance(cell, Number | Unsaved) else unicodedata.normalize("NFC", " ".join(cell.split()))
        for cell in cells[:MAX_COLUMNS]
    ]


def _splits_a_number(cells: list[str], places: Mapping[str, int]) -> bool:
    pairs = (",".join(cells[at : at + 2]) for at in places.values())
    return any(re.fullmatch(r"\W{0,3}(?:\d{1,3},\d{3}(?:\.\d+)?|[\d.]+,\d\d?) ?[)%€]?", pair) for pair in pairs)
