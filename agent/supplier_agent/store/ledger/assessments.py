"""Each request's last assessment, read in bulk. Only its hash is checked: signatures and chains are for `verify`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from pydantic import BaseModel, ValidationError
from sqlalchemy import func, select

from supplier_agent.domain.approval.events import Assessed
from supplier_agent.store.database import Database
from supplier_agent.store.ledger.blobs import content_hash
from supplier_agent.store.ledger.streams import ending_of
from supplier_agent.store.schema import events, requests

PAGE = 500
Stored = tuple[str, int, object, str]  # An event's stream, number, body and hash.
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


def count_requests(database: Database) -> int:
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(requests)) or 0


def past_requests(database: Database, progress: Callable[[int, int], None]) -> Iterator[Past]:
    for page in pages_of_assessments(database, progress):
        yield from opened(page)


def pages_of_assessments(database: Database, progress: Callable[[int, int], None]) -> Iterator[list[Stored]]:
    """Yield each request's last assessment as it is stored, a page at a time."""
    done, total = 0, count_requests(database)
    streams = groupby(database.rows(_ASSESSED, PAGE, ("", 0)), key=lambda row: row[0])
    latest = (list(rows)[-1] for _, rows in streams)
    while page := [tuple(row) for row in islice(latest, PAGE // 2)]:
        yield page
        done += len(page)
        if done % PAGE == 0:
            progress(done, total)
    progress(done, done)


def opened(page: Iterable[Stored]) -> list[Past]:
    return [Past(row[0].removeprefix("request/"), _open(*row)) for row in page]


def _open(stream: str, seq: int, body: object, digest: str) -> Assessed | None:
    if not isinstance(body, str) or content_hash(body.encode(errors="replace")) != digest:
        return None
    try:
        read = _Body.model_validate_json(body)
    except ValidationError:
        return None
    return read.data if (read.stream, read.seq) == (stream, seq) else None
