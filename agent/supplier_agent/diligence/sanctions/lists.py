"""The stored lists, and screening against them."""

from __future__ import annotations

import hashlib
import json
import threading
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from supplier_agent.diligence.sanctions.holdings import OFAC, UNCLAIMED, Holding, take_in
from supplier_agent.diligence.sanctions.identifiers import IdentifierIndex
from supplier_agent.diligence.sanctions.parties import ListFile, SideFile
from supplier_agent.domain.approval.events import ListLoaded
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.rules.findings import ListState, Match, Screening
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.sanctions_lists import StoredList, lists_in_force, lists_named, put_list
from supplier_agent.text.errors import InputError, Unavailable

if TYPE_CHECKING:
    from supplier_agent.diligence.sanctions.index import NameIndex

STREAM = "lists"


@dataclass(frozen=True)
class Loaded:
    """What a load or a download did to one list."""

    source: str
    list_date: str = ""
    entries: int = 0
    changed: bool = False
    note: str = ""
    fault: str = ""  # Why the download was not taken. The stored list stands.


class Sanctions:
    def __init__(self, cases: Cases, max_age_days: float) -> None:
        self._database, self._ledger, self._max_age = cases.database, cases.ledger, max_age_days * 86400
        self._building = threading.Lock()
        self._built: tuple[list[tuple[str, str]], NameIndex] | None = None
        self._numbered: tuple[list[tuple[str, str]], IdentifierIndex] | None = None

    def load(self, files: Mapping[str, bytes], force: bool = False) -> list[Loaded]:
        """Loads all of the files or none. `force` accepts a list that is much smaller or older than the stored one."""
        from supplier_agent.diligence.sanctions.files import read_list

        return self._store({name: read_list(name, data) for name, data in files.items()}, force)

    def update(self, addresses: Mapping[str, str], force: bool = False) -> list[Loaded]:
        """Downloads and loads each list.

        The keys are `ofac`, `un`, `csl`, `eu` and `uk`. A list that fails has a `fault`, and stops no other.
        """
        from supplier_agent.diligence.sanctions.download import download, files_at, shown
        from supplier_agent.diligence.sanctions.files import read_list

        results = []
        for source, urls in files_at(addresses):
            try:
                files = {shown(url): read_list(shown(url), download(url)) for url in urls}
                if {file.source for file in files.values() if isinstance(file, ListFile)} != {source}:
                    raise InputError(f"{shown(urls[0])} is not the {source} list. Correct its address.")
                results += self._store(files, force)
            except (InputError, Unavailable) as error:
                results.append(Loaded(source, fault=str(error)))
        return results

    def states(self, connection: Connection | None = None) -> tuple[ListState, ...]:
        with self._reading(connection) as reading:
            return self._states(lists_in_force(reading))

    def screen(self, name: str, connection: Connection | None = None) -> Screening:
        """Screens against the lists in force. With no list, or a stale one, the result is not `conclusive`."""
        with self._reading(connection) as reading:
            if not (heads := lists_in_force(reading)):
                return Screening()
            heads, index = self._index(reading, heads)
        dates = {head.source: head.list_date for head in heads}
        matches = tuple(
            Match(
                source=hit.source,
                list_id=hit.party.list_id,
                name=hit.party.name,
                matched_name=hit.matched_name,
                programs=hit.party.programs,
                list_date=dates[hit.source],
                score=f"{hit.score:.2f}",
            )
            for hit in index.find(name)
        )
        return Screening(lists=self._states(heads), matches=matches)

    def identifiers(self, connection: Connection | None = None) -> IdentifierIndex:
        """Gives the BICs, tax numbers and register numbers of the lists in force."""
        with self._reading(connection) as reading, self._building:
            if self._numbered is None or self._numbered[0] != _version(lists_in_force(reading)):
                heads = lists_in_force(reading, with_data=True)
                held = {head.source: Holding.unpack(head.data) for head in heads}
                lacking = [source for source, holding in held.items() if not holding.has_identifiers]
                lists = {source: holding.whole() for source, holding in held.items()}
                self._numbered = _version(heads), IdentifierIndex(lists, lacking)
            return self._numbered[1]

    def warm(self) -> None:
        """Build the index now, so that no transaction has to wait for it."""
        self.screen("")

    def _reading(self, connection: Connection | None) -> AbstractContextManager[Connection]:
        return self._database.read() if connection is None else nullcontext(connection)

    def _states(self, heads: list[StoredList]) -> tuple[ListState, ...]:
        oldest = time.time() - self._max_age
        return tuple(ListState(source=h.source, list_date=h.list_date, stale=h.loaded_at < oldest) for h in heads)

    def _index(self, connection: Connection, heads: list[StoredList]) -> tuple[list[StoredList], NameIndex]:
        """Gives the index, with the lists that it was built from: another replica may have loaded newer ones."""
        from supplier_agent.diligence.sanctions.index import NameIndex

        with self._building:
            if self._built is None or self._built[0] != _version(heads):
                heads = lists_in_force(connection, with_data=True)
                lists = {head.source: Holding.unpack(head.data).whole() for head in heads}
                self._built = _version(heads), NameIndex(lists)
            return heads, self._built[1]

    def _store(self, files: Mapping[str, ListFile | SideFile], force: bool) -> list[Loaded]:
        renewed = {file.source for file in files.values() if isinstance(file, ListFile)}
        with self._database.write() as connection:
            lock(connection, STREAM)
            rows = {row.source: row for row in lists_named(connection, [*renewed, *OFAC, UNCLAIMED])}
            held = {source: Holding.unpack(row.data) for source, row in rows.items()}
            results = [
                self._save(connection, source, holding, rows.get(source), source in renewed)
                for source, holding in take_in(held, files, force).items()
            ]
        return [result for result in results if result.entries or result.note]

    def _save(self, connection: Connection, source: str, new: Holding, old: StoredList | None, renewed: bool) -> Loaded:
        """Stores a list. A side file alone does not make its list any younger."""
        now = datetime.now(UTC)
        list_date, loaded_at = new.stated_date or now.date().isoformat(), now.timestamp()
        if old and not renewed:
            list_date, loaded_at = old.list_date, old.loaded_at
        content = hashlib.sha256(json.dumps(sorted(new.whole())).encode()).hexdigest()
        event = ListLoaded(source=source, list_date=list_date, hash=content, entries=len(new.parties))
        put_list(connection, StoredList(source, list_date, content, event.entries, loaded_at, new.pack()))
        if source == UNCLAIMED:
            return Loaded(source, note="Kept until their list is loaded." if new.aliases or new.comments else "")
        if changed := old is None or old.hash != content:
            self._ledger.append(connection, STREAM, [event], SYSTEM)
        note = "Its aliases are missing: load its alias file too." if source in OFAC and not new.aliases else ""
        return Loaded(source, list_date, event.entries, changed, note)


def _version(heads: list[StoredList]) -> list[tuple[str, str]]:
    return [(head.source, head.hash) for head in heads]
