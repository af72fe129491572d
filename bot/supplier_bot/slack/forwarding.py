"""The buttons and jobs by which a question goes on to the supplier, and their answer comes back."""

from slack_bolt import Ack

from supplier_agent.domain.approval.supplier_questions import forwards, question_for_supplier
from supplier_agent.service.requests import Service
from supplier_agent.text.errors import Denied
from supplier_bot.jobs.doors import Job
from supplier_bot.slack.buttons import Body, delivery
from supplier_bot.slack.inbox import Handlers, Inbox
from supplier_bot.slack.modals import Modals
from supplier_bot.slack.replies import Origin
from supplier_bot.slack.views import forwarding
from supplier_bot.slack.views.blocks import Block, Content, note
from supplier_bot.wording.labels import forward_in_words


class Forwarding:
    def __init__(self, service: Service, inbox: Inbox, modals: Modals) -> None:
        self._service, self._inbox, self._modals = service, inbox, modals
        self.handlers: Handlers = {
            "send_on": self.send_on,
            "agree_to_send": self.agree_to_send,
            "take_over": self.take_over,
        }

    def click(self, ack: Ack, body: Body) -> None:
        name, origin = body["actions"][0]["action_id"], Origin(body["user"]["id"], body.get("response_url"))
        request_id, _, number = body["actions"][0]["value"].partition("|")
        if name == "send_on":
            self._modals.open(body["trigger_id"], lambda: self._dialog(request_id, origin), origin)
        else:
            self._inbox.accept(name, delivery(body), origin, request_id=request_id, forward=int(number))
        ack()

    def _dialog(self, request_id: str, origin: Origin) -> Block:
        case = self._service.queries.read(request_id, origin.caller)
        if (question := question_for_supplier(case)) is None:
            raise Denied(f"{case.id} has no open question that could go to the supplier.")
        return forwarding.send_on(question, request_id=case.id, response_url=origin.response_url)

    def send_on(self, job: Job, origin: Origin) -> Content:
        request_id, given = job.payload["request_id"], job.payload["arguments"]
        outcome = self._service.send_on(request_id, caller=origin.caller, once=job.key, **given)
        return self._inbox.after(outcome, origin) or note(
            "✉️ Noted.", forward_in_words(forwards(outcome.case).popitem()[1])
        )

    def agree_to_send(self, job: Job, origin: Origin) -> Content | None:
        p = job.payload
        outcome = self._service.agree_to_send(p["request_id"], p["forward"], origin.caller, job.key)
        return self._inbox.after(outcome, origin)

    def take_over(self, job: Job, origin: Origin) -> Content | None:
        p = job.payload
        return self._inbox.after(self._service.take_over(p["request_id"], p["forward"], origin.caller, job.key), origin)
