"""Signed, hash-chained events: one chain for each stream."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import rfc8785
from sqlalchemy import Connection, bindparam, func, select, tuple_

from supplier_agent.domain.approval.events import Entry, Event, KeyAdded, KeyRetired, stamp
from supplier_agent.domain.approval.people import SYSTEM, Actor
from supplier_agent.store.database import Database, lock
from supplier_agent.store.ledger.chain import FORMAT_VERSION, Chain, Keyring, Row
from supplier_agent.store.ledger.keys import PublicKey, SigningKey
from supplier_agent.store.schema import events
from supplier_agent.text.errors import LedgerError, SetupError

Head = tuple[str, int, str]  # An event's stream, number and hash.
_ROWS = select(*(events.c[name] for name in Row._fields)).where(events.c.stream == bindparam("stream"))
_HEAD = _ROWS.order_by(events.c.seq.desc()).limit(1)
_ALL = _ROWS.order_by(events.c.seq)
_OF_TYPE = _ALL.where(events.c.body.like(bindparam("ending")))
_OF_MANY = (
    select(events.c.stream, *_ROWS.selected_columns)
    .where(events.c.stream.in_(bindparam("streams", expanding=True)))
    .order_by(events.c.stream, events.c.seq)
)
_APPEND = events.insert()
_USE_THE_KEY = "Set LEDGER_SIGNING_KEY, or signing.key in DATA_DIR, to the key that it was last written with."


def ending_of(kind: type[Event]) -> str:
    """Make the LIKE pattern for one kind of event. Canonical JSON sorts its keys, so the type is at the end."""
    return f'%"type":"{kind.__name__}","version":_}}'


def rows_of(connection: Connection, stream: str, kind: type[Event] | None = None) -> list[Row]:
    """Read a stream's rows as they are stored, without verifying them."""
    ending = ending_of(kind) if kind else None
    return [Row(*row) for row in connection.execute(_OF_TYPE if kind else _ALL, {"stream": stream, "ending": ending})]


def rows_by_stream(connection: Connection, streams: Sequence[str]) -> dict[str, list[Row]]:
    """Read the rows of a page of streams in one query, without verifying them."""
    found: dict[str, list[Row]] = {stream: [] for stream in streams}
    for stream, *row in connection.execute(_OF_MANY, {"streams": streams}).all():
        found[stream].append(Row(*row))
    return found


def _claims(body: object, key: PublicKey) -> bool:
    return f'"key_id":"{key.id}","prev":' in str(body)


class Ledger:
    def __init__(self, key: SigningKey, reread: Callable[[], SigningKey] | None = None) -> None:
        """Sign with this key. `reread` gives it afresh, after another process has rotated it."""
        self.key, self.keyring, self._reread = key, Keyring(key), reread

    def read(self, connection: Connection, stream: str) -> Chain:
        rows = rows_of(connection, stream)
        if stream == "system" and not rows:
            return Chain([], "event 1 is missing")
        if (chain := self.keyring.verify(stream, rows)).fault:
            self.learn_keys(connection)
            return self.keyring.verify(stream, rows)
        return chain

    def head(self, connection: Connection, stream: str) -> Entry | None:
        """Read the stream's last event, or None if there is none or it does not verify."""
        row = connection.execute(_HEAD, {"stream": stream}).first()
        with suppress(LedgerError):
            return self.keyring.open(Row(*row)).entry if row else None
        return None

    def newest_first(self, connection: Connection, kind: type[Event]) -> Iterator[Entry]:
        """Yield the `system` events of one kind, without verifying the whole stream.

        A row that we did not sign is passed over, so what it hides is written again. `verify` reports it.
        """
        for row in reversed(rows_of(connection, "system", kind)):
            try:
                yield self.keyring.open(row).entry
            except LedgerError:
                self.learn_keys(connection)
                with suppress(LedgerError):
                    yield self.keyring.open(row).entry

    def follow(self, connection: Connection) -> None:
        """Check quickly, before the key is used, that it is still the ledger's."""
        latest = connection.execute(_HEAD, {"stream": "system"}).first()
        if latest and not _claims(latest.body, self.key):
            self.learn_keys(connection)

    def learn_keys(self, connection: Connection) -> None:
        """Follow a rotation. A process that cannot must stop, or it would halt every request that it touches."""
        key = self.key
        if self._replaced(connection, key):
            key = self._reread() if self._reread else key
            if self._replaced(connection, key):
                raise SetupError(f"The signing key {key.id} was rotated. {_USE_THE_KEY} Then start again.")
        self.key, self.keyring = key, Keyring(key, rows_of(connection, "system", KeyRetired))

    @staticmethod
    def _replaced(connection: Connection, key: SigningKey) -> bool:
        for row in rows_of(connection, "system", KeyAdded):
            with suppress(LedgerError):
                event = Keyring(key).open(row).entry.event
                if isinstance(event, KeyAdded) and event.key_id != key.id:
                    return True
        return False

    def rotate(self, connection: Connection, new: SigningKey, actor: Actor) -> None:
        """Bring in a new key, which this ledger follows at its next use. Each of the two keys names the other."""
        lock(connection, "system")
        self.whole(connection, "system")
        self.append(connection, "system", [KeyAdded(key_id=new.id, public_key=new.public_key)], actor)
        retired = KeyRetired(key_id=self.key.id, public_key=self.key.public_key)
        Ledger(new).append(connection, "system", [retired], actor)

    def whole(self, connection: Connection, stream: str) -> list[Entry]:
        """Read all of a stream or raise, where a part of it would be worse than nothing."""
        chain = self.read(connection, stream)
        if chain.fault:
            raise LedgerError(f"The ledger's stream {stream} failed verification: {chain.fault}. Restore a backup.")
        return chain.entries

    def append(self, connection: Connection, stream: str, new: Sequence[Event], actor: Actor) -> list[Entry]:
        self.follow(connection)
        key, head = self.key, connection.execute(_HEAD, {"stream": stream}).first()
        if stream == "system" and not (head or isinstance(new[0], KeyAdded)):
            raise LedgerError("The ledger's stream system is gone. Restore a backup.")
        seq, previous = (head.seq, head.hash) if head else (0, None)
        at, entries = datetime.now(UTC), []
        for event in new:
            seq += 1
            body = rfc8785.dumps(
                {
                    "stream": stream,
                    "seq": seq,
                    "version": FORMAT_VERSION,
                    "type": type(event).__name__,
                    "at": stamp(at),
                    "actor": actor.id,
                    "door": actor.door,
                    "data": event.model_dump(mode="json"),
                    "key_id": key.id,
                    "prev": previous,
                }
            )
            previous = hashlib.sha256(body).hexdigest()
            row = {"body": body.decode(), "hash": previous, "signature": key.sign(previous)}
            connection.execute(_APPEND, {"stream": stream, "seq": seq, **row})
            entries.append(Entry(seq, at, actor.id, actor.door, event, previous))
        return entries


