"""Who may read a request, and who may fill which of its steps."""

from dataclasses import dataclass

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Barred
from supplier_agent.domain.approval.fold import apply
from supplier_agent.domain.approval.people import Actor, assignee_group
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.domain.rules.assessment import Step


@dataclass(frozen=True)
class Seat:
    step: Step
    group: str
    holder: Actor  # The actor, or someone whose delegate they are.


def is_party(case: Case, actor: Actor) -> bool:
    return any(map(actor.is_, case.parties))


def was_party(case: Case, actor: Actor) -> bool:
    """Says whether this person is a party, or owned the request at any time."""
    return any(map(actor.is_, case.barred))


def is_barred(case: Case, actor: Actor) -> bool:
    return any(was_party(case, person) for person in (actor, *actor.principals))


def is_own_doing(case: Case, seat: Seat, actor: Actor) -> bool:
    """Says whether the seat came after a change that the actor or its holder proposed or approved."""
    bars = [bar for bar in case.all_of(Barred) if any(actor.is_(p) or seat.holder.is_(p) for p in bar.people)]
    if not bars:
        return False
    by_name = any(map(seat.holder.is_, case.named_in([seat.group])))
    lent = seat.group not in seat.step.groups  # As the fallback, say. Having another step is then no excuse.
    then, was_open = Case(case.id), False
    for entry in case.entries:
        if entry.event in bars and not was_open:
            return True
        apply(then, entry)
        if then.assessed:
            alike = (s for s in then.steps if (s.key == seat.step.key if lent else s.kind == seat.step.kind))
            was_open = any(seat.group in then.groups_for(step) for step in alike)
            was_open &= not by_name or any(map(seat.holder.is_, then.named_in([seat.group])))
    return False


def seats(case: Case, actor: Actor) -> list[Seat]:
    return [seat for seat in seats_by_route(case, actor) if not is_own_doing(case, seat, actor)]


def seats_by_route(case: Case, actor: Actor) -> list[Seat]:
    """Lists a person's own seats before a delegate's, and the narrowest step first, to leave the wider to others."""
    holders = [actor, *(away for away in actor.principals if not is_barred(case, away))]
    return [
        Seat(step, group, holder)
        for holder in holders
        for step in sorted(case.open_steps, key=lambda step: (len(step.groups), step.repeat))
        for group in case.groups_for(step)
        if _holds(case, holder, step, group)
    ]


def _holds(case: Case, person: Actor, step: Step, group: str) -> bool:
    """Says whether the person is in the group. Whoever was given a step as a member of its own must still be one."""
    made = (each.decision for each in case.reassignments if each.decision.step == step.key)
    needed = {each.group for each in made if each.group and assignee_group(each.to) == group}
    named = any(map(person.is_, case.named_in([group])))
    return group in person.groups or (named and needed <= person.groups)


def is_free(case: Case, step: Step, *people: Actor) -> bool:
    """Says whether none of them has signed this step, or another that it may not repeat."""
    if any(person.is_(voucher) for voucher in case.vouched_elsewhere(step) for person in people):
        return False
    repeats = {other.key for other in case.steps if other.repeat or step.repeat} - {step.key}
    return not any(
        person.is_(approval.by) or person.is_(approval.decision.on_behalf_of)
        for approval in case.approvals
        if approval.decision.step not in repeats
        for person in people
    )


def free_seats(case: Case, actor: Actor) -> list[Seat]:
    if is_barred(case, actor):
        return []
    return [seat for seat in seats(case, actor) if is_free(case, seat.step, actor, seat.holder)]


def task_seat(case: Case, task: Task, actor: Actor) -> tuple[str, Actor] | None:
    """Finds the group by which a person may close a task, and its member: they, or someone for whom they stand in."""
    for holder in (actor, *actor.principals):
        for group in task.open_to:
            if group in holder.groups or any(map(holder.is_, case.named_in([group]))):
                return group, holder
    return None


def tasks_of(case: Case, actor: Actor) -> list[Task]:
    return [task for task in case.open_tasks if task_seat(case, task, actor)]


def may_read(case: Case, actor: Actor) -> bool:
    named = any(map(actor.is_, case.readers))
    standing_in = not case.finished and bool(free_seats(case, actor))
    return not actor.outsider and (
        named or standing_in or bool(tasks_of(case, actor)) or bool(actor.groups & case.reader_groups)
    )
