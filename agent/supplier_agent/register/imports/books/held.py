"""What the ledger holds of the books. It is folded once, and then only from where it has grown."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from supplier_agent.domain.approval.events import Entry
from supplier_agent.domain.books.inward_events import BillsImported, BooksOpened, VendorsImported
from supplier_agent.domain.books.system import Bill
from supplier_agent.domain.rules.rulebook import SpendCheck
from supplier_agent.register.imports.payments import Payment
from supplier_agent.register.imports.row_meanings import plain_number
from supplier_agent.register.imports.terms import key_of
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.ledger.blobs import get_blob
from supplier_agent.store.ledger.kept_lists import stream_for

STREAM = stream_for("books")
SAME_NUMBER_WITHIN = timedelta(180)  # Some suppliers start their numbers again each year.
PAID_WITHIN = timedelta(90)


class Names(NamedTuple):
    in_books: str
    in_register: str  # Empty unless the vendor is linked.


@dataclass(frozen=True)
class Held:
    head: Entry | None = None
    opened: Entry | None = None
    at_connection: Mapping[str, str] = field(default_factory=dict)  # Names, by vendor.
    links: Mapping[str, str] | None = None  # None until the register is filled.
    bills: Mapping[str, Bill] = field(default_factory=dict)
    names: Mapping[str, Names] = field(default_factory=dict)  # By vendor.

    @cached_property
    def payments(self) -> list[Payment]:
        """Lists the bills that count, without tax where the books say, as prices are approved."""
        return [
            Payment(bill.day, self._payee(bill), _cost(bill), bill.currency, plain_number(bill.number))
            for bill in self.bills.values()
            if bill.counts
        ]

    def compared(self, allowance: SpendCheck) -> list[Payment]:
        """Lists the bills with their tax if the spend check allows for it, so that it is not allowed for twice."""
        if not allowance.vat_percent:
            return self.payments
        counted = (bill for bill in self.bills.values() if bill.counts)
        return [each._replace(amount=bill.amount) for each, bill in zip(self.payments, counted, strict=True)]

    @cached_property
    def by_payee(self) -> dict[str, list[Payment]]:
        return by_payee(self.payments)

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Gives the register's name of each linked vendor, by the key of its name in the books."""
        renamed = ((own, ours) for own, ours in self.names.values() if ours not in ("", own))
        return {key_of(own): ours for own, ours in renamed if key_of(own) != key_of(ours)}

    def not_billed(self, file: Iterable[Payment], known_as: Callable[[str], str]) -> list[Payment]:
        """Leaves out the rows of a file that are bills in the books, whose latest state counts instead."""
        if not self.bills:
            return list(file)
        numbered, by_amount = self._index(known_as)
        used, unnumbered = set[str](), []
        for row in sorted(file):
            key = key_of(known_as(row.supplier))
            same = numbered.get((key, row.invoice, row.amount < 0), ())
            near = {bill.id for bill in same if abs(bill.day - row.day) <= SAME_NUMBER_WITHIN}
            used |= near
            if not near:
                unnumbered.append((key, row))
        left = []
        for key, row in unnumbered:
            alike = (bill for bill in by_amount.get((key, row.amount), ()) if bill.id not in used)
            if copied := next((bill for bill in alike if _settles(row, bill)), None):
                used.add(copied.id)
            else:
                left.append(row)
        return left

    def _index(
        self, known_as: Callable[[str], str]
    ) -> tuple[dict[tuple[str, str, bool], list[Bill]], dict[tuple[str, Decimal], list[Bill]]]:
        numbered, by_amount = defaultdict(list), defaultdict(list)
        for bill in sorted(self.bills.values(), key=lambda bill: bill.day):
            key = key_of(known_as(self._payee(bill)))
            if number := plain_number(bill.number):
                numbered[key, number, bill.amount < 0].append(bill)
            for amount in {bill.amount, _cost(bill)}:
                by_amount[key, amount].append(bill)
        return numbered, by_amount

    def of_payees(self, keys: set[str]) -> "Held":
        theirs = (bill for key in sorted(keys) for bill in self._bills_by_payee.get(key, ()))
        return replace(self, bills={bill.id: bill for bill in theirs})

    @cached_property
    def _bills_by_payee(self) -> dict[str, list[Bill]]:
        found = defaultdict(list)
        for bill in self.bills.values():
            found[key_of(self._payee(bill))].append(bill)
        return found

    def _payee(self, bill: Bill) -> str:
        own, ours = self.names.get(bill.vendor_id, ("", ""))
        return ours or own


_folded: WeakKeyDictionary[Cases, Held] = WeakKeyDictionary()


def held(cases: Cases, connection: Connection) -> Held:
    state, head = _folded.get(cases, Held()), cases.ledger.head(connection, STREAM)
    if head and state.head and head.hash == state.head.hash:
        return state
    entries, done = cases.ledger.whole(connection, STREAM), state.head.seq if state.head else 0
    if state.head and (len(entries) < done or entries[done - 1].hash != state.head.hash):
        state, done = Held(), 0
    bills, names = dict(state.bills), dict(state.names)
    for entry in entries[done:]:
        match entry.event:
            case BooksOpened(blob=blob):
                state, bills, names = Held(opened=entry, at_connection=json.loads(get_blob(connection, blob))), {}, {}
            case VendorsImported(blob=blob):
                state = replace(state, links=json.loads(get_blob(connection, blob)))
            case BillsImported(blob=blob):
                changes = json.loads(get_blob(connection, blob))
                bills |= {row[0]: _bill(*row) for row in changes["bills"]}
                names |= {vendor: Names(*both) for vendor, both in changes["names"].items()}
    _folded[cases] = state = replace(state, head=entries[-1] if entries else None, bills=bills, names=names)
    return state


def packed(bills: Iterable[Bill], names: Mapping[str, Names]) -> bytes:
    rows = [
        (b.id, b.vendor_id, b.number, b.day.isoformat(), str(b.amount), b.currency, b.counts, str(_cost(b)))
        for b in bills
    ]
    return json.dumps({"bills": rows, "names": names}, separators=(",", ":")).encode()


def as_stored(bill: Bill) -> Bill:
    return replace(bill, number=bill.number[:100], net=_cost(bill))


def by_payee(payments: Iterable[Payment]) -> dict[str, list[Payment]]:
    groups = defaultdict(list)
    for payment in payments:
        groups[key_of(payment.supplier)].append(payment)
    return dict(groups)


def _bill(key: str, vendor: str, number: str, day: str, amount: str, currency: str, counts: bool, net: str) -> Bill:
    return Bill(key, vendor, number, date.fromisoformat(day), Decimal(amount), currency, counts, Decimal(net))


def _cost(bill: Bill) -> Decimal:
    return bill.amount if bill.net is None else bill.net


def _settles(row: Payment, bill: Bill) -> bool:
    """Tells whether a row of the same amount is this bill, or its payment. Two numbers that differ say no."""
    if (row.invoice and plain_number(bill.number)) or row.currency not in ("", bill.currency):
        return False
    return row.day == bill.day or (bill.counts and timedelta(0) < row.day - bill.day <= PAID_WITHIN)
