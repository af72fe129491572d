"""Stores a file of payments once, and compares it with the register."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from supplier_agent.domain.approval.events import SpendImported
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.rules.rulebook import SpendCheck
from supplier_agent.register.imports.books.held import STREAM as BOOKS
from supplier_agent.register.imports.books.held import Held, held
from supplier_agent.register.imports.history import all_standing, standing
from supplier_agent.register.imports.overspend import Basis, Findings, Rates, compare
from supplier_agent.register.imports.payees import Payees
from supplier_agent.register.imports.payments import Payment, PaymentFile, in_currency, totals
from supplier_agent.register.imports.suspensions import Suspensions
from supplier_agent.register.imports.terms import Terms, key_of
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.ledger.blobs import content_hash, get_blob, put_blob

Outcome = Literal["imported", "corrected", "unchanged"]


@dataclass(frozen=True)
class SpendReport:
    outcome: Outcome
    rows: int
    totals: dict[str, Decimal]
    seen_before: int  # Rows that another file or the books also hold.
    findings: Findings
    refunds: int  # Rows that are negative.
    source: str  # The hash that names the import's stream.


def import_spend(
    cases: Cases,
    name: str,
    file: PaymentFile,
    currency: str,
    rates: Rates,
    allowance: SpendCheck,
    actor: Actor,
    dry_run: bool = False,
    default_currency: str = "",
) -> SpendReport:
    """Store and compare the payments. The rows name the stream, so a new format or flag makes no second import."""
    numbers = sorted(payment.invoice for payment in file.unflagged if payment.invoice)
    invoices = content_hash(" ".join(numbers).encode()) if numbers else ""
    with cases.database.read() as connection:
        stream = _stream_for(cases, connection, file, invoices)
        earlier = _latest(cases, connection, stream)
    currency = currency or (earlier.currency if earlier else "") or default_currency
    payments = in_currency(file.payments, currency)
    blob = _packed(payments)
    event = SpendImported(file=name, blob=content_hash(blob), rows=len(payments), currency=currency, invoices=invoices)
    outcome = _outcome(earlier, event) if payments or earlier else "unchanged"
    if outcome != "unchanged" and not dry_run:
        outcome = _store(cases, stream, event, blob, actor)
    return _checked(cases, stream, outcome, payments, rates, allowance)


def check_again(cases: Cases, source: str, event: SpendImported, rates: Rates, allowance: SpendCheck) -> SpendReport:
    """Compare a stored import with the register as it is now."""
    with cases.database.read() as connection:
        payments = list(unpacked(get_blob(connection, event.blob)))
    return _checked(cases, f"import/{source}", "unchanged", payments, rates, allowance)


def is_spent_against(cases: Cases, request_id: str) -> bool:
    """Tell whether an imported payment fell to this approval's supplier while the approval was in force."""
    terms = Terms(cases.database)
    payees = Payees(cases, terms)
    with cases.database.read() as connection:
        books = held(cases, connection)
    paid = [payment for payment in with_bills(cases, books, payees, SpendCheck()) if payment.amount > 0]
    return any(
        term.row.request_id == request_id and term.first <= payment.day <= term.last
        for payment in paid
        for term in terms.of(payment.supplier)
    )


def check_bills(cases: Cases, rates: Rates, allowance: SpendCheck) -> SpendReport:
    """Compare the books' bills with the register, as if they were one file."""
    with cases.database.read() as connection:
        payments = held(cases, connection).compared(allowance)
    return _checked(cases, BOOKS, "unchanged", payments, rates, allowance)


def with_bills(cases: Cases, books: Held, payees: Payees, allowance: SpendCheck) -> list[Payment]:
    """List all the spend once, each payment under the key of the name by which it is compared."""

    def plain(payments: Iterable[Payment]) -> list[Payment]:
        return [payment._replace(supplier=key_of(payees.supplier(payment.supplier))) for payment in payments]

    files = (plain(books.not_billed(stored, payees.supplier)) for stored in _other_imports(cases, ""))
    return [*plain(books.compared(allowance)), *each_once(files)]


def each_once(files: Iterable[Iterable[Payment]]) -> list[Payment]:
    return list(_each_once(map(Counter, files)).elements())


