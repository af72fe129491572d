"""Which actions are open now. Each is found by trying its command, so no door can differ from the rules."""

from dataclasses import dataclass
from datetime import date

from supplier_agent.domain.approval import actions as c
from supplier_agent.domain.approval.authority import is_party
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.events import Act, Refused
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.supplier_questions import forwards
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.domain.rules.findings import Attachment, Reading

_WORDS = "Trial"
_FILE = Attachment(name=_WORDS, hash="")


@dataclass(frozen=True)
class Offer:
    action: c.Action
    step: Step | None = None  # The one at which a verdict would be given.
    forward: int | None = None  # The mail that it is about.
    task: int | None = None  # Or the task.


def trial(action: c.Action, case: Case, today: date, forward: int | None = None, task: int | None = None) -> c.Command:
    """Makes the action's command with inputs that cannot be the cause of a refusal."""
    if action.command is c.AttachSigned:
        return c.AttachSigned(_FILE, Reading(name=_WORDS), ())
    if action.command is c.Amend or (action.command is c.Answer and case.asks):  # A rule's question is met by amending.
        return c.Amend(case.revision, case.answers, case.conversions, attachments=(_FILE,))
    given = {"digest": case.digest, "comment": _WORDS, "until": today.isoformat(), "forward": forward}
    given |= {"reference": _WORDS, "task": task}
    return action.build(given, trial=True)


def offers(case: Case, actor: Actor, today: date) -> list[Offer]:
    found = []
    for action in c.ACTIONS.values():
        if action.about == "task":
            found += _for_tasks(action, case, actor, today)
            continue
        for forward in forwards(case) if "forward" in action.inputs else [None]:
            if offer := _try(action, case, actor, today, forward):
                found.append(offer)
    return found


def _for_tasks(action: c.Action, case: Case, actor: Actor, today: date) -> list[Offer]:
    tried = {
        task.number: decide(case, trial(action, case, today, task=task.number), actor, today) for task in case.tasks
    }
    return [Offer(action, task=number) for number, events in tried.items() if not isinstance(events[0], Refused)]


def _try(action: c.Action, case: Case, actor: Actor, today: date, forward: int | None) -> Offer | None:
    if action.command is c.TakeOver:  # It becomes an answer or an amendment.
        sent = forwards(case)[forward or 0]
        return Offer(action, forward=forward) if sent.usable and is_party(case, actor) else None
    event = next(iter(decide(case, trial(action, case, today, forward), actor, today)), None)
    if event is None or isinstance(event, Refused):
        return None
    signed = event.step if isinstance(event, Act) else None
    return Offer(action, next((step for step in case.steps if step.key == signed), None), forward)


def open_verdicts(case: Case, today: date) -> list[c.Action]:
    """Lists the verdicts that anyone could give, for a card that many people see."""
    if case.finished:
        return []
    return [action for action in c.ACTIONS.values() if action.is_verdict and is_open(action.name, case, today)]


def is_open(name: str, case: Case, today: date, forward: int | None = None) -> bool:
    """Says whether anyone could take this action, for a button that does not know who will press it."""
    groups = frozenset({*case.approver_groups, *case.open_groups, "admins"})
    people = [Actor("anyone", "system", groups=groups), Actor(case.requester, "system")]
    if case.question:  # Whoever asked may go on without the answer.
        people.append(Actor(case.question.by, "system", groups=groups))
    return any(_try(c.ACTIONS[name], case, person, today, forward) for person in people)


def open_to_requester(case: Case, today: date) -> list[c.Action]:
    """Lists what the requester can do to the request itself."""
    own = (action for action in c.ACTIONS.values() if action.about == "request")
    return [action for action in own if _try(action, case, Actor(case.requester, "system"), today, None)]
