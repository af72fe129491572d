"""The spend check of the books' bills, as findings that keep their keys while more bills arrive."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from supplier_agent.register.imports.books.held import Held
from supplier_agent.register.imports.overspend import Basis, excess_of
from supplier_agent.register.imports.paid import in_words
from supplier_agent.register.imports.payments import Payment
from supplier_agent.register.imports.spend import with_bills
from supplier_agent.register.imports.terms import Term, key_of
from supplier_agent.store.cases import Cases
from supplier_agent.text.dates import months_after
from supplier_agent.text.money import show_amount

Kind = Literal["over_approved", "outside_approval", "while_suspended", "unapproved"]


@dataclass(frozen=True)
class BillFinding:
    key: str
    kind: Kind
    supplier: str
    supplier_id: str  # Empty if the register lacks it.
    text: str
    confidential: bool


def bill_findings(cases: Cases, books: Held, basis: Basis, since: date) -> list[BillFinding]:
    """Lists what is wrong. Years that ended before `since` are history, as are older bills of the never approved."""
    groups: dict[tuple[Kind, str, date], list[Payment]] = defaultdict(list)
    limited = set()
    for key, bills in books.by_payee.items():
        payee, name = bills[0].supplier, basis.payees.supplier(bills[0].supplier)
        terms = basis.terms.of(name)
        if any(term.approved_here or term.row.spend_cents for term in terms):
            limited.add(terms[0].row.supplier_id)
        for bill in bills if key else ():
            began = basis.suspensions.since(payee, bill.day) or basis.suspensions.since(name, bill.day)
            if began and bill.amount > 0:
                groups["while_suspended", _subject(name, terms), began].append(bill)
            ended = _ended(terms, bill.day)
            if ended and (bill.day >= since or any(term.approved_here for term in terms)):
                groups["outside_approval", _subject(name, terms), ended].append(bill)
            elif not terms and bill.day >= since and not basis.payees.ignores(payee):
                groups["unapproved", key, date.min].append(bill)
    found = [_of_bills(*group, bills, basis) for group, bills in groups.items() if any(b.amount > 0 for b in bills)]
    return [*found, *_over(cases, books, basis, limited, since)]


def _subject(name: str, terms: Sequence[Term]) -> str:
    return terms[0].row.supplier_id if terms else key_of(name)


def _ended(terms: Sequence[Term], day: date) -> date | None:
    """Gives the last day that was approved before this one, unless this one is approved too."""
    begun = [term.last for term in terms if term.first <= day]
    return max(begun) if begun and max(begun) < day else None


def _of_bills(kind: Kind, subject: str, day: date, bills: Sequence[Payment], basis: Basis) -> BillFinding:
    name = basis.payees.supplier(bills[0].supplier)
    when = {
        "while_suspended": f"during the suspension that began on {day}",
        "outside_approval": f"after its term ended on {day}",
        "unapproved": "with no approval",
    }
    return _finding(f"{kind}:{subject}:{day}", kind, name, f"It billed {in_words(bills)} {when[kind]}.", basis)


def _over(cases: Cases, books: Held, basis: Basis, limited: set[str], since: date) -> Iterator[BillFinding]:
    if not limited:
        return
    every = with_bills(cases, books, basis.payees, basis.allowance)
    for excess in excess_of([each for each in every if _is_of(each.supplier, limited, basis)], basis):
        if months_after(excess.year_from, 12) >= since:
            paid, approved = (show_amount(each, excess.currency) for each in (excess.paid, excess.approved))
            text = f"It billed {paid} in the year from {excess.year_from}, against {approved}"
            key = f"over_approved:{excess.request_id}:{excess.year_from}"
            yield _finding(key, "over_approved", excess.supplier, f"{text} in {excess.request_id}.", basis)


def _is_of(name: str, supplier_ids: set[str], basis: Basis) -> bool:
    return _subject(name, basis.terms.of(name)) in supplier_ids


def _finding(key: str, kind: Kind, name: str, text: str, basis: Basis) -> BillFinding:
    rows = [term.row for term in basis.terms.of(name)]
    return BillFinding(key, kind, name, rows[-1].supplier_id if rows else "", text, any(r.confidential for r in rows))
