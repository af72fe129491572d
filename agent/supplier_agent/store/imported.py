"""Imported suppliers in the store: events in `supplier/<id>`, and a line in the register that repeats them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, select

from supplier_agent.domain.approval.events import Entry, Event, ImportUndone, Noticed, RenewalDeclined, SupplierImported
from supplier_agent.domain.approval.imported import imported_id, register_row, stream_of
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.renewals import Agreement
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import lock, put
from supplier_agent.store.derived import deadlines, tags
from supplier_agent.store.ledger.streams import ending_of
from supplier_agent.store.schema import events, register

# A supplier's id is hexadecimal. A range, unlike a prefix, uses the index.
STREAMS = (
    select(events.c.stream)
    .where(
        events.c.stream.between("supplier/", "supplier/g"),
        events.c.body.contains(f'"type":"{SupplierImported.__name__}"'),
    )
    .distinct()
)
_later = events.alias()
NEVER_UNDONE = STREAMS.where(
    ~select(_later.c.seq)
    .where(_later.c.stream == events.c.stream, _later.c.body.like(ending_of(ImportUndone)))
    .exists()
)


def register_rows(stream: str, entries: list[Entry]) -> list[dict[str, Any]]:
    """Work out what the register should hold for a verified `supplier/<id>` chain."""
    row = register_row(stream.removeprefix("supplier/"), entries)
    return [asdict(row)] if row else []


def tags_of(rows: list[dict[str, Any]]) -> set[str]:
    return {tag for row in rows for tag in tags.of_imported(row["name"], row["owner"])}


def project(connection: Connection, stream: str, entries: list[Entry]) -> None:
    """Bring the supplier's line in the register up to date, or remove it if its imports were taken back."""
    if not entries:
        return
    rows, line_id = register_rows(stream, entries), imported_id(stream.partition("/")[2])
    for row in rows:
        put(connection, register, row)
    if not rows:
        connection.execute(register.delete().where(register.c.request_id == line_id))
    tags.keep(connection, line_id, tags_of(rows))
    deadlines.follow(connection, Agreement.imported(line_id, entries))


def streams_from(connection: Connection, source: str) -> Sequence[str]:
    """List the streams of the suppliers that one file added or changed."""
    return connection.scalars(STREAMS.where(events.c.body.contains(f'"source":"{source}"'))).all()


def entries_of(cases: Cases, line_id: str) -> list[Entry]:
    with cases.database.read() as connection:
        return cases.ledger.whole(connection, stream_of(line_id))


def hold(cases: Cases, connection: Connection, line_id: str) -> list[Entry]:
    """Load for a change. The register's lock guards every supplier's stream."""
    lock(connection, "register")
    return cases.ledger.whole(connection, stream_of(line_id))


def save(
    cases: Cases, connection: Connection, line_id: str, held: list[Entry], new: Sequence[Event], actor: Actor
) -> None:
    """Append to the entries that are held in this transaction, and bring them up to date."""
    held += cases.ledger.append(connection, stream_of(line_id), new, actor)
    project(connection, stream_of(line_id), held)
    if any(isinstance(event, Noticed | RenewalDeclined) for event in new):
        cases.show(connection, line_id)
