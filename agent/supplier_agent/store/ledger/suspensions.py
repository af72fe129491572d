"""Finds every supplier that is suspended now."""

from sqlalchemy import Connection, select

from supplier_agent.domain.approval.events import Reinstated, Suspended
from supplier_agent.store.ledger.streams import Ledger, ending_of
from supplier_agent.store.schema import events

# A supplier's id is hexadecimal. A range uses the index, and this one holds under any collation.
_EVER_SUSPENDED = (
    select(events.c.stream)
    .where(events.c.stream.between("supplier/0", "supplier/g"), events.c.body.like(ending_of(Suspended)))
    .distinct()
)


def suspensions(connection: Connection, ledger: Ledger) -> dict[str, str]:
    """Maps the id of each suspended supplier to the admin's reason."""
    reasons = {}
    for stream in connection.scalars(_EVER_SUSPENDED).all():
        told = [entry.event for entry in ledger.whole(connection, stream)]
        last = next((event for event in reversed(told) if isinstance(event, Suspended | Reinstated)), None)
        if isinstance(last, Suspended):
            reasons[stream.removeprefix("supplier/")] = last.reason
    return reasons
