"""How often one person may act."""

import threading

from cachetools import TTLCache


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        # The count is changed in place, so an entry expires a minute after the person's first action.
        self._counts: TTLCache[str, list[int]] = TTLCache(100_000, ttl=60)
        self._lock = threading.Lock()

    def allows(self, person: str) -> bool:
        with self._lock:
            count = self._counts.setdefault(person, [0])
            count[0] += 1
            return count[0] <= self.per_minute
