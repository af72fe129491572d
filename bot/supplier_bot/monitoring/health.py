"""Whether this process can take a request and carry it out."""

import threading
import time
from collections.abc import Callable, Mapping

from cachetools import TTLCache, cachedmethod

from supplier_agent.store.database import Database
from supplier_agent.store.engines import database_fault
from supplier_agent.store.upkeep import probe

OK = "ok"
DEGRADED = "not answering"  # Requests are still stored, and delivered later.
MISSING = "missing"  # Of the key. The bot is still ready: a restart would lose the copy in its memory.
FULL_SECONDS = 6  # Longer than a failed job waits before it tries again.


class Health:
    def __init__(self, database: Database, states: Mapping[str, Callable[[], str]]) -> None:
        self._database, self._states = database, states
        self._recent: TTLCache[object, str] = TTLCache(1, ttl=0.5)
        self._lock = threading.Lock()

    def report(self) -> tuple[bool, dict[str, str]]:
        states = {"database": self._probe(), **{name: state() for name, state in self._states.items()}}
        parts = {name: state for name, state in states.items() if state}
        ready = all(state in (OK, DEGRADED, MISSING) for state in parts.values())
        status = OK if set(parts.values()) == {OK} else "degraded"
        return ready, {"status": status if ready else "failing", **parts}

    @cachedmethod(lambda self: self._recent, lock=lambda self: self._lock)
    def _probe(self) -> str:
        """Tries a write, because a full disk still reads."""
        try:
            probe(self._database)
        except Exception as error:
            if not database_fault(error):
                raise
            return "cannot be written"
        # A nearly full disk may still have room for the probe, while it refuses requests.
        return "out of space" if time.monotonic() - self._database.last_full < FULL_SECONDS else OK
