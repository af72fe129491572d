"""What a sync never guesses: which vendor a supplier is, and whether a confidential one may go to the books."""

from dataclasses import dataclass

from supplier_agent.domain.approval.events import Event
from supplier_agent.domain.approval.imported import imported_id
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.domain.books.events import VendorProposed, VendorReleased, VendorUnlinked, VendorWanted
from supplier_agent.domain.books.matching import plain_name, resembles
from supplier_agent.domain.books.plan import Change, Supplier
from supplier_agent.domain.books.system import Vendor
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.books.journal import DOUBTS, Journal, keepers
from supplier_agent.payables.books.links import Links
from supplier_agent.service.books.sync import PATIENCE, Sync
from supplier_agent.text.company_names import name_key
from supplier_agent.text.errors import Denied, InputError, NotFound
from supplier_agent.text.values import clean_text, shorten

MAX_NAME = 200


@dataclass(frozen=True)
class Doubted:
    supplier_id: str
    name: str
    text: str
    candidates: tuple[tuple[str, str], ...]  # Each vendor's id and name.


@dataclass(frozen=True)
class Linking:
    sync: Sync

    def doubts(self) -> list[Doubted]:
        """Lists the open questions, for a door that has checked its reader."""
        asked = ((each, each.link.doubt) for each in self.sync.suppliers.doubted() if each.stands or each.suspended)
        return [Doubted(each.id, each.name, DOUBTS[doubt.why], doubt.candidates) for each, doubt in asked if doubt]

    def link(self, supplier_name: str, vendor_name: str, caller: Caller) -> Vendor:
        """Takes each by its name or its id. It also corrects a link."""
        sync, actor = self.sync, self._keeper(caller)
        with sync.lease.held(PATIENCE):
            everyone = sync.suppliers.everyone()
            supplier, vendor = _named(everyone, supplier_name), self._vendor(vendor_name)
            if supplier.link.vendor_id == vendor.id:
                return vendor
            holders = [each for each in everyone if each.link.vendor_id == vendor.id]
            if any(holder.stands or holder.suspended for holder in holders):
                raise Denied(f"{vendor.name} is linked to another supplier. Choose another, or have one created.")
            self._guard(
                supplier, VendorProposed(name=vendor.name, vendor_id=vendor.id), _doubt(supplier, vendor), actor
            )
            for holder in holders:
                self._note(holder, VendorUnlinked(), actor)
            journal = Journal(sync.cases, sync.directory, sync.books.name, sync.company, "", "", actor)
            journal.record(Change("link", supplier, (vendor,), "chosen"))
        with sync.cases.database.write() as connection:
            sync.cases.show(connection, imported_id(supplier.id))
        return vendor

    def create(self, supplier_name: str, caller: Caller, name: str = "") -> str:
        """Has the next sync create the supplier as a new vendor, and gives the name that it will have."""
        sync, actor = self.sync, self._keeper(caller)
        with sync.lease.held(PATIENCE):
            supplier = _named(sync.suppliers.everyone(), supplier_name)
            if supplier.link.vendor_id:
                raise Denied(f"{supplier.name} is already in {sync.books.name}, as {supplier.link.name}.")
            if supplier.suspended or not supplier.stands:
                raise Denied(f"{supplier.name} is suspended or has no approval that stands, so it is not created.")
            name = " ".join(clean_text(name, MAX_NAME).split()) or supplier.name
            if any(each.active and each.name.casefold() == name.casefold() for each in sync.books.vendors()):
                raise InputError(f"{sync.books.name} already has a {name}. Give a name that tells the two apart.")
            unlike = "" if name_key(name).startswith(name_key(supplier.name)) else f"{name} is unlike {supplier.name}"
            self._guard(supplier, VendorProposed(name=name), unlike, actor)
            self._note(supplier, VendorWanted(name=name), actor)
        return name

    def kept_back(self, request_id: str, caller: Caller) -> Supplier:
        """Finds the supplier of an approval, for its owner alone."""
        actor, case = self.sync.directory.member(caller), self.sync.cases.get(request_id.strip())
        supplier = self.sync.suppliers.one(case.record.supplier_id) if case.record and not case.halted else None
        if not (supplier and actor.is_(case.owner)):
            raise NotFound(f"You own no approval {shorten(request_id, 40)}. Only its owner can send its supplier.")
        return supplier

    def send(self, request_id: str, caller: Caller) -> Supplier:
        """Lets a confidential supplier go to the books. That cannot be taken back."""
        supplier = self.kept_back(request_id, caller)
        if supplier.kept_back:
            self._note(supplier, VendorReleased(), self.sync.directory.member(caller))
        return supplier

    def _guard(self, supplier: Supplier, choice: VendorProposed, doubt: str, actor: Actor) -> None:
        """Refuses a doubtful choice until two people have made it.

        The choice decides whose bills are paid to this supplier's account.
        """
        cases = self.sync.cases
        if not self.sync.suppliers.with_accounts:
            return
        with cases.database.read() as connection:
            sponsors = Accounts(cases).sponsors(connection, supplier.id)
            first = Links(cases).of(connection, supplier.id).proposed
        if any(map(actor.is_, sponsors)):
            raise Denied("You requested or owned this supplier, so another member of payables must link it.")
        proposer = first.actor if first and first.event == choice else ""
        if not doubt or (proposer and not actor.is_(proposer)):
            return
        if not proposer:
            self._note(supplier, choice, actor)
        raise Denied(f"Not done yet: {doubt}. Your choice is noted. Ask another member of payables to make it too.")

    def _keeper(self, caller: Caller) -> Actor:
        return self.sync.directory.member(caller, keepers(self.sync.directory))

    def _vendor(self, typed: str) -> Vendor:
        books, typed = self.sync.books, clean_text(typed, 300)
        vendors = [vendor for vendor in books.vendors() if not vendor.merged_into]
        found = [each for each in vendors if each.id == typed] or [each for each in vendors if each.name == typed]
        found = found or [each for each in vendors if plain_name(each.name) == plain_name(typed)]
        if len(found) > 1:
            raise InputError(f"Several vendors have that name. Give an id: {', '.join(v.id for v in found[:10])}.")
        if not found:
            raise InputError(f"{books.name} has no vendor {shorten(typed, 80)}. Give its whole name, or its id.")
        return found[0]

    def _note(self, supplier: Supplier, event: Event, actor: Actor) -> None:
        cases = self.sync.cases
        with cases.database.write() as connection:
            Links(cases).note(connection, supplier.id, event, actor)
            cases.show(connection, imported_id(supplier.id))


def _doubt(supplier: Supplier, vendor: Vendor) -> str:
    """Says why one person may not link the two, if there is a reason."""
    if supplier.link.vendor_id:
        return f"{supplier.name} has a vendor already"
    asked = supplier.link.doubt
    offered = asked and vendor.id in dict(asked.candidates)
    alike = offered or resembles(supplier.name, supplier.tax_id, vendor)
    return "" if alike else f"{vendor.name} is unlike {supplier.name}"


def _named(suppliers: list[Supplier], typed: str) -> Supplier:
    typed, shown = clean_text(typed, MAX_NAME), [each for each in suppliers if not each.kept_back]
    found = [each for each in shown if typed and typed.upper() in (each.id.upper(), each.request_id.upper())]
    found = found or [each for each in shown if plain_name(each.name) == plain_name(typed)]
    if len(found) != 1:
        raise NotFound(f"No one approved supplier is named {shorten(typed, 80)}. Its latest request's id will do too.")
    return found[0]
