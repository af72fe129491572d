"""What each event does to a request's state."""

from collections.abc import Iterable
from dataclasses import replace

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case, Signature, Turn
from supplier_agent.domain.approval.people import assignee_group
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.domain.rules.assessment import Confirmation


def fold(request_id: str, entries: Iterable[e.Entry]) -> Case:
    case = Case(request_id)
    for entry in entries:
        apply(case, entry)
    return case


def apply(case: Case, entry: e.Entry) -> None:
    case.entries.append(entry)
    event = entry.event
    before = replace(case) if isinstance(event, e.Amended) else None
    _take_in(case, entry)
    match event:
        case e.Submitted():
            case.requester, case.supersedes, case.basis = entry.actor, event.supersedes, [entry.hash]
            case.owners = [case.owner]
        case e.Mended():
            _mend(case, entry)
        case e.Amended() | e.Reopened() | e.Corrected():
            _start_again(case, entry)
            case.before = before
        case e.Carried() if case.before:
            _carry(case, case.before, event)
        case e.Distinguished():
            case.distinct_from.update(event.supplier_ids)
            _start_again(case, entry)
        case e.Investigated():
            case.investigated = event
            case.basis.append(entry.hash)
        case e.Assessed():
            _assess(case, event)
            case.basis.append(entry.hash)
        case e.Recounted():
            case.recounted = event.totals
        case e.Drafted():
            case.drafted = event
            case.basis.append(entry.hash)
        case e.ReviewRequested():
            case.digest, case.turn.since = event.digest, entry.at
        case e.Approved():
            _approve(case, Signature(entry.actor, event, entry))
        case e.Asked() | e.Returned():
            case.question = Signature(entry.actor, event, entry)
        case e.Answered():
            case.question, case.turn = None, Turn(case.turn.number + 1, entry.at)
        case _:
            _wait(case, entry)


def _take_in(case: Case, entry: e.Entry) -> None:
    """Takes what several kinds of event share: who acted, the answers, and the details."""
    event = entry.event
    if isinstance(event, e.Act):
        case.approvers.add(entry.actor)
    if isinstance(event, e.Submitted | e.Amended):
        case.answers, case.conversions, case.attachments = event.answers, event.conversions, event.attachments
        case.revision += 1
    if isinstance(event, e.Amended) and event.supersedes is not None:
        case.supersedes = event.supersedes or None
    if isinstance(event, e.DetailsGiven):
        case.submission = event
        case.editors += filter(None, (entry.actor, event.entered_by))


def _wait(case: Case, entry: e.Entry) -> None:
    """Applies what happens while a step waits: who may fill it, who is called, and by when."""
    match event := entry.event:
        case e.Rerouted():
            case.reroutes.append(event)
            case.approver_groups.update(event.groups)
        case e.RoleMoved():
            _move(case, event)
        case e.Stalled():
            case.turn.stalled = event.steps
        case e.Called():
            case.called.update(dict.fromkeys(event.people, entry.seq))
            for person in event.people:
                case.turn.calls.setdefault(person, []).append((entry.at, event.why))
        case e.Released():
            for person in event.people:
                case.called.pop(person, None)
                case.turn.calls.pop(person, None)
        case e.DeadlineSet():
            case.turn.due[event.step] = event.due
        case e.DeadlineMissed() if event.step:
            case.turn.overdue.add(event.step)
        case _:
            _end(case, entry)


def _end(case: Case, entry: e.Entry) -> None:
    match event := entry.event:
        case e.Rejected():
            case.rejection = Signature(entry.actor, event, entry)
        case e.Withdrawn():
            case.withdrawal = Signature(entry.actor, event, entry)
        case e.Recorded():
            case.record = event
        case e.DetailsRecorded():
            case.account_record = event
        case e.DetailsStopped():
            case.stop = Signature(entry.actor, event, entry)
            if not case.finished:
                case.withdrawal = Signature(entry.actor, e.Withdrawn(comment=event.reason), entry)
        case e.Halted():
            case.halted = event.reason
        case _:
            _follow_up(case, entry)


