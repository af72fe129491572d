"""The small modals that a button or a subcommand opens. Each carries the job and the arguments that it will send."""

import json
from typing import Any

from supplier_agent.domain.approval.actions import MAX_COMMENT_CHARS, Action
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import latest_expiry
from supplier_agent.domain.approval.supplier_questions import Question, open_question
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.domain.rules.typed_terms import MAX_VALUE_CHARS
from supplier_agent.text.clock import today
from supplier_bot.slack.views.blocks import Block, actions, button, modal, option, picker, plain, section, text_input
from supplier_bot.slack.views.forms import file_input
from supplier_bot.slack.views.payables import call_back_inputs
from supplier_bot.wording.actions import LABELS, WITH_A_NOTE, prompt_for, term_choices

APPROVE_WITH_NOTE = "approve_with_note"
IN_DETAILS = {APPROVE_WITH_NOTE: "approve", "correct": "correct"}  # Each button, with the action that it opens.
MAX_POINTS = 90  # A modal holds 100 blocks.


def dialog(title: str, verb: str, blocks: list[Block], job: str = "click", **carried: Any) -> Block:
    return modal(title, blocks, verb, callback_id="dialog", private_metadata=json.dumps({"job": job, **carried}))


def _words(label: str, **more: Any) -> Block:
    return text_input("reason", label, MAX_COMMENT_CHARS, **more)


def for_action(action: Action, case: Case, typed: str = "", **carried: Any) -> Block:
    """Makes the modal of any action that needs only words, and perhaps a last day."""
    steps = [step for step in case.open_steps if step.kind == action.kind]
    prompt, points = prompt_for(action, case, steps), []
    carried |= {"request_id": case.id, "command": action.name}
    if "question" in action.inputs:
        asked = open_question(case)
        points = [asked.text if asked else "There is no open question."]
        carried["question"] = asked.key if asked else ""
    blocks = [section(plain(point)) for point in (*points, *prompt.points)[:MAX_POINTS]]
    blocks += _term_and_value(case) if "term" in action.inputs else []
    blocks += call_back_inputs(case) if case.is_details and action.kind == "confirm" else []
    blocks.append(_words(prompt.question, initial=typed, optional=not prompt.required, hint=plain(prompt.label.hint)))
    if action.kind in ("confirm", "exception") and not case.is_details:
        blocks.append(_last_day(case, action, steps))
    if action.kind:
        carried |= {"command": "approve", "kind": action.kind}
    if action.name == "ask":  # Its button serves `return` too, since a card has little room.
        options = [option("An answer", "ask"), option("Changes: return the request", "return")]
        radio = {"type": "radio_buttons", "options": options, "initial_option": options[0]}
        blocks.append(picker("command", "What do you need?", radio))
    return dialog(prompt.label.button, prompt.label.send, blocks, **carried)


def offering(details: Block, case: Case, open_actions: set[str], **carried: Any) -> Block:
    """Adds the rarer actions that are open to the reader under the title of a request's details."""
    title, *rest = details["blocks"]
    labels = {"approve": WITH_A_NOTE, "correct": LABELS["correct"].button}
    value = f"{case.id}|{case.digest}"
    buttons = [button(labels[name], action_id, value) for action_id, name in IN_DETAILS.items() if name in open_actions]
    if not buttons:
        return details
    return details | {"blocks": [title, actions(*buttons), *rest], "private_metadata": json.dumps(carried)}


def _term_and_value(case: Case) -> list[Block]:
    choices = term_choices(case)
    options = {name: option(label, name) for name, label in choices.options.items()}
    menu = {"type": "static_select", "options": list(options.values()), "initial_option": options.get(choices.term)}
    return [
        picker("term", choices.question, menu),
        text_input("value", choices.value_question, MAX_VALUE_CHARS, choices.value, hint=plain(choices.hint)),
    ]


def _last_day(case: Case, action: Action, steps: list[Step]) -> Block:
    latest = min(filter(None, (latest_expiry(case, step, today()) for step in steps)), default=None)
    day = {"type": "datepicker", "initial_date": latest.isoformat() if latest and action.kind == "confirm" else None}
    hint = {"hint": plain(f"{latest} at most.")} if latest else {}
    return picker("until", "Last day on which it holds", day, **hint)


def send_on(question: Question, **carried: Any) -> Block:
    outside = plain("An approver must first agree to an address outside the allowed domains.")
    seen = plain("The supplier sees only this. Take out any amount or name that is not for them.")
    blocks = [
        text_input("address", "The supplier's mail address", 200, hint=outside),
        text_input("wording", "The question", MAX_COMMENT_CHARS, question.text, hint=seen),
    ]
    label = LABELS["send_on"]
    return dialog(label.button, label.send, blocks, "send_on", question=question.key, **carried)


def signed(case: Case, **carried: Any) -> Block:
    hint = plain("I compare it with what was approved, and tell you and the approvers of any difference.")
    return dialog(
        "The signed contract", LABELS["signed"].send, [file_input(f"For {case.id}", 1, hint=hint)], "signed", **carried
    )


def away(**carried: Any) -> Block:
    hint = plain("They decide in your name, and the ledger names you both. They cannot decide your own requests.")
    blocks = [
        picker("delegate", "Who stands in for you?", {"type": "users_select"}, hint=hint),
        picker("first", "First day away", {"type": "datepicker"}, optional=True, hint=plain("Empty means now.")),
        picker("last", "Last day away", {"type": "datepicker"}),
    ]
    return dialog("Name a delegate", "Save", blocks, "away", **carried)


def suspension(name: str, suspended: bool, **carried: Any) -> Block:
    verb = "Suspend" if suspended else "Reinstate"
    blocks = [text_input("name", "Supplier", 200, name), _words("Why?", hint=plain("Any employee can see this."))]
    return dialog(f"{verb} a supplier", verb, blocks, "suspend", suspended=suspended, **carried)
