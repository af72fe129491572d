"""What every door calls each action, and what it asks of the person who takes it."""

from dataclasses import dataclass
from typing import Literal

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.actions import Action
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import needs_reason
from supplier_agent.domain.rules.assessment import Check, Step
from supplier_agent.text.values import shorten

KEPT = "The requester sees this, and the ledger keeps it."
FINAL = "Your approval is recorded under your name and cannot be undone."
WITH_A_NOTE = "Approve with a note"
_APART = "It then gets its own entry in the register and its own total, and the request is assessed again."


@dataclass(frozen=True)
class Label:
    button: str
    verb: str = ""  # On the button that sends the form, if that differs.
    prompt: str = ""  # Over the box for words. It may hold {id}.
    hint: str = KEPT
    optional: bool = False  # The words may be left out.
    tone: Literal["", "primary", "danger"] = ""

    @property
    def send(self) -> str:
        return self.verb or self.button


LABELS = {
    "approve": Label("Approve", "", "A note", FINAL, optional=True, tone="primary"),
    "confirm": Label("Confirm", "", "A note", optional=True, tone="primary"),
    "exception": Label("Accept exception", "", "A note", optional=True, tone="primary"),
    "reject": Label("Reject", "", "Why are you rejecting {id}?", tone="danger"),
    "ask": Label("Ask", "Ask a question", "Your question about {id}"),
    "return": Label("Return", "Return for changes", "What must change?"),
    "distinguish": Label("Different supplier", "Keep them apart", "Why is it a different company?", _APART),
    "answer": Label(
        "Answer", "Send answer", "Your answer", "The approvers see this, and the ledger keeps it.", tone="primary"
    ),
    "amend": Label("Amend"),
    "signed": Label("Attach signed contract", "Attach"),
    "withdraw": Label("Withdraw", "", "Why are you withdrawing {id}?", "This cannot be undone.", optional=True),
    "send_on": Label("Ask the supplier", "Send the question"),
    "agree_to_send": Label("Agree to send"),
    "take_over": Label("Use as my answer", tone="primary"),
    "decline_renewal": Label("Do not renew"),
}
# The line in a request's history for a verdict that needs only its comment below it.
VERDICT_LINES: dict[type[e.Act], str] = {
    e.Asked: "A question from {who}.",
    e.Returned: "Returned for changes by {who}.",
    e.Distinguished: "Declared a different supplier by {who}.",
}


@dataclass(frozen=True)
class Prompt:
    """The form of one action on one request."""

    label: Label
    question: str
    required: bool
    points: tuple[str, ...]  # What the person should read first.


def prompt_for(action: Action, case: Case, steps: list[Step]) -> Prompt:
    """Words the form. `steps` are those at which the person might act."""
    label = LABELS[action.name]
    signed = [step for step in steps if step.kind == action.kind]
    points = [_point(case, check) for step in signed if step.kind != "approve" for check in case.checks_of(step.key)]
    if action.name == "distinguish":
        points = [flag.text for flag in case.context.flags if flag.kind in ("duplicate", "changed")]
    if any(needs_reason(case, step) for step in signed):
        return Prompt(label, "Why is this acceptable?", True, tuple(points))
    return Prompt(label, label.prompt.format(id=case.id), not label.optional, tuple(points))


def right_button(case: Case, steps: list[Step]) -> str:
    """Points someone who pressed another step's button to those of their own `steps`."""
    buttons = " or ".join(dict.fromkeys(f"“{LABELS[step.kind].button}”" for step in steps))
    return f"Nothing was done: your step on {case.id} has another button. Press {buttons}."


def _point(case: Case, check: Check) -> str:
    """Says what someone vouches for when they confirm, or accept an exception."""
    if check.claim is None:
        return f"{check.name}: {check.finding(case.facts)}"
    scope = "; ".join(f"{f.label}: {shorten(f.shown, 60)}" for f in case.facts if f.name in check.claim.scope)
    return f"{check.name}: {check.message} It also serves later requests with the same facts. {scope}."
