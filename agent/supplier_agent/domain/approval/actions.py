"""What a person can do to a request now. It is found by trying each command, so it cannot differ from the rules."""

from dataclasses import dataclass
from datetime import date
from typing import get_args

from supplier_agent.domain.approval import commands as c
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.events import Act, Refused
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.rules.assessment import Step, StepKind
from supplier_agent.domain.rules.findings import Attachment

_WORDS = "Trial"


@dataclass(frozen=True)
class Offer:
    name: str  # A kind of step, or another command's name.
    step: Step | None  # The one at which a verdict would be given.


def offers(case: Case, actor: Actor, today: date) -> list[Offer]:
    trials: dict[str, c.Command] = {
        **{kind: c.Approve(case.digest, _WORDS, today.isoformat(), kind) for kind in get_args(StepKind)},
        **{name: verdict(case.digest, _WORDS) for name, verdict in c.VERDICTS.items() if verdict is not c.Approve},
        "answer": c.Answer(_WORDS),
        "amend": c.Amend(
            case.revision, case.answers, case.conversions, attachments=(Attachment(name=_WORDS, hash=""),)
        ),
        "withdraw": c.Withdraw(),
    }
    steps = {step.key: step for step in case.steps}
    return [
        Offer(name, steps[event.step] if isinstance(event, Act) else None)
        for name, command in trials.items()
        for event in decide(case, command, actor, today)
        if not isinstance(event, Refused)
    ]
