"""A CSV file or a workbook as numbered lines of text cells."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from supplier_agent.files.tables.currencies import marks_in
from supplier_agent.text.errors import InputError

MAX_FILE_BYTES = 30_000_000
MAX_UNPACKED_BYTES = 150_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 250
_LAST_EXCEL_ROW = 1_048_576
# The library's streaming reader shows neither merged cells nor formulas beside their results.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_UNSAVED = re.compile(
    rb'<c r="([A-Z]{1,3}\d{1,7})"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_AMOUNT = re.compile(r"\W*+(?:[A-Z]{3}\W*+)?\d[\d.,' ]*+\W*+(?:[A-Z]{2,3})?")
_LOCAL_SIGNS = {
    "$-C09": "AUD", "$-1009": "CAD", "$-C0C": "CAD", "$-1409": "NZD", "$-4809": "SGD", "$-80A": "MXN",
    "$-en-AU": "AUD", "$-en-CA": "CAD", "$-en-NZ": "NZD", "¥-411": "JPY", "¥-804": "CNY", "kr-41D": "SEK",
    "kr-414": "NOK", "kr.-406": "DKK", "R-1C09": "ZAR", "Ft-40E": "HUF",
}  # fmt: skip

Line = tuple[int, list[str] | None]  # None: a quotation mark is not closed.


class Number(str):
    """A workbook's number cell: its point is a decimal point, whatever the text cells use."""


class Unsaved(str):
    """A workbook's cell that is empty because its formula has no saved result."""


@dataclass(frozen=True)
class Sheet:
    title: str  # Given only where the workbook has several sheets.
    lines: Iterator[Line]
    hidden: bool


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


def workbook_sheets(data: bytes, name: str) -> Iterator[Sheet]:
    from openpyxl.reader.excel import ExcelReader

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
        with warnings.catch_warnings(action="ignore"):
            reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            reader.read()
            parts = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
    except InputError:
        raise
    except Exception as error:  # The library raises whatever its parsers do.
        raise _damaged(name) from error
    visible = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
    for sheet in reader.wb.worksheets:
        hidden = sheet not in visible
        lines = _sheet_lines(sheet, partial(reader.archive.read, parts[sheet.title]), name)
        yield Sheet(sheet.title if hidden or len(visible) > 1 else "", lines, hidden)


def _sheet_lines(sheet: Any, read_xml: Callable[[], bytes], name: str) -> Iterator[Line]:
    """Read a sheet's lines. A name or a date that is merged down several rows stands in each; an amount does not."""
    sheet.reset_dimensions()  # Some programs state a wrong size.
    try:
        merged, unsaved = _merged_and_unsaved(read_xml())
        carried: dict[int, tuple[int, str]] = {}  # By place: the last row of the merged cell, and its text.
        with warnings.catch_warnings(action="ignore"):
            for number, cells in zip(range(1, _LAST_EXCEL_ROW + 1), sheet.iter_rows(), strict=False):
                texts = [_text(cell) for cell in cells[:MAX_COLUMNS]]
                for at, text in enumerate(texts):
                    if (number, at) in unsaved:
                        texts[at] = Unsaved()
                    elif (number, at) in merged and not _is_amount(cells[at].value, text):
                        carried[at] = merged[number, at], text
                carried = {at: cell for at, cell in carried.items() if number <= cell[0]}
                for at, (_, text) in carried.items() if any(texts) else ():
                    texts += [""] * (at + 1 - len(texts))
                    texts[at] = text
                yield number, texts
    except Exception as error:
        raise _damaged(name) from error


def _merged_and_unsaved(xml: bytes) -> tuple[dict[tuple[int, int], int], set[tuple[int, int]]]:
    """Find the last row of each merged cell, and the formulas with no result. A cell is its row and its place."""
    from openpyxl.utils import coordinate_to_tuple

    def cell(reference: bytes) -> tuple[int, int]:
        row, column = coordinate_to_tuple(reference.decode())
        return row, column - 1

    return {cell(first): int(last) for first, last in _MERGED.findall(xml)}, set(map(cell, _UNSAVED.findall(xml)))


def _is_amount(value: object, text: str) -> bool:
    return isinstance(text, Number) or (isinstance(value, str) and bool(_AMOUNT.fullmatch(text)))


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    number, shown = Decimal(f"{value:.15g}"), cell.number_format or ""
    if "%" in shown:
        return Number(f"{number.scaleb(2):f}%")
    return Number(f"{_currency_shown(shown)}{number:f}")


@lru_cache(maxsize=256)
def _currency_shown(number_format: str) -> str:
    """Return the currency sign that a number format puts beside a positive number."""
    positive = number_format.partition(";")[0]
    if stated := re.search(r"\[\$(([^\]-]+)[^\]]*)\]", positive):
        return _LOCAL_SIGNS.get(stated[1], stated[2])
    return marks_in(re.sub(r'\[[^\]]*\]|_.|["\\]', "", positive))


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged or is not an Excel workbook. Save it again as .xlsx or CSV.")
