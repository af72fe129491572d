"""Runs queued jobs, and keeps their leases alive while they run."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Self

from supplier_agent.people.look_ups import one_look_up
from supplier_agent.store.engines import database_fault
from supplier_agent.store.queue.jobs import LEASE_SECONDS, Job, Jobs, Later
from supplier_agent.text.errors import SupplierError
from supplier_bot.monitoring.health import OK
from supplier_bot.monitoring.logs import working_on

Handler = Callable[[Job], object]
Watcher = Callable[[Job, float, Exception | None], None]  # A job that ended, its seconds, and its failure.
POLL_SECONDS = 0.2
DRAIN_SECONDS = 10
log = logging.getLogger(__name__)


def backoff(failures: int) -> float:
    """Returns the wait before another try: seconds while someone may be mending the fault, then a minute."""
    return float(min(5, 0.5 * 2**failures)) if failures < 60 else 60


class Worker:
    def __init__(
        self, jobs: Jobs, handlers: Mapping[str, Handler], lanes: Mapping[str, int], watchers: tuple[Watcher, ...] = ()
    ) -> None:
        self._jobs, self._handlers, self._lanes, self._watchers = jobs, handlers, lanes, watchers
        self._running: dict[Job, float] = {}  # Each with the time of its last renewal.
        self._done: list[Job] = []  # They are finished together, in the transaction that leases the next ones.
        self._lock = threading.Lock()
        self._claimed: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._stop_by: float | None = None
        self._last_round = time.monotonic()
        self._dispatcher = threading.Thread(target=self._dispatch, name="dispatcher", daemon=True)

    def __enter__(self) -> Self:
        # Daemon threads, so that a call that hangs cannot keep the process from ending.
        for _ in range(sum(self._lanes.values())):
            threading.Thread(target=self._work, name="job", daemon=True).start()
        self._dispatcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Drain: work until nothing is due, for DRAIN_SECONDS at most. What is left stays queued."""
        self._stop_by = time.monotonic() + DRAIN_SECONDS
        self._jobs.changed.set()
        self._dispatcher.join(DRAIN_SECONDS + 1)
        for _thread in range(sum(self._lanes.values())):
            self._claimed.put(None)

    def state(self) -> str:
        return OK if self._dispatcher.is_alive() and time.monotonic() - self._last_round < 5 else "stalled"

    def run_now(self, key: str) -> None:
        """Return once the job is done, whether here or by the process that holds it."""
        while self._jobs.waiting(key):
            if job := self._jobs.claim_key(key):
                self._running[job] = time.monotonic()
                if error := self._run(job, self._finish_now):
                    raise error
            else:
                time.sleep(0.05)

    def _dispatch(self) -> None:
        while self._stop_by is None or time.monotonic() < self._stop_by:
            self._jobs.changed.clear()
            idle = not self._running
            try:
                self._renew()
                self._start_jobs()
                self._last_round = time.monotonic()
                if self._stop_by and idle and not self._running and not (self._lanes and self._jobs.due_soon()):
                    return
            except Exception as error:
                log.error("The job table cannot be used: %s", cause_of(error))
                if self._stop_by:
                    return
                time.sleep(1)
            self._jobs.changed.wait(POLL_SECONDS)

    def _renew(self) -> None:
        for job, renewed in self._running.copy().items():
            if time.monotonic() - renewed > LEASE_SECONDS / 3:
                self._jobs.renew(job)
                with self._lock:
                    if job in self._running:
                        self._running[job] = time.monotonic()

    def _start_jobs(self) -> None:
        done = self._done.copy()
        busy = [job.lane for job in self._running.copy() if job not in done]
        room = {lane: size - busy.count(lane) for lane, size in self._lanes.items()}
        for job in self._jobs.claim(room, done):
            self._running[job] = time.monotonic()
            self._claimed.put(job)
        for job in done:
            self._done.remove(job)
            self._release(job)

    def _work(self) -> None:
        while job := self._claimed.get():
            self._run(job, self._done.append)

    def _finish_now(self, job: Job) -> None:
        self._jobs.finish(job)
        self._release(job)

    def _release(self, job: Job) -> None:
        with self._lock:
            del self._running[job]

    def _run(self, job: Job, finish: Callable[[Job], None]) -> Exception | None:
        began, failure = time.monotonic(), None
        with working_on(job.kind, job.payload.get("request_id")), one_look_up():
            try:
                try:
                    self._handlers[job.kind](job)
                    finish(job)
                except Later as later:
                    self._jobs.postpone(job, later.seconds)
                    self._release(job)
            except Exception as error:
                failure = error
                log.warning("The job failed, and will be tried again: %s", cause_of(error), exc_info=not _known(error))
                with suppress(Exception):  # With the database down, the lease runs out instead.
                    self._jobs.postpone(job, backoff(job.attempts), cause_of(error))
                self._release(job)
            for watcher in self._watchers:
                try:
                    watcher(job, time.monotonic() - began, failure)
                except Exception as error:
                    log.error("The job's end could not be reported: %s", cause_of(error))
        self._jobs.changed.set()
        return failure


def _known(error: Exception) -> Exception | None:
    return error if isinstance(error, SupplierError) else database_fault(error)


def cause_of(error: Exception) -> str:
    """Describes a failure. An unknown error's message could quote a request, so only its type is kept."""
    return str(_known(error) or f"An unexpected {type(error).__name__}; the log has its place.")
