"""What makes a chain of stored events valid, wherever they come from."""

import hashlib
import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from pydantic_core import from_json

import supplier_agent.domain.approval.contacts.events
import supplier_agent.domain.books.alarms
import supplier_agent.domain.books.events
import supplier_agent.domain.books.inward_events  # noqa: F401
from supplier_agent.domain.approval.events import EVENT_TYPES, Entry, KeyRetired
from supplier_agent.store.ledger.keys import PublicKey
from supplier_agent.text.errors import LedgerError, SetupError

FORMAT_VERSION = 1
GRACE = timedelta(minutes=1)  # For a write that was under way while its key was retired.
_NEVER = datetime.max.replace(tzinfo=UTC)


class Row(NamedTuple):
    seq: int
    body: str
    hash: str
    signature: str


class Opened(NamedTuple):
    entry: Entry
    stream: str
    prev: str | None
    key_ends: datetime


@dataclass(frozen=True)
class Chain:
    entries: list[Entry]  # Those that verify, up to the first that does not.
    fault: str = ""


class Keyring:
    """One trusted key, and the earlier keys that it vouches for."""

    def __init__(self, key: PublicKey, retirements: Iterable[Row] = ()) -> None:
        """Trust the key and those in `retirements`: KeyRetired events, oldest first, signed by their successors."""
        self._keys = {key: _NEVER}
        # Keyed by the row's whole content, so a changed row is always verified afresh.
        self.open = lru_cache(maxsize=384)(self._open)
        for row in reversed(list(retirements)):
            with suppress(LedgerError):
                entry = self.open(row).entry
                if isinstance(entry.event, KeyRetired):
                    self._keys[PublicKey(entry.event.public_key)] = entry.at + GRACE

    def _open(self, row: Row) -> Opened:
        if not isinstance(row.body, str) or hashlib.sha256(row.body.encode(errors="replace")).hexdigest() != row.hash:
            raise LedgerError("does not match its hash")
        ends = next((ends for key, ends in self._keys.items() if key.signed(row.hash, row.signature)), None)
        if ends is None:
            raise LedgerError("has no valid signature")
        fields = from_json(row.body)
        if fields["version"] > FORMAT_VERSION or fields["type"] not in EVENT_TYPES:
            raise SetupError("The ledger was written by a newer supplier-bot. Upgrade this one.")
        if (at := datetime.fromisoformat(fields["at"])) > ends:
            raise LedgerError("is signed with a key that was retired")
        event = EVENT_TYPES[fields["type"]].model_validate(fields["data"])
        entry = Entry(fields["seq"], at, fields["actor"], fields["door"], event, row.hash)
        return Opened(entry, fields["stream"], fields["prev"], ends)

    def select(self, stream: str, rows: Iterable[Row], without: Collection[str]) -> Chain:
        """Verify a chain less the events of some types. Those are checked for their hash and place, and left out.

        A forged one can therefore say nothing, and cannot stand in for any event that a signed one follows.
        """
        entries: list[Entry] = []
        prev: str | None = None
        key_ends = datetime.min.replace(tzinfo=UTC)
        for number, row in enumerate(rows, 1):
            try:
                fields = json.loads(row.body)
                place = (fields["stream"], fields["seq"], row.seq, fields["prev"])
                sound = hashlib.sha256(row.body.encode(errors="replace")).hexdigest() == row.hash
                opened = None if fields["type"] in without else self.open(row)
            except (LedgerError, ValueError, LookupError, TypeError, AttributeError):
                return Chain(entries, f"event {number} does not verify")
            retired = opened is not None and opened.key_ends < key_ends
            if retired or not sound or place != (stream, number, number, prev):
                return Chain(entries, f"event {number} does not verify")
            prev = row.hash
            if opened:
                entries.append(opened.entry)
                key_ends = opened.key_ends
        return Chain(entries)

    def verify(self, stream: str, rows: Iterable[Row]) -> Chain:
        entries: list[Entry] = []
        last: Opened | None = None
        for number, row in enumerate(rows, 1):
            try:
                opened = self.open(row)
                place = (stream, number, number, last.entry.hash if last else None)
                if (opened.stream, opened.entry.seq, row.seq, opened.prev) != place:
                    raise LedgerError("is missing or out of place")
                if last and opened.key_ends < last.key_ends:
                    raise LedgerError("is signed with a key that was retired")
            except LedgerError as error:
                return Chain(entries, f"event {number} {error}")
            entries.append(opened.entry)
            last = opened
        return Chain(entries)
