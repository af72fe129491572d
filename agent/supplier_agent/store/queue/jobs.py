"""Queued work. A job's row is also its lease, so each key has one runner at a time."""

import math
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection, Executable, Integer, and_, bindparam, func, select

from supplier_agent.store.database import Database, after_commit, insert
from supplier_agent.store.queue.batching import GroupCommit
from supplier_agent.store.schema import jobs

LEASE_SECONDS = 4.5
STUCK_SECONDS = 300
TIMERS = "timers"  # The lane of jobs that are meant to wait.

_FREE = and_(jobs.c.due_at <= bindparam("now"), jobs.c.leased_until <= bindparam("now"))
_MINE = and_(jobs.c.key == bindparam("job"), jobs.c.owner == bindparam("token"))
_UPDATE = jobs.update().where(_MINE)
_DELETE = jobs.delete().where(_MINE, jobs.c.wanted == bindparam("seen"))
_OLDEST = select(jobs).where(_FREE).order_by(jobs.c.due_at).with_for_update(skip_locked=True)
_OF_LANE = _OLDEST.where(jobs.c.lane == bindparam("lane")).limit(bindparam("room", type_=Integer))
_OF_KEY = _OLDEST.where(jobs.c.key == bindparam("job"))
_TAKE = jobs.update().where(jobs.c.key == bindparam("job"))


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    kind: str
    lane: str
    payload: dict[str, Any]
    wanted: int
    attempts: int  # Earlier runs that failed.
    queued_at: float
    token: str


class Later(Exception):
    """Raised by a handler that must wait. It is no failure."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._group = GroupCommit(database)
        self.changed = threading.Event()  # Wakes this process's worker; others find the job when they poll.

    def queue(
        self, connection: Connection, kind: str, name: str, payload: Mapping[str, Any], lane: str, delay: float = 0
    ) -> None:
        """Queue the job in the caller's transaction. If it is running now, it runs once more."""
        now = time.time()
        row = {"key": f"{kind}:{name}", "kind": kind, "lane": lane, "payload": dict(payload)}
        connection.execute(_queue(connection.dialect.name), row | {"queued_at": now, "due_at": now + delay})
        after_commit(connection, self.changed.set)

    def add(self, kind: str, name: str, payload: Mapping[str, Any], lane: str, within: float = math.inf) -> None:
        self._group.run(lambda connection: self.queue(connection, kind, name, payload, lane), within)

    def claim(self, room: Mapping[str, int], done: Sequence[Job] = ()) -> list[Job]:
        """Finish the jobs that are done, and lease the oldest due ones, as many in each lane as it has room for."""
        if not self._database.is_sqlite:  # Holding several rows could deadlock with a writer that queues them again.
            for job in done:
                self.finish(job)
            done = ()
        if not done:
            with self._database.read() as connection:
                if not _due_lanes(connection, room):
                    return []
        with self._database.write() as connection:
            for job in done:
                _finish(connection, job)
            lanes = _due_lanes(connection, room)
            return _lease(connection, _OF_LANE, *({"lane": lane, "room": room[lane]} for lane in lanes))

    def claim_key(self, key: str) -> Job | None:
        with self._database.write() as connection:
            connection.execute(jobs.update().where(jobs.c.key == key).values(due_at=0))
            return next(iter(_lease(connection, _OF_KEY, {"job": key})), None)

    def waiting(self, key: str) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(jobs.c.key).where(jobs.c.key == key)) is not None

    def backlog(self) -> int:
        """Count the jobs that are waiting or running."""
        with self._database.read() as connection:
            return connection.scalar(select(func.count()).where(jobs.c.lane != TIMERS)) or 0

    def due_soon(self) -> bool:
        soon = select(jobs.c.key).where(_FREE, jobs.c.lane != TIMERS, jobs.c.error.is_(None), jobs.c.owner.is_(None))
        with self._database.read() as connection:
            return connection.scalar(soon.limit(1), {"now": time.time() + 2}) is not None

    def stuck(self) -> list[tuple[str, int, str | None]]:
        """List the jobs that failed or have waited too long, each with its key, failures and last error."""
        late = and_(jobs.c.lane != TIMERS, jobs.c.queued_at < time.time() - STUCK_SECONDS)
        query = select(jobs.c.key, jobs.c.attempts, jobs.c.error).where(jobs.c.error.is_not(None) | late)
        with self._database.read() as connection:
            return [(row.key, row.attempts, row.error) for row in connection.execute(query.order_by(jobs.c.queued_at))]

    def holds(self, job: Job) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(jobs.c.key).where(_MINE), _ids(job)) is not None

    def renew(self, job: Job) -> None:
        with self._database.write() as connection:
            connection.execute(_UPDATE, _ids(job) | {"leased_until": time.time() + LEASE_SECONDS})

    def finish(self, job: Job) -> None:
        with self._database.write() as connection:
            _finish(connection, job)

    def postpone(self, job: Job, seconds: float, error: str | None = None) -> None:
        failure: dict[str, Any] = {"attempts": job.attempts + 1, "error": error}
        if error is None:  # A timer that waits has done its work; any other job has yet to get past its fault.
            failure = {"attempts": 0, "error": None} if job.lane == TIMERS else {}
        with self._database.write() as connection:
            connection.execute(
                _UPDATE, _ids(job) | {"owner": None, "leased_until": 0, "due_at": time.time() + seconds} | failure
            )

    def retry_failed(self) -> None:
        """Make failed jobs due now. A start usually follows a repair, so they need not wait out their back-off."""
        with self._database.write() as connection:
            connection.execute(jobs.update().where(jobs.c.error.is_not(None)).values(due_at=0))


@cache
def _queue(dialect: str) -> Executable:
    statement = insert(dialect, jobs).values(wanted=1, attempts=0, leased_until=0)
    again = {name: statement.excluded[name] for name in ("lane", "payload", "due_at")}
    return statement.on_conflict_do_update(index_elements=[jobs.c.key], set_=again | {"wanted": jobs.c.wanted + 1})


@cache
def _ready(lanes: tuple[str, ...]) -> Executable:
    """Ask whether each lane has a due job: one step into the index for each, however long the backlog."""
    return select(*(select(jobs.c.key).where(jobs.c.lane == lane, _FREE).exists() for lane in lanes))


def _due_lanes(connection: Connection, room: Mapping[str, int]) -> list[str]:
    if not any(room.values()):
        return []
    ready = connection.execute(_ready(tuple(room)), {"now": time.time()}).one()
    return [lane for lane, due in zip(room, ready, strict=True) if due and room[lane] > 0]


def _finish(connection: Connection, job: Job) -> None:
    if not connection.execute(_DELETE, _ids(job) | {"seen": job.wanted}).rowcount:
        connection.execute(_UPDATE, _ids(job) | {"owner": None, "leased_until": 0, "attempts": 0, "error": None})


def _ids(job: Job) -> dict[str, Any]:
    return {"job": job.key, "token": job.token}


def _lease(connection: Connection, query: Executable, *choices: Mapping[str, object]) -> list[Job]:
    now, token = time.time(), uuid.uuid4().hex
    rows = [row for values in choices for row in connection.execute(query, {"now": now, **values}).all()]
    if rows:
        lease = {"owner": token, "leased_until": now + LEASE_SECONDS}
        connection.execute(_TAKE, [{"job": row.key, **lease} for row in rows])
    return [Job(r.key, r.kind, r.lane, r.payload, r.wanted, r.attempts, r.queued_at, token) for r in rows]
