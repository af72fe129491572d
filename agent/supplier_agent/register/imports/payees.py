"""What finance has said of the names in files of payments. It serves the spend check alone, and approves nobody."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches

from supplier_agent.domain.approval.actions import MAX_COMMENT_CHARS
from supplier_agent.domain.approval.events import Entry, PayeeForgotten, PayeeIgnored, PayeeMatched
from supplier_agent.domain.approval.people import Actor
from supplier_agent.register.imports.books.held import Held, held
from supplier_agent.register.imports.payments import MAX_NAME_CHARS
from supplier_agent.register.imports.terms import Terms, key_of
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.derived import register
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import clean_text, shorten

STREAM = "payees"


@dataclass(frozen=True)
class Payee:
    name: str
    supplier: str  # Empty if the payee is ignored.
    reason: str
    by: str
    at: datetime


class Payees:
    """Holds what stands today. A name that has since entered the register is itself again, whatever was said of it."""

    def __init__(self, cases: Cases, terms: Terms) -> None:
        with cases.database.read() as connection:
            said = _standing(cases.ledger.whole(connection, STREAM))
            linked = held(cases, connection).aliases
        self._linked = {key: name for key, name in linked.items() if not terms.has(key)}
        self._said = {key: payee for key, payee in said.items() if not terms.of(payee.name)}

    def __iter__(self) -> Iterator[Payee]:
        return iter(sorted(self._said.values(), key=lambda payee: payee.name.casefold()))

    def supplier(self, name: str) -> str:
        """Gives the name under which a payment is compared."""
        payee = self._said.get(key_of(name))
        return payee.supplier if payee and payee.supplier else self._linked.get(key_of(name), name)

    def ignores(self, name: str) -> bool:
        payee = self._said.get(key_of(name))
        return payee is not None and not payee.supplier

    def among(self, names: Iterable[str]) -> list[Payee]:
        keys = set(map(key_of, names))
        return [payee for payee in self if key_of(payee.name) in keys]


def remembered(cases: Cases) -> list[Payee]:
    """Lists what `Payees` holds, without reading the whole register."""
    with cases.database.read() as connection:
        said = _standing(cases.ledger.whole(connection, STREAM))
        unknown = [payee for key, payee in said.items() if not register.is_agreed(connection, key)]
    return sorted(unknown, key=lambda payee: payee.name.casefold())


def matched(cases: Cases, connection: Connection, books: Held) -> dict[str, str]:
    """Gives the supplier that each payee is, by a link or by what was said. Both are keys of names."""
    said = {key: payee.supplier for key, payee in _standing(cases.ledger.whole(connection, STREAM)).items()}
    return {key: key_of(name) for key, name in (*books.aliases.items(), *said.items()) if name}


def match(cases: Cases, name: str, supplier: str, reason: str, actor: Actor) -> Payee:
    """Remembers that a payee is a supplier of the register."""
    terms = Terms(cases.database)
    name = _unknown(name, terms)
    if not (known := terms.of(supplier)):
        guess = likeliest(supplier, terms.names())
        remedy = f"Did you mean {guess}?" if guess else "Spell it as the register does."
        raise InputError(f"No approved or imported supplier is called “{shorten(supplier, 80)}”. {remedy}")
    event = PayeeMatched(payee=name, supplier=known[-1].row.name, reason=clean_text(reason, MAX_COMMENT_CHARS))
    return _remember(cases, event, actor)


def ignore(cases: Cases, name: str, reason: str, actor: Actor) -> Payee:
    """Remembers that a payee needs no approval."""
    name = _unknown(name, Terms(cases.database))
    if not (reason := clean_text(reason, MAX_COMMENT_CHARS)):
        raise InputError(f"Give the reason why {name} needs no approval, such as tax or rent.")
    return _remember(cases, PayeeIgnored(payee=name, reason=reason), actor)


def forget(cases: Cases, name: str, actor: Actor) -> Payee:
    """Takes back what was said of a payee, and returns it."""
    with cases.database.write() as connection:
        lock(connection, STREAM)
        payee = _standing(cases.ledger.whole(connection, STREAM)).get(key_of(name))
        if payee is None:
            raise InputError(f"Nothing is remembered of “{shorten(name, 80)}”. Check the name.")
        cases.ledger.append(connection, STREAM, [PayeeForgotten(payee=payee.name)], actor)
    return payee


def likeliest(name: str, suppliers: Mapping[str, str]) -> str:
    """Guesses which supplier a name means, for a person to confirm. `suppliers` has each name by its key."""
    key = key_of(name)
    within = [other for other in suppliers if min(len(other), len(key)) > 4 and (other in key or key in other)]
    same_start = [other for other in suppliers if other[:3] == key[:3]]
    found = within or get_close_matches(key, same_start, 1, 0.7)
    return suppliers[max(found, key=len)] if found else ""


def _unknown(typed: str, terms: Terms) -> str:
    if not (name := clean_text(typed, MAX_NAME_CHARS)):
        raise InputError("Name the payee as the file of payments does.")
    if terms.of(name):
        raise InputError(f"{name} is in the register, so its payments are always compared with its own approvals.")
    return name


def _remember(cases: Cases, event: PayeeMatched | PayeeIgnored, actor: Actor) -> Payee:
    with cases.database.write() as connection:
        lock(connection, STREAM)
        entries = cases.ledger.whole(connection, STREAM)
        if not entries or entries[-1].event != event:  # A double click says it once.
            entries += cases.ledger.append(connection, STREAM, [event], actor)
    return _standing(entries)[key_of(event.payee)]


def _standing(entries: Sequence[Entry]) -> dict[str, Payee]:
    said: dict[str, Payee] = {}
    for entry in entries:
        match event := entry.event:
            case PayeeMatched():
                said[key_of(event.payee)] = Payee(event.payee, event.supplier, event.reason, entry.actor, entry.at)
            case PayeeIgnored():
                said[key_of(event.payee)] = Payee(event.payee, "", event.reason, entry.actor, entry.at)
            case PayeeForgotten():
                said.pop(key_of(event.payee), None)
    return said
