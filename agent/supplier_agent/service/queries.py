"""Who a caller is, and what they may see. Nothing here changes a request."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, get_args

from supplier_agent.domain.approval.attachments import file_named
from supplier_agent.domain.approval.authority import free_seats, may_read, tasks_of
from supplier_agent.domain.approval.case import Case, Status
from supplier_agent.domain.approval.events import Entry, stamp
from supplier_agent.domain.approval.offers import Offer, offers
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.domain.approval.suppliers import APPROVED
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.domain.form.currency import Exchange
from supplier_agent.domain.form.request import ID_PATTERN
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.people.delegations import Delegations
from supplier_agent.people.directory import MEMBERS_ONLY, UNCHECKED, Directory
from supplier_agent.register.standing import standings
from supplier_agent.register.trends import Trends, trends
from supplier_agent.service.uploads import Upload
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived import listing, lookup, request_list
from supplier_agent.store.derived.listing import Filter
from supplier_agent.store.imported import entries_of
from supplier_agent.store.ledger.blobs import get_blob
from supplier_agent.store.queue.notices import Notice, Notices
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import Denied, InputError, LedgerError, NotFound, Unavailable
from supplier_agent.text.values import shorten

# One answer whether it is absent or hidden, so that ids cannot be probed.
_HIDDEN = "There is no such request that you may read. Only its requester and approvers, admins and auditors may."


class Queries:
    def __init__(
        self,
        cases: Cases,
        directory: Directory,
        delegations: Delegations,
        clock: Clock,
        exchange: Callable[[], Exchange],
    ) -> None:
        self._cases, self._directory, self._delegations, self._clock = cases, directory, delegations, clock
        self.member, self._exchange = directory.member, exchange

    def actor(self, caller: Caller, groups: Iterable[str]) -> Actor:
        """Returns the caller, with those for whom they stand in now."""
        actor = self._directory.actor(caller, groups)
        away = [
            self._directory.actor(Caller(p, caller.door), groups) for p in self._delegations.principals_of(actor.id)
        ]
        # Their own principals lend no authority, but may bar them.
        away = [
            replace(p, principals=tuple(Actor(q, p.door) for q in self._delegations.principals_of(p.id))) for p in away
        ]
        unchecked = any(person.unchecked for person in (actor, *away))
        return replace(actor, principals=tuple(p for p in away if not p.outsider), unchecked=unchecked)

    def reader(self, caller: Caller) -> Actor:
        """Returns a full member with all of their groups."""
        actor = self.actor(caller, self._directory.groups)
        if actor.outsider:
            raise Denied(MEMBERS_ONLY)
        return actor

    def case(self, request_id: str) -> Case:
        """Loads a request for the operator or the bot itself. People go through `read`."""
        case = self.find(request_id)
        if not case.exists:
            raise Denied(f"There is no request {shorten(request_id, 64)}. Check the id.")
        return case

    def read(self, request_id: str, caller: Caller) -> Case:
        case = self.find(request_id)
        actor = self.actor(caller, case.reader_groups)
        if case.exists and may_read(case, actor):
            return case
        if actor.unchecked:
            raise Unavailable(UNCHECKED)
        if actor.outsider:
            raise Denied(MEMBERS_ONLY)
        raise NotFound(_HIDDEN)

    def evidence(self, request_id: str, caller: Caller | None, with_files: bool = False) -> bytes:
        """Makes the signed bundle, for whoever may read the request. No caller: the operator."""
        from supplier_agent.audit.verify.evidence import make_bundle

        return make_bundle(self._cases, self.read(request_id, caller) if caller else self.case(request_id), with_files)

    def attachment(self, request_id: str, name: str, caller: Caller) -> Upload:
        """Returns a file as it was attached, to whoever may read the request. `name` may be its hash."""
        case = self.read(request_id, caller)
        try:
            if case.halted:
                raise LedgerError(f"it is halted ({case.halted})")
            file = file_named(case, name)
            with self._cases.database.read() as connection:
                return Upload(file.name, get_blob(connection, file.hash))
        except LedgerError as error:
            remedy = "An admin should run `supplier-bot verify`."
            raise LedgerError(f"No file can be given for {case.id}: {error}. {remedy}") from error

    def imported_entries(self, line_id: str) -> list[Entry]:
        return entries_of(self._cases, line_id)

    def find(self, request_id: str) -> Case:
        """Loads a request for the bot itself. It is empty if there is none."""
        request_id = request_id.strip()
        case = self._cases.get(request_id) if ID_PATTERN.fullmatch(request_id) else Case(request_id)
        if case.record and not case.halted:
            case.standing = standings(self._cases, [case.id], self._clock().date()).get(case.id)
        return case

    def offers(self, case: Case, caller: Caller) -> list[Offer]:
        """Lists what this person can do now to a request that they have read."""
        found = offers(
            case, self.actor(caller, case.approver_groups | case.task_groups | {"admins"}), self._clock().date()
        )
        return [offer for offer in found if self._directory.has_mail or offer.action.name != "send_on"]

    def steps_of(self, case: Case, caller: Caller) -> list[Step]:
        """Lists the open steps that the caller could fill now, the fittest first."""
        actor = self.actor(caller, case.approver_groups)
        if actor.unchecked:
            raise Unavailable(UNCHECKED)
        return [seat.step for seat in free_seats(case, actor)] if not actor.outsider else []

    def requests(self, limit: int, *, status: str | None = None, requester: str | None = None) -> list[dict[str, Any]]:
        rows = request_list.list_requests(self._cases.database, limit, status=_status(status), requester=requester)
        return self._with_standing(rows)

    def _with_standing(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        approved = [row["request_id"] for row in rows if row["status"] == APPROVED]
        states = {key: each.state for key, each in standings(self._cases, approved, self._clock().date()).items()}
        return [
            row | {"standing": states.get(row["request_id"]), "annual_spend_usd": row["annual_spend_usd"] or None}
            for row in rows
        ]

    def people(self, limit: int) -> list[str]:
        """Lists the latest requesters and owners, among whom a door can look for a name."""
        return lookup.recent_people(self._cases.database, limit)

    def search(
        self,
        caller: Caller,
        *,
        text: str = "",
        status: str | None = None,
        mine: bool = False,
        people: Collection[str] = (),
        before: str | None = None,
        limit: int,
    ) -> listing.Page:
        """Lists the requests that this person may read, newest first. `before` is the `next` of an earlier page."""
        actor, readable = self._readable(caller)
        wanted = listing.narrowed(text, _status(status), actor.id if mine else None, people)
        clues = listing.clues(self._cases.database, actor, text, mine, people)
        page = listing.page(self._cases.database, readable, *wanted, led_by=clues, before=before, limit=limit)
        return listing.Page(self._with_standing(page.rows), page.next)

    def readable(self, request_ids: Collection[str], caller: Caller) -> set[str]:
        return listing.among(self._cases.database, request_ids, self._readable(caller)[1])

    def trends(self, months: int, caller: Caller) -> Trends:
        return trends(self._cases.database, self._readable(caller)[1], self._clock().date(), months, self._exchange())

    def _readable(self, caller: Caller) -> tuple[Actor, Filter]:
        actor = self.reader(caller)
        if actor.unchecked:  # A shorter list would pass for the whole.
            raise Unavailable(UNCHECKED)
        delegated: list[str] = []
        if actor.principals:
            delegated += request_list.waiting_for(self._cases.database, actor.principals)
            delegated += request_list.with_tasks_for(self._cases.database, actor.principals)
        return actor, listing.readable_by(actor, [each for each in delegated if may_read(self._cases.get(each), actor)])

    def records(self, failed: Callable[[str], object] | None = None) -> Iterator[dict[str, Any]]:
        """Yields the records of the verified chains, oldest first. `failed` gets the id of each that is left out."""
        for case in map(self._cases.get, request_list.recorded_ids(self._cases.database)):
            if case.record and not case.halted:
                cancelled = {"cancelled_at": stamp(case.cancellation.entry.at)} if case.cancellation else {}
                yield request_list.record_of(case) | {"tasks": [task.as_json() for task in case.tasks]} | cancelled
            elif failed:
                failed(case.id)

    def queue(self, caller: Caller, limit: int) -> list[Case]:
        """Lists what waits for this person, the soonest needed first."""
        return self.queue_of(self.reader(caller), limit)

    def tasks(self, caller: Caller, limit: int) -> list[tuple[Case, Task]]:
        """Lists the open tasks that this person could close, the soonest due first."""
        actor = self.reader(caller)
        if actor.unchecked:  # A shorter list would pass for the whole.
            raise Unavailable(UNCHECKED)
        return self.tasks_of(actor, limit)

    def tasks_of(self, actor: Actor, limit: int) -> list[tuple[Case, Task]]:
        cases = map(self._cases.get, request_list.with_tasks_for(self._cases.database, [actor, *actor.principals]))
        found = ((case, task) for case in cases for task in tasks_of(case, actor) if not case.halted)
        return sorted(islice(found, limit), key=lambda pair: (pair[1].due is None, pair[1].due))

    def notices(self, caller: Caller, limit: int) -> list[Notice]:
        """Lists what this person was told, or should have been, newest first."""
        return Notices(self._cases.database).of(self.member(caller).id, limit)

    def queue_of(self, actor: Actor, limit: int) -> list[Case]:
        ids = request_list.waiting_for(self._cases.database, [actor, *actor.principals], not_by=actor.id)
        cases = map(self._cases.get, ids)
        return list(islice((case for case in cases if case.status == "PENDING" and free_seats(case, actor)), limit))


def _status(typed: str | None) -> str | None:
    status = typed and typed.upper()
    if status and status not in get_args(Status):
        raise InputError(f"There is no status {shorten(status, 40)}. Choose one of: {', '.join(get_args(Status))}.")
    return status
