"""Makes the derived tables again from the ledger."""

from collections.abc import Iterator

from sqlalchemy import Select, Table, func, select

from supplier_agent.domain.approval.suppliers import IMPORTED
from supplier_agent.store import imported
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Database
from supplier_agent.store.derived.request_list import project
from supplier_agent.store.ledger.streams import pages_of_streams
from supplier_agent.store.schema import DERIVED, events, records, register, requests

_STREAMS = select(events.c.stream).where(events.c.stream.startswith("request/")).distinct().order_by(events.c.stream)
_IMPORTED = register.c.status == IMPORTED
_ASSESSED = select(requests.c.request_id).where(requests.c.gate_status.is_not(None))


def request_ids(database: Database) -> Iterator[list[str]]:
    for page in pages_of_streams(database, "request/"):
        yield [stream.removeprefix("request/") for stream in page]


def rebuild_one(cases: Cases, request_id: str) -> None:
    with cases.changing(request_id) as (connection, case):
        for table in DERIVED:
            if case.revision:  # Otherwise the row is all that is left to name a halted request.
                connection.execute(table.delete().where(table.c.request_id == request_id))
        project(connection, case)
        if not case.finished:
            cases.wake(connection, case)
            cases.show(connection, case.id)


def rebuild(cases: Cases) -> int:
    """Also queues work for every open request, in case its jobs were lost too. Returns the number of requests."""
    count = 0
    for page in request_ids(cases.database):
        for request_id in page:
            rebuild_one(cases, request_id)
        count += len(page)
    with cases.database.write() as connection:
        for table in DERIVED:
            known = select(events.c.seq).where(events.c.stream == "request/" + table.c.request_id).exists()
            connection.execute(table.delete().where(~known, *([~_IMPORTED] if table is register else [])))
    imported.rebuild_imported(cases)
    return count


def looks_lost(database: Database) -> bool:
    """A derived table is empty although it should not be."""
    with database.read() as connection:
        if connection.scalar(select(register.c.name).limit(1)) is None and connection.scalar(imported.STREAMS.limit(1)):
            return True
        if connection.scalar(select(requests.c.request_id).limit(1)) is None:
            return connection.scalar(_STREAMS.limit(1)) is not None
        if connection.scalar(select(register.c.request_id).limit(1)) is None and connection.scalar(_ASSESSED.limit(1)):
            return True
        approved = select(requests.c.request_id).where(requests.c.status == "APPROVED_AND_RECORDED").limit(1)
        return connection.scalar(select(records.c.request_id).limit(1)) is None and bool(connection.scalar(approved))


def counts_differ(database: Database) -> bool:
    """Slower than `looks_lost`, but it also finds a table that lost only some rows."""
    submitted = select(func.count()).where(events.c.stream.startswith("request/"), events.c.seq == 1)
    listed = select(func.count()).select_from(requests)
    approved = listed.where(requests.c.status == "APPROVED_AND_RECORDED")
    assessed = listed.where(requests.c.gate_status.is_not(None))
    counts = (submitted, listed, approved, _count(records), assessed, _count(register).where(~_IMPORTED))
    suppliers = (select(func.count()).select_from(imported.STREAMS.subquery()), _count(register).where(_IMPORTED))
    with database.read() as connection:  # One statement, so that all of them see the same moment.
        row = connection.execute(select(*(count.scalar_subquery() for count in (*counts, *suppliers)))).one()
    return bool(row[0] > row[1] or row[2] > row[3] or row[4] > row[5] or row[6] > row[7])


def _count(table: Table) -> Select[int]:
    return select(func.count()).select_from(table)
