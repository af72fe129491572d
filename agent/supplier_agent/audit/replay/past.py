"""Each request's last assessment, read in bulk. Only its hash is checked: signatures and chains are for `verify`."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from pydantic import BaseModel, ValidationError
from sqlalchemy import Row, func, select, tuple_

from supplier_agent.domain.approval.events import Assessed
from supplier_agent.store.database import Database
from supplier_agent.store.schema import events, requests

PAGE = 500
_ASSESSED = (
    select(events.c.stream, events.c.seq, events.c.body, events.c.hash)
    .where(events.c.stream.startswith("request/"), events.c.body.like('%"type":"Assessed","version":_}'))
    .order_by(events.c.stream, events.c.seq)
    .limit(PAGE)
)


class Past(NamedTuple):
    request_id: str
    assessed: Assessed | None  # None: the event is damaged.


class _Body(BaseModel):
    stream: str
    seq: int
    data: Assessed


def past_requests(database: Database, progress: Callable[[int, int], None]) -> Iterator[Past]:
    with database.read() as connection:
        total = connection.scalar(select(func.count()).select_from(requests)) or 0
    done = 0
    for done, (stream, rows) in enumerate(groupby(_rows(database), key=lambda row: row[0]), 1):
        *_, last = rows
        yield Past(stream.removeprefix("request/"), _open(*last))
        if done % PAGE == 0:
            progress(done, total)
    progress(done, done)


def _rows(database: Database) -> Iterator[Row[str, int, str, str]]:
    """A page at a time, so that memory stays flat and the bot can write in between."""
    last = ("", 0)
    while True:
        with database.read() as connection:
            page = connection.execute(_ASSESSED.where(tuple_(events.c.stream, events.c.seq) > last)).all()
        if not page:
            return
        yield from page
        last = (page[-1].stream, page[-1].seq)


def _open(stream: str, seq: int, body: object, digest: str) -> Assessed | None:
    if not isinstance(body, str) or hashlib.sha256(data := body.encode(errors="replace")).hexdigest() != digest:
        return None
    try:
        opened = _Body.model_validate_json(data)
    except ValidationError:
        return None
    return opened.data if (opened.stream, opened.seq) == (stream, seq) else None
