"""Records as files."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from supplier_agent.audit.approved import approved_suppliers
from supplier_agent.domain.approval.events import Recorded
from supplier_agent.text.clock import today
from supplier_agent.text.errors import InputError
from supplier_bot.exports.accounting import LAYOUTS, MAX_SUPPLIERS
from supplier_bot.exports.spreadsheets import Sheet, write_csv, write_workbook
from supplier_bot.wiring import Runtime

Rows = Iterable[dict[str, Any]]
COLUMNS = [*Recorded.model_fields, "ledger_hash"]


def _json_lines(rows: Rows, _: Sequence[str], out: IO[bytes]) -> None:
    out.writelines(f"{json.dumps(row)}\n".encode() for row in rows)


def _json(rows: Rows, _: Sequence[str], out: IO[bytes]) -> None:
    out.write(b"[")
    out.writelines(f"{',' if number else ''}\n{json.dumps(row)}".encode() for number, row in enumerate(rows))
    out.write(b"\n]\n")


def _sheet(rows: Rows, columns: Sequence[str]) -> Sheet:
    return Sheet("Records", columns, ([row.get(column) for column in columns] for row in rows))


def _csv(rows: Rows, columns: Sequence[str], out: IO[bytes]) -> None:
    write_csv(_sheet(rows, columns), out)


def _xlsx(rows: Rows, columns: Sequence[str], out: IO[bytes]) -> None:
    with_numbers = (row | {"annual_spend_usd": Decimal(row["annual_spend_usd"])} for row in rows)
    write_workbook([_sheet(with_numbers, columns)], out)


WRITERS: dict[str, Callable[[Rows, Sequence[str], IO[bytes]], None]]
WRITERS = {"jsonl": _json_lines, "json": _json, "csv": _csv, "xlsx": _xlsx} | dict.fromkeys(LAYOUTS, _csv)


def choose_format(typed: str | None, file: Path | None) -> str:
    suffix = file.suffix.lower().removeprefix(".") if file else ""
    by_suffix = suffix if suffix in WRITERS else "jsonl"
    layout = typed.strip().lower() if typed else by_suffix
    if layout not in WRITERS:
        raise InputError(f"There is no format {typed}. Choose one of: {', '.join(WRITERS)}.")
    if suffix == "xlsx" and layout != "xlsx":
        raise InputError(f"The format {layout} is not a workbook, so Excel could not open {file}. Use another suffix.")
    return layout


def rows_for(run: Runtime, layout: str, failed: list[str]) -> Rows:
    if layout not in LAYOUTS:
        return run.service.queries.records(failed.append)
    return LAYOUTS[layout].rows(approved_suppliers(run.cases, run.service.queries.records(failed.append), today()))


def parts_for(run: Runtime, layout: str, failed: list[str]) -> list[Rows]:
    """Splits the rows into as many files as the layout needs."""
    if layout not in LAYOUTS:
        return [rows_for(run, layout, failed)]
    rows = list(rows_for(run, layout, failed))
    return [rows[start : start + MAX_SUPPLIERS] for start in range(0, len(rows) or 1, MAX_SUPPLIERS)]


def write(layout: str, rows: Rows, out: IO[bytes]) -> None:
    WRITERS[layout](rows, LAYOUTS[layout].columns if layout in LAYOUTS else COLUMNS, out)


@contextmanager
def saving(file: Path) -> Iterator[IO[bytes]]:
    """Gives a stream to write the file to. An earlier file of that name stays until the new one is whole."""
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"Cannot write {file}. Name a file in a folder that exists.")
    with tempfile.TemporaryFile() as draft:
        yield draft
        draft.seek(0)
        with file.open("wb") as out:
            shutil.copyfileobj(draft, out)
