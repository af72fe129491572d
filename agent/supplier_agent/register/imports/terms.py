"""When each approval in the register was in force."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from supplier_agent.domain.approval.suppliers import APPROVED, IMPORTED, RegisterRow
from supplier_agent.store.database import Database
from supplier_agent.store.derived import register
from supplier_agent.text.company_names import name_key
from supplier_agent.text.dates import DAY, months_after

key_of = lru_cache(50_000)(name_key)


@dataclass(frozen=True)
class Term:
    """A supplier that was imported has no first day: it was there before the register."""

    row: RegisterRow
    first: date
    last: date

    @property
    def approved_here(self) -> bool:
        return self.row.status == APPROVED

    def year_of(self, day: date) -> date:
        """Find when the year that holds this day begins. An imported supplier's years count back from its end."""
        if self.approved_here:
            # An approval ends on its anniversary, and that day opens no new year.
            start = _start(self.row)
            day = max(start, min(day, self.last - DAY))
        elif self.row.ends_on:
            start = date.fromisoformat(self.row.ends_on) + DAY
        else:
            return date(day.year, 1, 1)
        months = 12 * (day.year - start.year)
        return months_after(start, months if months_after(start, months) <= day else months - 12)


class Terms:
    def __init__(self, database: Database) -> None:
        self._ids: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._terms: dict[str, list[Term]] = defaultdict(list)
        for term in terms_of(register.every(database, (APPROVED, IMPORTED))):
            self._terms[self._ids.setdefault(term.row.name_key, term.row.supplier_id)].append(term)
            self._names.setdefault(term.row.supplier_id, term.row.name)

    def has(self, key: str) -> bool:
        return key in self._ids

    def name_of(self, supplier_id: str) -> str:
        return self._names.get(supplier_id, "")

    def names(self) -> dict[str, str]:
        """Give each supplier's name by its key."""
        return {term.row.name_key: term.row.name for terms in self._terms.values() for term in terms}

    def of(self, name: str) -> list[Term]:
        """List a supplier's terms, oldest first, under any name that it was approved by."""
        return self._terms.get(self._ids.get(key_of(name), ""), [])


def terms_of(rows: Iterable[RegisterRow]) -> list[Term]:
    """List the terms of those rows that are approved or imported, oldest first."""
    agreed = sorted((row for row in rows if row.status in (APPROVED, IMPORTED)), key=lambda row: row.at)
    replaced = {row.supersedes: _start(row) for row in reversed(agreed) if row.status == APPROVED}
    terms = []
    for row in agreed:
        last = date.fromisoformat(row.ends_on) if row.ends_on and not row.renews_months else date.max
        if successor := replaced.get(row.request_id):
            last = min(last, successor - DAY)
        terms.append(Term(row, _first(row), last))
    return terms


def _start(row: RegisterRow) -> date:
    return date.fromisoformat(row.starts_on or row.at[:10])


def _first(row: RegisterRow) -> date:
    """Gives the first day on which a payment is covered. One may be made in advance, once it is approved."""
    return min(_start(row), date.fromisoformat(row.at[:10])) if row.status == APPROVED else date.min
