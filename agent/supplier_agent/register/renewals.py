"""Keeps watch over approvals and imported suppliers as they near their end."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache
from itertools import islice

from supplier_agent.domain.approval.events import Event, Mailed
from supplier_agent.domain.approval.imported import is_imported
from supplier_agent.domain.approval.people import SYSTEM, Actor, Caller
from supplier_agent.domain.approval.renewals import Agreement, Deadline
from supplier_agent.people.directory import Directory
from supplier_agent.store import imported
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import deadlines
from supplier_agent.store.derived.due import due_within
from supplier_agent.store.queue.notices import Notices
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import Denied, InputError, LedgerError

MAX_DAYS = 3650
PAGE = 50
NOT_YOURS = "Only the person who asked for it, its owner or an admin may renew it or decline to."
Append = Callable[[Sequence[Event], Actor], None]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upcoming:
    id: str  # Of the request, or of the imported supplier.
    supplier_name: str
    owner: str
    kind: str
    due_on: str
    ends_on: str
    text: str
    warned: bool
    imported: bool


@dataclass(frozen=True)
class Due:
    """An agreement on a person's list."""

    agreement: Agreement
    on: str  # The first of its deadlines.
    texts: list[str]  # One for each deadline.
    renewable: bool  # By that person.

    @property
    def imported(self) -> bool:
        return is_imported(self.agreement.id)


