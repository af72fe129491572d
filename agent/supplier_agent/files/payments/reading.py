"""Tells a payment file's format by its content, and reads it."""

import re

from supplier_agent.files.decoding import OLD_OFFICE, ZIPPED, decode_as
from supplier_agent.files.payments.nacha import is_nacha, read_nacha
from supplier_agent.files.payments.pain import read_pain
from supplier_agent.files.payments.run import Run
from supplier_agent.files.payments.spreadsheet import read_spreadsheet
from supplier_agent.files.tables.table import MAX_FILE_BYTES, TableFile
from supplier_agent.text.errors import InputError

_DECLARED = re.compile(r"""\s*<\?xml[^>]{0,60}encoding=["'](?!utf)([\w-]{1,30})""", re.IGNORECASE)
_REMEDY = "give the CSV, XLSX, pain.001 or NACHA file that goes to the bank, or name its encoding with --encoding"


def read_run(file: TableFile) -> Run:
    if not file.data or len(file.data) > MAX_FILE_BYTES or file.data.startswith((ZIPPED, OLD_OFFICE)):
        return read_spreadsheet(file)
    text, encoding = decode_as(file.data, file.name, file.encoding, _REMEDY)
    is_xml = text.lstrip().startswith("<")
    if not is_xml and not is_nacha(text):
        return read_spreadsheet(file)
    if file.choices:
        raise InputError(f"{file.name} is not a table, so it has no columns to choose. Try again with no column named.")
    if not is_xml:
        return read_nacha(text, file.name)
    if encoding == "cp1252" and not file.encoding and (declared := _DECLARED.match(text)):
        text, _ = decode_as(file.data, file.name, declared[1], _REMEDY)
    return read_pain(text.lstrip(), file.name)
