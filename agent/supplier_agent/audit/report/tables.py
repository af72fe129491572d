"""The audit report's tables. Rows wait in a temporary file, so memory does not grow with the ledger."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from supplier_agent.domain.approval.events import stamp

Cell = str | Decimal | datetime | timedelta | None


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: tuple[str, ...]


FAULTS = Table(
    "Failed checks",
    "Halted requests, and other signs that the ledger was changed. They are listed whatever the period.",
    ("Subject", "Supplier", "What failed"),
)
REQUESTS = Table(
    "Requests",
    "Each request that was open during the period, as it stood at the end.",
    (
        "Submitted",
        "Request",
        "Supplier",
        "USD a year",
        "Requester",
        "Status",
        "Decided by",
        "Decided",
        "Time to decide",
    ),
)
EXCEPTIONS = Table(
    "Exceptions",
    "Departures from policy in the approvals of the period.",
    ("Approved", "Request", "Supplier", "Policy", "Departure", "Accepted by", "Reason", "Until"),
)
UNUSUAL = Table(
    "Decisions to look at",
    "Each decision made from a terminal or another door than Slack, by a delegate, or automatically.",
    ("Time", "Request", "Supplier", "Decision", "By", "How", "Comment"),
)
REFUSALS = Table(
    "Refused attempts", "They changed nothing.", ("Time", "Request", "Supplier", "By", "Door", "Attempt", "Why")
)
VERSIONS = Table(
    "Rule changes",
    "A version of the policy pack is recorded when it first assesses a request.",
    ("Time", "Version", "Replaces", "Files"),
)
DIFFS = Table("Changed lines", "What each rule change did.", ("Time", "Version", "File", "Change", "Line"))
GROUPS = Table(
    "Group changes",
    "The time is when the bot saw the change. It looks every hour, and when a terminal command acts on a request.",
    ("Time", "Group", "Joined", "Left", "Members", "Seen by"),
)
KEYS = Table("Signing keys", "Keys that were added or retired.", ("Time", "Key", "Change", "By"))
TABLES = (FAULTS, REQUESTS, EXCEPTIONS, UNUSUAL, REFUSALS, VERSIONS, DIFFS, GROUPS, KEYS)


class Rows:
    def __init__(self) -> None:
        self.counts: Counter[Table] = Counter()
        self._file = sqlite3.connect("")  # SQLite deletes it on closing.
        self._file.execute("CREATE TABLE rows (title, at, cells)")
        self._file.execute("CREATE INDEX in_order ON rows (title, at)")

    def add(self, table: Table, *cells: Cell) -> None:
        at = stamp(cells[0]) if isinstance(cells[0], datetime) else ""
        self._file.execute("INSERT INTO rows VALUES (?, ?, ?)", (table.title, at, pickle.dumps(cells)))
        self.counts[table] += 1

    def of(self, table: Table) -> Iterator[tuple[Cell, ...]]:
        """Oldest first."""
        found = self._file.execute("SELECT cells FROM rows WHERE title = ? ORDER BY at, rowid", (table.title,))
        return (pickle.loads(cells) for (cells,) in found)

    def close(self) -> None:
        self._file.close()
