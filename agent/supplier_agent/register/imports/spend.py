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
from supplier_agent.domain.form.currency import Rate
from supplier_agent.register.imports.overspend import Findings, compare
from supplier_agent.register.imports.payments import Payment, PaymentFile, in_currency, totals
from supplier_agent.register.imports.terms import Terms, key_of
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.ledger.blobs import content_hash, get_blob, put_blob
from supplier_agent.store.ledger.streams import streams_begun_by

Outcome = Literal["imported", "corrected", "unchanged"]


@dataclass(frozen=True)
class SpendReport:
    outcome: Outcome
    rows: int
    totals: dict[str, Decimal]
    seen_before: int  # Rows that another file also holds.
    findings: Findings


def import_spend(
    cases: Cases,
    name: str,
    file: PaymentFile,
    currency: str,
    rates: Sequence[Rate],
    actor: Actor,
    dry_run: bool = False,
) -> SpendReport:
    """Store and compare the payments. The rows name the stream, so a new format or flag makes no second import."""
    stream = f"import/{content_hash(_packed(file.unflagged))}"
    with cases.database.read() as connection:
        earlier = _latest(cases, connection, stream)
    currency = currency or (earlier.currency if earlier else "")
    payments = in_currency(file.payments, currency)
    blob = _packed(payments)
    event = SpendImported(file=name, blob=content_hash(blob), rows=len(payments), currency=currency)
    outcome = _outcome(earlier, event) if payments else "unchanged"
    if payments and not dry_run:
        outcome = _store(cases, stream, event, blob, actor)

    terms, mine = Terms(cases.database), Counter(map(_plain, payments))
    concerned = {term for supplier in {payment.supplier for payment in payments} for term in terms.of(supplier)}
    others: Counter[Payment] = Counter()
    for stored in _other_imports(cases, stream):
        # Exports overlap. A payment counts as often as the one file that holds it most often.
        others |= Counter(p for p in map(_plain, stored) if p in mine or not concerned.isdisjoint(terms.of(p.supplier)))
    findings = compare(payments, (mine | others).elements(), terms, rates)
    return SpendReport(outcome, len(payments), totals(payments), (mine & others).total(), findings)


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
    entries = reversed(cases.ledger.whole(connection, stream))
    return next((entry.event for entry in entries if isinstance(entry.event, SpendImported)), None)


def _other_imports(cases: Cases, stream: str) -> Iterator[Iterator[Payment]]:
    with cases.database.read() as connection:
        for other in streams_begun_by(connection, "import/", SpendImported):
            if other != stream and (event := _latest(cases, connection, other)):
                rows = json.loads(get_blob(connection, event.blob))
                yield (Payment(date.fromisoformat(day), name, Decimal(sum_), code) for day, name, sum_, code in rows)


def _plain(payment: Payment) -> Payment:
    return payment._replace(supplier=key_of(payment.supplier))


def _packed(payments: Iterable[Payment]) -> bytes:
    rows = sorted((p.day.isoformat(), p.supplier, f"{p.amount.normalize():f}", p.currency) for p in payments)
    return json.dumps(rows, separators=(",", ":")).encode()
