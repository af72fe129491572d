"""What a request keeps when an admin changes its route: every step that it had, and a warning on its card."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Amended, OwnerChanged, Recoded
from supplier_agent.domain.rules.assessment import Assessment, Check, Context, Fact, Flag, Kept
from supplier_agent.domain.rules.gate import Gate

Inputs = tuple[tuple[Fact, ...], Context]
_STAYS = "It held before an admin recoded the request, so it stays."
_NEW_OWNER = Flag(kind="history", text="An admin changed its owner, so it was assessed again.")


def keeping_steps(case: Case, gate: Gate, gather: Callable[[Case], Inputs]) -> Inputs:
    """Gathers the gate's inputs, with the steps that the requester's own department would have had."""
    facts, context = gather(case)
    # Any flag bars clearing by the rules alone.
    flags = [_NEW_OWNER] if any(event.again for event in case.all_of(OwnerChanged)) else []
    kept: list[Kept] = []
    if (asked := _department_asked_for(case)) != case.department:
        flags.append(Flag(kind="history", text=f"An admin recoded it from {asked or 'none'} to {case.department}."))
        answers = {name: value for name, value in (case.answers | {"department": asked}).items() if value != ""}
        kept += _lost(gate.assess(*gather(replace(case, answers=answers))), gate.assess(facts, context))
    return facts, context.model_copy(update={"flags": (*context.flags, *flags), "kept": (*context.kept, *kept)})


def _department_asked_for(case: Case) -> str:
    """Gives the department that the requester last chose. An amendment that leaves a recoding in place is no choice."""
    recodings: list[Recoded] = []
    for event in (entry.event for entry in case.entries):
        if isinstance(event, Recoded):
            recodings.append(event)
        elif isinstance(event, Amended) and recodings and event.answers.get("department") != recodings[-1].department:
            recodings = []
    return recodings[0].was if recodings else case.department


def _lost(before: Assessment, now: Assessment) -> Iterator[Kept]:
    lost = [old for old in before.steps if not now.has_step(old)]
    if any(step.kind == "approve" for step in lost):  # It would displace the step that no rule names.
        lost += [step for step in before.steps if step not in lost and not now.checks_of(step.key)]
    for step in lost:
        review = Check(policy_id="", name="Review", effect="approve", fired=True, facts=(), step=step.key)
        for check in before.checks_of(step.key) or [review]:
            words = f"{check.message} {_STAYS}".strip()
            stays = check.model_copy(update={"facts": (), "compliant": {}, "message": words})
            yield Kept(term="", check=stays, step=step)
