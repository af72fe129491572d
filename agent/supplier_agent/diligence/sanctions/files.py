"""Recognise a published file by its content, and refuse one that is not whole."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

from supplier_agent.diligence.sanctions.parties import ListFile, SideFile, Unreadable
from supplier_agent.diligence.sanctions.read_csv import CSL_COLUMNS, END_MARK, UK_COLUMNS, read_csl, read_ofac, read_uk
from supplier_agent.diligence.sanctions.read_xml import read_xml
from supplier_agent.files.decoding import decode
from supplier_agent.text.errors import InputError

MAX_FILE_BYTES = 150_000_000


def read_list(name: str, data: bytes) -> ListFile | SideFile:
    try:
        if len(data) > MAX_FILE_BYTES:
            raise Unreadable(f"is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        found = _read(decode(data, name).strip(" \n"))  # Not tabs, which may end the last row's empty cells.
        if isinstance(found, ListFile):
            found.parties = [party for party in found.parties if party.name]
            if not found.parties:
                raise Unreadable("lists nobody")
    except Unreadable as fault:
        raise InputError(f"{name} {fault}. Download it again, and give it as published.") from None
    return found


def _read(text: str) -> ListFile | SideFile:
    if text[:15].lower().startswith(("<!doctype html", "<html")):
        raise Unreadable("is a web page, not a list")
    if text.startswith("<"):
        return read_xml(text)
    body = text.rstrip(END_MARK)
    first_line = ""
    if body[:12].lower().lstrip('"').startswith("report date"):
        first_line, _, body = body.partition("\n")
    rows = _rows(body)
    if (first := next(rows, None)) is None:
        raise Unreadable("is empty")
    header = [cell.strip().lower() for cell in first]
    named = (dict(zip(header, map(str.strip, row), strict=True)) for row in rows)
    if CSL_COLUMNS.issubset(header):
        return read_csl(named)
    if UK_COLUMNS.issubset(header):
        return read_uk(named, first_line.strip('",;\t'))
    if first[0].strip().isdigit():
        return read_ofac(list(chain([first], rows)), ended=text.endswith(END_MARK))
    raise Unreadable("is not an OFAC, UN, US CSL, EU or UK sanctions list")


def _rows(text: str) -> Iterator[list[str]]:
    """Yields the rows, split at the file's first kind of delimiter, since a spreadsheet may have changed it."""
    delimiter = found[0] if (found := re.search("[,;\t]", text)) else ","
    reader, width = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True), 0
    try:
        for row in reader:
            if "".join(row).strip(f" {END_MARK}"):
                width = width or len(row)
                if len(row) != width:
                    raise Unreadable(f"is cut short or damaged at line {reader.line_num:,}")
                yield row
    except csv.Error:
        raise Unreadable(f"is cut short or damaged at line {reader.line_num:,}") from None
