"""Refuses a person who acts faster than any person does."""

import time
from collections.abc import Callable
from typing import Any

from slack_bolt import BoltContext, BoltResponse

from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.views.blocks import note


class Throttle:
    def __init__(self, limit: RateLimit, replies: Replies) -> None:
        self._limit, self._replies = limit, replies

    def check(self, body: dict[str, Any], context: BoltContext, next_: Callable[[], BoltResponse]) -> BoltResponse:
        user = context.user_id
        if user is None or self._limit.allows(user):
            return next_()
        words = f"Nothing was done: that is over {self._limit.per_minute:,} actions in a minute. Wait, then try again."
        if "command" in body:
            return BoltResponse(status=200, body={"text": words})
        if body.get("type") == "view_submission":  # The form stays open, so nothing typed is lost.
            first = next(iter(body["view"]["state"]["values"]))
            return BoltResponse(status=200, body={"response_action": "errors", "errors": {first: words}})
        origin = Origin(user, body.get("response_url"))
        self._replies.send(origin, note(words), once=f"throttled:{user}:{int(time.time() // 60)}")
        return BoltResponse(status=200, body="")
