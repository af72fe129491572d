"""Gathers what is known of a details request's supplier, and raises the flags."""

from collections.abc import Iterator
from dataclasses import dataclass

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import DetailsFlag
from supplier_agent.domain.approval.suppliers import APPROVED, IMPORTED
from supplier_agent.domain.details.values import Details, terms_for
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.contacts import Contacts
from supplier_agent.payables.flags.employees import Contact, employee_flags
from supplier_agent.payables.flags.likeness import country_flags, holder_flags, mail_flags
from supplier_agent.payables.flags.listed import listed_flags
from supplier_agent.payables.stored import load
from supplier_agent.payables.vault import Vault
from supplier_agent.people.directory import Directory
from supplier_agent.store.database import Connection, Database
from supplier_agent.store.derived import register
from supplier_agent.text.values import shorten

_NAMED = 3
_CALLED = {"phone": "phone number", "email": "mail address"}


@dataclass(frozen=True)
class Flags:
    database: Database
    vault: Vault
    accounts: Accounts
    contacts: Contacts
    sanctions: Sanctions
    directory: Directory

    def listed(self, case: Case) -> list[DetailsFlag | str]:
        """Screens the bank and numbers with no network, so it can run again. A text is a note for the card."""
        with self.database.read() as connection:
            details = load(self.vault, connection, case.submission.commitments) if case.submission else None
        if details is None:
            return []
        if not (lists := self.sanctions.states()):
            return ["Bank and tax numbers: not screened, as no sanctions list is loaded."]
        notes = ["Bank and tax numbers: screened against an outdated list."] if any(x.stale for x in lists) else []
        return [*listed_flags(details, self.sanctions), *notes]

    def warnings(self, case: Case) -> list[DetailsFlag]:
        """Raises the flags that never block. It may ask Slack."""
        if (given := case.submission) is None:
            return []
        with self.database.read() as connection:
            if (details := load(self.vault, connection, given.commitments)) is None:
                return []
            on_file = list(self._contacts_on_file(connection, given.supplier_id))
            contacts = on_file + _contacts_in(details, on_file)
            flags = [
                *self._unlike(connection, given.supplier_id, case.supplier_name, details, contacts),
                *self._shared(connection, given.supplier_id, details, contacts),
            ]
        return [*flags, *employee_flags(contacts, self.directory)]

    def _contacts_on_file(self, connection: Connection, supplier_id: str) -> Iterator[Contact]:
        known = self.contacts.on_file(connection, supplier_id)
        for line in filter(None, (known.phone, known.email, *known.coming)):
            if value := self.contacts.value(connection, line):
                new = "new " if line in known.coming else ""
                yield Contact(line.channel, value, f"The {new}{_CALLED[line.channel]} on file")

    def _unlike(
        self, connection: Connection, supplier_id: str, name: str, details: Details, contacts: list[Contact]
    ) -> Iterator[DetailsFlag]:
        rows = [row for row in register.of_supplier(connection, supplier_id) if row.status in (APPROVED, IMPORTED)]
        last = self._last(connection, supplier_id)
        approved_in = next(filter(None, (row.country for row in rows)), None)
        yield from country_flags(details, approved_in, last.account if last else None)
        yield from holder_flags(details, {name, *(row.name for row in rows)})
        websites = {row.domain for row in rows if row.domain}
        serving = self.contacts.value(connection, self.contacts.on_file(connection, supplier_id).email)
        earlier = {each.partition("@")[2] for each in (serving, last and last.email) if each}
        for contact in contacts:
            if contact.field == "email":
                hosts = websites if contact.value == serving else websites | earlier
                yield from mail_flags(contact.value, contact.words, hosts, name)

    def _last(self, connection: Connection, supplier_id: str) -> Details | None:
        """Gives the details of the latest account that stands, the supplier's own or else a likely duplicate's."""
        for each in (supplier_id, *self.accounts.twins(connection, supplier_id)):
            for account in self.accounts.of(connection, each).standing[-1:]:
                return load(self.vault, connection, account.commitments)
        return None

    def _shared(
        self, connection: Connection, supplier_id: str, details: Details, contacts: list[Contact]
    ) -> Iterator[DetailsFlag]:
        same = self.vault.find(connection, *details.account.index_terms)
        if others := {entry.supplier for entry in same} - {supplier_id}:
            text = f"This account was also given for {_suppliers(connection, others)}."
            yield DetailsFlag(code="shared_account", text=text)
        if len(same) > 1 and self.accounts.refused(connection) & {entry.commitment for entry in same}:
            yield DetailsFlag(code="shared_account", text="This account was rejected or stopped before.")
        for contact in contacts:
            found = self.vault.find(connection, *terms_for(contact.field, contact.value))
            if others := {entry.supplier for entry in found} - {supplier_id}:
                text = f"{contact.words} was also given for {_suppliers(connection, others)}."
                yield DetailsFlag(code="shared_contact", text=text)


def _contacts_in(details: Details, on_file: list[Contact]) -> list[Contact]:
    """Lists the contacts that came with the details, and are not on file."""
    known = {contact.value.casefold() for contact in on_file}
    return [
        Contact(field, value, f"The {_CALLED[field]} in these details")
        for field, value in (("phone", details.phone), ("email", details.email))
        if value and value.casefold() not in known
    ]


def _suppliers(connection: Connection, supplier_ids: set[str]) -> str:
    """Names a few suppliers, and only counts those that are known in confidence alone."""
    names = []
    for supplier_id in sorted(supplier_ids)[:_NAMED]:
        public = [row.name for row in register.of_supplier(connection, supplier_id) if not row.confidential]
        names += [shorten(name, 60) for name in public[:1]]
    if more := len(supplier_ids) - len(names):
        names.append("another supplier" if more == 1 else f"{more} other suppliers")
    return " and ".join(names)
