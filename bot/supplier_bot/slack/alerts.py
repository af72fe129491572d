"""Shows alerts to the admins in Slack, and tells them and the requester of a job that keeps failing."""

import logging

from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.doors import Job, Parts
from supplier_bot.jobs.worker import cause_of
from supplier_bot.slack.api import SlackFault
from supplier_bot.slack.ids import USER_ID
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.views.blocks import note

FAILURES_BEFORE_ALERT = 3  # About two seconds, in which a passing fault has healed.
_WHAT_WAITS = {"publish": "a message about it cannot be delivered in Slack yet", "drive": "work on it is held up"}
log = logging.getLogger(__name__)


class Alerts:
    def __init__(self, parts: Parts, replies: Replies) -> None:
        self._service, self._directory, self._queue = parts.service, parts.directory, parts.queue
        self._replies = replies

    def deliver(self, job: Job) -> None:
        alert = Alert.from_payload(job.payload)
        admins = sorted(filter(USER_ID.fullmatch, self._directory.members("admins")))
        if not admins:
            log.warning("An alert has nobody to go to. Set GROUP_ADMINS")
        for admin in admins:
            self._replies.send(Origin(admin), note(alert.text, alert.detail), once=f"{job.key}:{admin}")

    def watch(self, job: Job, _seconds: float, error: Exception | None) -> None:
        # An alert about a failing alert could not be delivered either; `doctor` and the log show those.
        if error is None or job.kind in ("alert", "mail_alert", "reply"):
            return
        lasting = isinstance(error, SlackFault) and not error.maybe_done and not error.retry_after
        if job.attempts + 1 < FAILURES_BEFORE_ALERT and not lasting:
            return
        failure = cause_of(error)
        request_id = job.payload.get("request_id")
        line = f"⚠️ A `{job.kind}` job{f' for {request_id}' if request_id else ''} keeps failing. "
        line += "Nothing is lost: it goes through once the fault is mended. `supplier-bot doctor` lists all that waits."
        self._queue.alert(Alert(line, failure), f"{job.kind}:{failure}")

        told = "The admins have been told." if "admins" in self._directory.groups else "Tell whoever runs this bot."
        comfort = f"You need not send it again. {told}"
        if "origin" in job.payload:
            words = note(f"⚠️ That is saved, but held up. {comfort}")
            self._replies.send(Origin(**job.payload["origin"]), words, once=f"held:{job.key}")
        elif request_id and job.kind in _WHAT_WAITS:
            requester = self._service.queries.find(request_id).requester
            if USER_ID.fullmatch(requester):
                words = note(f"⚠️ *{request_id}* is saved, but {_WHAT_WAITS[job.kind]}. {comfort}")
                self._replies.send(Origin(requester), words, once=f"held:{job.key}")
