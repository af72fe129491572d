"""What every door says of an approval that no longer holds, and of a supplier's terms."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.suppliers import RegisterRow
from supplier_bot.wording.labels import renewal_in_words

if TYPE_CHECKING:
    from supplier_agent.register.suppliers import Supplier

LAPSES = {"SUSPENDED": "Suspended", "REPLACED": "Replaced", "EXPIRED": "Approval ended", "CANCELLED": "Cancelled"}
STATUS_WORDS = LAPSES | {
    "ASSESSING": "Being assessed",
    "PENDING": "Waiting for a decision",
    "NEEDS_INFO": "Waiting for an answer",
    "BLOCKED": "Blocked",
    "APPROVED_AND_RECORDED": "Approved",
    "REJECTED_BY_HUMAN": "Rejected",
    "WITHDRAWN": "Withdrawn",
    "HALTED": "Halted",
}


def lapse(case: Case) -> str:
    """Says why an approval does not hold today. It is empty if it does."""
    if (standing := case.standing) is None:
        return ""
    return {
        "APPROVED": "",
        "CANCELLED": "An admin cancelled this approval, so do not buy under it.",
        "SUSPENDED": f"The supplier is suspended, so do not buy from it: {standing.suspended}",
        "REPLACED": f"This approval was replaced by {standing.replaced_by}.",
        "EXPIRED": f"This approval ended on {standing.ended_on}.",
    }[standing.state]


def listed_status(row: Mapping[str, Any]) -> str:
    """Gives the few words that a list has room for."""
    return STATUS_WORDS[row["standing"] if row["standing"] in LAPSES else row["status"]]


def caveats(supplier: Supplier, approval: RegisterRow) -> str:
    """Gives the sentences that follow an approval's terms in a look-up."""
    said = renewal_in_words(approval.renews_months)
    if (approval.starts_on or "") > supplier.today.isoformat():
        said = f" It starts on {approval.starts_on}.{said}"
    said += " It is confidential." if approval.confidential else ""
    if last := supplier.exception_ends.get(approval.request_id):
        said += f" An exception {'ended' if last < supplier.today.isoformat() else 'ends'} on {last}."
    return said
