"""Tells admins and requesters what has gone wrong, once for each cause."""

import hashlib
import logging
import time
from dataclasses import asdict

from supplier_agent.people.directory import Directory
from supplier_agent.store.cases import Cases
from supplier_agent.store.queue.jobs import Job
from supplier_agent.store.queue.receipts import remember
from supplier_bot.jobs.worker import cause_of
from supplier_bot.slack.api import SlackFault
from supplier_bot.slack.ids import USER_ID
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.views.blocks import Content, note

FAILURES_BEFORE_ALERT = 3  # About two seconds, in which a passing fault has healed.
REPEAT_SECONDS = 3600
_WHAT_WAITS = {
    "publish": "a message about it cannot be delivered in Slack yet",
    "drive": "work on it is held up",
}
log = logging.getLogger(__name__)


def alert_admins(cases: Cases, topic: str, content: Content) -> None:
    """A topic is raised at most once an hour. `serve` delivers it."""
    name = f"{hashlib.sha256(topic.encode()).hexdigest()[:16]}:{int(time.time() // REPEAT_SECONDS)}"
    with cases.database.write() as connection:
        if remember(connection, f"alert:{name}", {}):
            cases.jobs.queue(connection, "alert", name, asdict(content), "replies")


class Alerts:
    def __init__(self, cases: Cases, directory: Directory, replies: Replies) -> None:
        self._cases, self._directory, self._replies = cases, directory, replies

    def admins(self, topic: str, content: Content) -> None:
        alert_admins(self._cases, topic, content)

    def deliver(self, job: Job) -> None:
        admins = sorted(filter(USER_ID.fullmatch, self._directory.members("admins")))
        if not admins:
            log.warning("An alert has nobody to go to. Set GROUP_ADMINS")
        for admin in admins:
            self._replies.send(Origin(admin), Content(**job.payload), once=f"{job.key}:{admin}")

    def watch(self, job: Job, _seconds: float, error: Exception | None) -> None:
        # An alert about a failing alert could not be delivered either; `doctor` and the log show those.
        if error is None or job.kind in ("alert", "reply"):
            return
        lasting = isinstance(error, SlackFault) and not error.maybe_done and not error.retry_after
        if job.attempts + 1 < FAILURES_BEFORE_ALERT and not lasting:
            return
        failure = cause_of(error)
        request_id = job.payload.get("request_id")
        line = f"⚠️ A `{job.kind}` job{f' for {request_id}' if request_id else ''} keeps failing. "
        line += "Nothing is lost: it goes through once the fault is mended. `supplier-bot doctor` lists all that waits."
        self.admins(f"{job.kind}:{failure}", note(line, failure))

        told = "The admins have been told." if "admins" in self._directory.groups else "Tell whoever runs this bot."
        comfort = f"You need not send it again. {told}"
        if "origin" in job.payload:
            words = note(f"⚠️ That is saved, but held up. {comfort}")
            self._replies.send(Origin(**job.payload["origin"]), words, once=f"held:{job.key}")
        elif request_id and job.kind in _WHAT_WAITS:
            requester = self._cases.get(request_id).requester
            if USER_ID.fullmatch(requester):
                words = note(f"⚠️ *{request_id}* is saved, but {_WHAT_WAITS[job.kind]}. {comfort}")
                self._replies.send(Origin(requester), words, once=f"held:{job.key}")
