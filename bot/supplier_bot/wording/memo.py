"""The memo on a request that has ended. Every word of it comes from the ledger."""

from supplier_agent.domain.approval.case import Case
from supplier_bot.wording.labels import (
    Names,
    by_id,
    dates_in_words,
    files_in_words,
    risk_in_words,
    signer,
    spend_in_words,
)
from supplier_bot.wording.tasks import next_steps


def decision(case: Case, name: Names = by_id) -> str:
    """States the outcome, in our own words and people's names alone."""
    if case.rejection:
        return (
            f"Rejected by {signer(case.rejection.by, case.rejection.decision, name)} on {case.rejection.entry.at:%F}."
        )
    if case.withdrawal:
        return f"Withdrawn by {name(case.withdrawal.by)} on {case.withdrawal.entry.at:%F}."
    who = ", ".join(dict.fromkeys(signer(approval.by, approval.decision, name) for approval in case.approvals))
    return f"Approved by {who or 'the rules'} on {case.record.approved_at[:10]}." if case.record else ""


def memo(case: Case) -> dict[str, list[str]]:
    """Gives the rest of the memo, under its headings."""
    record, assessment = case.record, case.assessed.assessment if case.assessed else None
    summary = [f"{case.supplier_name}, {spend_in_words(case)}.", str(case.answers.get("purpose", ""))[:400]]
    findings = []
    if assessment:
        findings += [risk_in_words(assessment.risk)] if assessment.risk and assessment.risk.level != "green" else []
        fired = [check for check in assessment.checks if check.fired and not (record and check.effect == "exception")]
        findings += [check.cited(f"{check.name}: {check.finding(case.facts)}") for check in fired]
        findings += [flag.text for flag in assessment.flags] + files_in_words(case)
    ending = case.rejection or case.withdrawal
    findings += [f"Reason given: {ending.decision.comment}"] if ending and ending.decision.comment else []
    accepted = record.exceptions if record else ()
    steps = ["Do not buy from this supplier on this request. It can be submitted again with changes."]
    if case.rejection and case.context.screening.matches:
        steps = ["Do not buy from or pay this supplier. Ask compliance what else the possible match requires."]
    if record:
        lasts = record.ends_on and f"The approval lasts until {record.ends_on}."
        steps = [*next_steps(case), dates_in_words(case) or lasts]
    sections = {
        "Summary": summary,
        "Findings": findings or ["None."],
        "Exceptions": [f"{e.name}: {e.departure} Accepted until {e.until}: {e.reason}" for e in accepted] or ["None."],
        "Next steps": steps,
    }
    return {heading: list(filter(None, lines)) for heading, lines in sections.items()}


def memo_text(case: Case) -> str:
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in memo(case).items())
