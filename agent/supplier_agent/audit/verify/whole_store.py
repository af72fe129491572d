"""Checks the whole store: every chain, every seal, every stored file and every derived row."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from supplier_agent.audit.cores import ONE_CORE, Cores
from supplier_agent.audit.verify.seals import Seal, missing_heads, seals_in
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.fold import fold
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, Database, lock
from supplier_agent.store.derived.comparison import differences, orphans
from supplier_agent.store.derived.request_list import lost_ending, set_status
from supplier_agent.store.ledger.blobs import damaged_blobs, get_blob, has_blob
from supplier_agent.store.ledger.chain import Chain, Keyring
from supplier_agent.store.ledger.keys import PublicKey
from supplier_agent.store.ledger.streams import count_streams, pages_of_streams, rows_by_stream, rows_of
from supplier_agent.text.errors import LedgerError

MAX_FAULTS = 1000  # More are counted and halted, but not listed.


@dataclass(frozen=True)
class Fault:
    stream: str
    cause: str
    derived: bool = False  # The ledger is sound, and `rebuild` mends it.

    def __str__(self) -> str:
        return f"{self.stream}: {self.cause}."


@dataclass
class Verification:
    chains: int = 0
    events: int = 0
    failed: int = 0
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seal: Seal | None = None  # The latest.
    lost: str | None = None  # A seal from outside that the ledger lacks.


class _Reading(NamedTuple):
    """What a page of streams showed."""

    events: int
    faults: list[Fault]
    suspects: list[str]  # Streams whose derived rows seemed to differ.


def verify(
    cases: Cases,
    seal: str | None = None,
    progress: Callable[[int, int], None] = lambda *_: None,
    *,
    halt: bool = True,
    cores: Cores = ONE_CORE,
) -> Verification:
    """Check the store, and halt each request that fails. `seal` is the hash, or its start, of one kept elsewhere."""
    result = Verification()
    for fault in _Check(cases, result, progress).faults(seal, cores):
        result.failed += 1
        if len(result.faults) < MAX_FAULTS:
            result.faults.append(fault)
        if halt and not fault.derived and fault.stream.startswith("request/"):
            _halt(cases, fault.stream.removeprefix("request/"), fault.cause)
    return result


def _halt(cases: Cases, request_id: str, cause: str) -> None:
    with cases.changing(request_id) as (connection, case):
        if case.exists:
            cases.save(connection, case, [e.Halted(reason=cause)], SYSTEM)
        else:
            set_status(connection, request_id, "HALTED")


class _Check:
    def __init__(self, cases: Cases, result: Verification, progress: Callable[[int, int], None]) -> None:
        self._cases, self._result, self._progress = cases, result, progress
        self._damaged = set(damaged_blobs(cases.database))

    def faults(self, kept: str | None, cores: Cores) -> Iterator[Fault]:
        cases, result = self._cases, self._result
        with cases.database.read() as connection:
            system = cases.ledger.read(connection, "system")
            total = count_streams(connection)
        if not (system.entries and isinstance(system.entries[0].event, e.KeyAdded)):
            yield Fault("system", "the start of the chain that holds the keys and seals is gone")
        yield from (Fault("files", f"the stored file {str(name)[:12]} was changed") for name in self._damaged)
        for page, reading in self._readings(cores, total):
            result.events += reading.events
            yield from reading.faults + self._confirmed(reading.suspects)
            result.chains += len(page)
            self._progress(result.chains, total)
        seals = seals_in(system.entries)
        for result.seal in seals:
            yield from (Fault(*missing) for missing in missing_heads(cases, result.seal))
        for stream, name in orphans(cases.database):
            yield Fault(stream, f"the table {name} lists it, but the ledger has no event of it")
        if kept and not any(seal.hash.startswith(kept) for seal in seals):
            result.lost = kept
            yield Fault("system", f"the seal {kept[:16]} is not in this ledger, so it is an older or another database")
        result.notes += [
            f"On {entry.at:%F} this ledger was found to be an older copy: it lacks the seal {entry.event.hash[:16]}."
            for entry in system.entries
            if isinstance(entry.event, e.SealLost)
        ]

    def _readings(self, cores: Cores, total: int) -> Iterator[tuple[list[str], _Reading]]:
        database, pages = self._cases.database, pages_of_streams(self._cases.database)
        if not cores.help_with(total):
            yield from ((page, self._read(page)) for page in pages)
            return
        prepare = partial(_reader, database.location, self._cases.ledger.key.public_key, self._damaged)
        with closing(cores.map(prepare, pages)) as readings:
            # Only this process can follow a rotation of the key, so it has the last word on any fault.
            yield from ((page, self._read(page) if reading.faults else reading) for page, reading in readings)

    def _read(self, streams: Sequence[str]) -> _Reading:
        ledger = self._cases.ledger
        with self._cases.database.read() as connection:
            chains = _chains(connection, ledger.keyring, streams)
            chains |= {stream: ledger.read(connection, stream) for stream, chain in chains.items() if chain.fault}
            return _reading(connection, chains, self._damaged)

    def _confirmed(self, suspects: Iterable[str]) -> list[Fault]:
        cases, faults = self._cases, []
        for stream in suspects:  # The bot may have written between the two reads, so look again under its lock.
            with cases.database.write() as connection:
                kind, _, name = stream.partition("/")
                lock(connection, f"request/{name.upper()}" if kind == "request" else "register")
                entries = cases.ledger.read(connection, stream).entries
                if kind == "request" and (cause := lost_ending(connection, fold(name, entries))):
                    faults.append(Fault(stream, cause))
                    continue
                again = differences(connection, {stream: entries})
                faults += [Fault(stream, cause, derived=True) for _, cause in again]
        return faults


def _reader(location: Path | str, public_key: str, damaged: set[str]) -> Callable[[list[str]], _Reading]:
    """Make the function with which another process reads a page. It is given no key that can sign."""
    database = Database(location)
    with database.read() as connection:
        keyring = Keyring(PublicKey(public_key), rows_of(connection, "system", e.KeyRetired))

    def read(streams: list[str]) -> _Reading:
        with database.read() as connection:
            return _reading(connection, _chains(connection, keyring, streams), damaged)

    return read


def _chains(connection: Connection, keyring: Keyring, streams: Sequence[str]) -> dict[str, Chain]:
    return {stream: keyring.verify(stream, rows) for stream, rows in rows_by_stream(connection, streams).items()}


def _reading(connection: Connection, chains: dict[str, Chain], damaged: set[str]) -> _Reading:
    faults = []
    for stream, chain in chains.items():
        causes = [chain.fault] if chain.fault else _absent_files(connection, chain.entries, damaged)
        faults += [Fault(str(stream), cause) for cause in causes]
    sound = {stream: chain.entries for stream, chain in chains.items() if not chain.fault}
    events = sum(len(chain.entries) for chain in chains.values())
    return _Reading(events, faults, list(dict(differences(connection, sound))))


def _absent_files(connection: Connection, entries: Iterable[e.Entry], damaged: set[str]) -> Iterator[str]:
    for name in {name for entry in entries for name in _files_of(connection, entry.event) if name}:
        if name in damaged or not has_blob(connection, name):
            yield f"its stored file {name[:12]} is missing or changed"


def _files_of(connection: Connection, event: e.Event) -> list[str]:
    match event:
        case e.Submitted() | e.Amended() | e.SupplierAnswered():
            return [file.hash for file in event.attachments]
        case e.ContractSigned():
            return [event.attachment.hash]
        case e.PolicyPublished(version=listing) | e.PackAdopted(files=listing):
            try:
                return list(json.loads(get_blob(connection, listing)).values())
            except LedgerError:
                return [listing]
    return [vars(event).get("blob", "")]
