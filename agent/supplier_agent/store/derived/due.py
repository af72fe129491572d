"""The agreements that fall due for one reader, a page at a time, from their noted deadlines."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from sqlalchemy import func, or_, select, true

from supplier_agent.domain.approval.people import READERS, Actor
from supplier_agent.domain.approval.suppliers import APPROVED, IMPORTED
from supplier_agent.store.database import Database
from supplier_agent.store.derived.deadlines import successor, to_list
from supplier_agent.store.derived.listing import Filter, readable_by
from supplier_agent.store.derived.lookup import among_requests
from supplier_agent.store.derived.register import runs_on
from supplier_agent.store.schema import deadlines, register

_c = register.c


def unnoted(database: Database, today: date) -> Iterator[str]:
    """Yield the running agreements whose deadlines were never noted, or have changed since."""
    return to_list(database, today, date.min)  # Every noted deadline is later than that.


def due_within(
    database: Database, reader: Actor, today: date, days: tuple[date, date], skip: int, limit: int
) -> list[str]:
    """List the running agreements that nothing renews, and whose first deadline is within these days."""
    query = select(_c.request_id).join(deadlines, deadlines.c.request_id == _c.request_id)
    query = query.where(deadlines.c.first_on.between(days[0].isoformat(), days[1].isoformat()), _read_by(reader))
    query = query.where(_c.status.in_([APPROVED, IMPORTED]), runs_on(today.isoformat()))
    with database.read() as connection:
        ids = connection.scalars(query.order_by(deadlines.c.first_on, _c.request_id)).all()
        return list(islice((each for each in ids if not successor(connection, each)), skip, skip + limit))


def _read_by(reader: Actor) -> Filter:
    if reader.groups & set(READERS):
        return true()
    owns = func.lower(_c.owner).in_([name.lower() for name in (reader.id, reader.email) if name])
    return or_(owns, among_requests(readable_by(reader, ())))
