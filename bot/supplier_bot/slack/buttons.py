"""Listeners for buttons, and for the small modals that they open."""

import json
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from slack_bolt import Ack

from supplier_agent.domain.approval.actions import ACTIONS, MAX_COMMENT_CHARS, Action
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import latest_expiry
from supplier_agent.domain.approval.offers import trial
from supplier_agent.domain.approval.payable.rules import without_values
from supplier_agent.domain.approval.supplier_questions import question_for_supplier
from supplier_agent.domain.rules.typed_terms import read_typed
from supplier_agent.service.requests import Service
from supplier_agent.text.addresses import parse_address
from supplier_agent.text.clock import today
from supplier_agent.text.errors import Denied, FieldErrors, InputError, SetupError, Unavailable
from supplier_agent.text.values import clean_text
from supplier_bot.slack.inbox import Inbox
from supplier_bot.slack.modals import Modals
from supplier_bot.slack.replies import Origin
from supplier_bot.slack.views import dialogs
from supplier_bot.slack.views.blocks import Block, escape, modal, plain, section
from supplier_bot.slack.views.details import details
from supplier_bot.slack.views.forms import chosen_files, refusal_view, request_form, typed_values
from supplier_bot.slack.views.replies import TYPED_ANSWER
from supplier_bot.slack.views.tasks import reference_dialog
from supplier_bot.wording.forms import asked_documents, asked_fields

Body = dict[str, Any]
ACTION_IDS = (
    *ACTIONS,
    "new_request",
    "resubmit",
    "renew",
    "away",
    "evidence",
    "attachments",
    "details",
    dialogs.APPROVE_WITH_NOTE,
)


def delivery(body: Body) -> str:
    return f"{body.get('user_id') or body['user']['id']}:{body.get('trigger_id') or uuid.uuid4().hex}"


def form_origin(body: Body) -> tuple[Origin, Body]:
    carried = json.loads(body["view"].get("private_metadata") or "{}")
    return Origin(body["user"]["id"], carried.pop("response_url", None)), carried


