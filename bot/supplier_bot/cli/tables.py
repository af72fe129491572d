"""What every command that reads a table shares: its options, and its report of how the file was read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_bot.cli.common import read_file

if TYPE_CHECKING:
    from supplier_agent.files.tables.table import Layout, TableFile

MAX_LISTED = 20
Encoding = Annotated[str, typer.Option("--encoding", metavar="NAME", help="Of a CSV file, such as cp1251.")]
Choices = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=HEADER", help="Which header to read as a field. It can be repeated."),
]


def table_file(path: Path, encoding: str, choices: list[str] | None) -> TableFile:
    from supplier_agent.files.tables.table import MAX_FILE_BYTES, TableFile

    return TableFile(read_file(path, MAX_FILE_BYTES), str(path), encoding.strip(), choices or ())


def layout_json(layout: Layout) -> dict[str, object]:
    return {
        "columns": layout.columns,
        "units": {key: unit for key, unit in layout.units.items() if unit},
        "code_page": layout.code_page,
        "columns_left_out": layout.columns_left_out,
        "sheets_left_out": layout.sheets_left_out,
        "remarks": [asdict(remark) for remark in layout.remarks],
    }


def layout_text(layout: Layout) -> Iterator[str]:
    from supplier_agent.text.values import shorten

    yield "How the file was read:"
    for key, header in layout.columns.items():
        unit = layout.units.get(key)
        yield f"  {key}: “{shorten(header, 120)}”" + (f" ({unit})" if unit else "")
    if layout.code_page == "cp1252":
        yield "  Text: Windows-1252 (cp1252). If names look wrong, give --encoding, such as cp1251 or mac_roman."
    elif layout.code_page:
        yield f"  Text: {layout.code_page}"
    if unused := layout.columns_left_out:
        yield f"  Columns left out: {', '.join(f'“{shorten(header, 60)}”' for header in unused)}"
    yield from (f"  Sheet “{sheet}” is left out: it {why}." for sheet, why in layout.sheets_left_out.items())
    yield from (f"  {remark}" for remark in layout.remarks[:MAX_LISTED])
    if len(layout.remarks) > MAX_LISTED:
        yield f"  … and {len(layout.remarks) - MAX_LISTED:,} more."
