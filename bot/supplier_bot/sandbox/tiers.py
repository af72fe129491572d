"""Slack's rate limits: how often each method may be called in a minute."""

import math
import time
from collections import Counter, defaultdict, deque

_TIERS = {
    20: ("usergroups.list", "usergroups.users.list", "users.list", "conversations.list"),
    50: ("chat.update", "conversations.open", "conversations.history", "conversations.replies", "users.lookupByEmail"),
    100: (
        "chat.postEphemeral",
        "views.open",
        "views.update",
        "views.publish",
        "users.info",
        "users.profile.get",
        "files.info",
        "files.getUploadURLExternal",
        "files.completeUploadExternal",
    ),
}
_LIMITS = {method: calls for calls, methods in _TIERS.items() for method in methods}


class Tiers:
    """Allows what Slack promises, and a `burst` of calls beyond it that is renewed by a quiet minute."""

    def __init__(self, minute: float, burst: int) -> None:
        self._minute, self._burst = minute, burst
        self._beyond: Counter[str] = Counter()
        self._allowed: defaultdict[str, deque[float]] = defaultdict(deque)

    def wait_for(self, method: str) -> int:
        """Counts a call and returns 0, or returns the seconds until there is room for it."""
        if method not in _LIMITS:
            return 0
        now, allowed = time.monotonic(), self._allowed[method]
        while allowed and allowed[0] <= now - self._minute:
            allowed.popleft()
        if not allowed:
            self._beyond[method] = 0
        if len(allowed) < _LIMITS[method]:
            allowed.append(now)
        elif self._beyond[method] < self._burst:
            self._beyond[method] += 1
        else:
            return math.ceil(allowed[0] + self._minute - now)
        return 0
