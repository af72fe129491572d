"""When requests were decided, read in pages so that a long period never holds up the bot."""

import json
from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Select, select, tuple_

from supplier_agent.domain.approval.events import Rejected
from supplier_agent.store.database import Database
from supplier_agent.store.ledger.streams import ending_of
from supplier_agent.store.schema import events, records, requests

PAGE = 2000
_r = requests.c


def approvals(database: Database, since: str, readable: ColumnElement[bool]) -> Iterator[Any]:
    """Rows of: approved at, id, submitted at, gate status, annual spend, exceptions."""
    order = (records.c.approved_at, records.c.request_id)
    query = select(*order, _r.submitted_at, _r.gate_status, _r.annual_spend_usd, records.c.record["exceptions"])
    query = query.join(requests, _r.request_id == records.c.request_id)
    # NOT IN keeps the planner on the index of dates.
    return _paged(database, query.where(readable, _r.status.not_in(["HALTED"])), since)


def rejections(database: Database, since: str, readable: ColumnElement[bool]) -> Iterator[tuple[str, str]]:
    """Pairs of: submitted at, rejected at. No list holds the second, so it comes from the event."""
    query = select(_r.submitted_at, _r.request_id, events.c.body)
    query = query.join(events, events.c.stream == "request/" + _r.request_id)
    query = query.where(readable, _r.status == "REJECTED_BY_HUMAN", events.c.body.like(ending_of(Rejected)))
    found = ((row[0], json.loads(row[2])["at"]) for row in _paged(database, query, ""))
    return (pair for pair in found if pair[1] >= since)


def _paged(database: Database, query: Select[*tuple[Any, ...]], start: str) -> Iterator[Any]:
    """In the order of the first two columns."""
    order, last = list(query.selected_columns)[:2], (start, "")
    while True:
        with database.read() as connection:
            page = connection.execute(query.where(tuple_(*order) > last).order_by(*order).limit(PAGE)).all()
        yield from page
        if len(page) < PAGE:
            return
        last = tuple(page[-1][:2])
