"""Makes the books hold what the ledger says: look up, write, read back."""

import hashlib
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from supplier_agent.domain.books.events import VendorBegun
from supplier_agent.domain.books.matching import VendorIndex, key_for
from supplier_agent.domain.books.plan import Change, Pairing, Supplier, holds_only, landed, upkeep
from supplier_agent.domain.books.system import (
    Abilities,
    BatchBooks,
    Books,
    Busy,
    NameTaken,
    NewVendor,
    NotSaved,
    Vendor,
)
from supplier_agent.payables.books.journal import Journal
from supplier_agent.payables.books.suppliers import BookSuppliers
from supplier_agent.text.errors import Unavailable

CALLS = {"create": 2, "account": 3, "suspend": 2, "reinstate": 2}  # What each write takes, with its reads.


def preview(suppliers: list[Supplier], vendors: dict[str, Vendor], abilities: Abilities, company: str) -> list[Change]:
    """Lists what a run would do if every write went through."""
    changes = Pairing(suppliers, vendors.values(), company).changes()
    own = {supplier.id: vendors.get(supplier.link.vendor_id) for supplier in suppliers}
    for change in changes:
        made = Vendor("", change.supplier.name) if change.action == "create" else None
        own[change.supplier.id] = change.vendors[0] if change.action == "link" else made
    for supplier in suppliers:
        if vendor := own[supplier.id]:
            changes += upkeep(supplier, vendor, abilities)
    return changes


