"""Whether this process can take a request and carry it out."""

import threading
import time
from collections.abc import Callable

from cachetools import TTLCache, cachedmethod

from supplier_agent.store.database import Database, put
from supplier_agent.store.engines import database_fault
from supplier_agent.store.schema import counters
from supplier_bot.jobs.worker import Worker

OK = "ok"
DEGRADED = "not answering"  # Requests are still stored, and delivered later.
FULL_SECONDS = 6  # Longer than a failed job waits before it tries again.


class Health:
    def __init__(self, database: Database, worker: Worker, slack: Callable[[], str] | None) -> None:
        self._database, self._worker, self._slack = database, worker, slack
        self._recent: TTLCache[object, str] = TTLCache(1, ttl=0.5)
        self._lock = threading.Lock()

    def report(self) -> tuple[bool, dict[str, str]]:
        parts = {"database": self._probe(), "worker": OK if self._worker.healthy else "stalled"}
        parts |= {"slack": self._slack()} if self._slack else {}
        ready = all(state in (OK, DEGRADED) for state in parts.values())
        status = "failing" if not ready else "degraded" if DEGRADED in parts.values() else OK
        return ready, {"status": status, **parts}

    @cachedmethod(lambda self: self._recent, lock=lambda self: self._lock)
    def _probe(self) -> str:
        """A write, because a full disk still reads."""
        try:
            with self._database.write() as connection:
                put(connection, counters, {"name": "health", "value": time.time()})
        except Exception as error:
            if not database_fault(error):
                raise
            return "cannot be written"
        # A nearly full disk may still have room for the probe, while it refuses requests.
        return "out of space" if time.monotonic() - self._database.last_full < FULL_SECONDS else OK
