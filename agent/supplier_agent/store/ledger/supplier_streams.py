"""Finds the suppliers that have to do with accounts."""

from collections.abc import Collection, Iterator
from itertools import groupby

from sqlalchemy import Connection, or_, select

from supplier_agent.domain.approval.events import Entry, Event
from supplier_agent.store.ledger.chain import Row
from supplier_agent.store.ledger.streams import Ledger, ending_of
from supplier_agent.store.schema import IS_DOUBT, events

# A supplier's id is hexadecimal. A range uses the index, and this one holds under any collation.
_SUPPLIERS = events.c.stream.between("supplier/0", "supplier/g")


def ever_doubted(connection: Connection) -> set[str]:
    """List the suppliers whose vendor a sync has ever asked about."""
    return {stream.removeprefix("supplier/") for stream in connection.scalars(select(events.c.stream).where(IS_DOUBT))}


def suppliers_with(
    connection: Connection, ledger: Ledger, *kinds: type[Event], without: Collection[type[Event]] = ()
) -> Iterator[tuple[str, list[Entry]]]:
    """Yield the id and the verified chain of each supplier that has one of these events, from one query.

    The events in `without` are left out of a sound chain, which saves checking their signatures.
    """
    left_out = {kind.__name__ for kind in without}
    wanted = select(events.c.stream).where(_SUPPLIERS, or_(*(events.c.body.like(ending_of(kind)) for kind in kinds)))
    query = select(events.c.stream, *(events.c[name] for name in Row._fields)).where(events.c.stream.in_(wanted))
    rows = connection.execute(query.order_by(events.c.stream, events.c.seq)).all()
    for stream, own in groupby(rows, key=lambda row: row.stream):
        stored = [Row(*row[1:]) for row in own]
        chain = ledger.keyring.select(stream, stored, left_out) if left_out else ledger.keyring.verify(stream, stored)
        yield stream.removeprefix("supplier/"), ledger.whole(connection, stream) if chain.fault else chain.entries
