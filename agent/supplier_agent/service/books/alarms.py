"""Raises an alarm for each way in which the books disagree with the approvals, and lets a person close it."""

import hmac
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from supplier_agent.domain.approval.actions import MAX_COMMENT_CHARS
from supplier_agent.domain.approval.payable.rules import without_values
from supplier_agent.domain.approval.people import PAYABLES, SYSTEM, Actor, Caller
from supplier_agent.domain.books.alarms import (
    STREAM,
    Alarm,
    AlarmClosed,
    AlarmRaised,
    Board,
    BooksWatched,
    Difference,
    board_of,
    follow,
)
from supplier_agent.domain.books.differences import Comparison, Mark, account_mark, held_by
from supplier_agent.domain.books.system import Books, Vendor
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.books.approved import read_approved
from supplier_agent.payables.books.company import connected
from supplier_agent.payables.books.links import Links
from supplier_agent.payables.vault import Vault
from supplier_agent.people.directory import Directory
from supplier_agent.register.imports.payees import Payees
from supplier_agent.register.imports.terms import Terms
from supplier_agent.service.books.inward import Inward
from supplier_agent.service.books.sync import PATIENCE, books_lease
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.queue.kinds import REPLIES_LANE, TELL_ALARMS
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import Denied, InputError, NotFound
from supplier_agent.text.figures import listed
from supplier_agent.text.values import clean_text, shorten

CLOSERS = (PAYABLES, "admins")
READERS = (*CLOSERS, "auditors")
_MARK_KEY = "books_marks"  # In the vault, and not its own key, so that marks outlast a rotation.


@dataclass(frozen=True)
class Checked:
    board: Board
    vendors: int
    watches_accounts: bool
    has_bills: bool  # False until the first sync has filled the register.


