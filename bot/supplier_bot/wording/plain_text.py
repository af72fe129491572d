"""Requests and suppliers as plain text."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.supplier_questions import forwards
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.text.money import show_amount
from supplier_bot.wording.findings import author
from supplier_bot.wording.history import history
from supplier_bot.wording.labels import (
    GATE_WORDS,
    dates_in_words,
    forward_in_words,
    risk_in_words,
    spend_in_words,
    step_in_words,
    still_needed,
)
from supplier_bot.wording.payables import requests as accounts
from supplier_bot.wording.remedies import conversation, guide, questions, situation
from supplier_bot.wording.standing import caveats, lapse, listed_status
from supplier_bot.wording.tasks import follow_up_in_words, next_steps, step_deadline

if TYPE_CHECKING:
    from supplier_agent.register.suppliers import Supplier

NO_REGISTER = "There is no store here, so the supplier's history, suspension and sanctions screening were not read."


def assessment_text(assessment: Assessment, *, every_rule: bool = False) -> str:
    """Gives the outcome, with the rules that apply or with every rule."""
    shown = [check for check in assessment.checks if every_rule or check.fired or check.confirmation]
    lines = [f"Assessed: {GATE_WORDS[assessment.gate_status]}."]
    for check in shown:
        result = f"{check.message} {check.fix}".strip() if check.fired else "Passed."
        if check.confirmation:
            result = f"Confirmed by {check.confirmation.by[0]} until {check.confirmation.until}."
        lines.append(f"  {check.cited(check.name)}: {result}")
    if others := len(assessment.checks) - len(shown):
        lines.append(f"  Rules that do not apply: {others}.")
    lines += [f"  {risk_in_words(assessment.risk)}"] if assessment.risk and assessment.risk.level != "green" else []
    lines += [f"  Warning: {flag.text}" for flag in assessment.flags]
    if assessment.steps and not assessment.blocks:
        lines.append(f"Who decides: {', and '.join(map(step_in_words, assessment.steps))}")
    if assessment.follow_ups and not assessment.blocks:
        lines.append(f"After approval: {'; '.join(map(follow_up_in_words, assessment.follow_ups))}")
    return "\n".join([*lines, f"Deciding policies: {', '.join(assessment.policy_ids) or 'none'}"])


def case_text(case: Case, status: str, *, every_rule: bool = False) -> str:
    parts = [f"{case.id}: {status}" + (f"\n{case.supplier_name}, {spend_in_words(case)}" if case.answers else "")]
    if dates_in_words(case):
        parts.append(dates_in_words(case))
    if lapse(case):
        parts.append(lapse(case))
    if case.halted:
        parts.append(f"The ledger failed verification: {case.halted}. Restore the database from a backup.")
    if case.is_details:
        return "\n\n".join([*parts, "\n".join(accounts.summary(case)), _history_text(case)])
    if case.assessed:
        parts.append(assessment_text(case.assessed.assessment, every_rule=every_rule))
    if case.drafted and (case.drafted.draft.model or every_rule):  # A template only repeats the rules.
        parts.append(f"{case.drafted.draft.rationale}\n{author(case.drafted.draft)}")
    if case.status == "PENDING" and case.pause:
        parts.append(situation(case))
    elif case.status == "PENDING":
        parts += [situation(case)] if conversation(case) else []
        parts.append(
            f"Waiting for: {', and '.join(still_needed(case, step) for step in case.open_steps) or 'the last checks'}"
        )
        parts += filter(None, [step_deadline(case)])
    elif case.status == "NEEDS_INFO":
        parts.append(f"Waiting for the requester: {questions(case)}")
        parts += [forward_in_words(sent) for sent in forwards(case).values() if sent.current]
    elif case.status in ("BLOCKED", "REJECTED_BY_HUMAN") and guide(case):
        parts.append(guide(case))
    elif next_steps(case) and not lapse(case):
        heading = "Tasks:\n  " if case.tasks else "Next step: "
        parts.append(heading + "\n  ".join(next_steps(case)))
    return "\n\n".join([*parts, _history_text(case)]).strip()


def _history_text(case: Case) -> str:
    return "\n".join(
        f"{line.at:%Y-%m-%d %H:%M} UTC  {line.words} {line.detail}".strip().replace("\n", "\n    ")
        for line in history(case)
    )


def list_text(rows: Sequence[Mapping[str, Any]]) -> str:
    width = max((len(row["request_id"]) for row in rows), default=0)
    lines = (
        f"{row['request_id']:<{width}}  {row['submitted_at'][:10]}  {listed_status(row):<22}  "
        f"{show_amount(row['annual_spend'], row['currency']):>16}  {row['supplier_name']}"
        for row in rows
    )
    return "\n".join(lines) or "There are no requests."


def supplier_text(supplier: "Supplier", paid: str = "") -> str:
    lines = [f"{supplier.name}: {supplier.standing}. {supplier.suspended}".strip()]
    lines += [
        f"  {row.request_id}, until {row.ends_on or 'no set date'}, owner {row.owner}: {row.purpose or 'no purpose'}"
        + caveats(supplier, row)
        for row in supplier.approvals
    ]
    if old := supplier.imported:
        terms = f"until {old.ends_on or 'no set date'}, owner {old.owner or 'none'}"
        lines.append(f"  {old.request_id}, {terms}: imported, and not approved here")
    if paid:
        lines.append(f"  {paid}")
    return "\n".join(lines)
