"""The headers of a table whose columns were not recognised, for a person to choose from."""

from collections.abc import Iterable
from itertools import islice

from supplier_agent.files.decoding import ZIPPED, decode_as
from supplier_agent.files.tables import sheets
from supplier_agent.files.tables.table import HEADER_WITHIN, TableFile
from supplier_agent.text.errors import InputError
from supplier_agent.text.redaction import without_accounts


def likely_headers(file: TableFile) -> list[str]:
    """Gives the cells of the early line with the most words in each sheet, or none if the file cannot be opened."""
    try:
        if file.data.startswith(ZIPPED):
            found = sheets.workbook_sheets(file.data, file.name)
            rows = [_wordiest(sheet.lines) for sheet in found if not sheet.hidden]
        else:
            text, _ = decode_as(file.data, file.name, file.encoding, "")
            rows = [max((_wordiest(sheets.csv_lines(text, each)) for each in ",;\t|"), key=len)]
    except InputError:
        return []
    return list(dict.fromkeys(without_accounts(cell) for row in rows for cell in row))[: sheets.MAX_COLUMNS]


def _wordiest(lines: Iterable[sheets.Line]) -> list[str]:
    rows = (cells[: sheets.MAX_COLUMNS] for _, cells in islice(lines, HEADER_WITHIN) if cells)
    words = ([" ".join(cell.split())[:120] for cell in row if any(map(str.isalpha, cell))] for row in rows)
    return max(words, key=len, default=[])
