"""The last checks before an approval is recorded. They trust nothing that ran before them."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import combinations

from supplier_agent.domain.approval.authority import Seat, is_own_doing
from supplier_agent.domain.approval.case import Case, Signature
from supplier_agent.domain.approval.desk.price_cut import outlasting
from supplier_agent.domain.approval.desk.reassigning import assignees
from supplier_agent.domain.approval.events import (
    AcceptedException,
    Approved,
    Assessed,
    Event,
    Notified,
    Recorded,
    TaskGiven,
    stamp,
)
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.period import first_term
from supplier_agent.domain.approval.reminders import last_day
from supplier_agent.domain.rules.assessment import Assessment, Fact, Step
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.text.errors import LedgerError


def judge_again(assessed: Assessed, gate: Gate, facts: Sequence[Fact] | None = None) -> Assessment:
    """Run the gate on a stored assessment's facts, with the flags that were raised then and not today's."""
    return gate.assess(assessed.facts if facts is None else facts, assessed.context, assessed.assessment.flags)


def make_record(case: Case, gate: Gate) -> Recorded:
    """Check the approvals against `gate`, the pinned rules, and make the record. The first failed check raises."""
    assessed = case.assessed
    if assessed is None or case.rejection or case.withdrawal or case.digest != case.content_digest:
        raise LedgerError("the review does not match the stored request")

    again = judge_again(assessed, gate)
    if again.gate_status != case.gate_status or again.gate_status in ("BLOCKED", "NEEDS_INFO"):
        raise LedgerError("the pinned rules do not give the stored result")

    filled = _checked_signatures(case, again.steps, gate.book)
    at = (case.approvals[-1].entry if case.approvals else case.entries[-1]).at
    exceptions = tuple(_exceptions(case, again))
    period = first_term(assessed.facts, gate.book, at.date())
    return Recorded(
        request_id=case.id,
        supplier_name=case.supplier_name,
        status="APPROVED_WITH_EXCEPTION" if exceptions else "APPROVED",
        gate_status=again.gate_status,
        policy_ids=case.cited_policy_ids,
        approved_at=stamp(at),
        approved_by=tuple(dict.fromkeys(signature.by for _, signature in filled)),
        requested_by=case.requester,
        annual_spend_usd=case.annual_spend_usd,
        annual_spend=case.annual_spend,
        total_contract_value=case.total_contract_value,
        currency=case.currency,
        policy_version=assessed.policy_version,
        supplier_id=assessed.context.supplier_id,
        owner=case.owner,
        purpose=str(case.answers.get("purpose", "")),
        starts_on=period.starts_on,
        ends_on=period.ends_on,
        exceptions=exceptions,
        changes=tuple(flag.text for flag in again.flags if flag.kind == "changed"),
        supersedes=case.supersedes,
        confidential=case.confidential,
        next_step=gate.book.next_step,
    )


def _checked_signatures(case: Case, steps: Sequence[Step], book: Rulebook) -> list[tuple[Step, Signature[Approved]]]:
    """Pairs each step with its signatures, and raises unless entitled, different people gave them."""
    filled = [(step, signature) for step in steps for signature in _signatures(case, step, book)]
    if _has_two_roles(case, filled):
        raise LedgerError("one person filled two roles")
    for step, signature in filled:
        holder = Actor(signature.decision.on_behalf_of or signature.by, "system")
        if is_own_doing(case, Seat(step, signature.decision.group, holder), Actor(signature.by, "system")):
            raise LedgerError("someone decided a step that their own change gave them")
    return filled


def _has_two_roles(case: Case, filled: Sequence[tuple[Step, Signature[Approved]]]) -> bool:
    """Says whether anyone signed twice where no rule allows it, or signed although they are a party."""
    for (one, first), (other, second) in combinations(filled, 2):
        if first.people & second.people and (one is other or not (one.repeat or other.repeat)):
            return True
    parties = {party.casefold() for party in case.barred}
    return any(signature.people & (parties | case.vouched_elsewhere(step)) for step, signature in filled)


def follow_ups(case: Case, book: Rulebook, today: date) -> Iterator[Event]:
    """Yield the tasks and notices that are written with the record."""
    for each in case.assessed.assessment.follow_ups if case.assessed else ():
        if each.kind == "notify":
            yield Notified(groups=each.groups, text=each.what)
        else:
            due = last_day(today, each.deadline_days, book.reminders) if each.deadline_days else None
            yield TaskGiven(what=each.what, groups=each.groups, policy_id=each.policy_id, due=due)


def lapsed(case: Case, today: str) -> bool:
    """Tell whether a confirmation or an exception ran out while the request waited."""
    ends = [c.confirmation.until for c in case.checks if c.confirmation] + [a.decision.until for a in case.approvals]
    return any(end and end < today for end in ends)


def entitled_groups(case: Case, step: Step, book: Rulebook) -> set[str]:
    """Gives the groups that the step has, as far as the rules or a proper reassignment could have given them."""
    allowed = {*step.groups, *book.fallback, *book.reminders.escalate_to, *assignees(case, step)}
    return allowed & set(case.groups_for(step))


def _signatures(case: Case, step: Step, book: Rulebook) -> list[Signature[Approved]]:
    entitled, carried = entitled_groups(case, step, book), outlasting(case, book)
    valid = [
        signature
        for signature in case.signed(step.key)
        if signature.decision.group in entitled and (signature.decision.digest == case.digest or signature in carried)
    ]
    if step.kind == "exception":
        valid = [signature for signature in valid if signature.decision.until and signature.decision.comment]
    if len(valid) < step.count:
        raise LedgerError(f"the approval by {' or '.join(step.groups)} is missing")
    return valid


def _exceptions(case: Case, assessment: Assessment) -> Iterator[AcceptedException]:
    for check in assessment.fired("exception"):
        signed = case.signed(check.step)
        yield AcceptedException(
            policy_id=check.policy_id,
            name=check.name,
            departure=check.finding(case.facts),
            accepted_by=tuple(signature.by for signature in signed),
            reason=" ".join(signature.decision.comment for signature in signed),
            until=min(signature.decision.until or "" for signature in signed),
        )
