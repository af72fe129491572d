"""Every mail that a supplier should have had by now. Addresses are read from the vault, and kept nowhere."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import groupby
from typing import Literal

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.contacts.events import Channel, Delivery, SupplierMailed
from supplier_agent.domain.approval.contacts.on_file import Line, account_key, on_file, open_offer, standing_lines
from supplier_agent.domain.approval.events import AccountRecorded, Entry
from supplier_agent.domain.approval.imported import imported_id, is_imported, supplier_of
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.details.account import Account
from supplier_agent.payables.contacts import Contacts
from supplier_agent.store.database import Connection


@dataclass(frozen=True, repr=False)
class Recipient:
    address: str
    last4: str = ""  # Of the new account. A likely duplicate may be another company, so it is not shown them.
    is_new: bool = False


@dataclass(frozen=True)
class Mail:
    about: str  # The id of a request, or of the supplier's own line.
    key: str  # Stored, so never renamed.
    kind: Literal["form", "contact", "account"]
    supplier_id: str
    name: str
    to: Sequence[Recipient] = field(repr=False)
    places: tuple[int, ...] = ()  # Of the offer, or of the changes of contact.
    channels: tuple[Channel, ...] = ()
    in_force_from: datetime | None = None


@dataclass(frozen=True)
class SupplierMail:
    contacts: Contacts
    age_days: Callable[[], float]

    def due(self, about: str) -> list[Mail]:
        cases = self.contacts.cases
        with cases.database.read() as connection:
            if is_imported(about):
                supplier_id = supplier_of(about)
                return list(self._of_supplier(connection, supplier_id, self.contacts.entries(connection, supplier_id)))
            return list(self._of_request(connection, cases.load(connection, about)))

    def record(self, mail: Mail, delivery: Delivery) -> None:
        cases, event = self.contacts.cases, SupplierMailed(key=mail.key, delivery=delivery)
        if is_imported(mail.about):
            with cases.database.write() as connection:
                self.contacts.hold(connection, mail.supplier_id)
                self.contacts.append(connection, mail.supplier_id, [event], SYSTEM)
        else:
            with cases.changing(mail.about) as (connection, case):
                cases.save(connection, case, [event], SYSTEM)

    def _of_supplier(self, connection: Connection, supplier_id: str, entries: list[Entry]) -> Iterator[Mail]:
        about, done, lines = imported_id(supplier_id), _done(entries), standing_lines(entries)
        if offered := open_offer(entries):
            place, offer = offered
            if offer.mail and f"form:{place}" not in done:
                to = self._readable(connection, [line for line in lines if line.seq == offer.mail])
                yield Mail(about, f"form:{place}", "form", supplier_id, offer.name, list(to.values()), (place,))
        for at, together in groupby((line for line in lines if not line.first), lambda line: line.given_at):
            changes = list(together)
            if (key := f"contact:{changes[0].seq}") not in done:
                places, channels = tuple(line.seq for line in changes), tuple(line.channel for line in changes)
                to = self._readable(connection, self._old_mails(connection, supplier_id, at, changes))
                name, serves_from = changes[0].name, changes[0].serves_from
                yield Mail(about, key, "contact", supplier_id, name, list(to.values()), places, channels, serves_from)

    def _of_request(self, connection: Connection, case: Case) -> Iterator[Mail]:
        given, record = case.submission, case.account_record
        ended = case.halted or case.stop or case.rejection or case.withdrawal
        if given is None or case.checked is None or case.checked.first or ended:
            return
        done = _done(case.entries)
        key = "recorded" if record and account_key(case) in done else account_key(case)
        if key in done:
            return
        entries = self.contacts.entries(connection, given.supplier_id)
        own = on_file(entries, given.at).email
        to = self._readable(connection, self._old_mails(connection, given.supplier_id, given.at))
        if own in to and (account := self.contacts.vault.get(connection, given.account)):
            last4 = Account.from_canonical(account.value).last4
            to[own] = replace(to[own], last4=last4, is_new=self._is_new(own, entries, given.at))
        from_when = record.payable_from if record else None
        yield Mail(case.id, key, "account", given.supplier_id, case.supplier_name, list(to.values()), (), (), from_when)

    def _is_new(self, line: Line, entries: Sequence[Entry], at: datetime) -> bool:
        """Says whether a first address, which did not have to wait, came lately and after an account."""
        after_account = any(isinstance(entry.event, AccountRecorded) for entry in entries[: line.seq])
        return line.first and not line.imported and after_account and at < line.given_at + timedelta(self.age_days())

    def _old_mails(
        self, connection: Connection, supplier_id: str, at: datetime, besides: Sequence[Line] = ()
    ) -> list[Line]:
        """Lists the addresses that served at that time, for the supplier and then for its likely duplicates."""
        own = [entry for entry in self.contacts.entries(connection, supplier_id) if not _is_among(entry, besides)]
        others = (each for each in self.contacts.twins(connection, supplier_id) if each != supplier_id)
        streams = [own, *(self.contacts.entries(connection, each) for each in others)]
        return [line for entries in streams if (line := on_file(entries, at).email)]

    def _readable(self, connection: Connection, lines: Sequence[Line]) -> dict[Line, Recipient]:
        """Gives each address that is still in the vault, once."""
        found: dict[Line, Recipient] = {}
        for line in lines:
            address = self.contacts.value(connection, line)
            if address and Recipient(address) not in found.values():
                found[line] = Recipient(address)
        return found


def _done(entries: Sequence[Entry]) -> set[str]:
    return {entry.event.key for entry in entries if isinstance(entry.event, SupplierMailed)}


def _is_among(entry: Entry, lines: Sequence[Line]) -> bool:
    return any(line.seq == entry.seq for line in lines)
