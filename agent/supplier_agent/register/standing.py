"""Reads how suppliers and their approvals stand today."""

from collections.abc import Collection
from datetime import date

from supplier_agent.domain.approval.events import Reinstated, Suspended
from supplier_agent.domain.approval.imported import supplier_stream
from supplier_agent.domain.approval.standing import Standing
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import lookup
from supplier_agent.text.errors import LedgerError


def suspension(cases: Cases, connection: Connection, supplier_id: str) -> str:
    """Gives the reason for which the supplier is suspended, if it is."""
    events = [entry.event for entry in cases.ledger.whole(connection, supplier_stream(supplier_id))]
    last = next((event for event in reversed(events) if isinstance(event, Suspended | Reinstated)), None)
    return last.reason if isinstance(last, Suspended) else ""


def standings(cases: Cases, request_ids: Collection[str], today: date) -> dict[str, Standing]:
    """Gives the standing of each approval among these requests."""
    found = {}
    with cases.database.read() as connection:
        for request_id, supplier_id, ends_on, replaced_by, cancelled, has_chain in lookup.terms(
            connection, request_ids
        ):
            try:
                reason = suspension(cases, connection, supplier_id) if has_chain else ""
            except LedgerError as error:  # The request stays readable, but nobody can vouch for its supplier.
                reason = str(error)
            ended_on = ends_on if ends_on and ends_on < today.isoformat() else ""
            found[request_id] = Standing(reason, replaced_by or "", ended_on, bool(cancelled))
    return found
