"""Paid against approved, for one supplier, in a line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from weakref import WeakKeyDictionary

from supplier_agent.domain.approval.events import SpendImported
from supplier_agent.domain.approval.suppliers import RegisterRow
from supplier_agent.register.imports.books.held import by_payee, held
from supplier_agent.register.imports.history import all_standing
from supplier_agent.register.imports.payees import matched
from supplier_agent.register.imports.payments import Payment, totals
from supplier_agent.register.imports.spend import each_once, unpacked
from supplier_agent.register.imports.terms import Term, terms_of
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import register
from supplier_agent.store.ledger.blobs import get_blob
from supplier_agent.text.dates import DAY, months_after
from supplier_agent.text.money import show_amount

_files: WeakKeyDictionary[Cases, dict[str, dict[str, list[Payment]]]] = WeakKeyDictionary()  # By blob, then by payee.


@dataclass(frozen=True)
class PaidLine:
    text: str
    rows: Sequence[RegisterRow]  # Those whose amounts it could give away, since spend names no approval.

    def is_public(self, besides: str = "") -> bool:
        return not any(row.confidential and row.request_id != besides for row in self.rows)


class Spending:
    """All the spend that is known. A file is read once in a process."""

    def __init__(self, cases: Cases, connection: Connection) -> None:
        self._connection, self._books, known = connection, held(cases, connection), _files.get(cases, {})
        events = [each.event for each in all_standing(cases, connection, [SpendImported])]
        blobs = [event.blob for event in events if isinstance(event, SpendImported)]
        self._files = {blob: known.get(blob) or by_payee(unpacked(get_blob(connection, blob))) for blob in blobs}
        _files[cases] = self._files
        self._aliases = matched(cases, connection, self._books) if blobs or self._books.bills else {}

    def line(self, supplier_id: str, today: date) -> PaidLine | None:
        """Words this year's spend, if there is any."""
        if not (self._files or self._books.bills):
            return None
        rows = register.of_supplier(self._connection, supplier_id)
        terms = terms_of(rows)
        if not terms:
            return None
        current = _current(terms, today)
        limits = [term for term in current if term.approved_here or term.row.spend_cents]
        years = [term.year_of(min(today, term.last)) for term in limits]
        since = min(years, default=months_after(today, -12) + DAY)
        if terms[0].approved_here and since == terms[0].year_of(terms[0].first):
            since = terms[0].first  # The very first year takes in what was paid in advance.
        paid = [each for each in self._payments(terms) if each.day >= since]
        if not paid:
            return None
        secret = [row for row in register.kin(self._connection, supplier_id) if row.confidential]
        text = f"Paid {in_words(paid)} since {since}{_against(limits)}."
        return PaidLine(text, [*(term.row for term in current), *secret])

    def _payments(self, terms: Sequence[Term]) -> list[Payment]:
        keys, name = {term.row.name_key for term in terms}, terms[-1].row.name
        aliases = [key for key, ours in self._aliases.items() if ours in keys]
        keys |= {key for key in aliases if not register.is_agreed(self._connection, key)}
        files = [[each for key in keys for each in file.get(key, ())] for file in self._files.values()]
        books = self._books.of_payees(keys)
        left = ([each._replace(supplier=name) for each in books.not_billed(file, lambda _: name)] for file in files)
        return [*books.payments, *each_once(left)]


def in_words(payments: Iterable[Payment]) -> str:
    return _sums(totals(payments))


def _current(terms: Sequence[Term], today: date) -> list[Term]:
    """Picks the terms that run today, or else the one that ran last, or else those that are yet to start."""
    begun = [term for term in terms if (term.row.starts_on or "") <= today.isoformat()]
    running = [term for term in begun if today <= term.last]
    return running or sorted(begun, key=lambda term: term.last)[-1:] or list(terms)


def _against(limits: Sequence[Term]) -> str:
    sums: dict[str, Decimal] = {}
    for row in (term.row for term in limits):
        sums[row.price_currency] = sums.get(row.price_currency, Decimal(0)) + Decimal(row.price_cents).scaleb(-2)
    how = "approved" if all(term.approved_here for term in limits) else "in the register"
    return f", against {_sums(sums)} {how}" if limits else ""


def _sums(sums: dict[str, Decimal]) -> str:
    shown = (show_amount(sum_, code) if code else f"{sum_:,} in no known currency" for code, sum_ in sums.items())
    return " and ".join(sorted(shown))
