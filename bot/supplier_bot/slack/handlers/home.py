"""Draws a person's Home tab, and again whenever a request of theirs changes while it may be open."""

import time

from supplier_agent.domain.approval.case import Case
from supplier_agent.people.directory import UNCHECKED
from supplier_agent.text.errors import Denied, Unavailable
from supplier_bot.jobs.doors import Job, Later, OpenHome, Parts
from supplier_bot.slack.api import SlackApi
from supplier_bot.slack.replies import Origin
from supplier_bot.slack.views.home import MAX_COUNTED, MAX_OWN, closed_home, home

GATHER_SECONDS = 1  # Changes that come together are drawn once, since Slack rations the look-ups.
RETRY_SECONDS = 60


class HomeTab:
    def __init__(self, parts: Parts, api: SlackApi) -> None:
        self._queries, self._homes, self._queue, self._api = parts.service.queries, parts.homes, parts.queue, api
        self._first: dict[str, int] = {}  # Where each person's page starts. A restart turns back to the first.

    def show(self, job: Job, origin: Origin) -> None:
        """Draws it for someone who has opened it, or has acted in it."""
        self._first[origin.user] = job.payload.get("first", self._first.get(origin.user, 0))
        self._draw(origin, job.payload.get("refusal", ""), time.time())

    def follow(self, case: Case) -> None:
        for each in self._homes.open().values():
            if each.person in case.readers or (case.approver_groups | case.task_groups).intersection(each.groups):
                self._queue.add_later("redraw_home", each.person, {"person": each.person}, GATHER_SECONDS)

    def redraw(self, job: Job) -> None:
        if earlier := self._homes.open().get(job.payload["person"]):
            try:
                self._draw(Origin(earlier.person), earlier.refusal, earlier.used_at)
            except Unavailable as fault:
                raise Later(RETRY_SECONDS) from fault

    def _draw(self, origin: Origin, refusal: str, used_at: float) -> None:
        try:
            reader = self._queries.reader(origin.caller)
        except Denied as error:
            self._api.call("views.publish", user_id=origin.user, view=closed_home(str(error)))
            return
        if reader.unchecked:  # A shorter list would pass for the whole.
            raise Unavailable(UNCHECKED)
        groups = {group for person in (reader, *reader.principals) for group in person.groups}
        self._homes.save(OpenHome(origin.user, sorted(groups), refusal, used_at))
        asked = [case for case in self._own(origin, "NEEDS_INFO") if not case.halted]
        first = self._first.get(origin.user, 0)
        waiting = self._queries.queue_of(reader, max(first, 0) + MAX_COUNTED)
        tasks = self._queries.tasks_of(reader, MAX_COUNTED)
        view = home(waiting, self._own(origin), asked, refusal, first, tasks)
        self._api.call("views.publish", user_id=origin.user, view=view)

    def _own(self, origin: Origin, status: str | None = None) -> list[Case]:
        rows = self._queries.requests(MAX_OWN, status=status, requester=origin.user)
        return [self._queries.case(row["request_id"]) for row in rows]