class Buttons:
    def __init__(self, service: Service, inbox: Inbox, modals: Modals) -> None:
        self._service, self._form, self._inbox, self._modals = service, service.form, inbox, modals

    def click(self, ack: Ack, body: Body) -> None:
        name, value = body["actions"][0]["action_id"], body["actions"][0].get("value", "")
        in_dm = (body.get("channel") or {}).get("id", "").startswith("D")
        origin = Origin(body["user"]["id"], body.get("response_url"), in_dm=in_dm)
        request_id, _, bound_to = value.partition("|")  # A digest, or the number of a mail or a task.
        accept, action = partial(self._inbox.accept, delivery=delivery(body), origin=origin), ACTIONS.get(name)
        if name == "approve":  # One press: its note is optional, and its button asks for a confirmation.
            accept("click", request_id=request_id, command=name, arguments={"digest": bound_to, "kind": name})
        elif name in dialogs.IN_DETAILS:
            origin, _ = form_origin(body)
            opened = ACTIONS[dialogs.IN_DETAILS[name]]
            self._modals.replace(body["view"], self._verdict(opened, request_id, bound_to, origin), origin)
        elif name in ("evidence", "attachments"):
            accept(name, request_id=request_id)
        elif name == "details":
            self._open_details(request_id, origin, body["trigger_id"])
        elif name == "decline_renewal":
            accept(name, argument=value)
        elif name == "done":
            self._open_task(request_id, int(bound_to), origin, body["trigger_id"])
        elif action and "forward" in action.inputs:
            accept(name, request_id=request_id, forward=int(bound_to))
        elif action and action.is_verdict:
            self._open_verdict(action, request_id, bound_to, origin, body["trigger_id"])
        else:
            self.open(name, value, origin, body["trigger_id"], _typed_answer(body))
        ack()

    def _open_details(self, request_id: str, origin: Origin, trigger_id: str) -> None:
        """Opens at once, and fills the modal when it is known that this person may read the request."""

        def view() -> Block:
            try:
                case = self._service.queries.read(request_id, origin.caller)
            except (Denied, Unavailable) as error:
                return refusal_view(escape(str(error)))
            with suppress(Unavailable):
                names = {offer.action.name for offer in self._service.queries.offers(case, origin.caller)}
                return dialogs.offering(details(case), case, names, response_url=origin.response_url)
            return details(case)

        self._modals.open(trigger_id, lambda: modal("Details", [section(plain("One moment…"))]), origin, then=view)

    def _open_task(self, request_id: str, number: int, origin: Origin, trigger_id: str) -> None:
        view = partial(reference_dialog, request_id, number, response_url=origin.response_url)
        command = trial(ACTIONS["done"], Case(request_id), today(), task=number)
        self._modals.open(trigger_id, view, origin, lambda: self._inbox.why_not(origin, request_id, command))

    def _verdict(self, action: Action, request_id: str, digest: str, origin: Origin) -> Block:
        case = self._service.queries.find(request_id)
        # What an old button opens must not show what came after it.
        shown = case if case.digest == digest else Case(case.id)
        return dialogs.for_action(action, shown, digest=digest, response_url=origin.response_url)

    def _open_verdict(self, action: Action, request_id: str, digest: str, origin: Origin, trigger_id: str) -> None:
        view = partial(self._verdict, action, request_id, digest, origin)
        command = trial(action, Case(request_id, digest=digest), today())
        self._modals.open(trigger_id, view, origin, lambda: self._inbox.why_not(origin, request_id, command))

    def open(self, name: str, argument: str, origin: Origin, trigger_id: str, answer: str = "") -> None:
        """Opens a modal that a button and a subcommand share."""
        carried = {"response_url": origin.response_url}
        typed = {} if argument == "new" else {"supplier_name": argument}
        views: dict[str, Callable[[], Block]] = {
            "new_request": lambda: self.new_request(typed, {}, carried, origin),
            "renew": lambda: self._renewal(argument, origin),
            "send_on": lambda: self._for_supplier(argument, origin),
            "away": lambda: dialogs.away(**carried),
            "suspend": lambda: dialogs.suspension(argument, True, **carried),
            "reinstate": lambda: dialogs.suspension(argument, False, **carried),
        }
        view = views.get(name, lambda: self._own(name, argument, origin, answer))
        self._modals.open(trigger_id, view, origin, lambda: self._why_not(name, argument, origin))

    def new_request(self, typed: dict[str, str], errors: dict[str, str], carried: Body, origin: Origin) -> Block:
        """Builds the form, with what the register knows of the supplier that it names."""
        typed = self._service.kinds.propose(typed, origin.caller)
        return request_form(self._form.typed_fields(typed), typed, errors, carried)

    def _why_not(self, name: str, argument: str, origin: Origin) -> str:
        """Tries the form's action, so that nobody fills in what would be refused."""
        if name in ACTIONS:
            case = self._service.queries.find(argument)
            if not (name == "amend" and case.finished):  # That form makes a new request.
                return self._inbox.why_not(origin, argument, trial(ACTIONS[name], case, today()))
        return self._inbox.why_not(origin, group="admins" if name in ("suspend", "reinstate") else None)

    def _for_supplier(self, request_id: str, origin: Origin) -> Block:
        case = self._service.queries.read(request_id, origin.caller)
        if (question := question_for_supplier(case)) is None:
            raise Denied(f"{case.id} has no open question that could go to the supplier.")
        return dialogs.send_on(question, request_id=case.id, response_url=origin.response_url)

    def _renewal(self, line_id: str, origin: Origin) -> Block:
        agreement, fields = self._inbox.renewable(line_id, origin), self._form.fields
        notice = {agreement.id: "This makes a new request that replaces it. Check the price, and the documents."}
        carried = {"response_url": origin.response_url, "supersedes": agreement.id}
        kept = [file.name for file in self._service.queries.find(agreement.id).attachments]
        typed = agreement.prefilled(fields, origin.user)
        return request_form(self._form.typed_fields(typed), typed, notice, carried, kept)

    def _own(self, name: str, request_id: str, origin: Origin, answer: str) -> Block:
        carried: Body = {"response_url": origin.response_url}
        if name == "withdraw":  # It shows nothing of the request, so an admin may open it too.
            return dialogs.for_action(ACTIONS[name], Case(request_id), **carried)
        case = self._service.queries.find(request_id)
        if origin.user not in case.parties:
            raise Denied("You have no such request. `/supplier-request status` lists yours.")
        typed = {name: str(value) for name, value in case.given.items()} | self._service.kinds.of(case)
        fields = self._form.typed_fields(typed)
        kept = [file.name for file in case.attachments]
        if name == "signed":
            return dialogs.signed(case, request_id=case.id, **carried)
        if case.finished and name in ("amend", "resubmit"):
            notice = {case.id: "It is closed, and stays as it is. This form makes a new request that supersedes it."}
            return request_form(fields, typed, notice, carried | {"supersedes": case.id}, kept)
        if name not in ("amend", "resubmit") and not (name == "answer" and case.asks):
            return dialogs.for_action(ACTIONS[name], case, answer, **carried)
        if name == "answer":
            fields = tuple(asked_fields(case, fields))
            typed |= {case.asks[0].asks: answer} if answer else {}
        wanted = asked_documents(case)
        carried |= {"request_id": case.id, "action": name, "revision": case.revision}
        return request_form(fields, typed, {}, carried, kept, wanted)

    def dialog(self, ack: Ack, body: Body) -> None:
        origin, carried = form_origin(body)
        given = carried | typed_values(body["view"])
        arguments = dict(given)
        if errors := _faults(body["view"], arguments) or self._modals.faults(lambda: self._limits(origin, given)):
            ack(response_action="errors", errors=errors)
            return
        if "reason" in arguments:
            arguments["comment"] = arguments.pop("reason")
        job, target = arguments.pop("job"), {key: arguments.pop(key, None) for key in ("request_id", "command")}
        try:
            arguments = self._without_values(target["request_id"] or "", arguments)
        except SetupError as fault:
            ack(response_action="errors", errors={"called": str(fault)})
            return
        self._inbox.accept(job, body["view"]["id"], origin, arguments=arguments, **target, **chosen_files(body["view"]))
        ack()

    def _without_values(self, request_id: str, arguments: Body) -> Body:
        """Keeps the number that was called, and any in the person's own words, out of the job table."""
        if not (case := self._service.queries.find(request_id)).is_details:
            return arguments
        kept = {name: value for name, value in arguments.items() if name != "called"}
        kept |= {name: without_values(kept[name]) for name in ("comment", "found_at") if name in kept}
        return kept | {"called_commitment": self._service.details.number_called(case, arguments.get("called", ""))}

    def _limits(self, origin: Origin, given: Body) -> dict[str, str]:
        """Finds the faults that depend on who the person is: in a delegation, a supplier or a step's last day."""
        if given["job"] == "away":
            return self._service.delegations.faults(origin.caller, given["delegate"], given.get("first"), given["last"])
        if given["job"] == "suspend":
            return self._service.suppliers.name_faults(given["name"], origin.caller)
        if "until" not in given:
            return {}
        case = self._service.queries.find(given["request_id"])
        steps = [step for step in self._service.queries.steps_of(case, origin.caller) if step.kind == given.get("kind")]
        latest = latest_expiry(case, steps[0], today()) if steps else None
        if latest and given["until"] > latest.isoformat():
            return {"until": f"Its rule allows {latest} at most. Choose that day or an earlier one."}
        return {}


