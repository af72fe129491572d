"""A supplier's details in full, and the proof of one value. The ledger keeps who saw them."""

from dataclasses import dataclass
from typing import Any

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.domain.details.values import ACCOUNT, Details
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.contacts import Contacts
from supplier_agent.payables.stored import load
from supplier_agent.payables.vault import Entry, Vault
from supplier_agent.register.suppliers import Register
from supplier_agent.service.payables.details import SupplierDetails, note
from supplier_agent.service.queries import Queries
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import Denied, InputError

PHONE_ON_FILE = "phone_on_file"


@dataclass(frozen=True, repr=False)
class Revealed:
    details: Details
    entries: dict[str, Entry]  # By field, with each one's salt, and any file.

    def as_json(self) -> dict[str, Any]:
        phone = self.entries.get(PHONE_ON_FILE)
        return self.details.as_json() | ({PHONE_ON_FILE: phone.value} if phone else {})


@dataclass(frozen=True)
class Revealing:
    _details: SupplierDetails
    _cases: Cases
    _register: Register
    _accounts: Accounts
    _contacts: Contacts
    _vault: Vault
    _clock: Clock
    _queries: Queries

    def reveal(self, name: str, caller: Caller) -> Revealed:
        """Gives payables the account in force, and keeps in the ledger that they saw it."""
        actor, supplier = self._details.member(caller), self._register.one(name)
        with self._cases.database.write() as connection:
            history, now = self._accounts.of(connection, supplier.id), self._clock()
            if held := history.held(now):
                raise Denied(f"A sanctions list blocks the account of {supplier.name}. {held}")
            if (account := history.in_force(now)) is None:
                raise Denied(f"{supplier.name} has no account in force. None was approved, or it was erased.")
            line = self._contacts.on_file(connection, supplier.id).phone
            phone = line.commitment if line else ""
            return self._reveal(connection, supplier.id, account.commitments, phone, account.request_id, actor)

    def reveal_request(self, request_id: str, caller: Caller) -> Revealed:
        """Gives payables a request's details, and the number to call."""
        actor, case = self._details.member(caller), self._queries.read(request_id, caller)
        given = _given_in(case)
        with self._cases.database.write() as connection:
            phone = case.checked.phone if case.checked else ""
            return self._reveal(connection, given.supplier_id, given.commitments, phone, case.id, actor)

    def prove(self, name: str, field: str, caller: Caller) -> tuple[str, Entry]:
        """Gives one value with its salt, and the id of the request whose evidence commits to it.

        `name` is that id, or a supplier: then it is the request of the account in force, or else its latest.
        """
        actor, case = self._details.member(caller), self._queries.find(name)
        if not case.is_details:
            supplier = self._register.one(name)
            with self._cases.database.read() as connection:
                history = self._accounts.of(connection, supplier.id)
            if not history.requests:
                raise Denied(f"{supplier.name} has had no request for an account, so there is no evidence to check.")
            account = history.in_force(self._clock())
            case = self._queries.case((account and account.request_id) or history.requests[-1])
        given = _given_in(case)
        commitments = given.commitments | ({"called": case.call_back.decision.called} if case.call_back else {})
        field = field.strip().lower()
        field = ACCOUNT if field in ("iban", "account_number") else field
        if field not in commitments:
            raise InputError(f"{case.id} has no such field. Give one of: {', '.join(sorted(commitments))}.")
        with self._cases.database.write() as connection:
            if (entry := self._vault.get(connection, commitments[field])) is None:
                raise Denied("That value was erased with its salt, or the vault was lost, so it cannot be proved.")
            note(
                self._cases,
                connection,
                given.supplier_id,
                e.DetailsRevealed(fields=(field,), request_id=case.id),
                actor,
            )
        return case.id, entry

    def _reveal(
        self,
        connection: Connection,
        supplier_id: str,
        commitments: dict[str, str],
        phone: str,
        request_id: str,
        actor: Actor,
    ) -> Revealed:
        if (details := load(self._vault, connection, commitments)) is None:
            raise Denied("Those details were erased, or the vault was lost. Ask the supplier for them again.")
        wanted = commitments | {PHONE_ON_FILE: phone}
        held = self._vault.get_many(connection, wanted.values())
        entries = {name: held[commitment] for name, commitment in wanted.items() if commitment in held}
        note(
            self._cases, connection, supplier_id, e.DetailsRevealed(fields=tuple(entries), request_id=request_id), actor
        )
        return Revealed(details, entries)


def _given_in(case: Case) -> e.DetailsGiven:
    if case.submission is None or case.halted:
        raise Denied(f"{case.id} holds no account that can be shown. Check the id.")
    return case.submission
