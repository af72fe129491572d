"""Records as files, and approved suppliers in the import layouts of accounting systems."""

import json
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from supplier_agent.audit.approved import ApprovedSupplier, approved_suppliers
from supplier_agent.domain.approval.events import Recorded
from supplier_agent.register.suppliers import Register
from supplier_agent.store.cases import Cases
from supplier_agent.text.clock import today
from supplier_agent.text.errors import InputError
from supplier_bot.exports.spreadsheets import Sheet, csv_text, write_csv, write_workbook

MAX_SUPPLIERS = 999  # In one file: with the header, 1,000 rows.
MAX_COMPANY_CHARS = 50
Rows = Iterable[dict[str, Any]]
# People's sheets count on where the first columns are, so later ones follow them.
_LATER = ("annual_spend", "total_contract_value", "currency", "starts_on")
COLUMNS = sorted([*Recorded.model_fields, "ledger_hash"], key=_LATER.__contains__)
COLUMNS += ["requested_by_name", "owner_name", "approved_by_names", "cancelled_at"]
_AMOUNTS = ("annual_spend", "total_contract_value", "annual_spend_usd")


@dataclass(frozen=True)
class Layout:
    header: str
    filled: Mapping[str, str]  # Each column that we can fill, with the detail that goes into it.
    name_chars: int
    barred: str = ""  # From names.

    @property
    def columns(self) -> list[str]:
        return self.header.split(",")

    def rows(self, suppliers: Iterable[ApprovedSupplier]) -> Iterator[dict[str, str]]:
        """Makes a row for each supplier. Both systems go by name, so a name that is taken gets the supplier's id."""
        taken = set()
        for supplier in suppliers:
            words = re.sub(r"\s+", " ", supplier.name.translate(dict.fromkeys(map(ord, self.barred), " "))).strip()
            whole = csv_text(words) or supplier.id
            if (name := whole[: self.name_chars].strip()).casefold() in taken:
                name = f"{whole[: self.name_chars - len(supplier.id) - 3].strip()} ({supplier.id})"
            taken.add(name.casefold())
            details = vars(supplier) | {"name": name, "company": whole[:MAX_COMPANY_CHARS].strip()}
            details["url"] = _with_scheme(supplier.website)
            yield {column: details.get(self.filled.get(column, ""), "") for column in self.columns}


def _with_scheme(website: str) -> str:
    """Gives a website as Xero wants it."""
    return f"https://{website}" if website and "://" not in website else website


LAYOUTS = {
    "quickbooks": Layout(
        "Full Name,Company,Email,Phone,Mobile,Fax,Website,Street,City,State,ZIP code,Country,"
        "Opening Balance,Opening Balance Date,Tax ID",
        {"Full Name": "name", "Company": "company", "Website": "website", "Country": "country", "Tax ID": "tax_id"},
        name_chars=100,
        barred=':"',
    ),
    "xero": Layout(
        "*ContactName,AccountNumber,EmailAddress,FirstName,LastName,POAttentionTo,POAddressLine1,POAddressLine2,"
        "POAddressLine3,POAddressLine4,POCity,PORegion,POPostalCode,POCountry,Website,TaxNumber",
        {"*ContactName": "name", "POCountry": "country", "Website": "url", "TaxNumber": "tax_id"},
        name_chars=255,
    ),
}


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
    with_numbers = (row | {name: Decimal(row[name]) for name in _AMOUNTS if row.get(name)} for row in rows)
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


def rows_for(layout: str, records: Rows, cases: Cases, register: Register, name: Callable[[str], str]) -> Rows:
    if layout not in LAYOUTS:
        return (record | _names(record, name) for record in records)
    return LAYOUTS[layout].rows(approved_suppliers(cases, register, records, today()))


def _names(record: Mapping[str, Any], name: Callable[[str], str]) -> dict[str, object]:
    return {
        "requested_by_name": name(record["requested_by"]),
        "owner_name": name(record["owner"] or record["requested_by"]),
        "approved_by_names": [name(person) for person in record["approved_by"]],
    }


def parts_for(layout: str, rows: Rows) -> list[Rows]:
    """Splits the rows into as many files as the layout needs."""
    if layout not in LAYOUTS:
        return [rows]
    rows = list(rows)
    return [rows[start : start + MAX_SUPPLIERS] for start in range(0, len(rows) or 1, MAX_SUPPLIERS)]


def write(layout: str, rows: Rows, out: IO[bytes]) -> None:
    WRITERS[layout](rows, LAYOUTS[layout].columns if layout in LAYOUTS else COLUMNS, out)


@contextmanager
def saving(file: Path) -> Iterator[IO[bytes]]:
    """Gives a stream to write the file to. An earlier file of that name stays until the new one is whole."""
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"Cannot write {file}. Name a file in a folder that exists.")
    if file.exists() and not file.is_file():  # A pipe or a device cannot be replaced.
        with file.open("wb") as stream:
            yield stream
        return
    target = file.resolve()
    draft = target.with_name(f".draft-{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