def _typed_answer(body: Body) -> str:
    """Reads the words that the clicked message offers as an answer, if it has any."""
    blocks = (body.get("message") or {}).get("blocks", ())
    return next((block["text"]["text"] for block in blocks if block.get("block_id") == TYPED_ANSWER), "")


def _faults(view: Body, typed: Body) -> dict[str, str]:
    """Finds what can be told while the modal is still open, so that nothing typed is lost."""
    required = any(block.get("block_id") == "reason" and not block.get("optional") for block in view["blocks"])
    try:
        if not clean_text(typed.get("reason", ""), MAX_COMMENT_CHARS) and required:
            raise InputError("Give a reason, or a few words. Others need them to know what to do next.")
    except InputError as error:
        return {"reason": str(error)}
    if typed.get("command") == "correct":
        try:
            read_typed(typed.get("term", ""), typed.get("value", ""))
        except FieldErrors as faults:
            return faults.errors
    if typed.get("command") == "done" and not typed.get("reference", "").strip():
        return {"reference": "Give a reference, such as the number of the order."}
    if "address" in typed:
        try:
            parse_address(typed["address"])
        except InputError as error:
            return {"address": str(error)}
    if "until" in typed and typed["until"] < today().isoformat():
        return {"until": "That day has passed. Choose a later one."}
    if "last" in typed and typed["last"] < typed.get("first", ""):
        return {"last": "This is before the first day."}
    return {}
