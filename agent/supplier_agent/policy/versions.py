"""Each pack that assessed a request stays in the store, so the request can be judged by it later."""

import json
from functools import lru_cache
from typing import NamedTuple

from supplier_agent.domain.approval.events import Event, PackAdopted, PolicyPublished
from supplier_agent.domain.approval.people import SYSTEM, Actor
from supplier_agent.policy.pack import Pack
from supplier_agent.policy.pack_files import Files, without_cases
from supplier_agent.store.database import Connection, Database, lock
from supplier_agent.store.ledger.blobs import content_hash, get_blob, has_blob, put_blob
from supplier_agent.store.ledger.streams import Ledger, rows_of


class Adopted(NamedTuple):
    """The pack of the last approved change."""

    pack: Pack
    files: Files  # With its cases.
    folder: str  # The version that POLICY_DIR held at that time.


def ever_adopted(database: Database) -> bool:
    """Say whether a change of the rules was ever approved. This needs no signing key."""
    with database.read() as connection:
        return bool(rows_of(connection, "system", PackAdopted))


class PackVersions:
    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database, self._ledger = database, ledger
        self._latest: Pack | None = None
        self._stored = lru_cache(maxsize=4)(self._read)
        self._opened = lru_cache(maxsize=1)(self._open)

    def pin(self, pack: Pack) -> None:
        """Store the pack, unless it came last. Only the ledger knows, since another process may have published one."""
        event = PolicyPublished(version=pack.version)
        with self._database.read() as connection:
            known = self._published(connection) == event
        if not known:
            with self._database.write() as connection:
                lock(connection, "system")
                self.keep(connection, pack)
                # After an approved change, a process that is a moment behind must not publish the older pack again.
                if self._published(connection) != event and not self.adopted(connection):
                    self._ledger.append(connection, "system", [event], SYSTEM)
        if self._latest is None or self._latest.version != pack.version:
            self._latest = pack

    def keep(self, connection: Connection, pack: Pack) -> None:
        for data in sorted((pack.listing, *pack.files.values())):  # In one order, so that writers cannot deadlock.
            if not has_blob(connection, content_hash(data)):
                put_blob(connection, data)

    def adopt(self, connection: Connection, files: str, folder: str, actor: Actor) -> None:
        """Put a stored listing of files in force, in place of the folder. The caller holds the lock on `system`."""
        pack = without_cases(_listed(connection, files))
        self.keep(connection, pack)
        events: list[Event] = [PackAdopted(files=files, folder=folder)]
        if self._published(connection) != PolicyPublished(version=pack.version):
            events.append(PolicyPublished(version=pack.version))
        self._ledger.append(connection, "system", events, actor)

    def adopted(self, connection: Connection) -> PackAdopted | None:
        events = (entry.event for entry in self._ledger.newest_first(connection, PackAdopted))
        return next((event for event in events if isinstance(event, PackAdopted)), None)

    def in_force(self) -> Adopted | None:
        with self._database.read() as connection:
            event = self.adopted(connection)
        return self._opened(event) if event else None

    def _open(self, event: PackAdopted) -> Adopted:
        files = self._read(event.files).files
        return Adopted(without_cases(files), files, event.folder)

    def _published(self, connection: Connection) -> Event | None:
        return next((entry.event for entry in self._ledger.newest_first(connection, PolicyPublished)), None)

    def last(self) -> Pack | None:
        with self._database.read() as connection:
            event = self._published(connection)
        return self.get(event.version) if isinstance(event, PolicyPublished) else None

    def get(self, version: str) -> Pack:
        latest = self._latest
        return latest if latest and latest.version == version else self._stored(version)

    def _read(self, version: str) -> Pack:
        with self._database.read() as connection:
            return Pack(_listed(connection, version))


def _listed(connection: Connection, version: str) -> Files:
    listing = json.loads(get_blob(connection, version))
    return {name: get_blob(connection, digest) for name, digest in listing.items()}
