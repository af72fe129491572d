"""Tables that only repeat the ledger, so that lists are quick."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Executable, Integer, Table, bindparam, func, or_, select

from supplier_agent.domain.approval.case import WAITING, Case
from supplier_agent.domain.approval.events import Recorded, stamp
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.renewals import Agreement
from supplier_agent.domain.approval.suppliers import RegisterRow
from supplier_agent.store.database import Database, put
from supplier_agent.store.derived import deadlines, tags
from supplier_agent.store.schema import records, register, requests

FINAL = ("APPROVED_AND_RECORDED", "REJECTED_BY_HUMAN", "WITHDRAWN")
_UNLISTED = ("lookup", "readers", "waiting_for", "due_on", "policy_version")
LISTED = [column for column in requests.c if column.name not in _UNLISTED]
IS_PURCHASE = requests.c.currency != ""  # A request for an account has no price, and so no currency.
_STATUS = select(requests.c.status).where(requests.c.request_id == bindparam("id"))


def project(connection: Connection, case: Case) -> None:
    if not case.revision:  # Even the first event fails verification, so only the status is known.
        set_status(connection, case.id, case.status)
        return
    for table, row in rows_for(case).items():
        put(connection, table, row)
    tags.keep(connection, case.id, tags.of_case(case))
    deadlines.follow(connection, Agreement.of(case))


def set_status(connection: Connection, request_id: str, status: str) -> None:
    connection.execute(requests.update().where(requests.c.request_id == request_id).values(status=status))


def rows_for(case: Case) -> dict[Table, dict[str, Any]]:
    due_days = [task.due or str(date.max) for task in case.open_tasks]
    is_open = not (case.finished or case.is_details)
    rows: dict[Table, dict[str, Any]] = {
        requests: {
            "request_id": case.id,
            "lookup": case.id.upper(),
            "supplier_name": case.supplier_name,
            "annual_spend_usd": case.annual_spend_usd or "",
            "annual_spend": case.annual_spend,
            "currency": "" if case.is_details else case.currency,
            "requester": case.requester,
            "status": case.status,
            "gate_status": case.gate_status,
            "cited_policy_ids": list(case.cited_policy_ids),
            "submitted_at": stamp(case.entries[0].at),
            "confidential": case.confidential,
            "readers": _listed(tags.holders(case.reader_groups, case.readers)),
            "waiting_for": _listed(tags.awaited(case)),
            "due_on": min(due_days, default=None) if case.finished else str(case.needed_by),
            "policy_version": case.assessed.policy_version if case.assessed and is_open else None,
        }
    }
    if case.is_details:
        return rows
    if case.assessed or case.finished or case.turn.number > 1:
        rows[register] = dict(vars(RegisterRow.of(case)))
    if case.record:
        rows[records] = {"request_id": case.id, "approved_at": case.record.approved_at, "record": record_of(case)}
    return rows


def lost_ending(connection: Connection, case: Case) -> str:
    """Say why the chain seems cut short, if it does. Such a chain verifies, but the list may recall its end."""
    listed = connection.scalar(_STATUS, {"id": case.id}) if case.entries and not case.finished else None
    return f"it is listed as {listed}, so its last events may have been removed" if listed in FINAL else ""


def record_of(case: Case) -> dict[str, Any]:
    entry = next(entry for entry in case.entries if isinstance(entry.event, Recorded))
    return entry.event.model_dump(mode="json") | {"ledger_hash": entry.hash}


def _listed(holders: list[str]) -> str:
    return f"|{'|'.join(holders)}|"


def names(column: Column[str], *people: Actor) -> ColumnElement[bool]:
    holders = tags.holders({group for person in people for group in person.groups}, [person.id for person in people])
    return or_(*(column.contains(f"|{holder}|", autoescape=True) for holder in holders))


def waiting_for(database: Database, people: Sequence[Actor], not_by: str = "") -> Iterator[str]:
    """Yield the requests with an open step for these people, soonest needed first. Only the ledger says who may act.

    `not_by` is a requester whose own are left out.
    """
    return _awaiting(database, people, "PENDING", tags.DECIDES, requests.c.requester != not_by)


def with_tasks_for(database: Database, people: Sequence[Actor]) -> Iterator[str]:
    """Yield the approvals with an open task for these people, the soonest due first."""
    return _awaiting(database, people, "APPROVED_AND_RECORDED", tags.DOES)


def _awaiting(
    database: Database, people: Sequence[Actor], status: str, role: str, *more: ColumnElement[bool]
) -> Iterator[str]:
    where = (requests.c.status == status, names(requests.c.waiting_for, *people), *more)
    with database.read() as connection:
        wanted = tags.narrowed(connection, requests.c.request_id, [tags.for_actors(role, *people)], *where)
    query = select(*requests.c["due_on", "submitted_at", "request_id"]).where(wanted)
    return (row.request_id for row in database.rows(query, 50, ("", "", "")))


def assessed_otherwise(database: Database, version: str) -> list[str]:
    """List the open purchases that another version of the pack has assessed, newest first."""
    pinned = requests.c.policy_version
    other = or_(pinned < version, pinned > version)  # Unlike "is not", this uses the index.
    with database.read() as connection:
        rows = connection.execute(select(requests.c.submitted_at, requests.c.request_id).where(other))
        return [request_id for _, request_id in sorted(map(tuple, rows), reverse=True)]


def open_to(database: Database, person: Actor) -> list[str]:
    """List the waiting requests that name this person as a reader."""
    named = names(requests.c.readers, Actor(person.id, person.door))
    with database.read() as connection:
        return list(connection.scalars(select(requests.c.request_id).where(requests.c.status.in_(WAITING), named)))


def list_requests(database: Database, limit: int, **equal: str | None) -> list[dict[str, Any]]:
    """List requests, newest first, narrowed by the columns that are given a value."""
    given = {name: value for name, value in equal.items() if value}
    with database.read() as connection:
        rows = connection.execute(_newest(*given), {**given, "limit": limit})
        return [dict(row) for row in rows.mappings()]


def open_ids(database: Database) -> list[str]:
    """List the purchases that wait or are being assessed, each once, though it may move while they are read."""
    rows = (row for status in (*WAITING, "ASSESSING") for row in list_requests(database, 10**9, status=status))
    return list(dict.fromkeys(row["request_id"] for row in rows))


@cache
def _newest(*narrowed_by: str) -> Executable:
    query = select(*LISTED).where(IS_PURCHASE, *(requests.c[name] == bindparam(name) for name in narrowed_by))
    return query.order_by(requests.c.submitted_at.desc()).limit(bindparam("limit", type_=Integer))


def details_ids(connection: Connection, *statuses: str, limit: int | None = None) -> list[str]:
    """List the requests for accounts that have one of these statuses, oldest first."""
    query = select(requests.c.request_id).where(~IS_PURCHASE, requests.c.status.in_(statuses))
    return list(connection.scalars(query.order_by(requests.c.submitted_at).limit(limit)))


def recorded_ids(database: Database) -> Iterator[str]:
    """Yield the ids of the recorded approvals, oldest first."""
    query = select(records.c.approved_at, records.c.request_id)
    return (row.request_id for row in database.rows(query, 1000, ("", "")))


def count_by_status(database: Database) -> dict[str, int]:
    with database.read() as connection:
        rows = connection.execute(
            select(requests.c.status, func.count()).where(IS_PURCHASE).group_by(requests.c.status)
        )
        return {status: count for status, count in rows.all()}  # noqa: C416 (rows are not plain tuples)
