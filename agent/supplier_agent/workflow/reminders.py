"""Looks people up for a waiting request's plan, and stores what the plan finds."""

import threading
from datetime import tzinfo

from cachetools import TTLCache

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Event, ReviewRequested
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.approval.reminders import Plan
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.people.delegations import Delegations
from supplier_agent.people.directory import Directory
from supplier_agent.store.cases import Cases
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import Unavailable

RETRY_SECONDS = 30


class _Roster:
    """Each group is looked up once."""

    def __init__(self, directory: Directory, delegations: Delegations) -> None:
        self._directory, self._delegations = directory, delegations
        self._members: dict[str, set[str]] = {}

    def members(self, group: str) -> set[str]:
        if group not in self._members:
            self._members[group] = self._directory.active_members(group)
        return self._members[group]

    def is_active(self, person: str) -> bool:
        return self._directory.is_active(person)

    def delegate(self, person: str) -> str | None:
        return self._delegations.delegate_of(person)

    def zone(self, person: str) -> tzinfo:
        return self._directory.zone(person)


class Reminding:
    def __init__(self, cases: Cases, directory: Directory, delegations: Delegations, clock: Clock) -> None:
        self._cases, self._directory, self._delegations, self._clock = cases, directory, delegations, clock
        self._recent: TTLCache[None, _Roster] = TTLCache(1, ttl=10)
        self._lock = threading.Lock()

    def attend(self, case: Case, book: Rulebook) -> Case:
        """Ask for review if that is still to do, and keep the request moving. Returns its latest state."""
        events: list[Event] = [] if case.digest else [ReviewRequested(digest=case.content_digest)]
        try:
            plan = self._plan(case, book)
            events += plan.events
            wait = (plan.wake_at - plan.now).total_seconds() if plan.wake_at else None
        except Unavailable:  # The card need not wait for that: a click is checked afresh anyway.
            wait = RETRY_SECONDS
        with self._cases.changing(case.id) as (connection, now):
            if now.moves == case.moves and not now.halted:  # Otherwise the newer event has queued another run.
                if events:
                    self._cases.save(connection, now, events, SYSTEM)
                if wait is not None:
                    self._cases.wake_in(connection, case.id, wait)
            elif now.open_tasks and not now.halted:  # Not every event after the record queues a run.
                self._cases.wake(connection, now)
            return now

    def _plan(self, case: Case, book: Rulebook) -> Plan:
        """Plan the reminders. Slack rations look-ups, so a recent one may show that nothing is due, but no more."""
        with self._lock:
            fresh = _Roster(self._directory, self._delegations)
            recent = self._recent.setdefault(None, fresh)
        plan = Plan(case, book, recent, self._clock()).make()
        return plan if recent is fresh or not plan.events else Plan(case, book, fresh, plan.now).make()
