"""Each request's last assessment, read in bulk. Only its hash is checked: signatures and chains are for `verify`."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from pydantic import BaseModel, ValidationError
from sqlalchemy import func, select

from supplier_agent.domain.approval.events import Assessed
from supplier_agent.store.database import Database
from supplier_agent.store.ledger.blobs import content_hash
from supplier_agent.store.ledger.streams import ending_of
from supplier_agent.store.schema import events, requests

PAGE = 500
_ASSESSED = select(events.c.stream, events.c.seq, events.c.body, events.c.hash).where(
    events.c.stream.startswith("request/"), events.c.body.like(ending_of(Assessed))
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
    done, assessed = 0, database.rows(_ASSESSED, PAGE, ("", 0))
    for done, (stream, rows) in enumerate(groupby(assessed, key=lambda row: row[0]), 1):
        *_, last = rows
        yield Past(stream.removeprefix("request/"), _open(*last))
        if done % PAGE == 0:
            progress(done, total)
    progress(done, done)


def _open(stream: str, seq: int, body: object, digest: str) -> Assessed | None:
    if not isinstance(body, str) or content_hash(body.encode(errors="replace")) != digest:
        return None
    try:
        opened = _Body.model_validate_json(body)
    except ValidationError:
        return None
    return opened.data if (opened.stream, opened.seq) == (stream, seq) else None
