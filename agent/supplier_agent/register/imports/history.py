"""The imports that the ledger holds, and which of them still stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from supplier_agent.domain.approval.events import (
    ImportUndone,
    ListImported,
    SpendImported,
    SupplierListImported,
    UptimeImported,
)
from supplier_agent.domain.books.inward_events import BillsImported, BooksOpened
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.ledger.kept_lists import stream_for, versions
from supplier_agent.store.ledger.streams import streams_begun_by

ImportEvent = SpendImported | SupplierListImported | UptimeImported
KINDS: dict[type[ImportEvent], str] = {SupplierListImported: "suppliers", SpendImported: "spend", UptimeImported: "sla"}
LISTS = ("people", "budgets")


@dataclass(frozen=True)
class Import:
    source: str  # The hash that names its stream or, for the people and the budgets, that of its event.
    at: datetime
    event: ImportEvent | ListImported | BillsImported

    @property
    def id(self) -> str:
        return self.source[:8]

    @property
    def follows_the_books(self) -> bool:
        return isinstance(self.event, BillsImported)

    @property
    def kind(self) -> str:
        if isinstance(self.event, BillsImported):
            return "spend"
        return self.event.kind if isinstance(self.event, ListImported) else KINDS[type(self.event)]


def standing(cases: Cases, connection: Connection, stream: str) -> Import | None:
    """Find the stream's latest import, unless it was taken back."""
    for entry in reversed(cases.ledger.whole(connection, stream)):
        if isinstance(entry.event, ImportUndone):
            return None
        if isinstance(entry.event, ImportEvent):
            return Import(stream.removeprefix("import/"), entry.at, entry.event)
    return None


def all_standing(cases: Cases, connection: Connection, kinds: Sequence[type[ImportEvent]] = (*KINDS,)) -> list[Import]:
    """List the imports that stand, oldest first."""
    streams = [stream for kind in kinds for stream in streams_begun_by(connection, "import/", kind)]
    return sorted(filter(None, (standing(cases, connection, stream) for stream in streams)), key=lambda each: each.at)


def bills_standing(cases: Cases, connection: Connection) -> list[Import]:
    """List all the books' bills as one import, if there are any."""
    stream = stream_for("books")
    for entry in reversed(cases.ledger.whole(connection, stream)):
        if isinstance(entry.event, BillsImported):
            return [Import(stream.removeprefix("import/"), entry.at, entry.event)]
        if isinstance(entry.event, BooksOpened):
            break
    return []


def lists_standing(cases: Cases, connection: Connection) -> list[Import]:
    """List the imports of people and budgets that stand. The last of each kind is in force."""
    chains = (cases.ledger.whole(connection, stream_for(kind)) for kind in LISTS)
    return [Import(entry.hash, entry.at, event) for chain in chains for entry, event in versions(chain)]
