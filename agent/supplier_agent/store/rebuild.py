"""Makes the derived tables again from the ledger."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select

from supplier_agent.store import imported
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Database, lock, put
from supplier_agent.store.derived.register import IS_IMPORTED
from supplier_agent.store.derived.request_list import IS_PURCHASE, project
from supplier_agent.store.derived.tags import READS
from supplier_agent.store.ledger.streams import pages_of_streams
from supplier_agent.store.schema import DERIVED, counters, events, records, register, requests, tags

_IN_ONE_COMMIT = 50
_UNFINISHED = "rebuilding"  # A counter that exists while lost tables are only partly filled.
_SUBMITTED = select(events.c.stream).where(events.c.stream.startswith("request/"), events.c.seq == 1)
_ASSESSED = select(requests.c.request_id).where(IS_PURCHASE, requests.c.gate_status.is_not(None))
_SOUND = select(requests.c.request_id).where(IS_PURCHASE, requests.c.status != "HALTED")
_APPROVED = select(requests.c.request_id).where(IS_PURCHASE, requests.c.status == "APPROVED_AND_RECORDED")


def request_ids(database: Database) -> Iterator[list[str]]:
    for page in pages_of_streams(database, "request/"):
        yield [stream.removeprefix("request/") for stream in page]


def _rebuild_requests(cases: Cases, ids: Sequence[str]) -> None:
    with cases.database.write() as connection:
        held = [cases.hold(connection, request_id) for request_id in ids]
        # Of a request with no sound event, the row is all that is left to name it.
        sound = [case.id for case in held if case.revision]
        for table in DERIVED:
            connection.execute(table.delete().where(table.c.request_id.in_(sound)))
        for case in held:
            project(connection, case)
            if not case.finished:
                cases.wake(connection, case)
                cases.show(connection, case.id)


def rebuild(cases: Cases) -> int:
    """Rebuild the tables, and count the requests. Open ones are queued again, in case their jobs were lost too."""
    # On SQLite a commit costs more than a request does. On PostgreSQL, holding many locks could end in a deadlock.
    count, together = 0, _IN_ONE_COMMIT if cases.database.is_sqlite else 1
    for page in request_ids(cases.database):
        for start in range(0, len(page), together):
            _rebuild_requests(cases, page[start : start + together])
        count += len(page)
    with cases.database.write() as connection:
        for table in (requests, records, register):
            known = select(events.c.seq).where(events.c.stream == "request/" + table.c.request_id).exists()
            connection.execute(table.delete().where(~known, *([~IS_IMPORTED] if table is register else [])))
    _rebuild_imported(cases)
    with cases.database.write() as connection:
        listed = select(requests.c.request_id).where(requests.c.request_id == tags.c.request_id).exists()
        registered = select(register.c.request_id).where(register.c.request_id == tags.c.request_id).exists()
        connection.execute(tags.delete().where(~listed, ~registered))
        connection.execute(counters.delete().where(counters.c.name == _UNFINISHED))
    return count


def rebuild_if_lost(cases: Cases) -> None:
    """Fill lost tables. Until that has ended, every other process finds them lost too, and trusts no part of them."""
    if looks_lost(cases.database):
        with cases.database.write() as connection:
            put(connection, counters, {"name": _UNFINISHED, "value": 1})
        rebuild(cases)


def _rebuild_imported(cases: Cases) -> None:
    for page in cases.database.pages(imported.STREAMS, 100):
        with cases.database.write() as connection:
            lock(connection, "register")
            for (stream,) in page:
                imported.project(connection, stream, cases.ledger.read(connection, stream).entries)
    known = imported.STREAMS.where(events.c.stream == "supplier/" + register.c.supplier_id).exists()
    with cases.database.write() as connection:
        lock(connection, "register")
        connection.execute(register.delete().where(IS_IMPORTED, ~known))


def looks_lost(database: Database) -> bool:
    """Tell whether a derived table is empty although it should not be, or was never filled to its end."""
    due = [(register, imported.NEVER_UNDONE), (requests, _SUBMITTED), (register, _ASSESSED), (records, _APPROVED)]
    due += [(tags, _SOUND), (tags, select(register.c.request_id).where(IS_IMPORTED))]
    with database.read() as connection:
        return any(
            connection.scalar(select(table.c.request_id).limit(1)) is None and connection.scalar(source.limit(1))
            for table, source in due
        ) or bool(connection.scalar(select(counters.c.value).where(counters.c.name == _UNFINISHED)))


def counts_differ(database: Database) -> bool:
    """Tell whether a derived table has lost even some of its rows. This is slower than `looks_lost`."""
    due = [
        (_SUBMITTED, select(requests)),
        (_APPROVED, select(records)),
        (_SOUND, select(tags).where(tags.c.tag == f"{READS}auditors")),
        (_ASSESSED, select(register).where(~IS_IMPORTED)),
        (imported.STREAMS, select(register).where(IS_IMPORTED)),
    ]
    with database.read() as connection:  # One statement, so that all of them see the same moment.
        return any(connection.execute(select(*(_count(source) > _count(rows) for source, rows in due))).one())


def _count(query: Select[*tuple[Any, ...]]) -> ColumnElement[int]:
    return select(func.count()).select_from(query.subquery()).scalar_subquery()
