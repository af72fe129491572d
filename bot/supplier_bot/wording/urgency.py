"""The order in which waiting requests are shown."""

from collections.abc import Iterable
from datetime import date

from supplier_agent.domain.approval.case import Case
from supplier_agent.text.dates import stored_day

MAX_SORTED = 200  # Each is read from the ledger, so a longer queue is cut before it is sorted.


def soonest_first(cases: Iterable[Case]) -> list[Case]:
    """Sorts by the day on which each is needed. Those that name none come last, in the order given."""
    return sorted(cases, key=lambda case: stored_day(case.answers.get("needed_by")) or date.max)
