"""What every door calls each action, and what it asks of the person who takes it."""

from dataclasses import dataclass
from typing import Literal

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.actions import Action
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.corrections import awaiting_agreement, contracts_in, corrected, corrections
from supplier_agent.domain.approval.decide import needs_reason
from supplier_agent.domain.rules.assessment import Check, Step
from supplier_agent.domain.rules.typed_terms import TERMS, as_read
from supplier_agent.text.values import shorten
from supplier_bot.wording.payables.requests import RECORD_CALL

KEPT = "The requester sees this, and the ledger keeps it."
FINAL = "Your approval is recorded under your name and cannot be undone."
WITH_A_NOTE = "Approve with a note"
_APART = "It then gets its own entry in the register and its own total, and the request is assessed again."
_RECODED = "An open request is assessed again and keeps its steps, but its approvals so far are void."
_REASSIGNED = "A director's approval, a confirmation or an exception can only go to a member of its group."
_NEW_OWNER = "If an open request needs the owner's manager, it is assessed again, and its approvals so far are void."
_CANCELLED = "It leaves the register, the totals and the renewals. This cannot be undone."
_CORRECTED = (
    "The rules run again, and approvals so far are void. "
    "A step or block that the old value raised stays until someone else who is entitled to it agrees."
)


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
    "correct": Label("Correct a term", "", "Where does the contract say so?", _CORRECTED),
    "answer": Label(
        "Answer", "Send answer", "Your answer", "The approvers see this, and the ledger keeps it.", tone="primary"
    ),
    "amend": Label("Amend"),
    "signed": Label("Attach signed contract", "Attach"),
    "withdraw": Label("Withdraw", "", "Why are you withdrawing {id}?", "This cannot be undone.", optional=True),
    "send_on": Label("Ask the supplier", "Send the question"),
    "agree_to_send": Label("Agree to send"),
    "take_over": Label("Use as my answer", tone="primary"),
    "done": Label("Mark as done", "", "Reference", f"Such as the number of the order. {KEPT}", tone="primary"),
    "decline_renewal": Label("Do not renew"),
    "recode": Label("Recode the department", "Recode", "Reason", _RECODED),
    "reassign": Label("Reassign a step", "Reassign", "Reason", _REASSIGNED),
    "change_owner": Label("Change the owner", "", "Reason", _NEW_OWNER),
    "cancel": Label("Cancel the approval", "", "Reason", _CANCELLED, tone="danger"),
}
_NO_VALUES = "The ledger keeps this, without any number or mail address."
_OF_ACCOUNTS = {
    "confirm": Label(RECORD_CALL, "", "A note", _NO_VALUES, optional=True, tone="primary"),
    "reject": Label("Reject", "", "Why are you rejecting {id}?", _NO_VALUES, tone="danger"),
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


def label_for(name: str, case: Case) -> Label:
    return (LABELS | _OF_ACCOUNTS if case.is_details else LABELS)[name]


def prompt_for(action: Action, case: Case, steps: list[Step]) -> Prompt:
    """Words the form. `steps` are those at which the person might act."""
    label = label_for(action.name, case)
    if case.is_details:
        return Prompt(label, label.prompt.format(id=case.id), not label.optional, ())
    signed = [step for step in steps if step.kind == action.kind]
    points = [_point(case, check) for step in signed if step.kind != "approve" for check in case.checks_of(step.key)]
    if action.name == "distinguish":
        points = [flag.text for flag in case.context.flags if flag.kind in ("duplicate", "changed")]
    if action.name == "correct":
        points = [f"To agree, give the same value. {each.change}" for each in awaiting_agreement(case)]
    if any(needs_reason(case, step) for step in signed):
        return Prompt(label, "Why is this acceptable?", True, tuple(points))
    return Prompt(label, label.prompt.format(id=case.id), not label.optional, tuple(points))


@dataclass(frozen=True)
class TermChoices:
    """What the form for a correction offers."""

    options: dict[str, str]  # Each term's name, with its label and present value.
    term: str  # Of a correction that waits for agreement, like `value`.
    value: str
    question: str = "Which term?"
    value_question: str = "What does the contract say?"
    hint: str = "Such as $75k, 3 months or yes."


def term_choices(case: Case) -> TermChoices:
    contracts = corrected(contracts_in(case), corrections(case))
    options = {name: f"{field.label}: {as_read(name, contracts)}" for name, field in TERMS.items()}
    waiting = next((each.event for each in awaiting_agreement(case)), None)
    return TermChoices(options, waiting.term, waiting.now) if waiting else TermChoices(options, "", "")


def right_button(case: Case, steps: list[Step]) -> str:
    """Points someone who pressed another step's button to those of their own `steps`."""
    buttons = " or ".join(dict.fromkeys(f"“{label_for(step.kind, case).button}”" for step in steps))
    return f"Nothing was done: your step on {case.id} has another button. Press {buttons}."


def _point(case: Case, check: Check) -> str:
    """Says what someone vouches for when they confirm, or accept an exception."""
    if check.claim is None:
        return f"{check.name}: {check.finding(case.facts)}"
    scope = "; ".join(f"{f.label}: {shorten(f.shown, 60)}" for f in case.facts if f.name in check.claim.scope)
    return f"{check.name}: {check.message} It also serves later requests with the same facts. {scope}."
