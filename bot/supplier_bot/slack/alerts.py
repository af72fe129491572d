"""Tells whoever waits in Slack of a job that keeps failing, and the admins at once of a fault that will last."""

from supplier_bot.jobs.doors import Job, Parts
from supplier_bot.jobs.notifier import FAILURES_BEFORE_ALERT, UNWATCHED, alert_of_failure
from supplier_bot.slack.api import SlackFault
from supplier_bot.slack.ids import USER_ID
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.views.blocks import note

_WHAT_WAITS = {"publish": "a message about it cannot be delivered in Slack yet", "drive": "work on it is held up"}


class Alerts:
    def __init__(self, parts: Parts, replies: Replies) -> None:
        self._service, self._queue, self._replies = parts.service, parts.queue, replies

    def watch(self, job: Job, _seconds: float, error: Exception | None) -> None:
        if error is None or job.kind in UNWATCHED:
            return
        lasting = isinstance(error, SlackFault) and not error.maybe_done and not error.retry_after
        if job.attempts + 1 < FAILURES_BEFORE_ALERT and not lasting:
            return
        if lasting:
            alert_of_failure(self._queue, job, error)
        request_id = job.payload.get("request_id")
        comfort = "You need not send it again. Tell whoever runs this bot if it lasts."
        if "origin" in job.payload:
            words = note(f"⚠️ That is saved, but held up. {comfort}")
            self._replies.send(Origin(**job.payload["origin"]), words, once=f"held:{job.key}")
        elif request_id and job.kind in _WHAT_WAITS:
            requester = self._service.queries.find(request_id).requester
            if USER_ID.fullmatch(requester):
                words = note(f"⚠️ *{request_id}* is saved, but {_WHAT_WAITS[job.kind]}. {comfort}")
                self._replies.send(Origin(requester), words, once=f"held:{job.key}")
