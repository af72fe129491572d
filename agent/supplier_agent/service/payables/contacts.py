"""A supplier's contact, and the offer of its form."""

import json
import secrets
from dataclasses import dataclass, field
from datetime import datetime

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.contacts.events import Channel, ContactStopped, FormOffered
from supplier_agent.domain.approval.contacts.on_file import (
    Line,
    on_file,
    standing_lines,
)
from supplier_agent.domain.approval.people import PAYABLES, Actor, Caller
from supplier_agent.domain.approval.suppliers import APPROVED, IMPORTED
from supplier_agent.domain.details.typed import parse_email, parse_phone
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.contacts import Contacts
from supplier_agent.payables.supplier_mail import SupplierMail
from supplier_agent.people.directory import Directory
from supplier_agent.register.suppliers import Register, Supplier
from supplier_agent.service.payables.details import SupplierDetails
from supplier_agent.service.payables.links import SupplierLinks, country_of
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import register
from supplier_agent.text.errors import Denied, FieldErrors, InputError


@dataclass(frozen=True)
class Offered:
    link: str = field(default="", repr=False)  # For the caller to pass on. Empty: the bot mails it.


@dataclass(frozen=True)
class ContactShown:
    supplier: str
    phone_last4: str  # Of the number that serves now.
    has_mail: bool
    coming: tuple[Line, ...]
    may_offer: bool  # The caller may have the form sent.


@dataclass(frozen=True)
class Given:
    supplier: str
    phone_last4: str  # Of the number that was given.
    changed: bool
    waiting: tuple[Line, ...]
    offered: Offered | None

    @property
    def serves_from(self) -> datetime | None:
        return max((line.serves_from for line in self.waiting), default=None)


