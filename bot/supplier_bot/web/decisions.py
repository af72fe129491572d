"""The forms by which a person acts on a request, and the commands that they stand for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import cast, get_args

from supplier_agent.domain.approval.actions import Offer
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.commands import VERDICTS, Answer, Approve, Command, Withdraw
from supplier_agent.domain.approval.decide import latest_expiry, needs_reason
from supplier_agent.domain.approval.supplier_questions import open_question
from supplier_agent.domain.rules.assessment import StepKind
from supplier_agent.text.clock import today
from supplier_agent.text.errors import InputError
from supplier_bot.wording.findings import APART, FINAL, KEPT, likenesses, point


@dataclass(frozen=True)
class Choice:
    verb: str
    label: str  # Of the box for words.
    hint: str = KEPT
    required: bool = True
    leads: bool = False  # It is shown open.
    grave: bool = False
    name: str = ""
    points: tuple[str, ...] = ()
    dated: bool = False
    latest: date | None = None
    question: str = ""  # The key of the one that it answers.


_CHOICES = {
    "approve": Choice("Approve", "A note", FINAL, leads=True),
    "confirm": Choice("Confirm", "A note", leads=True, dated=True),
    "exception": Choice("Accept exception", "A note", leads=True, dated=True),
    "answer": Choice("Send answer", "Your answer", "The approvers see this, and the ledger keeps it.", leads=True),
    "ask": Choice("Ask a question", "Your question"),
    "return": Choice("Return for changes", "What must change?"),
    "distinguish": Choice("Mark as a different supplier", "Why is it a different company?", APART),
    "reject": Choice("Reject", "Why are you rejecting it?", grave=True),
    "withdraw": Choice("Withdraw", "Why are you withdrawing it?", "This cannot be undone.", False, grave=True),
}


def choices(case: Case, offers: Iterable[Offer]) -> list[Choice]:
    steps = {offer.name: offer.step for offer in offers}
    found = []
    for name in filter(steps.__contains__, _CHOICES):
        choice = replace(_CHOICES[name], name=name, points=tuple(likenesses(case) if name == "distinguish" else ()))
        if (step := steps[name]) and name == step.kind:
            required = needs_reason(case, step)
            choice = replace(
                choice,
                label="Why is this acceptable?" if required else choice.label,
                required=required,
                points=tuple(point(case, check) for check in case.checks_of(step.key) if choice.dated),
                latest=latest_expiry(case, step, today()),
            )
        elif name == "answer" and (asked := open_question(case)):
            choice = replace(choice, question=asked.key)
        found.append(choice)
    return found


def command_from(form: Mapping[str, str]) -> Command:
    name, digest, comment = form.get("do", ""), form.get("digest", ""), form.get("comment", "")
    if name not in _CHOICES:
        raise InputError("That form names no action. Open the page again, and use one of its buttons.")
    if name in get_args(StepKind):
        return Approve(digest, comment, form.get("until") or None, cast(StepKind, name))
    if name in VERDICTS:
        return VERDICTS[name](digest, comment)
    return Answer(comment, form.get("question", "")) if name == "answer" else Withdraw(comment)
