"""What approvers made of past steps, and how long each step waited."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.rules.assessment import Step


class Verdict(NamedTuple):
    request_id: str
    assessed: e.Assessed
    step: Step
    accepted: bool
    waited: timedelta  # Since its stage began, or since the requester last answered a question.


def verdicts_of(stored: Case) -> Iterator[Verdict]:
    """From every revision. A rejection or a return refuses each open step that its group could have filled."""
    case = Case(stored.id)
    for entry in stored.entries:
        act, assessed, steps = entry.event, case.assessed, case.open_steps
        waited = entry.at - (case.turn.since or entry.at)
        case.apply(entry)
        if assessed is None or assessed.assessment.gate_status == "BLOCKED":
            continue
        for step in steps:
            if isinstance(act, e.Approved) and act.step == step.key and step not in case.open_steps:
                yield Verdict(case.id, assessed, step, True, waited)
            elif isinstance(act, e.Rejected | e.Returned) and act.group in case.groups_for(step):
                yield Verdict(case.id, assessed, step, False, waited)