@dataclass(frozen=True)
class SupplierContacts:
    """`supplier` is a name, or the id of one of its requests."""

    contacts: Contacts
    accounts: Accounts
    mail: SupplierMail
    details: SupplierDetails
    suppliers: Register
    directory: Directory
    links: SupplierLinks

    @property
    def is_on(self) -> bool:
        return self.details.enabled

    def is_wanted(self, case: Case) -> bool:
        """Says whether the owner of this approval should be asked for the supplier's contact."""
        if not (self.is_on and case.record and case.record.supplier_id) or case.halted or case.cancelled:
            return False
        with self.contacts.cases.database.read() as connection:
            return not standing_lines(self.contacts.entries(connection, case.record.supplier_id))

    def shown(self, supplier: str, caller: Caller) -> ContactShown:
        found, actor = self._entitled(supplier, caller)
        with self.contacts.cases.database.read() as connection:
            known = self.contacts.on_file(connection, found.id)
            phone, address = (self.contacts.value(connection, line) for line in (known.phone, known.email))
            may_offer = bool(phone) and self._may_offer(connection, found, actor)
        return ContactShown(found.name, (phone or "")[-4:], bool(address), known.coming, may_offer)

    def read(self, supplier: str, phone: str, email: str | None) -> dict[Channel, str]:
        """Parses a contact. A number without a country's code is read as one of the supplier's country."""
        supplier_id = self.suppliers.one(supplier).id
        with self.contacts.cases.database.read() as connection:
            country = country_of(connection, supplier_id)
        values: dict[Channel, str] = {}
        errors = {}
        try:
            values["phone"] = parse_phone(phone, country or None)
        except InputError as error:
            errors["phone"] = str(error)
        try:
            if email and email.strip():
                values["email"] = parse_email(email)
        except InputError as error:
            errors["email"] = str(error)
        if errors:
            raise FieldErrors(errors)
        return values

    def give(self, supplier: str, phone: str, email: str | None, caller: Caller) -> Given:
        """Puts a contact on file. A first one also brings the supplier its form, unless it has an account."""
        found, actor = self._entitled(supplier, caller)
        values, age_days = self.read(supplier, phone, email), self.mail.age_days()
        with self.contacts.cases.database.write() as connection:
            before = len(self.contacts.hold(connection, found.id))
            changed = self.contacts.give(connection, found.id, found.name, values, actor, age_days=age_days)
            entries, history = self.contacts.entries(connection, found.id), self.accounts.of(connection, found.id)
            is_first = any(line.first and line.seq > before for line in standing_lines(entries))
            known = on_file(entries, self.contacts.clock())
            invites = is_first and self.contacts.value(connection, known.phone) and not history.requests
            offer = self._offer(connection, found, actor) if invites and not history.accounts else None
        offered = None if offer is None else self._hand_over(found.id, offer)
        return Given(found.name, values["phone"][-4:], changed, known.coming, offered)

    def keep_typed(self, supplier: str, phone: str, email: str | None) -> str:
        """Keeps a contact in the vault for a job that must not carry it, and returns its name there."""
        name, values = f"contact:{secrets.token_hex(16)}", self.read(supplier, phone, email)
        with self.contacts.cases.database.write() as connection:
            self.contacts.vault.put_secret(connection, name, json.dumps(values))
        return name

    def give_typed(self, supplier: str, kept: str, caller: Caller) -> Given | None:
        """Gives what `keep_typed` kept, and drops it whatever comes of that. None: it was given already."""
        with self.contacts.cases.database.read() as connection:
            typed = json.loads(self.contacts.vault.secret(connection, kept) or "{}")
        try:
            return self.give(supplier, typed["phone"], typed.get("email"), caller) if typed else None
        finally:
            with self.contacts.cases.database.write() as connection:
                self.contacts.vault.put_secret(connection, kept, None)

    def stop_change(self, supplier: str, caller: Caller) -> bool:
        """Stops the changes of contact that still wait, and says whether there were any."""
        found, actor = self._entitled(supplier, caller)
        with self.contacts.cases.database.write() as connection:
            known = on_file(self.contacts.hold(connection, found.id), self.contacts.clock())
            if places := tuple(line.seq for line in known.coming):
                stopped = ContactStopped(name=found.name, places=places, why="stopped")
                self.contacts.append(connection, found.id, [stopped], actor)
        return bool(places)

    def send_link(self, supplier: str, caller: Caller) -> Offered:
        """Offers the supplier its form again, which ends every earlier link."""
        found, actor = self._entitled(supplier, caller)
        with self.contacts.cases.database.write() as connection:
            known = on_file(self.contacts.hold(connection, found.id), self.contacts.clock())
            if not self._may_offer(connection, found, actor):
                raise Denied("The supplier's details were given already. Only payables can ask for them again.")
            if not self.contacts.value(connection, known.phone):
                raise Denied("No phone number can serve a call-back yet. Give the supplier's contact first.")
            offer = self._offer(connection, found, actor)
        return self._hand_over(found.id, offer)

    def _entitled(self, supplier: str, caller: Caller) -> tuple[Supplier, Actor]:
        self.details.require_enabled()
        self.directory.member(caller)
        found, actor = self.suppliers.one(supplier), self.directory.checked_actor(caller, [PAYABLES])
        with self.contacts.cases.database.read() as connection:
            rows = [row for row in register.of_supplier(connection, found.id) if row.status in (APPROVED, IMPORTED)]
        replaced = {row.supersedes for row in rows}
        if PAYABLES in actor.groups or any(actor.is_(row.owner) for row in rows if row.request_id not in replaced):
            return self.details.supplier(supplier), actor
        raise Denied("Only the supplier's owner and payables may give or see its contact.")

    def _may_offer(self, connection: Connection, supplier: Supplier, actor: Actor) -> bool:
        history = self.accounts.of(connection, supplier.id)
        return PAYABLES in actor.groups or not (history.accounts or history.requests)

    def _offer(self, connection: Connection, supplier: Supplier, actor: Actor) -> int:
        """Offers the form. Returns the offer's place if its link is to be handed over, and 0 if it is mailed."""
        line = self.contacts.on_file(connection, supplier.id).email
        if line and self.directory.has_mail and self.contacts.value(connection, line):
            event = FormOffered(name=supplier.name, mail=line.seq, entered_by=line.by)
        else:
            event = FormOffered(name=supplier.name, entered_by=actor.id)
        [entry] = self.contacts.append(connection, supplier.id, [event], actor)
        return 0 if event.mail else entry.seq

    def _hand_over(self, supplier_id: str, offer: int) -> Offered:
        return Offered(self.links.to_form(supplier_id, offer) if offer else "")
