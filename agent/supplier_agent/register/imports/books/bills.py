"""Stores what has changed among the books' bills."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.books.inward_events import BillsImported
from supplier_agent.domain.books.system import Bill, Books, ChangesLost, Vendor
from supplier_agent.register.imports.books.held import STREAM, Held, Names, as_stored, held, packed
from supplier_agent.register.imports.books.vendors import name_of
from supplier_agent.register.imports.terms import Terms
from supplier_agent.store.cases import Cases
from supplier_agent.store.cursors import cursor, move_cursor
from supplier_agent.store.database import lock
from supplier_agent.store.ledger.blobs import content_hash, put_blob

OVERLAP = timedelta(minutes=15)  # For clocks that differ, and for a change that shows late.


def take_bills(cases: Cases, books: Books, vendors: Sequence[Vendor], links: Mapping[str, str], now: datetime) -> int:
    """Returns how many bills changed. The cursor moves in the transaction that stores them."""
    with cases.database.read() as connection:
        before = held(cases, connection)
        name = f"bills:{before.opened.hash if before.opened else ''}"
        since = cursor(connection, name)
    changed = _changes(books, before, since)
    bills = {**before.bills, **changed}
    names = _new_names(before, bills.values(), vendors, links, Terms(cases.database)) if bills else {}
    with cases.database.write() as connection:
        lock(connection, STREAM)
        if held(cases, connection).head != before.head:
            return 0  # Another run has stored its reading, which may be the later one.
        if changed or names:
            blob, rows = packed(changed.values(), names), sum(bill.counts for bill in bills.values())
            put_blob(connection, blob)
            event = BillsImported(file=f"Bills in {books.name}", blob=content_hash(blob), rows=rows)
            cases.ledger.append(connection, STREAM, [event], SYSTEM)
        move_cursor(connection, name, now)
    return len(changed)


def _changes(books: Books, before: Held, since: datetime | None) -> dict[str, Bill]:
    try:
        read = {bill.id: bill for bill in books.bills(since - OVERLAP if since else None)}
    except ChangesLost:
        since, read = None, {bill.id: bill for bill in books.bills(None)}
    ended = {key for key, bill in read.items() if not bill.counts}
    if since is None:
        ended |= before.bills.keys() - read.keys()
    # A bill that ends keeps its figures, by which a file's copy of it is still known.
    now = {key: replace(before.bills[key], counts=False) for key in sorted(ended & before.bills.keys())}
    now |= {key: as_stored(bill) for key, bill in read.items() if bill.counts}
    return {key: bill for key, bill in now.items() if bill != before.bills.get(key)}


def _new_names(
    before: Held, bills: Iterable[Bill], vendors: Sequence[Vendor], links: Mapping[str, str], terms: Terms
) -> dict[str, Names]:
    by_id, found = {vendor.id: vendor for vendor in vendors}, {}
    for vendor_id in sorted({bill.vendor_id for bill in bills} & by_id.keys()):
        vendor = by_id.get(by_id[vendor_id].merged_into, by_id[vendor_id])
        supplier_id = links.get(vendor.id) or links.get(vendor_id, "")
        found[vendor_id] = Names(name_of(vendor), terms.name_of(supplier_id))
    return {vendor_id: names for vendor_id, names in found.items() if names != before.names.get(vendor_id)}