class Renewals:
    def __init__(self, cases: Cases, directory: Directory, clock: Clock) -> None:
        self._cases, self._directory, self._clock = cases, directory, clock

    def warn(self, days: int) -> None:
        """Warn of the deadlines in the next `days` days. Running it twice tells nobody twice."""
        today = self._clock().date()
        until = today + timedelta(days)
        find, admins = lru_cache(10_000)(self._find), cache(lambda: sorted(self._directory.members("admins")))
        deadlines.forget_ended(self._cases.database, today)
        agreements = self._read(deadlines.to_warn(self._cases.database, today, until))
        while page := self._note_next(agreements):
            for agreement in page:
                if due := [deadline for deadline in agreement.untold if deadline.on <= until.isoformat()]:
                    member = find(agreement.owner)
                    owner = member if member and self._directory.can_reach(member) else None
                    others = [] if owner else admins()
                    # An imported supplier has no thread, so its warning waits until somebody can hear it.
                    if owner or others or not is_imported(agreement.id):
                        people = sorted({*others, *filter(None, [member])})  # The owner has it on the dashboard.
                        self._tell(agreement, due, today, owner, people)

    def _tell(self, seen: Agreement, due: list[Deadline], today: date, owner: str | None, others: list[str]) -> None:
        with self._changing(seen.id) as (connection, agreement, append):
            if agreement and len(agreement.entries) == len(seen.entries):  # Otherwise the next round looks again.
                append([agreement.warning(deadline, today.isoformat(), owner, others) for deadline in due], SYSTEM)
                deadlines.note(connection, agreement)

    def _find(self, owner: str) -> str | None:
        """Find the owner's id, if they are still a full member."""
        with suppress(InputError):
            person = self._directory.identify(Caller(owner, "system"))
            if self._directory.is_active(person.id):
                return person.id
        return None

    def upcoming(self, days: int, reader: Callable[[Agreement], bool] | None) -> list[Upcoming]:
        """List the deadlines in the next `days` days, soonest first, with those that are overdue."""
        if not 0 <= days <= MAX_DAYS:
            raise InputError(f"Give a number of days from 0 to {MAX_DAYS:,}.")
        today = self._clock().date()
        until = today + timedelta(days)
        found = [
            Upcoming(
                id=agreement.id,
                supplier_name=agreement.supplier,
                owner=agreement.owner,
                kind=deadline.kind,
                due_on=deadline.on,
                ends_on=agreement.ends_on,
                text=agreement.in_words(deadline, today.isoformat()),
                warned=self._was_warned(agreement, deadline),
                imported=is_imported(agreement.id),
            )
            for agreement in filter(reader, self._read(deadlines.to_list(self._cases.database, today, until)))
            for deadline in agreement.deadlines
            if deadline.on <= until.isoformat()
        ]
        return sorted(found, key=lambda each: (each.due_on, each.id))

    def _was_warned(self, agreement: Agreement, deadline: Deadline) -> bool:
        """Says whether Slack or the mail server took a warning for anyone."""
        if not (keys := agreement.messages_of(deadline)):
            return False
        mails = [entry.event for entry in agreement.entries if isinstance(entry.event, Mailed)]
        sent = Notices(self._cases.database).sent_keys(agreement.id) | {mail.key for mail in mails if not mail.refused}
        return bool(keys & sent)

    def page(self, days: int, reader: Actor, overdue: bool, skip: int, limit: int) -> list[Due]:
        """List a page of what is overdue, or else of what falls due in the next `days` days.

        Only the chains on the page are read, and those that have renewed themselves since they were noted.
        """
        today, database = self._clock().date(), self._cases.database
        until = today + timedelta(days)
        changed = self._read(iter(deadlines.renewed_since(database, today)))
        while self._note_next(changed):
            pass
        span = (date.min, today - timedelta(1)) if overdue else (today, until)
        found = []
        for agreement in self._read(iter(due_within(database, reader, today, span, skip, limit))):
            if near := [deadline for deadline in agreement.deadlines if deadline.on <= until.isoformat()]:
                texts = [agreement.in_words(deadline, today.isoformat()) for deadline in near]
                renewable = agreement.is_renewed_by(reader) and not agreement.one_off
                found.append(Due(agreement, near[0].on, texts, renewable))
        return found

    def _note_next(self, agreements: Iterator[Agreement]) -> list[Agreement]:
        """Note the deadlines of the next few agreements, and return those."""
        if some := list(islice(agreements, PAGE)):
            with self._cases.database.write() as connection:
                for agreement in some:
                    deadlines.note(connection, agreement)
        return some

    def _read(self, ids: Iterator[str]) -> Iterator[Agreement]:
        for line_id in ids:
            try:
                if agreement := self.get(line_id):
                    yield agreement
            except LedgerError as error:
                log.warning("Its renewal cannot be watched. %s", error, extra={"request_id": line_id})

    def get(self, line_id: str) -> Agreement | None:
        if is_imported(line_id):
            return self._today(Agreement.imported(line_id, imported.entries_of(self._cases, line_id)))
        return self._today(Agreement.of(self._cases.get(line_id)))

    def _today(self, agreement: Agreement | None) -> Agreement | None:
        return agreement.on(self._clock().date()) if agreement else None

    def own(self, line_id: str, actor: Actor) -> Agreement:
        """Get an agreement that this person may still renew, or decline to."""
        agreement = self.get(line_id)
        if agreement is None or not agreement.is_renewed_by(actor):
            raise Denied(NOT_YOURS)
        if agreement.one_off:
            raise Denied(f"{agreement.id} was a one-off, so there is nothing to renew. Make a new request.")
        with self._cases.database.read() as connection:
            if later := deadlines.successor(connection, agreement.id):
                raise Denied(f"{later} is already there to replace {agreement.id}. If it is still open, withdraw it.")
        return agreement

    def decline_imported(self, line_id: str, actor: Actor) -> None:
        with self._changing(line_id) as (_, agreement, append):
            if agreement and agreement.ends_on:
                append(agreement.decline(), actor)

    @contextmanager
    def _changing(self, line_id: str) -> Iterator[tuple[Connection, Agreement | None, Append]]:
        """Hold an agreement for a change. Its entries follow what is appended."""
        cases = self._cases
        with cases.database.write() as connection:
            if is_imported(line_id):
                held = imported.hold(cases, connection, line_id)
                agreement = self._today(Agreement.imported(line_id, held))
                yield connection, agreement, lambda new, by: imported.save(cases, connection, line_id, held, new, by)
            else:
                case = cases.hold(connection, line_id)
                agreement = self._today(Agreement.of(case))
                yield connection, agreement, lambda new, by: cases.save(connection, case, new, by)
