"""Leads a first visitor of the demo through one approval."""

from supplier_agent.store.database import Database
from supplier_agent.store.derived.request_list import list_requests

_SEND = 'Step 1 of 3. As Rita, send: /supplier-request supplier="Northstar Analytics" spend=75k data=no security=no '
_BEGIN = {
    "starter": f"{_SEND}sanctions=clear\nOr send /supplier-request alone, and fill in the form.",
    "full": f"{_SEND}sanctions=clear department=Sales within_budget=yes renewal_notice_days=60",
}
_DECIDE = {
    "starter": "Step 2 of 3. Under “Acting as”, choose Dana, and press Approve. Omar and Gus would be refused.",
    "full": "Step 2 of 3. Under “Acting as”, choose whom the card waits for, and decide. Home lists each one's work.",
}
_AFTER = {
    "NEEDS_INFO": "The request waits for an answer. Act as its requester, and open the direct messages.",
    "BLOCKED": "The rules block this request, and its card says why. Act as its requester, and amend it.",
}


def next_step(database: Database, pack: str) -> str:
    """Says what to do next, going by the newest request. Once that is approved, `paying` leads on."""
    newest = list_requests(database, 1)
    status = newest[0]["status"] if newest else ""
    if status in ("ASSESSING", "PENDING"):
        return _DECIDE[pack]
    return _AFTER.get(status, _BEGIN[pack])
