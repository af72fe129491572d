"""What a requester can do about a request that is held or refused."""

import re

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.rules.required_documents import ATTACHMENTS
from supplier_agent.text.values import shorten
from supplier_bot.wording.actions import VERDICT_LINES
from supplier_bot.wording.forms import unfit_files
from supplier_bot.wording.labels import reply_in_words
from supplier_bot.wording.standing import lapse

LATEST_LINES = 4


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
    return "\n".join([*unfit_files(case), *asked.values()])


def guide(case: Case) -> str:
    """Words what may be forwarded to the supplier: it names no approver, comment or other request."""
    failed = [c for c in case.checks if c.fired and c.policy_id and not c.error and c.effect in ("block", "exception")]
    if case.rejection:
        failed += [check for check in case.checks_of(case.rejection.decision.step) if check.effect == "confirm"]
    if not (failed := [check for check in failed if not check.internal]):
        return ""
    points = [
        f"{number}. {check.name}. {check.message}\nWhat would satisfy it: {_for_the_supplier(check.fix)}"
        for number, check in enumerate(failed, 1)
    ]
    return "\n\n".join([f"Before we can approve {case.supplier_name} as a supplier, these must be settled:", *points])


def _for_the_supplier(fix: str) -> str:
    """Drops the part of a rule's remedy that only the requester can follow."""
    return re.sub(r"(?i),? (?:and )?(?:then )?amend the request", "", fix) or "Meet this requirement."


def conversation(case: Case) -> list[str]:
    """Lists what was asked and answered about an open request. It is empty until someone has answered."""
    lines: list[str] = []
    notes: set[str] = set()
    waiting = answered = False
    for entry in () if case.finished else case.entries:
        match event := entry.event:
            case e.Asked() | e.Returned():
                lines.append(f"Asked: {event.comment}")
                waiting = True
            case e.SupplierAnswered():
                lines.append(f"The supplier's own note. {reply_in_words(event)}")
                notes.add(event.text)
                answered = True
            case e.Answered():
                lines.append("Answered with that note." if event.text in notes else f"Answered: {event.text}")
                waiting, answered = False, True
            case e.Amended() if waiting:
                lines.append(f"Answered by amending the request. {event.comment}".strip())
                waiting, answered = False, True
            case e.Approved():
                waiting = False
    return lines if answered else []


def situation(case: Case, room: int | None = None, *, blocks: bool = True) -> str:
    """Says where a request stands, after what was asked and answered. In little `room` the latest lines share it."""
    said = conversation(case)
    lines = said if (said and case.question) or (case.status == "BLOCKED" and not blocks) else [*said, hold_up(case)]
    lines = [line for line in lines if line]
    if room and len("\n".join(lines)) > room:
        latest = lines[-LATEST_LINES:]
        lines = [shorten(line, room // len(latest)) for line in latest]
    return "\n".join(lines)


def hold_up(case: Case) -> str:
    """Says why a request stands where it does, in the words of whoever put it there."""
    if case.rejection:
        return f"Reason: {case.rejection.decision.comment or 'none was given.'}"
    if case.status == "NEEDS_INFO":
        return f"Asked: {questions(case)}"
    if pause := case.pause:
        return f"{VERDICT_LINES[type(pause.decision)].format(who='an approver')} {pause.decision.comment}"
    return f"To unblock it:\n{fixes(case)}" if case.status == "BLOCKED" else lapse(case)
