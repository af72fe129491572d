"""Lists of which one is in force at a time, such as the people. Each has one stream, and its rows are a stored file."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from supplier_agent.domain.approval.events import Entry, ImportUndone, ListImported
from supplier_agent.store.database import Connection
from supplier_agent.store.ledger.blobs import content_hash, get_blob
from supplier_agent.store.ledger.streams import Ledger

T = TypeVar("T")


def stream_for(kind: str) -> str:
    return f"import/{content_hash(kind.encode())}"


def versions(entries: Sequence[Entry]) -> list[tuple[Entry, ListImported]]:
    """Lists the imports that stand, oldest first. Taking one back brings the one before it into force."""
    found: list[tuple[Entry, ListImported]] = []
    for entry in entries:
        if isinstance(entry.event, ListImported):
            found.append((entry, entry.event))
        elif isinstance(entry.event, ImportUndone):
            del found[-1:]
    return found


class KeptList(Generic[T]):
    """Reads the list in force. It is verified and parsed again only when its stream has grown."""

    def __init__(self, kind: str, parse: Callable[[bytes], T]) -> None:
        self.kind, self.stream, self.parse = kind, stream_for(kind), parse
        self._last: tuple[str, T] | None = None

    def read(self, ledger: Ledger, connection: Connection) -> T:
        last = self._last
        if last and (head := ledger.head(connection, self.stream)) and last[0] == head.hash:
            return last[1]
        entries = ledger.whole(connection, self.stream)
        standing = versions(entries)
        value = self.parse(get_blob(connection, standing[-1][1].blob) if standing else b"[]")
        if entries:
            self._last = (entries[-1].hash, value)
        return value
