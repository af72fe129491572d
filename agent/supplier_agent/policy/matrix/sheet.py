"""The matrix's file as a header and rows of cells, as they were typed."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from supplier_agent.files.tables.headers import Column, Headers, PlacedHeader, letter_of
from supplier_agent.files.tables.sheets import Line
from supplier_agent.files.tables.table import Row, TableFile, read_table
from supplier_agent.text.errors import InputError, SetupError
from supplier_agent.text.values import shorten

MATRIX_CSV, MATRIX_XLSX = MATRIX_FILES = ("approvals.csv", "approvals.xlsx")
MAX_BYTES, MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARS = 1_000_000, 500, 80, 1000
APPROVER = Column("Approver", ("approver", "approvers", "approved by"))
_COLUMNS = (APPROVER, *(Column(str(at), (), required=False) for at in range(MAX_COLUMNS)))
_FORMULA = "(?=[-=+@])"


class Fault(NamedTuple):
    row: int  # As a spreadsheet program numbers it.
    column: int | None  # From 0. None: the whole row.
    message: str
    header: str = ""

    @property
    def place(self) -> str:
        if self.column is None:
            return f"Row {self.row}"
        return f"Row {self.row}, cell {letter_of(self.column)}{self.row} ({shorten(self.header, 60)})"

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class MatrixError(SetupError):
    def __init__(self, file: str, faults: Sequence[Fault]) -> None:
        more = f" `supplier-bot policies check` lists all {len(faults)} faults." if faults[1:] else ""
        super().__init__(f"{file}: {faults[0]}{more}")
        self.file, self.faults = file, faults


class Sheet(NamedTuple):
    header: tuple[str, ...]
    rows: dict[int, tuple[str, ...]]  # By the row's number. Each is as long as the header.
    header_row: int = 1


def read_sheet(data: bytes, name: str) -> Sheet:
    """Read the file, or raise `MatrixError`. No row is left out, since a lost row is a lost approval."""
    if len(data) > MAX_BYTES:
        raise _refused(name, f"The file is larger than the limit of {MAX_BYTES:,} bytes. Keep only the matrix in it.")
    header_rows: list[int] = []
    try:
        table = read_table(TableFile(data, name), _COLUMNS, lambda lines, found: _placed(lines, found, header_rows))
    except InputError as error:
        cause = re.sub(r"(, or name its encoding with --encoding| If it has another header, .*)", "", str(error))
        raise _refused(name, cause) from error
    if not table.rows and not table.problems:
        raise _refused(name, "There is no row below the headings. Add one, or remove the file.")
    if not header_rows:
        raise _refused(name, "The table has only one heading. Add a second, such as Policy, beside Approver.")
    if len({row.sheet for row in table.rows}) > 1 or len({tuple(row.headers.items()) for row in table.rows}) > 1:
        raise _refused(name, "The file holds more than one table with an Approver column. Join them into one.")
    if len(table.rows) > MAX_ROWS:
        raise _refused(name, f"There are more than {MAX_ROWS} rows. Join rows by listing several values in one cell.")
    unsaved = [remark for remark in table.layout.remarks if "formula" in remark.reason]
    faults = [Fault(problem.line, None, problem.reason) for problem in (*table.problems, *unsaved)]
    faults += [Fault(row.line, None, fault) for row in table.rows for fault in _row_faults(row)]
    if faults:
        raise MatrixError(name, sorted(faults, key=lambda fault: fault.row))
    first = table.rows[0]
    rows = {row.line: tuple(_as_typed(row[key]) for key in first.headers) for row in table.rows}
    return Sheet(tuple(map(_as_typed, first.headers.values())), rows, header_rows[-1])


def write_sheet(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """Write a CSV file that Excel opens rightly, and in which no cell can become a formula."""
    out = io.StringIO()
    for row in (header, *rows):
        cells = (re.sub(f"^{_FORMULA}", "'", " ".join(cell.split())) for cell in row)
        csv.writer(out).writerow(cells)
    return out.getvalue().encode("utf-8-sig", errors="replace")


def _placed(lines: Iterable[Line], headers: Headers, header_rows: list[int]) -> Iterator[Line]:
    """Take every column of the header, since a pack's own fields may be among them, and note the header's row."""
    header: PlacedHeader | None = None
    for number, cells in lines:
        if header is None and cells and sum(map(bool, cells)) > 1:
            approver = headers.places([" ".join(cell.split()) for cell in cells[:MAX_COLUMNS]]).taken.get(APPROVER.key)
            if approver is not None:
                named = (at for at in range(min(len(cells), MAX_COLUMNS)) if any(cells[at:]))
                header = PlacedHeader(cells, {APPROVER.key if at == approver else str(at): at for at in named})
                header_rows.append(number)
        yield number, header if cells == header else cells


def _row_faults(row: Row) -> Iterator[str]:
    if row.filled > sum(bool(row[key]) for key, header in row.headers.items() if header):
        yield "A cell stands under no heading. Give its column a heading, or empty it."
    if any(len(cell) > MAX_CELL_CHARS for cell in row.cells.values()):
        yield f"A cell has more than {MAX_CELL_CHARS:,} characters. Shorten it."


def _as_typed(cell: str) -> str:
    return re.sub(f"^'{_FORMULA}", "", cell)


def _refused(name: str, cause: str) -> MatrixError:
    return MatrixError(name, [Fault(1, None, cause)])