def is_empty(database: Database) -> bool:
    with database.read() as connection:
        return connection.execute(select(events.c.seq).limit(1)).first() is None


def open_ledger(database: Database, key: SigningKey, reread: Callable[[], SigningKey] | None = None) -> Ledger:
    """Register the key in a new ledger. Refuse a wrong key at once, or it would halt every request."""
    ledger = Ledger(key, reread)
    if is_empty(database):
        with database.write() as connection:
            lock(connection, "system")
            if connection.execute(_HEAD, {"stream": "system"}).first() is None:
                ledger.append(connection, "system", [KeyAdded(key_id=key.id, public_key=key.public_key)], SYSTEM)
    with database.read() as connection:
        head = connection.execute(_HEAD, {"stream": "system"}).first()
    if head and not (key.signed(head.hash, head.signature) or _claims(head.body, key)):
        raise SetupError(f"The ledger was not signed with this key ({key.id}). {_USE_THE_KEY}")
    return ledger


def pages_of_streams(database: Database, prefix: str = "") -> Iterator[list[str]]:
    """Yield the names of the streams, a page at a time."""
    query = select(events.c.stream).where(events.c.stream.startswith(prefix)).distinct()
    return ([row.stream for row in page] for page in database.pages(query, 100))


def count_streams(connection: Connection, prefix: str = "") -> int:
    return connection.scalar(select(func.count()).where(events.c.stream.startswith(prefix), events.c.seq == 1)) or 0


def streams_begun_by(connection: Connection, prefix: str, kind: type[Event]) -> Sequence[str]:
    """List streams that are named by a hash. A range, unlike a prefix, uses the index."""
    first = select(events.c.stream).where(events.c.stream.between(f"{prefix}0", f"{prefix}g"), events.c.seq == 1)
    return connection.scalars(first.where(events.c.body.like(ending_of(kind)))).all()


def absent(connection: Connection, heads: Sequence[Head]) -> list[Head]:
    """Return those of these events that the ledger does not hold."""
    query = select(events.c.stream, events.c.seq, events.c.hash).where(events.c.stream.in_([h[0] for h in heads]))
    places = tuple_(events.c.stream, events.c.seq).in_([head[:2] for head in heads])
    present = set(map(tuple, connection.execute(query.where(places))))
    return [head for head in heads if head not in present]


def tamper(database: Database, old: str, new: str) -> None:
    """Edit each stream's first event as an intruder would, so that the demo can show it being caught."""
    with database.write() as connection:
        connection.execute(events.update().where(events.c.seq == 1).values(body=func.replace(events.c.body, old, new)))
