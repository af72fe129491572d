"""Recognise a published file by its content, and refuse one that is not whole."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile

from supplier_agent.diligence.sanctions.parties import ListFile, SideFile, Unreadable
from supplier_agent.diligence.sanctions.read_csv import CSL_COLUMNS, END_MARK, UK_COLUMNS, read_csl, read_ofac, read_uk
from supplier_agent.diligence.sanctions.read_xml import read_xml
from supplier_agent.files.decoding import decoded_lines
from supplier_agent.text.errors import InputError

MAX_FILE_BYTES = 150_000_000


def read_list(name: str, data: bytes) -> ListFile | SideFile:
    try:
        if len(data) > MAX_FILE_BYTES:
            raise Unreadable(f"is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        found = _read(dropwhile(str.isspace, decoded_lines(data, name)))
        if isinstance(found, ListFile):
            found.parties = [party for party in found.parties if party.name]
            if not found.parties:
                raise Unreadable("lists nobody")
    except Unreadable as fault:
        raise InputError(f"{name} {fault}. Download it again, and give it as published.") from None
    return found


def _read(lines: Iterator[str]) -> ListFile | SideFile:
    line = next(lines, "").lstrip(" ")
    if line[:15].lower().startswith(("<!doctype html", "<html")):
        raise Unreadable("is a web page, not a list")
    if line.startswith("<"):
        return read_xml("".join([line, *lines]))
    first_line = ""
    if line[:12].lower().lstrip('"').startswith("report date"):
        first_line, line = line.rstrip("\n"), next(dropwhile(str.isspace, lines), "")
    # A spreadsheet may have changed the delimiter.
    delimiter = found[0] if (found := re.search("[,;\t]", line)) else ","
    body = _Body(chain([line], lines))
    rows = _rows(body, delimiter)
    if (first := next(rows, None)) is None:
        raise Unreadable("is empty")
    header = [cell.strip().lower() for cell in first]
    named = (dict(zip(header, map(str.strip, row), strict=True)) for row in rows)
    if CSL_COLUMNS.issubset(header):
        return read_csl(named)
    if UK_COLUMNS.issubset(header):
        return read_uk(named, first_line.strip('",;\t'))
    if first[0].strip().isdigit():
        every = [first, *rows]
        return read_ofac(every, body.ended)
    raise Unreadable("is not an OFAC, UN, US CSL, EU or UK sanctions list")


class _Body:
    """The lines of a list without OFAC's end mark. Once they are read, `ended` says whether they had it."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines, self.ended = lines, False

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            if text := line.rstrip(" \n"):  # Not tabs, which may end the last row's empty cells.
                self.ended = text.endswith(END_MARK)
                yield text.rstrip(END_MARK) + "\n"
            else:
                yield "\n"


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    reader, width = csv.reader(lines, delimiter=delimiter, strict=True), 0
    try:
        for row in reader:
            if "".join(row).strip(f" {END_MARK}"):
                width = width or len(row)
                if len(row) != width:
                    raise Unreadable(f"is cut short or damaged at line {reader.line_num:,}")
                yield row
    except csv.Error:
        raise Unreadable(f"is cut short or damaged at line {reader.line_num:,}") from None
