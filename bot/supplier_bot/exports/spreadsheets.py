"""CSV files and workbooks in which no cell can become a formula."""

import codecs
import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import IO, Any

from supplier_agent.text.values import shorten

MAX_CELL_CHARS = 32_767
MAX_SHEET_ROWS = 1_048_575  # Below the header.
_SIGNS = ("=", "+", "-", "@", "−")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Where the list separator is a semicolon, a spreadsheet starts new cells inside ours.
_INNER_START = re.compile(r'(?<=[;\t\r\n])(?="*[-=+@＝＋－＠])')
_XLSX_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x003D_ as an equals sign.
_FORMATS = {Decimal: "#,##0.00", int: "#,##0", datetime: "yyyy-mm-dd hh:mm:ss", timedelta: "[h]:mm:ss"}
_FORMATS[date] = "yyyy-mm-dd"


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]
    widths: Sequence[int] = ()


def as_text(value: object) -> str:
    """Writes a value as text, with an apostrophe in front if a spreadsheet might run it."""
    if value is None:
        return ""
    parts = value if isinstance(value, list) else [value]
    text = "; ".join(json.dumps(part, ensure_ascii=False) if isinstance(part, dict) else str(part) for part in parts)
    text = _NOT_IN_XML.sub("\ufffd", text)
    first = next((char for char in text if unicodedata.category(char)[0] not in "CZ"), "")
    risky = text.startswith(("\t", "\r", "\n")) or unicodedata.normalize("NFKC", first).startswith(_SIGNS)
    return f"'{text}" if risky else text


def csv_text(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    return _INNER_START.sub("'", as_text(value))


def write_csv(sheet: Sheet, out: IO[bytes]) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(out))
    writer.writerow(map(csv_text, sheet.columns))
    writer.writerows(map(csv_text, row) for row in sheet.rows)


def write_workbook(sheets: Iterable[Sheet], out: IO[bytes]) -> None:
    """Writes the sheets to disk as their rows come. A sheet that is full continues on the next."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book, bold, wrapped = Workbook(write_only=True), Font(bold=True), Alignment(wrap_text=True, vertical="top")

    def begin(sheet: Sheet) -> Any:
        page = book.create_sheet(sheet.title)
        page.freeze_panes = "A2"
        heads = [WriteOnlyCell(page, as_text(column)) for column in sheet.columns]
        for number, head in enumerate(heads):
            head.font = bold
            page.column_dimensions[get_column_letter(number + 1)].width = sheet.widths[number] if sheet.widths else 22
        page.append(heads)
        return page

    def cell(page: Any, value: Any) -> Any:
        if number_format := _FORMATS.get(type(value)):
            made = WriteOnlyCell(page, value.replace(tzinfo=None) if isinstance(value, datetime) else value)
            made.number_format = number_format
        elif text := shorten(_XLSX_ESCAPE.sub("_x005F_", as_text(value)), MAX_CELL_CHARS):
            made = WriteOnlyCell(page, text)
            made.data_type = "s"  # Or #N/A would become an error.
            if len(text) > 60 and sheet.widths:
                made.alignment = wrapped
        else:
            return None
        return made

    for sheet in sheets:
        page = begin(sheet)
        for number, row in enumerate(sheet.rows):
            if number and number % MAX_SHEET_ROWS == 0:
                page = begin(sheet)
            page.append([cell(page, value) for value in row])
    book.save(out)
