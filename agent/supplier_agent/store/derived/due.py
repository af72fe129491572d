"""The agreements that fall due for one reader, a page at a time, from their noted deadlines."""

from datetime import date

from sqlalchemy import func, or_, select, true

from supplier_agent.domain.approval.people import READERS, Actor
from supplier_agent.domain.approval.suppliers import APPROVED, IMPORTED
from supplier_agent.store.database import Database
from supplier_agent.store.derived import tags
from supplier_agent.store.derived.deadlines import SUCCESSORS
from supplier_agent.store.derived.listing import Filter, read_clues, readable_by
from supplier_agent.store.derived.lookup import among_requests
from supplier_agent.store.derived.register import runs_on
from supplier_agent.store.schema import deadlines, register

_c = register.c


def due_within(
    database: Database, reader: Actor, today: date, days: tuple[date, date], skip: int, limit: int
) -> list[str]:
    """List the running agreements that nothing renews, and whose first deadline is within these days."""
    noted = deadlines.c
    near = noted.first_on.between(days[0].isoformat(), days[1].isoformat())
    running = (_c.status.in_([APPROVED, IMPORTED]), runs_on(today.isoformat()), _read_by(reader), ~SUCCESSORS.exists())
    query = select(noted.request_id).join(register, _c.request_id == noted.request_id).where(*running)
    with database.read() as connection:
        query = query.where(tags.narrowed(connection, noted.request_id, read_clues(reader), near))
        return list(connection.scalars(query.order_by(noted.first_on, noted.request_id).offset(skip).limit(limit)))


def _read_by(reader: Actor) -> Filter:
    if reader.groups & set(READERS):
        return true()
    owns = func.lower(_c.owner).in_([name.lower() for name in (reader.id, reader.email) if name])
    return or_(owns, among_requests(readable_by(reader, ())))
