"""Each agreement's next deadlines, kept so that a chain is read only when it has changed or something is due."""

from collections.abc import Iterator
from datetime import date

from sqlalchemy import ColumnElement, Connection, or_, select

from supplier_agent.domain.approval.case import WAITING
from supplier_agent.domain.approval.imported import stream_of
from supplier_agent.domain.approval.renewals import Agreement
from supplier_agent.domain.approval.suppliers import APPROVED, IMPORTED
from supplier_agent.store.database import Database, put
from supplier_agent.store.derived.register import every, runs_on
from supplier_agent.store.schema import deadlines, events, register

_c, _next = register.c, register.alias()
SUCCESSORS = (
    select(_next.c.request_id)
    .where(_next.c.supersedes == _c.request_id)
    .where(_next.c.status.in_([APPROVED, "ASSESSING", *WAITING]))
    # Someone else's confidential request must not show by its effect.
    .where(or_(~_next.c.confidential, _c.confidential, _next.c.owner == _c.owner))
)
_MOVED = select(events.c.seq).where(events.c.stream == deadlines.c.stream, events.c.seq > deadlines.c.seq).exists()


def successor(connection: Connection, line_id: str) -> str | None:
    """Find the request that has renewed this agreement, or is waiting to."""
    return next(iter(connection.scalars(SUCCESSORS.where(_c.request_id == line_id).limit(1)).all()), None)


def note(connection: Connection, agreement: Agreement) -> None:
    first, untold = (found[0].on if found else None for found in (agreement.deadlines, agreement.untold))
    chain = {"stream": stream_of(agreement.id), "seq": len(agreement.entries), "ends_on": agreement.ends_on}
    days = {"first_on": first, "untold_on": untold, "renews": bool(agreement.period.renews_months)}
    put(connection, deadlines, {"request_id": agreement.id, **days, **chain})


def follow(connection: Connection, agreement: Agreement | None) -> None:
    """Note an agreement whose chain has just grown."""
    if agreement:
        note(connection, agreement.on(agreement.entries[-1].at.date()))


def forget_ended(database: Database, today: date) -> None:
    with database.write() as connection:
        connection.execute(deadlines.delete().where(~deadlines.c.renews, deadlines.c.ends_on < today.isoformat()))


def renewed_since(database: Database, today: date) -> list[str]:
    """List the agreements that have renewed themselves since they were noted."""
    stands = select(_c.status).where(_c.request_id == deadlines.c.request_id, _c.status.in_([APPROVED, IMPORTED]))
    query = select(deadlines.c.request_id).where(deadlines.c.renews, deadlines.c.ends_on < today.isoformat())
    with database.read() as connection:
        return list(connection.scalars(query.where(stands.exists())))


def to_warn(database: Database, today: date, until: date) -> Iterator[str]:
    return _narrowed(database, today, or_(deadlines.c.untold_on.is_(None), deadlines.c.untold_on > until.isoformat()))


def to_list(database: Database, today: date, until: date) -> Iterator[str]:
    return _narrowed(database, today, or_(deadlines.c.first_on.is_(None), deadlines.c.first_on > until.isoformat()))


def _narrowed(database: Database, today: date, far_off: ColumnElement[bool]) -> Iterator[str]:
    """Yield the agreements that are running, less those that are known to have nothing due."""
    same_term = or_(_c.renews_months == 0, deadlines.c.ends_on >= today.isoformat())
    quiet = select(deadlines.c.seq).where(deadlines.c.request_id == _c.request_id, far_off, same_term, ~_MOVED).exists()
    running = (runs_on(today.isoformat()), ~quiet, ~SUCCESSORS.exists())
    return (row.request_id for row in every(database, (APPROVED, IMPORTED), *running))
