"""Each pack that assessed a request stays in the store, so the request can be judged by it later."""

import json
from functools import lru_cache

from supplier_agent.domain.approval.events import Event, PolicyPublished
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.policy.pack import Pack
from supplier_agent.store.database import Connection, Database, lock
from supplier_agent.store.ledger.blobs import get_blob, put_blob
from supplier_agent.store.ledger.streams import Ledger


class PackVersions:
    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database, self._ledger = database, ledger
        self._latest: Pack | None = None
        self._stored = lru_cache(maxsize=4)(self._read)

    def pin(self, pack: Pack) -> None:
        """Store the pack, unless it came last. Only the ledger knows, since another process may have published one."""
        event = PolicyPublished(version=pack.version)
        with self._database.read() as connection:
            known = self._published(connection) == event
        if not known:
            with self._database.write() as connection:
                lock(connection, "system")
                if self._published(connection) != event:
                    for data in (pack.listing, *pack.files.values()):
                        put_blob(connection, data)
                    self._ledger.append(connection, "system", [event], SYSTEM)
        if self._latest is None or self._latest.version != pack.version:
            self._latest = pack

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
            listing = json.loads(get_blob(connection, version))
            return Pack({name: get_blob(connection, digest) for name, digest in listing.items()})
