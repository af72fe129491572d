"""Seals. A chain cannot show that its end, or all of it, was removed; a signed list of every chain's head can."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Entry, Sealed, SealLost, stamp
from supplier_agent.domain.approval.people import SYSTEM, Actor
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.ledger.blobs import content_hash, get_blob, put_blob
from supplier_agent.store.ledger.streams import Head, Ledger, absent, count_streams, pages_of_streams
from supplier_agent.text.errors import LedgerError

HEADS_IN_A_PAGE = 500
OVERLAP = timedelta(hours=1)  # For writes that are under way, and replicas whose clocks differ.
_spans: dict[str, tuple[str, str]] = {}  # The first and last stream of each page that was read, by the page's hash.


@dataclass(frozen=True)
class Seal:
    event: Sealed
    hash: str
    at: datetime


def seals_in(system: Iterable[Entry]) -> list[Seal]:
    return [Seal(entry.event, entry.hash, entry.at) for entry in system if isinstance(entry.event, Sealed)]


def make_seal(cases: Cases, actor: Actor = SYSTEM, lost: str | None = None) -> Seal:
    """Seal the chains' heads. Earlier seals stay in force. `lost` is a posted seal that the ledger lacks."""
    with cases.database.read() as connection:
        cases.ledger.learn_keys(connection)
        earlier = seals_in(cases.ledger.whole(connection, "system"))
    since, pages = stamp(datetime.now(UTC) - OVERLAP), []
    heads = _heads(cases, earlier[-1].event.since if earlier else "")
    while page := list(islice(heads, HEADS_IN_A_PAGE)):
        data = json.dumps(page).encode()
        with cases.database.write() as connection:
            put_blob(connection, data)
        pages.append(content_hash(data))
    with cases.database.write() as connection:
        lock(connection, "system")
        number = len(seals_in(cases.ledger.whole(connection, "system"))) + 1
        sealed = Sealed(number=number, chains=count_streams(connection), pages=tuple(pages), since=since)
        new = [SealLost(hash=lost), sealed] if lost else [sealed]
        return seals_in(cases.ledger.append(connection, "system", new, actor))[0]


def _heads(cases: Cases, since: str) -> Iterator[Head]:
    for page in pages_of_streams(cases.database):
        with cases.database.read() as connection:
            heads = [(stream, cases.ledger.head(connection, stream)) for stream in page]
        yield from ((stream, head.seq, head.hash) for stream, head in heads if head and stamp(head.at) >= since)


def require_sealed(ledger: Ledger, connection: Connection, case: Case) -> None:
    """Raise if a seal covers an event that the request no longer has."""
    hashes, since = {entry.hash for entry in case.entries}, case.entries[0].at - OVERLAP
    for seal in seals_in(takewhile(lambda entry: entry.at > since, ledger.newest_first(connection, Sealed))):
        for page in seal.event.pages:
            for _, seq, head in _heads_in(connection, page, f"request/{case.id}"):
                if head not in hashes:
                    raise LedgerError(_removed(seq, seal))


def _heads_in(connection: Connection, page: str, stream: str) -> list[Head]:
    first, last = _spans.get(page, (stream, stream))
    if not first <= stream <= last:
        return []
    heads = json.loads(get_blob(connection, page))
    _spans[page] = min(heads)[0], max(heads)[0]
    return [head for head in heads if head[0] == stream]


def _removed(seq: int, seal: Seal) -> str:
    return f"event {seq}, which seal {seal.event.number} covers, was removed or replaced"


def missing_heads(cases: Cases, seal: Seal) -> Iterator[tuple[str, str]]:
    """Yield each stream that has lost what the seal fixed, with the cause."""
    for page in seal.event.pages:
        try:
            with cases.database.read() as connection:
                gone = absent(connection, [tuple(head) for head in json.loads(get_blob(connection, page))])
        except LedgerError as error:
            yield "system", f"seal {seal.event.number} cannot be checked: {error}"
        else:
            yield from ((stream, _removed(seq, seal)) for stream, seq, _ in gone)
