"""The one path for notices: by Slack, else by mail, and always on the dashboard. It may run any number of times."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from urllib.parse import quote

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.contacts.events import ContactGiven, ContactStopped, SupplierMailed
from supplier_agent.domain.approval.imported import is_imported
from supplier_agent.domain.approval.people import PAYABLES, SUPPLIER, Caller
from supplier_agent.domain.approval.supplier_questions import forwards
from supplier_agent.store.queue.kinds import TELL_ALARMS, TELL_CHANGE, TELL_DELEGATE, TELL_IMPORT
from supplier_agent.text.addresses import is_address
from supplier_agent.text.errors import InputError, Unavailable
from supplier_agent.text.values import shorten
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.doors import Carrier, Door, Job, Notice, Parts
from supplier_bot.jobs.queue import Queue
from supplier_bot.jobs.worker import cause_of
from supplier_bot.wording import notices as words
from supplier_bot.wording.imports import to_accept
from supplier_bot.wording.payables import alarms, contacts

FAILURES_BEFORE_ALERT = 3  # About two seconds, in which a passing fault has healed.
UNWATCHED = ("alert", "reply")  # An alert about these could not be delivered either; `doctor` and the log show them.
_Naming = Callable[[str], str]
log = logging.getLogger(__name__)


def notices_door(parts: Parts, carriers: Sequence[Carrier]) -> Door:
    """Takes the carriers in the order in which they are tried."""
    notifier = Notifier(parts, carriers)
    handlers = {
        "notify": notifier.notify,
        "alert": notifier.alert,
        TELL_DELEGATE: notifier.tell_delegate,
        TELL_CHANGE: notifier.tell_change,
        TELL_IMPORT: notifier.tell_import,
        TELL_ALARMS: notifier.tell_alarms,
    }
    return Door(handlers, watchers=(notifier.watch,), has_work={"notify": notifier.has_news})


def alert_of_failure(queue: Queue, job: Job, error: Exception) -> None:
    failure = cause_of(error)
    queue.alert(Alert(words.failing(job.kind, job.payload.get("request_id")), failure), f"{job.kind}:{failure}")


@dataclass(frozen=True)
class _Due:
    key: str
    entry: e.Entry
    text: tuple[str, str]
    people: Callable[[], Iterable[str]]  # Looked up only for a notice that is new.
    to_owner: bool = False


class Notifier:
    def __init__(self, parts: Parts, carriers: Sequence[Carrier]) -> None:
        self._queries, self._directory, self._queue = parts.service.queries, parts.directory, parts.queue
        self._notices, self._carriers = parts.notices, carriers
        self._delegations = parts.service.delegations.delegations
        self._changes, self._public_url = parts.changes, parts.public_url
        self._imported = parts.imports.details
        self._contacts, self._alarms = parts.contacts, parts.alarms

    def has_news(self, job: Job) -> bool:
        """Says whether the ledger calls for any notice. Most changes call for none. It looks nobody up."""
        case = self._queries.find(job.payload["request_id"])
        return bool(case.halted or self._due(job.payload["request_id"], case, lambda _: "someone"))

    def notify(self, job: Job) -> None:
        """Gives the notices that the ledger of a request or a supplier calls for."""
        about = job.payload["request_id"]
        case = self._queries.find(about)
        if case.halted:
            self._queue.alert(Alert(*words.halted(case)), f"halted:{case.id}")
        if due := self._due(about, case, self._directory.name):
            given = {notice.key for notice in self._notices.about(about)}
            self._notices.add(
                Notice(about, each.key, person, e.stamp(each.entry.at), *each.text, case.confidential, each.to_owner)
                for each in due
                if each.key not in given
                for person in each.people()
            )
            self._send(about, {each.key for each in due})

    def alert(self, job: Job) -> None:
        """Gives a notice to the admins. One that reaches none of them goes to the log."""
        alert, at = Alert.from_payload(job.payload), datetime.fromtimestamp(job.queued_at, UTC)
        self._tell(job.key, job.kind, self._directory.members("admins"), at, (alert.text, alert.detail))
        if not self._notices.sent_keys(job.key):
            log.error("%s", f"{alert.text} {shorten(alert.detail, 300)}".strip())

    def tell_delegate(self, job: Job) -> None:
        """Tells a person's delegate that they were named, unless that has ended since."""
        if event := self._delegations.given_by(job.payload["person"]):
            text = words.delegated(self._directory.name(event.principal), event)
            self._tell(job.key, job.kind, [event.delegate], datetime.fromtimestamp(job.queued_at, UTC), text)

    def tell_change(self, job: Job) -> None:
        """Asks those who may approve a change, or tells its proposer what they decided."""
        change = self._changes.find(job.payload["change"])
        link = f"{self._public_url}/dashboard/changes/{change.id}"
        if change.status == "waiting":
            people = self._changes.approvers(change.proposed_by)
            text = words.change_proposed(change, self._directory.name(change.proposed_by), link)
        elif change.decided_by and change.status != "withdrawn":
            people = {change.proposed_by}
            text = words.change_decided(change, self._directory.name(change.decided_by), link)
        else:
            return
        self._tell(f"change:{change.id}", change.status, people, change.decided_at or change.proposed_at, text)

    def tell_import(self, job: Job) -> None:
        """Asks those who may accept imported accounts, if these still wait."""
        for batch in self._imported.batches():
            if batch.waiting and batch.source == job.payload["import"]:
                link = f"{self._public_url}/dashboard/imported/{batch.id}"
                text = to_accept(self._directory.name(batch.by), batch.event.file, len(batch.event.rows), link)
                self._tell(job.key, job.kind, self._imported.accepters(batch), batch.at, text)

    def tell_alarms(self, job: Job) -> None:
        """Tells of the alarms that one review raised, less any that are closed by now."""
        new = set(job.payload["alarms"])
        if waiting := [alarm for alarm in self._alarms.board().open if alarm.id in new]:
            text = alarms.notice(waiting, f"{self._public_url}/dashboard/books")
            self._tell(job.key, job.kind, self._alarms.told(), waiting[0].raised_at, text)

    def watch(self, job: Job, _seconds: float, error: Exception | None) -> None:
        if error and job.kind not in UNWATCHED and job.attempts + 1 >= FAILURES_BEFORE_ALERT:
            alert_of_failure(self._queue, job, error)

    def _due(self, about: str, case: Case, name: _Naming) -> list[_Due]:
        entries = self._queries.imported_entries(about) if is_imported(about) else case.entries
        due = [*self._of_events(about, entries), *self._of_waiting(case, name), *self._of_approval(case, name)]
        due += self._of_contacts(entries, name) if is_imported(about) else self._of_payment(case, name)
        return due

    def _of_events(self, about: str, entries: Sequence[e.Entry]) -> Iterator[_Due]:
        for entry in entries:
            event, key = entry.event, f"notice:{entry.seq}"
            if isinstance(event, e.Noticed):
                yield _Due(key, entry, words.noticed(about, event), partial(tuple, event.people), event.to_owner)
            elif isinstance(event, e.Suspended | e.Reinstated) and event.name:
                yield _Due(key, entry, words.suspension(event), partial(self._concerned, event.owners, entry.actor))

    def _of_waiting(self, case: Case, name: _Naming) -> Iterator[_Due]:
        """Yields only what still holds, so that a notice that has been overtaken is not sent late."""
        if case.owner != case.requester and not case.finished:
            text = words.asked_for(case, name(case.requester))
            yield _Due("asked_for", case.entries[0], text, lambda: [case.owner])
        if case.status == "PENDING" and case.turn.stalled:
            entry = next(entry for entry in reversed(case.entries) if isinstance(entry.event, e.Stalled))
            yield _Due(f"stalled:{entry.seq}", entry, words.stalled(case), lambda: case.parties)
        for sent in forwards(case).values():
            if sent.awaits_agreement:
                entry = case.entries[sent.number - 1]
                yield _Due(f"agree:{sent.number}", entry, words.agreement(case, sent), partial(self._approvers, case))

    def _of_approval(self, case: Case, name: _Naming) -> Iterator[_Due]:
        for entry in [] if case.halted else case.entries:
            if isinstance(entry.event, e.Notified):
                text = words.approved(case, entry.event, name(case.owner))
                yield _Due(f"notice:{entry.seq}", entry, text, partial(self._members, case, entry.event.groups))

    def _of_contacts(self, entries: Sequence[e.Entry], name: _Naming) -> Iterator[_Due]:
        supplier = ""
        for entry in entries:
            supplier = entry.event.name if isinstance(entry.event, ContactGiven) else supplier
            if isinstance(entry.event, ContactGiven | ContactStopped | SupplierMailed):
                link = f"{self._public_url}/dashboard/contact/{quote(supplier)}"
                if text := contacts.for_payables(entry.event, supplier, name(entry.actor), link):
                    yield _Due(f"notice:{entry.seq}", entry, text, self._payables)

    def _of_payment(self, case: Case, name: _Naming) -> Iterator[_Due]:
        """Alerts payables to a stop, and asks an owner who has no Slack, and so no button, for the contact."""
        if case.stop:
            by = case.stop.by if case.stop.by == SUPPLIER.id else name(case.stop.by)
            yield _Due("stopped", case.stop.entry, contacts.account_stopped(case, by), self._payables)
        if is_address(case.owner) and self._contacts.is_wanted(case):
            text = contacts.asked(case, f"{self._public_url}/dashboard/contact/{case.id}")
            yield _Due("contact", case.entries[-1], text, lambda: [case.owner])

    def _payables(self) -> set[str]:
        return self._directory.active_members(PAYABLES)

    def _members(self, case: Case, groups: Sequence[str]) -> set[str]:
        people = {person for group in groups for person in self._directory.active_members(group)}
        return people | set(filter(self._directory.is_active, case.named_in(groups)))

    def _concerned(self, owners: Iterable[str], actor: str) -> set[str]:
        """Names the admins and those owners who are still members, but not the one who acted."""
        people = self._directory.members("admins")
        for owner in owners:
            with suppress(InputError):  # An imported owner may be a bare name.
                person = self._directory.identify(Caller(owner, "system"))
                if not person.outsider:
                    people.add(person.id)
        return people - {actor}

    def _approvers(self, case: Case) -> set[str]:
        people = {person for group in case.open_groups for person in self._directory.active_members(group)}
        people.update(case.named_in(case.open_groups))
        return people - set(case.parties)

    def _tell(self, about: str, key: str, people: Iterable[str], at: datetime, text: tuple[str, str]) -> None:
        self._notices.add(Notice(about, key, person, e.stamp(at), *text) for person in people)
        self._send(about, {key})

    def _send(self, about: str, keys: set[str]) -> None:
        faults = []
        for notice in self._notices.about(about):
            if notice.key in keys and not notice.sent:
                try:
                    self._carry(notice)
                except Unavailable as fault:  # One person's fault must not hold up the others.
                    faults.append(fault)
        if faults:
            raise faults[0]

    def _carry(self, notice: Notice) -> None:
        """Tries each carrier until one takes it. If none does, a fault is raised, so that it is tried again."""
        faults = []
        for carrier in self._carriers:
            try:
                if carrier(notice):
                    self._notices.mark_sent(notice)
                    return
            except Unavailable as fault:
                faults.append(fault)
        if faults:
            raise faults[0]
