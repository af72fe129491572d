"""Tables that only repeat the ledger, so that lists are quick."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Executable, Integer, Table, bindparam, func, or_, select

from supplier_agent.domain.approval.case import WAITING, Case
from supplier_agent.domain.approval.events import Recorded, stamp
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.suppliers import RegisterRow
from supplier_agent.store.database import Database, put
from supplier_agent.store.schema import records, register, requests

FINAL = ("APPROVED_AND_RECORDED", "REJECTED_BY_HUMAN", "WITHDRAWN")
LISTED = [column for column in requests.c if column.name not in ("lookup", "readers", "waiting_for")]
IS_PURCHASE = requests.c.currency != ""  # A request for an account has no price, and so no currency.
_STATUS = select(requests.c.status).where(requests.c.request_id == bindparam("id"))


def project(connection: Connection, case: Case) -> None:
    if not case.revision:  # Even the first event fails verification, so only the status is known.
        set_status(connection, case.id, case.status)
        return
    for table, row in rows_for(case).items():
        put(connection, table, row)


def set_status(connection: Connection, request_id: str, status: str) -> None:
    connection.execute(requests.update().where(requests.c.request_id == request_id).values(status=status))


def rows_for(case: Case) -> dict[Table, dict[str, Any]]:
    open_steps = case.open_steps if case.status == "PENDING" else []
    doers = [group for task in case.open_tasks for group in task.open_to]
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
            "readers": _listed(case.reader_groups, case.readers),
            "waiting_for": _listed(
                [group for step in open_steps for group in case.groups_for(step)] + doers,
                [person for step in open_steps for person in case.named_for(step)] + case.named_in(doers),
            ),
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


def _tags(groups: Iterable[str], people: Iterable[str]) -> list[str]:
    return [*sorted(groups), *sorted({f"@{person.casefold()}" for person in people})]


def _listed(groups: Iterable[str], people: Iterable[str]) -> str:
    return f"|{'|'.join(_tags(groups, people))}|"


def names(column: Column[str], *people: Actor) -> ColumnElement[bool]:
    tags = _tags({group for person in people for group in person.groups}, [person.id for person in people])
    return or_(*(column.contains(f"|{tag}|", autoescape=True) for tag in tags))


def waiting_for(database: Database, people: Sequence[Actor], limit: int | None = None) -> list[str]:
    """List the requests with an open step for these people, oldest first. Only the ledger says who may act."""
    query = select(requests.c.request_id).where(requests.c.status == "PENDING", names(requests.c.waiting_for, *people))
    with database.read() as connection:
        return list(connection.scalars(query.order_by(requests.c.submitted_at).limit(limit)))


def with_tasks_for(database: Database, people: Sequence[Actor]) -> list[str]:
    """List the approvals with an open task for these people, oldest first."""
    approved = requests.c.status == "APPROVED_AND_RECORDED"
    query = select(requests.c.request_id).where(approved, names(requests.c.waiting_for, *people))
    with database.read() as connection:
        return list(connection.scalars(query.order_by(requests.c.submitted_at)))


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


@cache
def _newest(*narrowed_by: str) -> Executable:
    query = select(*LISTED).where(IS_PURCHASE, *(requests.c[name] == bindparam(name) for name in narrowed_by))
    return query.order_by(requests.c.submitted_at.desc()).limit(bindparam("limit", type_=Integer))


def details_ids(connection: Connection, *statuses: str) -> list[str]:
    """List the requests for accounts that have one of these statuses, oldest first."""
    query = select(requests.c.request_id).where(~IS_PURCHASE, requests.c.status.in_(statuses))
    return list(connection.scalars(query.order_by(requests.c.submitted_at)))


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