@dataclass
class Outward:
    books: Books
    abilities: Abilities
    vendors: dict[str, Vendor]  # Kept up to date with each write.
    suppliers: BookSuppliers
    journal: Journal
    may_write: Callable[[Change, float], bool]  # It is told the calls needed. False: wait for another day.
    done: list[Change] = field(default_factory=list)
    waiting: list[Change] = field(default_factory=list)

    def run(self) -> None:
        everyone = self.suppliers.everyone()
        changes = Pairing(everyone, self.vendors.values(), self.journal.company).changes()
        for change in (each for each in changes if each.action != "create"):
            self._note(change)
        creates = [change for change in changes if change.action == "create"]
        if isinstance(self.books, BatchBooks) and len(creates) > 1:
            self._create_many(self.books, creates)
        else:
            for change in creates:
                self._create(change)
        for supplier in self.suppliers.everyone() if changes else everyone:
            self._keep_up(supplier)

    def _note(self, change: Change) -> None:
        self.journal.record(change)
        self.done.append(change)

    def _may(self, change: Change, calls: float) -> bool:
        if self.may_write(change, calls):
            return True
        self.waiting.append(change)
        return False

    def _begin(self, change: Change, calls: float) -> tuple[Supplier, VendorBegun] | None:
        """Stores the intent. The list that was just read, under the lease, is the look-up before a create."""
        supplier = self.suppliers.one(change.supplier.id)
        if not (supplier and supplier.belongs and not supplier.link.vendor_id and self._may(change, calls)):
            return None
        begun = supplier.link.begun
        if begun is None:
            begun = VendorBegun(name=supplier.link.wanted or supplier.name, attempt=uuid.uuid4().hex)
            self.journal.begin(supplier, begun)
        return supplier, begun

    def _create(self, change: Change) -> None:
        if (intent := self._begin(change, CALLS["create"])) is None:
            return
        supplier, begun = intent
        try:
            self._created(supplier, self._send(supplier, begun))
        except NotSaved as refusal:
            found = self.books.find(key_for(supplier.id), begun.name)
            ours = landed(supplier.id, begun.name, found)
            if ours and (ours.key or supplier.link.begun):
                self._created(supplier, ours)
            else:
                self._refused(supplier, refusal, found)

    def _create_many(self, books: BatchBooks, changes: list[Change]) -> None:
        """Creates in batches, each supplier with its account. One reading of the list is the read-back of all."""
        sent: dict[str, Supplier] = {}
        results: dict[str, Vendor | NotSaved] = {}
        unclear: Unavailable | None = None
        for start in range(0, len(changes), books.batch_size):
            intents = (self._begin(each, 1 / books.batch_size) for each in changes[start : start + books.batch_size])
            wanted, attempt = [], hashlib.sha256()
            for supplier, begun in filter(None, intents):
                payable = supplier.payable if self.abilities.holds_accounts else None
                wanted.append(NewVendor(key_for(supplier.id), begun.name, payable.account if payable else None))
                attempt.update(f"{begun.attempt}{payable.commitment if payable else ''}".encode())
                sent[key_for(supplier.id)] = supplier
            try:
                made = books.create_many(wanted, attempt.hexdigest()[:32]) if wanted else []
            except Busy:
                raise
            except Unavailable as fault:
                unclear = fault
                break
            results.update(zip((each.key for each in wanted), made, strict=True))
        if sent:
            self._read_back(sent, results)
        if unclear:
            raise unclear

    def _read_back(self, sent: dict[str, Supplier], results: dict[str, Vendor | NotSaved]) -> None:
        self.vendors.update((vendor.id, vendor) for vendor in self.books.vendors())
        index = VendorIndex(self.vendors.values())
        for key, supplier in sent.items():
            result = results.get(key)
            if vendor := self.vendors.get(result.id) if isinstance(result, Vendor) else index.by_key.get(key):
                self._created(supplier, vendor)
                if supplier.payable and vendor.accounts and holds_only(vendor, supplier.payable.account):
                    self._note(Change("account", supplier, (vendor,)))
            elif isinstance(result, NotSaved):
                self._refused(supplier, result, index.namesakes(supplier.name, None))

    def _created(self, supplier: Supplier, vendor: Vendor) -> None:
        self.vendors[vendor.id] = vendor
        self._note(Change("create", supplier, (vendor,), "created"))

    def _refused(self, supplier: Supplier, refusal: NotSaved, found: list[Vendor]) -> None:
        clash = isinstance(refusal, NameTaken)
        self._note(Change("doubt", supplier, tuple(found), why="name_taken" if clash else "refused"))

    def _send(self, supplier: Supplier, begun: VendorBegun) -> Vendor:
        key = key_for(supplier.id)
        try:
            made = self.books.create(key, begun.name, begun.attempt)
        except Busy:
            raise
        except Unavailable:
            if found := landed(supplier.id, begun.name, self.books.find(key, begun.name)):
                return found
            raise
        return self._read(made.id)

    def _read(self, vendor_id: str) -> Vendor:
        if (vendor := self.books.vendor(vendor_id)) is None:
            raise Unavailable(f"{self.books.name} no longer shows a vendor. The next sync looks again.")
        self.vendors[vendor.id] = vendor
        return vendor

    def _keep_up(self, supplier: Supplier) -> None:
        vendor = self.vendors.get(supplier.link.vendor_id)
        for change in upkeep(supplier, vendor, self.abilities) if vendor else ():
            if change.action not in CALLS:
                self._note(change)
            elif not self._may(change, CALLS[change.action]):
                return
            elif change.action == "account":
                self._set_account(change)
            else:
                self._switch(change)

    def _set_account(self, planned: Change) -> None:
        """Reads both sides afresh, since either may have changed while the run was under way."""
        vendor, supplier = self._read(planned.vendors[0].id), self.suppliers.one(planned.supplier.id)
        if not (supplier and supplier.payable and supplier.link.vendor_id == vendor.id):
            return
        changes = [each for each in upkeep(supplier, vendor, self.abilities) if each.action.startswith("account")]
        for change in changes:
            if change.action != "account":
                self._note(change)
                continue
            try:
                self.books.set_account(vendor.id, supplier.payable.account, supplier.payable.holder)
                after = self._read(vendor.id)
                kept = bool(after.accounts) and holds_only(after, supplier.payable.account)
            except NotSaved:
                kept = False
            self._note(change if kept else replace(change, action="account_by_hand"))

    def _switch(self, change: Change) -> None:
        active, vendor_id = change.action == "reinstate", change.vendors[0].id
        try:
            self.books.set_active(vendor_id, active)
            kept = self._read(vendor_id).active == active
        except NotSaved:
            kept = False
        by_hand = replace(change, action="reinstate_by_hand" if active else "suspend_by_hand")
        self._note(change if kept else by_hand)
