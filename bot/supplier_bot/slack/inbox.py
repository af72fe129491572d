"""Commands and clicks: stored before Slack is acknowledged, and carried out by a worker."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from supplier_agent.domain.approval.actions import Command
from supplier_agent.domain.approval.renewals import Agreement
from supplier_agent.service.requests import Outcome, Service
from supplier_agent.text.errors import Denied, InputError, LedgerError, SetupError, Unavailable
from supplier_bot.jobs.doors import Job, Later
from supplier_bot.jobs.queue import Queue
from supplier_bot.slack.api import SHORT_HOLD_SECONDS, waiting_out_limits
from supplier_bot.slack.replies import Origin, Refusal, Replies
from supplier_bot.slack.views.blocks import Content, Groups, escape, mention, note
from supplier_bot.wording.actions import right_button
from supplier_bot.wording.refusals import refusal_in_words

Handlers = Mapping[str, Callable[[Job, Origin], Content | None]]  # By kind of job.
_HELD = "⏳ Slack has asked the bot to wait. It will take this up in a minute or so; there is no need to repeat it."
ACK_SECONDS = 3  # After this Slack has told the person that it failed, so it must not run.


class Inbox:
    def __init__(self, service: Service, queue: Queue, replies: Replies, groups: Groups) -> None:
        self._service, self._queue, self._replies, self._groups = service, queue, replies, groups

    def accept(self, kind: str, delivery: str, origin: Origin, **payload: Any) -> None:
        """Stores a command or click as a job. `delivery` is Slack's own id for it, so a replay is the same job."""
        self._queue.add(kind, delivery, {"origin": asdict(origin), **payload}, within=ACK_SECONDS)

    def handle(self, handlers: Handlers, job: Job) -> None:
        """Runs a job. What its handler returns, or the error that it raises, is the person's private answer."""
        origin = Origin(**job.payload["origin"])
        try:
            with waiting_out_limits():
                answer = handlers[job.kind](job, origin)
        except Later as hold:
            if origin.response_url and hold.seconds > SHORT_HOLD_SECONDS:
                self._replies.send(origin, note(_HELD), once=f"held:{job.key}")
            raise
        except (Denied, InputError, LedgerError) as error:
            answer = note("That did not work.", str(error))
        except (Unavailable, SetupError) as error:
            if job.kind in ("submit", "amend", "signed"):  # An acknowledged request is kept until it can be taken.
                raise
            answer = note("That did not work.", str(error))
        if answer:
            self._replies.send(origin, answer)

    def after(self, outcome: Outcome, origin: Origin) -> Content | None:
        refusal = self._refusal_for(outcome, origin)
        if origin.response_url is None:  # It came from the Home tab, where a direct message goes unseen.
            self._queue.add("home", origin.user, {"origin": asdict(origin), "refusal": refusal})
        return Refusal.saying(refusal) if refusal else None

    def renewable(self, line_id: str, origin: Origin) -> Agreement:
        return self._service.suppliers.renewable(line_id, origin.caller)

    def why_not(
        self, origin: Origin, request_id: str | None = None, command: Command | None = None, group: str | None = None
    ) -> str:
        """Says why an open form would be refused, or "". If Slack cannot say, its submission decides."""
        try:
            if request_id and command:
                outcome = self._service.precheck(request_id, command, origin.caller)
                return "" if outcome.refusal == "unchecked" else self._refusal_for(outcome, origin)
            self._service.queries.member(origin.caller, group)
        except Denied as error:
            return escape(str(error))
        except Unavailable:
            pass
        return ""

    def _refusal_for(self, outcome: Outcome, origin: Origin) -> str:
        """Words a refusal, or names the right button if the person has a step of another kind."""
        if outcome.refusal in ("not_entitled", "already_signed"):
            with suppress(Denied, Unavailable):
                if steps := self._service.queries.steps_of(outcome.case, origin.caller):
                    return right_button(outcome.case, steps)
        return self.refusal(outcome)

    def refusal(self, outcome: Outcome) -> str:
        return refusal_in_words(outcome.refusal, outcome.case, mention, self._groups) if outcome.refusal else ""
