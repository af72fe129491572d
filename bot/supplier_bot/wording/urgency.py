"""The order in which waiting requests are shown."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from supplier_agent.domain.approval.case import Case

MAX_SORTED = 200  # Each is read from the ledger, so a longer queue is cut before it is sorted.


def soonest_first(cases: Iterable[Case]) -> list[Case]:
    """Sorts by the day on which each is needed. Those that name none come last, in the order given."""
    return sorted(cases, key=_needed_by)


def _needed_by(case: Case) -> date:
    with suppress(ValueError):  # It may be missing, and a pack's own field of the same name may hold anything.
        return date.fromisoformat(str(case.answers.get("needed_by")))
    return date.max
