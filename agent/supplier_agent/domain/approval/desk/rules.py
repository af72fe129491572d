"""Answers an admin's correction with its events, or with the reason for refusing it."""

from supplier_agent.domain.approval import actions as c
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.authority import is_barred, is_free
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.desk.reassigning import stays_in_group, step_named
from supplier_agent.domain.approval.people import Actor
from supplier_agent.text.values import clean_text

Result = e.Event | e.RefusalReason


def mend(command: c.Mend, case: Case, admin: Actor) -> list[e.Event] | e.RefusalReason:
    if fault := _why_closed(command, case, admin):
        return fault
    reason = clean_text(command.comment, c.MAX_COMMENT_CHARS)
    if not reason:
        return "needs_reason"
    result = e.Mended(reason=reason) if command.trial else _event(command, case, admin, reason)
    if isinstance(result, str):
        return result
    return [result] if case.record else [e.Barred(people=(admin.id,)), result]


def picks_self(admin: Actor, person: Actor) -> bool:
    """Says whether the person is the admin, stands in for them, or has them as a delegate."""
    return any(each.is_(admin.id) for each in (person, *person.principals)) or any(
        person.is_(away.id) for away in admin.principals
    )


def _why_closed(command: c.Mend, case: Case, admin: Actor) -> e.RefusalReason | None:
    """Says why this admin may not make this kind of correction now, whatever they type."""
    if "admins" not in admin.groups:
        return "unchecked" if admin.unchecked else "not_admin"
    if case.cancelled:
        return "cancelled"
    if case.rejection or case.withdrawal or (case.record and isinstance(command, c.Reassign)):
        return "already_decided"
    if isinstance(command, c.Cancel):
        return None if case.record else "not_cancellable"
    if is_barred(case, admin) and not (case.record and isinstance(command, c.ChangeOwner)):
        return "own_correction"
    if case.fully_approved and not case.record:
        return "not_ready"
    if isinstance(command, c.Reassign) and not case.digest:
        return "not_ready"
    if isinstance(command, c.Reassign) and (case.gate_status == "BLOCKED" or not case.unfilled_steps):
        return "no_step"
    return None


def _event(command: c.Mend, case: Case, admin: Actor, reason: str) -> Result:
    match command:
        case c.Recode(department=""):
            return "no_department"
        case c.Recode() if command.department == case.department:
            return "unchanged"
        case c.Recode():
            return e.Recoded(department=command.department, was=case.department, reason=reason)
        case c.Cancel():
            return "in_use" if command.in_use else e.Cancelled(reason=reason)
        case c.Pick(person=Actor() as person) if picks_self(admin, person):
            return "picks_self"
        case c.ChangeOwner(person=Actor() as person):
            return _change_owner(case, person, reason)
        case c.Reassign(person=Actor() as person):
            return _reassign(case, command.step, person, reason)
    return "unchecked"  # The person was not looked up.


def _change_owner(case: Case, person: Actor, reason: str) -> Result:
    if person.is_(case.owner):
        return "unchanged"
    signers = [name for each in case.approvals for name in (each.by, each.decision.on_behalf_of)]
    signers += [name for check in case.checks if check.confirmation for name in check.confirmation.by]
    by_manager = any("manager" in step.groups for step in case.steps)
    changes_route = not case.digest or by_manager or any(map(person.is_, signers))
    return e.OwnerChanged(owner=person.id, was=case.owner, again=changes_route and not case.record, reason=reason)


def _reassign(case: Case, typed: str, person: Actor, reason: str) -> Result:
    if (step := step_named(case, typed)) is None:
        return "no_step"
    if is_barred(case, person):
        return "picks_party"
    if not is_free(case, step, person):
        return "picks_signer"
    if [person.is_(name) for name in case.named_for(step)] == [True]:
        return "unchanged"
    if not stays_in_group(step):
        return e.Reassigned(step=step.key, to=person.id, reason=reason)
    if group := min(person.groups.intersection(step.groups), default=""):
        return e.Reassigned(step=step.key, to=person.id, group=group, reason=reason)
    return "picks_outside_group"
