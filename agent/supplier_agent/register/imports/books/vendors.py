"""Fills the register with the suppliers that the books held when they were connected."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from supplier_agent.domain.approval.events import Entry, SupplierImported, stamp
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.approval.suppliers import APPROVED, IMPORTED
from supplier_agent.domain.books.inward_events import BooksOpened, VendorsImported
from supplier_agent.domain.books.system import Vendor
from supplier_agent.files.tables.table import Row
from supplier_agent.register.imports.books.held import STREAM, Held, held
from supplier_agent.register.imports.supplier_list import SupplierList
from supplier_agent.register.imports.terms import key_of
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import lock
from supplier_agent.store.derived import register
from supplier_agent.store.ledger.blobs import content_hash, put_blob
from supplier_agent.text.company_names import tax_key
from supplier_agent.text.redaction import without_accounts


@dataclass
class Sorted:
    new: SupplierList = field(default_factory=SupplierList)
    to_link: dict[str, str] = field(default_factory=dict)  # The register's name, by vendor.
    public: list[Vendor] = field(default_factory=list)  # Those that the register will show under the same name.


def name_of(vendor: Vendor) -> str:
    printable = "".join(each if each.isprintable() else " " for each in without_accounts(vendor.name[:1000]))
    return " ".join(printable.split())[:200]


def open_books(cases: Cases, system: str, company_id: str, vendors: Sequence[Vendor]) -> Held:
    """Notes which suppliers are there, unless that was done for this company."""
    with cases.database.read() as connection:
        before = held(cases, connection)
    if is_open(before, system, company_id):
        return before
    blob = json.dumps({vendor.id: name_of(vendor) for vendor in vendors if vendor.is_supplier}).encode()
    event = BooksOpened(system=system, company_id=company_id, blob=content_hash(blob))
    with cases.database.write() as connection:
        lock(connection, STREAM)
        if held(cases, connection).opened == before.opened:
            put_blob(connection, blob)
            cases.ledger.append(connection, STREAM, [event], SYSTEM)
        return held(cases, connection)


def is_open(state: Held, system: str, company_id: str) -> bool:
    event = state.opened.event if state.opened else None
    return isinstance(event, BooksOpened) and (event.system, event.company_id) == (system, company_id)


def sort_out(cases: Cases, opened: Entry, vendors: Sequence[Vendor], settled: Collection[str]) -> Sorted:
    """Finds which of these the register lacks. What a run that was cut short has added counts as lacking."""
    every = register.every(cases.database, (APPROVED, IMPORTED))
    rows = [row for row in every if row.status == APPROVED or row.at < stamp(opened.at)]
    rows.sort(key=lambda row: (row.status == APPROVED, row.confidential))
    by_name, by_tax_id = {row.name_key: row for row in rows}, {row.tax_id: row for row in rows if row.tax_id}
    found, seen = Sorted(), {""}
    for line, vendor in enumerate(vendors, 1):
        name = name_of(vendor)
        if (key := key_of(name)) in seen or not vendor.active or vendor.merged_into:
            continue
        known = by_name.get(key) or by_tax_id.get(tax_key(vendor.tax_id) or "")
        if not known and vendor.id in settled:
            continue
        seen.add(key)
        if not known:
            found.new.suppliers[key] = Row(line, "", {}, {}, 1, False), SupplierImported(name=name)
        if not known or known.status == IMPORTED:
            found.to_link[vendor.id] = known.name if known else name
        if not known or (known.name_key == key and not known.confidential):
            found.public.append(replace(vendor, name=name))
    return found


def close(cases: Cases, found: Sorted, accounts_left_out: int) -> Held:
    """Says that the register is filled, and with which links."""
    with cases.database.read() as connection:
        by_supplier = {register.id_for(connection, name): vendor for vendor, name in reversed(found.to_link.items())}
    blob = json.dumps({vendor: supplier_id for supplier_id, vendor in by_supplier.items()}).encode()
    with cases.database.write() as connection:
        lock(connection, STREAM)
        if held(cases, connection).links is None:
            put_blob(connection, blob)
            event = VendorsImported(blob=content_hash(blob), accounts_left_out=accounts_left_out)
            cases.ledger.append(connection, STREAM, [event], SYSTEM)
        return held(cases, connection)
