"""What an auditor asks about a period, from verified chains only, and the tables that answer it."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Self

from supplier_agent.domain.approval.events import stamp
from supplier_agent.domain.form.currency import USD
from supplier_agent.text.dates import parse_date
from supplier_agent.text.errors import InputError

WITHHELD = "(confidential)"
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
        "{currency} a year",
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
    "Each decision made from a terminal or another door than Slack, by a delegate, or automatically. "
    "Also each by an admin who had no step, during a suspension.",
    ("Time", "Request", "Supplier", "Decision", "By", "How", "Comment"),
)
CORRECTIONS = Table(
    "Corrections",
    "What admins changed on requests and approvals, and approvals that outlasted a price cut.",
    ("Time", "Request", "Supplier", "Correction", "By", "Reason"),
)
REFUSALS = Table(
    "Refused attempts", "They changed nothing.", ("Time", "Request", "Supplier", "By", "Door", "Attempt", "Why")
)
VERSIONS = Table(
    "Rule changes",
    "A version of the policy pack is recorded when its change is approved, or else when it is first used.",
    ("Time", "Version", "Replaces", "Files"),
)
CHANGES = Table(
    "Proposed changes",
    "Who proposed each change of rules, people or budgets, why, and who decided it.",
    ("Time", "Change", "Step", "By", "What", "Why"),
)
DIFFS = Table("Changed lines", "What each rule change did.", ("Time", "Version", "File", "Change", "Line"))
GROUPS = Table(
    "Group changes",
    "The time is when the bot saw the change. It looks every hour, and when a terminal command acts on a request.",
    ("Time", "Group", "Joined", "Left", "Members", "Seen by"),
)
KEYS = Table("Signing keys", "Keys that were added or retired.", ("Time", "Key", "Change", "By"))
ALARMS = Table(
    "Alarms",
    "Where the books differed from what was approved: each alarm that was open during the period.",
    ("Raised", "Alarm", "Supplier", "What failed", "Gone", "Closed", "Closed by", "Reason"),
)
TABLES = (FAULTS, REQUESTS, EXCEPTIONS, UNUSUAL, CORRECTIONS, REFUSALS, CHANGES, VERSIONS, DIFFS, GROUPS, KEYS)


class Rows:
    def __init__(self) -> None:
        self.counts: Counter[Table] = Counter()
        self._file = sqlite3.connect("")  # A temporary file, so that memory does not grow with the ledger.
        self._file.execute("CREATE TABLE rows (title, at, cells)")
        self._file.execute("CREATE INDEX in_order ON rows (title, at)")

    def add(self, table: Table, *cells: Cell) -> None:
        at = stamp(cells[0]) if isinstance(cells[0], datetime) else ""
        self._file.execute("INSERT INTO rows VALUES (?, ?, ?)", (table.title, at, pickle.dumps(cells)))
        self.counts[table] += 1

    def of(self, table: Table) -> Iterator[tuple[Cell, ...]]:
        """Read one table's rows, oldest first."""
        found = self._file.execute("SELECT cells FROM rows WHERE title = ? ORDER BY at, rowid", (table.title,))
        return (pickle.loads(cells) for (cells,) in found)

    def close(self) -> None:
        self._file.close()


@dataclass(frozen=True)
class Period:
    """Whole days in UTC, both included."""

    first: date
    last: date

    @classmethod
    def typed(cls, first: str | None, last: str | None) -> Self:
        period = cls(parse_date(first) if first else date.min, parse_date(last) if last else datetime.now(UTC).date())
        if period.first > period.last:
            raise InputError(f"The period would start on {period.first} and end on {period.last}. Correct the dates.")
        return period

    def __contains__(self, at: datetime) -> bool:
        return self.first <= at.date() <= self.last

    def __str__(self) -> str:
        return f"{'The start of the ledger' if self.first == date.min else self.first} to {self.last}"


@dataclass
class Report:
    period: Period
    key_id: str
    name: Callable[[str], str] = lambda person: person
    made_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    rows: Rows = field(default_factory=Rows)
    tally: Counter[str] = field(default_factory=Counter)
    currency: str = USD  # The company's, at the end of the period.
    approved: dict[str, Decimal] = field(default_factory=dict)  # A year, by currency: the report applies no rate.
    has_books: bool = False
    waits: list[float] = field(default_factory=list)  # Seconds, for the requests that people approved or rejected.

    def who(self, person: str) -> str:
        """Give a person's name with their id, since two people may share a name."""
        name = self.name(person)
        return person if name == person else f"{name} [{person}]"

    def all_of(self, people: Iterable[str], between: str = ", ") -> str:
        return between.join(map(self.who, people))

    def columns(self, table: Table) -> list[str]:
        return [column.format(currency=self.currency) for column in table.columns]

    @property
    def tables(self) -> tuple[Table, ...]:
        return (*TABLES[:4], ALARMS, *TABLES[4:]) if self.has_books else TABLES

    @property
    def passed(self) -> bool:
        """Tell whether the ledger is sound. As in `verify`, a lost seal fails nothing once the ledger admits it."""
        return self.rows.counts[FAULTS] == self.tally["lost_seals"]
