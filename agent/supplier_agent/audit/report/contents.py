"""What an auditor asks about a period, from verified chains only."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Self

from supplier_agent.audit.report.tables import FAULTS, Rows
from supplier_agent.text.dates import parse_date
from supplier_agent.text.errors import InputError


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
    made_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    rows: Rows = field(default_factory=Rows)
    tally: Counter[str] = field(default_factory=Counter)
    approved_usd: Decimal = Decimal(0)
    waits: list[float] = field(default_factory=list)  # Seconds, for the requests that people approved or rejected.

    @property
    def passed(self) -> bool:
        """A lost seal is reported for ever, but as in `verify` it fails nothing once the ledger admits it."""
        return self.rows.counts[FAULTS] == self.tally["lost_seals"]
