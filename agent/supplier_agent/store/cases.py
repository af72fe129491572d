"""Requests in the store. Events, derived rows and the work that follows are written in one transaction."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import Connection, bindparam, select

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Cancelled, Event, Halted, Recorded
from supplier_agent.domain.approval.fold import apply, fold
from supplier_agent.domain.approval.people import SYSTEM, Actor
from supplier_agent.store.database import Database, after_commit, lock, put
from supplier_agent.store.derived.request_list import lost_ending, project
from supplier_agent.store.ledger.streams import Ledger
from supplier_agent.store.queue.jobs import TIMERS, Jobs
from supplier_agent.store.queue.kinds import ASSESS_LANE, DECIDE_LANE, DRIVE, PUBLISH, PUBLISH_LANE, WAKE
from supplier_agent.store.schema import counters, requests

log = logging.getLogger(__name__)
_STORED_ID = select(requests.c.request_id).where(requests.c.lookup == bindparam("lookup"))
_COUNTED = select(counters.c.value).where(counters.c.name == bindparam("name"))


class Cases:
    def __init__(self, database: Database, ledger: Ledger, jobs: Jobs) -> None:
        self.database, self.ledger, self.jobs = database, ledger, jobs

    def get(self, request_id: str) -> Case:
        with self.database.read() as connection:
            return self.load(connection, request_id)

    def load(self, connection: Connection, request_id: str) -> Case:
        """Load a request, and verify its chain. The id may be typed in any letter case."""
        chain = self.ledger.read(connection, f"request/{request_id}")
        if not chain.entries and not chain.fault:
            stored = connection.scalar(_STORED_ID, {"lookup": request_id.upper()})
            if stored and stored != request_id:
                return self.load(connection, stored)
        case = fold(request_id, chain.entries)
        case.halted = chain.fault or case.halted
        return case

    def hold(self, connection: Connection, request_id: str) -> Case:
        """Load for a change. Of two racing writers, the second waits here and sees what the first wrote."""
        lock(connection, f"request/{request_id.upper()}")
        case = self.load(connection, request_id)
        if cause := lost_ending(connection, case):
            self.save(connection, case, [Halted(reason=cause)], SYSTEM)
        return case

    def save(self, connection: Connection, case: Case, events: Sequence[Event], actor: Actor) -> None:
        """Append to a case that is held in this transaction, and bring it up to date."""
        # A broken chain is evidence: nothing is added to it.
        if not case.halted:
            for entry in self.ledger.append(connection, f"request/{case.id}", events, actor):
                apply(case, entry)
                after_commit(connection, partial(log.info, type(entry.event).__name__, extra={"request_id": case.id}))
        project(connection, case)
        if case.supersedes and any(isinstance(event, Recorded | Cancelled) for event in events):
            self.show(connection, case.supersedes)  # Its card says whether it is replaced.
        if any(event.wakes for event in events):
            self.wake(connection, case)
        if case.halted or any(event.shown for event in events):
            # The graph goes first, so that one run of the publisher shows both the event and its result.
            self.show(connection, case.id, delay=0.1 if any(event.wakes for event in events) else 0)

    def wake(self, connection: Connection, case: Case) -> None:
        # Decisions have their own lane, so that they never wait behind a model call.
        self.jobs.queue(
            connection, DRIVE, case.id, {"request_id": case.id}, DECIDE_LANE if case.drafted else ASSESS_LANE
        )

    def show(self, connection: Connection, request_id: str, delay: float = 0) -> None:
        self.jobs.queue(connection, PUBLISH, request_id, {"request_id": request_id}, PUBLISH_LANE, delay)

    def wake_in(self, connection: Connection, request_id: str, seconds: float) -> None:
        self.jobs.queue(connection, WAKE, request_id, {"request_id": request_id}, TIMERS, max(seconds, 0))

    def wake_now(self, request_id: str) -> None:
        with self.database.write() as connection:
            case = self.load(connection, request_id)
            if not case.finished or case.open_tasks:
                self.wake(connection, case)

    @contextmanager
    def changing(self, request_id: str) -> Iterator[tuple[Connection, Case]]:
        with self.database.write() as connection:
            yield connection, self.hold(connection, request_id)

    def update(self, request_id: str, change: Callable[[Case], Sequence[Event]]) -> Case:
        """Append, as the bot itself, whatever `change` finds missing from the latest state."""
        with self.changing(request_id) as (connection, case):
            events = [] if case.finished else change(case)
            if events or case.halted:
                self.save(connection, case, events, SYSTEM)
            return case

    def next_id(self, connection: Connection, series: str = "SUP") -> str:
        prefix = f"{series}-{datetime.now(UTC).year}"
        lock(connection, prefix)
        number = int(connection.scalar(_COUNTED, {"name": prefix}) or 0) + 1
        while self.hold(connection, f"{prefix}-{number:03}").exists:  # Someone chose this id by hand.
            number += 1
        put(connection, counters, {"name": prefix, "value": number})
        return f"{prefix}-{number:03}"
