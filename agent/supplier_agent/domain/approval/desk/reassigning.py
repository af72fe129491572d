"""Which steps can go to a named person, and whether a stored reassignment was allowed."""

from collections.abc import Iterator

from supplier_agent.domain.approval.case import Case, Signature
from supplier_agent.domain.approval.events import Reassigned
from supplier_agent.domain.approval.people import assignee_group
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.domain.rules.rulebook import ROLES


def step_named(case: Case, typed: str) -> Step | None:
    """Finds the one unfilled step with this key or group. With no name, it is the one that is open."""
    name = typed.strip().casefold()
    spellings = {name, name.replace(" ", "_")}
    named = [step for step in case.unfilled_steps if spellings & {each.casefold() for each in (step.key, *step.groups)}]
    found = named if name else case.open_steps
    return found[0] if len(found) == 1 else None


def stays_in_group(step: Step) -> bool:
    """Says whether the step rests on a group's own authority, which an admin cannot give to anyone else."""
    by_name = any(group in ROLES or "@" in group for group in step.groups)
    return not by_name and (step.kind != "approve" or "directors" in step.groups)


def faults_of(case: Case, step: Step, made: Signature[Reassigned]) -> Iterator[str]:
    event, barred = made.decision, {person.casefold() for person in case.barred}
    if made.by.casefold() == event.to.casefold():
        yield f"{made.by} reassigned a step to themselves"
    if made.by.casefold() in barred:
        yield f"{made.by} reassigned a step of their own request"
    if stays_in_group(step) and event.group not in step.groups:
        yield f"the step {step.key} was reassigned outside its group"


def assignees(case: Case, step: Step) -> set[str]:
    """Gives the groups that stand for those to whom the step was rightly reassigned."""
    mine = (made for made in case.reassignments if made.decision.step == step.key)
    return {assignee_group(made.decision.to) for made in mine if not any(faults_of(case, step, made))}