def _follow_up(case: Case, entry: e.Entry) -> None:
    match event := entry.event:
        case e.TaskGiven():
            number = len(case.tasks) + 1
            case.tasks.append(Task(number, event.what, event.groups, entry.at, event.due, event.policy_id))
            case.approvers.update(case.named_in(event.groups))
        case e.TaskCalled():
            for person in event.people:
                case.tasks[event.task - 1].calls.setdefault(person, []).append((entry.at, event.why))
        case e.DeadlineMissed():
            case.tasks[event.task - 1].missed = True
        case e.TaskClosed():
            task = case.tasks[event.task - 1]
            task.reference, task.closed_by, task.closed_at = event.reference, entry.actor, entry.at
            case.approvers.add(entry.actor)


def _mend(case: Case, entry: e.Entry) -> None:
    match event := entry.event:
        case e.Recoded():
            case.answers = case.answers | {"department": event.department}
            if not case.finished:
                _start_again(case, entry)
        case e.OwnerChanged():
            case.owners.append(event.owner)
            if event.again:
                _start_again(case, entry)
        case e.Reassigned():
            _reassign(case, Signature(entry.actor, event, entry))
        case e.Cancelled():
            case.cancellation = Signature(entry.actor, event, entry)
            for task in case.open_tasks:
                task.void = True


def _reassign(case: Case, made: Signature[e.Reassigned]) -> None:
    key, person = made.decision.step, made.decision.to
    if any(step.key == key and step.count == 1 for step in case.steps):
        case.reroutes = [each for each in case.reroutes if each.step != key]
        case.reassignments = [each for each in case.reassignments if each.decision.step != key]
    case.reassignments.append(made)
    case.approvers.add(person)
    people = case.context.people | {assignee_group(person): (person,)}
    case.context = case.context.model_copy(update={"people": people})


def _carry(case: Case, before: Case, event: e.Carried) -> None:
    """Takes over approvals, with what entitled those who gave them."""
    for made in before.reassignments:
        _reassign(case, made)
    case.reroutes = list(before.reroutes)
    case.approvals = [each for each in before.approvals if each.entry.seq in event.approvals]


def _start_again(case: Case, entry: e.Entry) -> None:
    case.reassignments, case.before = [], None
    case.investigated = case.assessed = case.drafted = case.digest = case.question = None
    case.basis, case.approvals, case.reroutes, case.called = [entry.hash], [], [], {}
    case.recounted = ()
    case.turn = Turn(case.turn.number + 1)


def _assess(case: Case, event: e.Assessed) -> None:
    case.assessed, case.context = event, event.context
    case.approver_groups.update(group for step in case.steps for group in step.groups)
    case.approvers.update(person for step in case.steps for person in case.named_for(step))
    # A misread term may cause a block, which directors can lift. A confidential one reaches them only to agree.
    correctable = not case.confidential and any(reading.kind == "contract" for reading in case.readings)
    if event.assessment.blocks and (correctable or any(kept.step is None for kept in event.context.kept)):
        case.approver_groups.add("directors")
    blocking = {name for check in event.assessment.blocks for name in check.facts}
    case.blocked_on |= {fact.name: fact for fact in reversed(event.facts) if fact.name in blocking}


def _move(case: Case, event: e.RoleMoved) -> None:
    """Gives a role to other people. A step that nobody has signed comes back from the fallback."""
    case.context = case.context.model_copy(update={"people": case.context.people | {event.role: event.people}})
    case.approvers.update(event.people)
    back = {step.key for step in case.steps if event.role in step.groups and not case.signed(step.key)}
    case.reroutes = [each for each in case.reroutes if each.reason != "nobody_eligible" or each.step not in back]


def _approve(case: Case, signature: Signature[e.Approved]) -> None:
    stage, key = case.stage, signature.decision.step
    case.approvals.append(signature)
    case.question = None
    if case.stage != stage:
        case.turn = Turn(case.turn.number + 1, signature.entry.at)
    for step in (step for step in case.steps if step.key == key and step not in case.open_steps):
        signed = case.signed(key)
        by = tuple(person for s in signed for person in (s.by, s.decision.on_behalf_of) if person)
        until = min(s.decision.until or "" for s in signed)
        given = [
            Confirmation(claim=check.claim, until=until, by=by, request_id=case.id, details=case.details)
            for check in case.checks_of(key)
            # The word of a fallback group serves this revision only.
            if check.claim and all(s.decision.group in check.claim.groups for s in signed)
        ]
        case.confirmations += given
        case.confirmed_at += [(step, confirmation) for confirmation in given]
