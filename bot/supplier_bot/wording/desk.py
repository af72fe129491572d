"""What every door says of an admin's corrections."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.rules.assessment import Step
from supplier_bot.wording.labels import Names, by_id, group_in_words
from supplier_bot.wording.refusals import refusal_in_words

if TYPE_CHECKING:
    from supplier_agent.service.desk import Handed

_THINGS = {"request": "open request", "approval": "approval", "supplier": "imported supplier", "step": "step"}


def tell_correction(then: Case, event: e.Mended, who: str, name: Names) -> tuple[str, str]:
    """Words a correction for the history. `then` is the request as it stood before it."""
    reason = f"Reason: {event.reason}"
    again = " It is assessed again." + (" Earlier approvals are void." if then.approvals else "")
    match event:
        case e.Recoded():
            change = f"Department: {event.was or 'none'} → {event.department}"
            return f"Recoded by {who}.{'' if then.record else again}", f"{change}\n{reason}"
        case e.OwnerChanged():
            change = f"The owner was changed from {name(event.was)} to {name(event.owner)}"
            return f"{change} by {who}.{again if event.again else ''}", reason
        case e.Reassigned():
            groups = (group for step in then.steps if step.key == event.step for group in step.groups)
            was = " or ".join(map(group_in_words, groups))
            return f"A step was reassigned to {name(event.to)} by {who}.", f"It was for {was}.\n{reason}"
    return f"The approval was cancelled by {who}.", reason


def reassigned(case: Case, step: Step, name: Names = by_id) -> str:
    """Gives the words that follow a step's groups, if an admin gave it to someone."""
    people = [name(made.decision.to) for made in case.reassignments if made.decision.step == step.key]
    return f" (reassigned to {' and '.join(people)})" if people else ""


def handed_in_words(handed: "Handed", name: Names = by_id) -> str:
    thing = f"{handed.id}, {handed.supplier_name} ({_THINGS[handed.what]})"
    if handed.refusal:
        return f"{thing}: not handed over. {refusal_in_words(handed.refusal, Case(handed.id), name)}"
    return f"{thing}: handed over."


def hand_over_in_words(handed: list["Handed"]) -> str:
    if not handed:
        return "Nothing was handed over: that person owns nothing, and no step waits for them by name."
    return f"{sum(not each.refusal for each in handed)} of {len(handed)} handed over."


def hand_over_json(handed: list["Handed"]) -> dict[str, Any]:
    items = [asdict(each) | {"text": handed_in_words(each)} for each in handed]
    return {"ok": not any(each.refusal for each in handed), "items": items}
