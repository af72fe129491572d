"""A CSV file or a workbook as numbered lines of text cells."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from supplier_agent.text.errors import InputError

MAX_FILE_BYTES = 30_000_000
MAX_UNPACKED_BYTES = 150_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 250
_LAST_EXCEL_ROW = 1_048_576

Line = tuple[int, list[str] | None]  # None: a quotation mark is not closed.


class Number(str):
    """A workbook's number cell: its point is a decimal point, whatever the text cells use."""


def csv_lines(text: str, delimiter: str) -> Iterator[Line]:
    """Split the text into numbered lines of cells. A broken line costs only itself."""
    source, number = io.StringIO(text, newline=""), 1
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    while (start := source.tell()) < len(text):
        before = reader.line_num
        try:
            cells = next(reader)
        except csv.Error:
            source.seek(start)
            # The lines that it swallowed are read one by one, so that none is read more than three times.
            for _ in range(max(1, reader.line_num - before - 1)):
                line = source.readline()
                whole = line.count('"') % 2 == 0 and len(line) < csv.field_size_limit()
                yield number, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if whole else None
                number += 1
        else:
            yield number, cells
            number += reader.line_num - before


def workbook_sheets(data: bytes, name: str) -> Iterator[tuple[str, Iterator[Line]]]:
    """Return the visible sheets. A sheet's title is given only where there are several."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    except InputError:
        raise
    except Exception as error:  # The library raises whatever its parsers do.
        raise _damaged(name) from error
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        yield sheet.title if len(sheets) > 1 else "", _sheet_lines(sheet, name)


def _sheet_lines(sheet: Any, name: str) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    try:
        with warnings.catch_warnings(action="ignore"):
            for number, cells in zip(range(1, _LAST_EXCEL_ROW + 1), sheet.iter_rows(), strict=False):
                yield number, [_text(cell) for cell in cells[:MAX_COLUMNS]]
    except Exception as error:
        raise _damaged(name) from error


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    number, shown = Decimal(f"{value:.15g}"), cell.number_format or ""
    if "%" in shown:
        return Number(f"{number.scaleb(2):f}%")
    sign = re.search(r"(?<=\[\$)[^\]-]+|[£€₹]|(?<!\[)\$", shown)
    return Number(f"{sign[0] if sign else ''}{number:f}")


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged or is not an Excel workbook. Save it again as .xlsx or CSV.")