def _checked(
    cases: Cases, stream: str, outcome: Outcome, payments: Sequence[Payment], rates: Rates, allowance: SpendCheck
) -> SpendReport:
    terms = Terms(cases.database)
    payees = Payees(cases, terms)

    def plain(payment: Payment) -> Payment:
        return payment._replace(supplier=key_of(payees.supplier(payment.supplier)))

    with cases.database.read() as connection:
        books = held(cases, connection)
    own = [] if stream == BOOKS else books.not_billed(payments, payees.supplier)
    mine = Counter(map(plain, own))
    names = {payees.supplier(payment.supplier) for payment in payments}
    concerned = {term for name in names for term in terms.of(name)}
    alike = {_unnumbered(payment) for payment in mine}

    def bears_on_mine(payment: Payment) -> bool:
        return _unnumbered(payment) in alike or not concerned.isdisjoint(terms.of(payment.supplier))

    files = (books.not_billed(stored, payees.supplier) for stored in _other_imports(cases, stream))
    others = [Counter(filter(bears_on_mine, map(plain, file))) for file in files]
    in_files = _each_once([mine, *others])
    billed = 0 if stream == BOOKS else len(payments) - len(own)
    seen_before = billed + mine.total() + _each_once(others).total() - in_files.total()
    every = [*in_files.elements(), *filter(bears_on_mine, map(plain, books.compared(allowance)))]
    findings = compare(payments, every, Basis(terms, Suspensions(cases), payees, rates, allowance))
    refunds = sum(payment.amount < 0 for payment in payments)
    source = stream.removeprefix("import/")
    return SpendReport(outcome, len(payments), totals(payments), seen_before, findings, refunds, source)


def _stream_for(cases: Cases, connection: Connection, file: PaymentFile, invoices: str) -> str:
    """Name the file's stream by its rows. If an import has the same rows for other invoices, the numbers count too."""
    rows = _packed(map(_unnumbered, file.unflagged))
    usual, apart = (f"import/{content_hash(each)}" for each in (rows, rows + b"/" + invoices.encode()))
    earlier = _latest(cases, connection, usual)
    taken = earlier is not None and earlier.invoices not in ("", invoices)
    return apart if taken or _latest(cases, connection, apart) else usual


def _each_once(files: Iterable[Counter[Payment]]) -> Counter[Payment]:
    """Merge exports that overlap. Equal payments count as often as one file holds them, or as they have numbers."""
    numbered, in_one_file = Counter[Payment](), Counter[Payment]()
    for file in files:
        numbered |= Counter({payment: times for payment, times in file.items() if payment.invoice})
        in_one_file |= Counter(map(_unnumbered, file.elements()))
    return in_one_file | Counter(map(_unnumbered, numbered.elements()))


def _store(cases: Cases, stream: str, event: SpendImported, blob: bytes, actor: Actor) -> Outcome:
    with cases.database.write() as connection:
        lock(connection, stream)
        outcome = _outcome(_latest(cases, connection, stream), event)
        if outcome != "unchanged":
            put_blob(connection, blob)
            cases.ledger.append(connection, stream, [event], actor)
    return outcome


def _outcome(earlier: SpendImported | None, event: SpendImported) -> Outcome:
    if earlier is None:
        return "imported"
    return "unchanged" if earlier.blob == event.blob else "corrected"


def _latest(cases: Cases, connection: Connection, stream: str) -> SpendImported | None:
    found = standing(cases, connection, stream)
    return found.event if found and isinstance(found.event, SpendImported) else None


def _other_imports(cases: Cases, stream: str) -> Iterator[Iterator[Payment]]:
    with cases.database.read() as connection:
        for other in all_standing(cases, connection, [SpendImported]):
            if f"import/{other.source}" != stream and isinstance(other.event, SpendImported):
                yield unpacked(get_blob(connection, other.event.blob))


def unpacked(blob: bytes) -> Iterator[Payment]:
    rows = json.loads(blob)
    return (Payment(date.fromisoformat(day), name, Decimal(sum_), *rest) for day, name, sum_, *rest in rows)


def _unnumbered(payment: Payment) -> Payment:
    return payment._replace(invoice="")


def _packed(payments: Iterable[Payment]) -> bytes:
    rows = sorted(
        (p.day.isoformat(), p.supplier, f"{p.amount.normalize():f}", p.currency, *filter(None, [p.invoice]))
        for p in payments
    )
    return json.dumps(rows, separators=(",", ":")).encode()