@dataclass(frozen=True)
class Alarms:
    cases: Cases
    directory: Directory
    vault: Vault
    inward: Inward
    clock: Clock

    def check(self, books: Books) -> Checked:
        """Reads the books afresh and reviews them. It writes nothing to them, and an outage raises."""
        with books_lease(self.cases).held(PATIENCE):  # Or a write of our own could look like someone else's.
            vendors = list(books.vendors())
            with self.cases.database.read() as connection:
                links = Links(self.cases).by_vendor(connection)
            has_bills = self.inward.at_connection() is not None
            try:
                if has_bills:
                    self.inward.take_bills(books, vendors, links)
            finally:  # A changed account must be seen even while the bills cannot be read.
                self.review(books, vendors)
        return Checked(self.board(), len(vendors), self.watches_accounts(books), has_bills)

    def review(self, books: Books, vendors: Sequence[Vendor]) -> list[str]:
        """Takes all the vendors, and gives the ids of the new alarms. The first review notes what is there already."""
        mark = self._mark()
        payees = Payees(self.cases, Terms(self.cases.database))
        suppliers = read_approved(self.cases, self.vault, self.clock())
        before = self._at_connection(vendors, mark)
        comparison = Comparison(suppliers, before, mark, self.watches_accounts(books), payees.ignores)
        found = list(comparison.differences(vendors))
        found += self._of_bills(found)
        with self.cases.database.write() as connection:
            events = follow(self._held(connection), found)
            if events:
                self.cases.ledger.append(connection, STREAM, events, SYSTEM)
            raised = [event.alarm for event in events if isinstance(event, AlarmRaised)]
            if raised:
                self.cases.jobs.queue(connection, TELL_ALARMS, raised[0], {"alarms": raised}, REPLIES_LANE)
        return raised

    def watches_accounts(self, books: Books) -> bool:
        return self.directory.has_payables and books.abilities().holds_accounts

    def board(self) -> Board:
        with self.cases.database.read() as connection:
            return board_of(self.cases.ledger.whole(connection, STREAM))

    def told(self) -> set[str]:
        """Names those who hear of an alarm."""
        return self.directory.active_members(PAYABLES) or self.directory.active_members("admins")

    def member(self, caller: Caller, groups: Sequence[str] = READERS) -> Actor:
        return self.directory.member_of_any(caller, groups, f"Only {listed(groups)} may do this.")

    def close(self, alarm_id: str, reason: str, caller: Caller) -> Alarm:
        """Closes an alarm for good. That approves nothing, and changes nothing in the books."""
        actor = self.member(caller, CLOSERS)
        reason = without_values(clean_text(reason, MAX_COMMENT_CHARS))
        if not reason:
            raise InputError("Say what you found, and what was done about it. The ledger keeps it.")
        typed = alarm_id.strip().upper()
        with self.cases.database.write() as connection:
            board = self._held(connection)
            alarm = board.alarms.get(typed) or board.alarms.get(f"ALM-{typed}")
            if alarm is None:
                raise NotFound(f"There is no alarm {shorten(alarm_id, 40)}. `books check` lists them.")
            if not alarm.closed_at:
                self._refuse_sponsor(connection, alarm, actor)
                event = AlarmClosed(alarm=alarm.id, reason=reason)
                board.apply(*self.cases.ledger.append(connection, STREAM, [event], actor))
        if (alarm.closed_by, alarm.reason) != (actor.id, reason):  # A double click says it once.
            raise Denied(f"{alarm.id} was already closed by {self.directory.name(alarm.closed_by)}.")
        return alarm

    def _refuse_sponsor(self, connection: Connection, alarm: Alarm, actor: Actor) -> None:
        supplier_id = alarm.difference.supplier_id
        if supplier_id and any(map(actor.is_, Accounts(self.cases).sponsors(connection, supplier_id))):
            raise Denied("You requested or owned this supplier, so another of payables or the admins must close it.")

    def _of_bills(self, of_vendors: Sequence[Difference]) -> list[Difference]:
        """Gives the spend check's findings. An unknown payee is left out if payables are asked about it already."""
        asked = {each.supplier_name for each in of_vendors if each.kind == "unapproved_supplier"}
        with self.cases.database.read() as connection:
            doubts = [link.doubt for link in Links(self.cases).with_doubts(connection).values() if link.doubt]
        asked |= {name for doubt in doubts for _, name in doubt.candidates}
        return [
            Difference(
                key=f"bills:{finding.key}",
                kind="unapproved_supplier" if finding.kind == "unapproved" else finding.kind,
                supplier_name=finding.supplier,
                supplier_id=finding.supplier_id,
                text=finding.text,
                confidential=finding.confidential,
            )
            for finding in self.inward.findings()
            if finding.kind != "unapproved" or finding.supplier not in asked
        ]

    def _at_connection(self, vendors: Sequence[Vendor], mark: Mark) -> BooksWatched:
        with self.cases.database.write() as connection:
            company = connected(self.cases, connection)
            books = mark(f"{company.system}:{company.company_id}" if company else "")
            if known := self._held(connection).watched.get(books):
                return known
            watched = BooksWatched(
                books=books,
                day=self.clock().date(),
                vendors=tuple(vendor.id for vendor in vendors if vendor.is_supplier),
                accounts=tuple(account_mark(vendor, text, mark) for vendor in vendors for text in held_by(vendor)),
            )
            self.cases.ledger.append(connection, STREAM, [watched], SYSTEM)
        return watched

    def _mark(self) -> Mark:
        with self.cases.database.write() as connection:
            lock(connection, STREAM)
            key = self.vault.secret(connection, _MARK_KEY) or ""
            if not key:
                key = secrets.token_hex(32)
                self.vault.put_secret(connection, _MARK_KEY, key)
        return lambda text: hmac.new(key.encode(), text.encode(errors="replace"), "sha256").hexdigest()[:32]

    def _held(self, connection: Connection) -> Board:
        lock(connection, STREAM)
        return board_of(self.cases.ledger.whole(connection, STREAM))
