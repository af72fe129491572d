"""Whether an approver had authority at the moment of their act, by the ledger alone."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.authority import is_free, is_party
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.domain.rules.rulebook import Rulebook

PersonStream = Callable[[str], Sequence[e.Entry]]


def faults_of(case: Case, entry: e.Entry, act: e.Act, book: Rulebook, stream_of: PersonStream) -> Iterator[str]:
    """Say why the person was not entitled to the act, if so. `case` is the request as it stood just before."""
    people = [Actor(person, entry.door) for person in (entry.actor, act.on_behalf_of) if person]
    if case.finished:
        yield "the request was already closed"
    if act.digest != case.digest:
        yield "it answered a card that was no longer current"
    for person in people:
        principals = [Actor(name, entry.door) for name in _principals(stream_of(person.id), person, entry.at)]
        if is_party(case, person):
            yield f"{person.id} is a party to the request"
        if any(is_party(case, principal) for principal in principals):
            yield f"{person.id} was standing in for a party to the request"
        if person is people[0] and act.on_behalf_of and not any(p.is_(act.on_behalf_of) for p in principals):
            yield f"no delegation from {act.on_behalf_of} was in force"
    if (step := next((step for step in case.open_steps if step.key == act.step), None)) is None:
        yield f"the step {act.step} was not open"
        return
    if act.group not in {*step.groups, *book.fallback, *book.reminders.escalate_to} & set(case.groups_for(step)):
        yield f"{act.group} could not decide the step {act.step}"
    elif (named := others_named(case, act, people[-1])) is not None and not any("@" in name for name in named):
        yield f"{people[-1].id} was not named as {act.group}"
    if isinstance(act, e.Approved):
        yield from _approval_faults(case, step, act, people)


def others_named(case: Case, act: e.Act, holder: Actor) -> tuple[str, ...] | None:
    """Name those who held the act's role, such as the manager's, if the holder is not among them."""
    named = case.context.people.get(act.group)
    return None if named is None or act.group in case.context.groups or any(map(holder.is_, named)) else named


def _approval_faults(case: Case, step: Step, act: e.Approved, people: Sequence[Actor]) -> Iterator[str]:
    if case.gate_status in ("BLOCKED", "NEEDS_INFO"):
        yield f"the request was {case.gate_status}, so nobody could approve it"
    if not is_free(case, step, *people):
        yield "one person filled two roles"
    if step.kind == "exception" and not (act.comment and act.until):
        yield "the exception has no reason or no expiry"


def _principals(stream: Sequence[e.Entry], person: Actor, at: datetime) -> list[str]:
    """Find those for whom the person stood in at that time."""
    standing: dict[str, e.Delegated] = {}
    for event in (entry.event for entry in stream if entry.at <= at):
        if isinstance(event, e.Delegated):
            standing[event.principal.casefold()] = event
        elif isinstance(event, e.Undelegated):
            standing.pop(event.principal.casefold(), None)
    return [d.principal for d in standing.values() if person.is_(d.delegate) and d.starts <= at < d.ends]
