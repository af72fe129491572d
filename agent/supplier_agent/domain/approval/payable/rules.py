"""The fixed route of a request for an account, and the checks that `record` and replay share. No pack changes them."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.payable.history import History
from supplier_agent.domain.approval.people import PAYABLES
from supplier_agent.domain.rules.assessment import Assessment, Check, Draft, Flag, Step
from supplier_agent.text.errors import LedgerError
from supplier_agent.text.redaction import without_accounts

CALL_BACK = Step(kind="confirm", stage=1, groups=(PAYABLES,))
SECOND_PERSON = Step(kind="approve", stage=2, groups=(PAYABLES,))
_DUTIES = {
    CALL_BACK: ("Call-back", "Call the number that was on file before, and have the supplier read out the account."),
    SECOND_PERSON: ("Second person", "Someone who neither entered the details nor made the call must approve."),
}
_NUMBER = re.compile(r"\d(?:[\s().+/-]{0,3}\d){3,}")
_DATE = re.compile(r"(?:19|20)\d\d-[01]\d-[0-3]\d")
_ADDRESS = re.compile(r"(?<![^\s@])[^\s@]+@[^\s@]+")


def without_values(words: str) -> str:
    """Takes numbers and mail addresses out of a person's own words, since the ledger can never forget them."""
    words = _NUMBER.sub(lambda found: found[0] if _DATE.fullmatch(found[0]) else "[number]", without_accounts(words))
    return _ADDRESS.sub("[address]", words)


def assessment_of(findings: Sequence[e.DetailsFlag]) -> Assessment:
    blocks = [
        Check(policy_id="", name="Supplier's details", effect="block", fired=True, facts=(), message=flag.text)
        for flag in findings
        if flag.blocks
    ]
    duties = [
        Check(policy_id="", name=name, effect=step.kind, fired=True, facts=(), message=words, step=step.key)
        for step, (name, words) in _DUTIES.items()
    ]
    return Assessment(
        gate_status="BLOCKED" if blocks else "HUMAN_REVIEW_REQUIRED",
        checks=(*blocks, *duties),
        steps=tuple(_DUTIES),
        policy_ids=(),
        flags=tuple(Flag(kind="details", text=flag.text) for flag in findings if not flag.blocks),
    )


def draft_of(checked: e.DetailsAssessed) -> e.Drafted:
    words = "This is the supplier's first account." if checked.first else "This changes the supplier's account."
    draft = Draft(recommendation="REVIEW", rationale=words, cited_policy_ids=())
    return e.Drafted(draft=draft, retrieved=(), found_by_search=())


def assessment_faults(checked: e.Assessed) -> Iterator[str]:
    if not isinstance(checked, e.DetailsAssessed):
        yield "it was assessed as a purchase"
        return
    again, stored = assessment_of(checked.findings), checked.assessment
    if (again.gate_status, again.steps) != (stored.gate_status, stored.steps):
        yield "the route is not the call-back and a second person"


def signing_faults(case: Case) -> Iterator[str]:
    """Says why the account may not be recorded, if it may not."""
    checked, given, call = case.checked, case.submission, case.call_back
    if not (checked and given) or case.finished or case.digest != case.content_digest:
        yield "the review does not match the stored request"
        return
    yield from assessment_faults(checked)
    if case.gate_status == "BLOCKED":
        yield "the details are blocked"
    signed = [approval.decision for approval in case.approvals]
    if call is None or [each.step for each in signed] != [CALL_BACK.key, SECOND_PERSON.key]:
        yield "the call-back or the second approval is missing"
        return
    if not checked.phone or call.decision.called != checked.phone:
        yield "the call-back did not go to the number that was on file"
    for each in signed:
        bound = isinstance(each, e.DetailsApproved) and each.account == given.account
        if not bound or each.digest != case.digest:
            yield "a signature is for other details"
        if each.group != PAYABLES:
            yield "someone outside payables signed"
    callers, approvers = (approval.people for approval in case.approvals)
    if callers & approvers:
        yield "one person filled two roles"
    if (callers | approvers) & {person.casefold() for person in case.barred}:
        yield "someone signed who entered the details, gave the number, or requested or owned the supplier"


def make_account_record(case: Case, now: datetime) -> e.DetailsRecorded:
    """Checks everything again, and makes the record. The first failed check raises."""
    for fault in signing_faults(case):
        raise LedgerError(fault)
    assert case.checked and case.submission
    return e.DetailsRecorded(
        supplier_id=case.submission.supplier_id,
        account=case.submission.account,
        called_by=case.approvals[0].by,
        approved_by=case.approvals[1].by,
        payable_from=now + timedelta(hours=case.checked.cooling_off_hours),
        first=case.checked.first,
    )


def record_faults(case: Case, record: e.DetailsRecorded, history: History) -> Iterator[str]:
    """Says why a stored record does not follow from the events before it, or from its supplier's stream."""
    if faults := list(signing_faults(case)):
        yield from faults
        return
    assert case.submission
    earliest = make_account_record(case, case.submission.at)
    if record.payable_from < earliest.payable_from:
        yield "the account was made payable before its cooling-off ended"
    if record != earliest.model_copy(update={"payable_from": record.payable_from}):
        yield "the record does not follow from the events"
    kept = [account for account in history.accounts if account.request_id == case.id]
    if [(each.commitments, each.payable_from) for each in kept] != [(case.submission.commitments, record.payable_from)]:
        yield "the supplier's stream does not hold the account as it was recorded"
    elif record.first and history.accounts[0] is not kept[0]:
        yield "it was taken for a first account, but the supplier had one before"
