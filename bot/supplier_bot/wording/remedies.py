"""What a requester can do about a request that is held or refused."""

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.rules.required_documents import ATTACHMENTS
from supplier_bot.wording.actions import VERDICT_LINES


def fixes(case: Case) -> str:
    blocks = case.assessed.assessment.blocks if case.assessed else []
    return "\n".join(f"• {check.cited(f'{check.message} {check.fix}')}" for check in blocks)


def questions(case: Case) -> str:
    if case.question:
        return case.question.decision.comment
    worded = case.drafted.draft.question if case.drafted else ""
    asked: dict[str, str] = {}
    for check in case.asks:  # One question for each field, and one for each document.
        asked.setdefault(
            check.message if check.asks == ATTACHMENTS else check.asks,
            check.message if asked else worded or check.message,
        )
    return "\n".join(asked.values())


def guide(case: Case) -> str:
    """Words what may be forwarded to the supplier: it names no approver, comment or other request."""
    checks = case.assessed.assessment.checks if case.assessed else ()
    failed = [c for c in checks if c.fired and c.policy_id and not c.error and c.effect in ("block", "exception")]
    if case.rejection:
        failed += [check for check in case.checks_of(case.rejection.decision.step) if check.effect == "confirm"]
    if not (failed := [check for check in failed if not check.internal]):
        return ""
    points = [
        f"{number}. {check.name}. {check.message}\nWhat would satisfy it: {check.fix or 'Meet this requirement.'}"
        for number, check in enumerate(failed, 1)
    ]
    return "\n\n".join([f"Before we can approve {case.supplier_name} as a supplier, these must be settled:", *points])


def situation(case: Case) -> str:
    """Says why a request stands where it does, in the words of whoever put it there."""
    if case.rejection:
        return f"Reason: {case.rejection.decision.comment or 'none was given.'}"
    if case.status == "NEEDS_INFO":
        return f"Asked: {questions(case)}"
    if pause := case.pause:
        return f"{VERDICT_LINES[type(pause.decision)].format(who='an approver')} {pause.decision.comment}"
    return f"To unblock it:\n{fixes(case)}" if case.status == "BLOCKED" else ""
