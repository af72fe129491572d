"""When each supplier was suspended."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from supplier_agent.domain.approval.events import Entry, Reinstated, Suspended
from supplier_agent.domain.approval.imported import supplier_stream
from supplier_agent.register.imports.terms import key_of
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived import register
from supplier_agent.store.ledger.suspensions import ever_suspended


class Suspensions:
    def __init__(self, cases: Cases) -> None:
        self._periods: dict[str, list[tuple[date, date]]] = defaultdict(list)
        with cases.database.read() as connection:
            for supplier_id in sorted(ever_suspended(connection)):
                periods = list(_periods(cases.ledger.whole(connection, supplier_stream(supplier_id))))
                rows = register.of_supplier(connection, supplier_id)
                for key in {row.name_key for row in rows if row.names_its_supplier}:
                    self._periods[key] += periods

    def cover(self, name: str, day: date) -> bool:
        """Tell whether the supplier was suspended. The day of a suspension counts, and that of its end does not."""
        return self.since(name, day) is not None

    def since(self, name: str, day: date) -> date | None:
        return next((first for first, end in self._periods.get(key_of(name), ()) if first <= day < end), None)


def _periods(entries: Sequence[Entry]) -> Iterator[tuple[date, date]]:
    since = None
    for entry in entries:
        if isinstance(entry.event, Suspended):
            since = since or entry.at.date()
        elif isinstance(entry.event, Reinstated) and since:
            yield since, entry.at.date()
            since = None
    if since:
        yield since, date.max
