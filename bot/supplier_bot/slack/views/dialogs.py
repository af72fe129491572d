"""The small modals that a button or a subcommand opens. Each carries the job and the arguments that it will send."""

import json
from collections.abc import Callable
from typing import Any

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.commands import MAX_COMMENT_CHARS
from supplier_agent.domain.approval.decide import latest_expiry, needs_reason
from supplier_agent.domain.approval.supplier_questions import open_question
from supplier_agent.domain.rules.assessment import StepKind
from supplier_agent.text.clock import today
from supplier_bot.slack.views.blocks import Block, modal, option, picker, plain, section, text_input
from supplier_bot.slack.views.forms import file_input
from supplier_bot.wording.findings import APART, KEPT, likenesses, point

_KEPT = plain(KEPT)


def dialog(title: str, verb: str, blocks: list[Block], job: str = "click", **carried: Any) -> Block:
    return modal(title, blocks, verb, callback_id="dialog", private_metadata=json.dumps({"job": job, **carried}))


def _words(label: str, **more: Any) -> Block:
    return text_input("reason", label, MAX_COMMENT_CHARS, **more)


def reject(case: Case, **carried: Any) -> Block:
    blocks = [_words(f"Why are you rejecting {case.id}?", hint=_KEPT)]
    return dialog("Reject the request", "Reject", blocks, command="reject", **carried)


def ask(case: Case, **carried: Any) -> Block:
    options = [option("An answer", "ask"), option("Changes: return the request", "return")]
    need = picker(
        "command", "What do you need?", {"type": "radio_buttons", "options": options, "initial_option": options[0]}
    )
    return dialog("Ask the requester", "Send", [_words(f"Your question about {case.id}", hint=_KEPT), need], **carried)


def confirm(case: Case, **carried: Any) -> Block:
    return dialog("Confirm", "Confirm", _vouching(case, "confirm"), command="approve", kind="confirm", **carried)


def exception(case: Case, **carried: Any) -> Block:
    blocks = _vouching(case, "exception")
    return dialog("Accept an exception", "Accept", blocks, command="approve", kind="exception", **carried)


def _vouching(case: Case, kind: StepKind) -> list[Block]:
    steps = [step for step in case.open_steps if step.kind == kind]
    blocks = []
    for step in steps[:10]:
        lead = f"For {' or '.join(step.groups)}:\n" if len(steps) > 1 else ""
        blocks.append(section(plain(lead + "\n".join(f"• {point(case, check)}" for check in case.checks_of(step.key)))))
    latest = min(filter(None, (latest_expiry(case, step, today()) for step in steps)), default=None)
    day = {"type": "datepicker", "initial_date": latest.isoformat() if latest and kind == "confirm" else None}
    required = any(needs_reason(case, step) for step in steps)
    return [
        *blocks,
        _words("Why is this acceptable?" if required else "A note", optional=not required, hint=_KEPT),
        picker("until", "Last day on which it holds", day, **({"hint": plain(f"{latest} at most.")} if latest else {})),
    ]


def distinguish(case: Case, **carried: Any) -> Block:
    blocks = [
        section(plain("\n".join([*likenesses(case), APART]))),
        _words("Why is it a different company?", hint=_KEPT),
    ]
    return dialog("A different supplier", "Keep them apart", blocks, command="distinguish", **carried)


def answer(case: Case, **carried: Any) -> Block:
    asked = open_question(case)
    blocks = [section(plain(asked.text if asked else "There is no open question.")), _words("Your answer")]
    return dialog("Answer a question", "Send", blocks, command="answer", question=asked.key if asked else "", **carried)


def withdraw(case: Case, **carried: Any) -> Block:
    blocks = [_words(f"Why are you withdrawing {case.id}?", optional=True, hint=plain("This cannot be undone."))]
    return dialog("Withdraw the request", "Withdraw", blocks, command="withdraw", **carried)


def signed(case: Case, **carried: Any) -> Block:
    hint = plain("I compare it with what was approved, and tell you and the approvers of any difference.")
    return dialog("The signed contract", "Attach", [file_input(f"For {case.id}", 1, hint=hint)], "signed", **carried)


FOR_APPROVERS: dict[str, Callable[..., Block]] = {f.__name__: f for f in (reject, ask, confirm, exception, distinguish)}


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
