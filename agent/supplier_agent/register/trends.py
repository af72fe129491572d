"""Figures on the decisions of recent months, among the requests that one person may read."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from statistics import median

from supplier_agent.domain.approval.suppliers import in_own_currency
from supplier_agent.domain.form.currency import Exchange
from supplier_agent.store.database import Database
from supplier_agent.store.derived.listing import Filter, approvals, rejections
from supplier_agent.text.dates import months_after
from supplier_agent.text.errors import InputError

MAX_MONTHS = 12
_HOURS = (1, 4, 24, 72, 168)
_BANDS = ("Under an hour", "1 to 4 hours", "4 to 24 hours", "1 to 3 days", "3 to 7 days", "Over a week")


@dataclass(frozen=True)
class Trends:
    since: date
    approved: int
    rejected: int
    cleared: int  # Approved by the rules alone, and so left out of the waits.
    median_wait: timedelta | None
    waits: dict[str, int]  # From submission to the last decision.
    currency: str  # The company's.
    unpriced: dict[str, Decimal]  # What `spend` leaves out, by the currency that has no rate.
    spend: dict[date, Decimal]  # Annual spend, by the month of its approval, without what was replaced.
    exceptions: dict[str, int]  # By rule, the most frequent first.


def trends(database: Database, readable: Filter, today: date, months: int, exchange: Exchange) -> Trends:
    """Work out the figures for the last `months` months, of which this month is one."""
    if not 1 <= months <= MAX_MONTHS:
        raise InputError(f"Give a number of months from 1 to {MAX_MONTHS}.")
    firsts = [months_after(today.replace(day=1), -back) for back in reversed(range(months))]
    since = firsts[0].isoformat()
    hours = [_hours(*times) for times in rejections(database, since, readable)]
    rejected, approved = len(hours), 0
    spend, unpriced = defaultdict[str, Decimal](Decimal), defaultdict[str, Decimal](Decimal)
    exceptions: Counter[str] = Counter()
    for at, _, submitted_at, gate_status, accepted, replaced, *figures in approvals(database, since, readable):
        approved += 1
        if not replaced:
            cents, currency, price, priced_in = figures
            if (yearly := in_own_currency(cents, currency, price, priced_in, exchange)) is None:
                unpriced[currency] += Decimal(cents).scaleb(-2)
            else:
                spend[at[:7]] += yearly
        if accepted:
            exceptions.update(exception["name"] for exception in accepted)
        if gate_status != "AUTO_CLEARED":
            hours.append(_hours(submitted_at, at))
    bands = Counter(bisect_right(_HOURS, wait) for wait in hours)
    return Trends(
        since=firsts[0],
        approved=approved,
        rejected=rejected,
        cleared=approved + rejected - len(hours),
        median_wait=timedelta(hours=median(hours)) if hours else None,
        waits={band: bands[place] for place, band in enumerate(_BANDS)},
        currency=exchange.currency,
        unpriced=dict(unpriced),
        spend={first: spend.get(f"{first:%Y-%m}", Decimal(0)) for first in firsts},
        exceptions=dict(exceptions.most_common()),
    )


def _hours(start: str, end: str) -> float:
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds() / 3600
