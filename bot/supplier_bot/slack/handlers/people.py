"""Jobs that concern a person: their time away, their dashboard link and an admin's evaluation."""

from collections.abc import Callable

from supplier_agent.evals.report import Report
from supplier_agent.service.requests import Service
from supplier_bot.jobs.doors import Job
from supplier_bot.slack.inbox import Handlers
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.views import replies
from supplier_bot.slack.views.blocks import Content, mention, note
from supplier_bot.wording.labels import LINK_TERMS, reassessed
from supplier_bot.wording.notices import days_away


class People:
    def __init__(
        self,
        service: Service,
        replies: Replies,
        link: Callable[[str], str],
        evaluate: Callable[[], Report],
    ) -> None:
        self._service, self._replies, self._link, self._evaluate = service, replies, link, evaluate
        self.handlers: Handlers = {
            "away": self.away,
            "back": self.back,
            "dashboard": self.dashboard,
            "reassess": self.reassess,
            "eval": self.evaluation,
        }

    def away(self, job: Job, origin: Origin) -> Content | None:
        given = job.payload["arguments"]
        event = self._service.delegations.begin(origin.caller, given["delegate"], given.get("first"), given["last"])
        days = days_away(event)
        return note(f"🧳 {mention(event.delegate)} stands in for you {days}. To end that: `/supplier-request back`")

    def back(self, _: Job, origin: Origin) -> Content | None:
        ended = self._service.delegations.end(origin.caller)
        return note(f"{mention(ended.delegate)} no longer stands in for you." if ended else "You have no delegate.")

    def dashboard(self, _: Job, origin: Origin) -> None:
        """Sends the link at once, because a queued reply would put its secret in the database."""
        self._replies.send_now(origin, note(f"🔑 <{self._link(origin.user)}|Open the dashboard>", LINK_TERMS))

    def reassess(self, job: Job, origin: Origin) -> Content:
        return note(reassessed(self._service.reassess(job.payload["argument"], origin.caller)))

    def evaluation(self, _: Job, origin: Origin) -> Content:
        self._service.queries.member(origin.caller, "admins")
        return replies.evaluation(self._evaluate())
