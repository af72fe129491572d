"""A supplier's bank and tax details: asking for an account, showing, revealing, stopping and erasing it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from supplier_agent.domain.approval import actions
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import WAITING, Case
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.imported import imported_id, supplier_stream
from supplier_agent.domain.approval.payable.rules import without_values
from supplier_agent.domain.approval.people import PAYABLES, SUPPLIER, Actor, Caller
from supplier_agent.domain.details.parse import parse_details
from supplier_agent.domain.details.typed import parse_phone
from supplier_agent.domain.details.values import ACCOUNT, Details
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.contacts import Contacts
from supplier_agent.payables.stored import load, store
from supplier_agent.payables.vault import Entry, Vault
from supplier_agent.payables.vault_keys import VaultError
from supplier_agent.people.directory import UNCHECKED, Directory
from supplier_agent.register.suppliers import Register, Supplier, lock_register
from supplier_agent.service.outcome import Once, Outcome, refusal_in
from supplier_agent.service.queries import Queries
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.derived.request_list import details_ids
from supplier_agent.store.queue.receipts import recall, remember
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import Denied, InputError, KeyReused, SetupError, Unavailable
from supplier_agent.text.values import clean_text

SERIES = "PAY"
ANOTHER_NUMBER = "another"  # In place of a commitment, for a number that is not the one on file.
NOT_SET_UP = "Suppliers' bank details are not set up. An admin must set GROUP_PAYABLES."
PHONE_ON_FILE = "phone_on_file"


@dataclass(frozen=True)
class Shown:
    """How a supplier's account stands. Digits are empty where there is no value."""

    supplier: Supplier
    payable: bool
    account: e.AccountRecorded | None  # The one in force.
    cooling: e.AccountRecorded | None
    open_request: Case | None
    approved: bool  # Or imported.
    held: str  # Why a sanctions list blocks the account.
    account_last4: str = ""
    cooling_last4: str = ""
    phone_last4: str = ""

    @property
    def imported(self) -> bool:
        return bool(self.account and self.account.imported)

    @property
    def payable_from(self) -> datetime | None:
        """Gives the time from which the latest account is payable."""
        latest = self.cooling or self.account
        return latest.payable_from if latest else None


@dataclass(frozen=True)
class Last4:
    account: str = ""
    phone: str = ""  # Of the number on file.
    old_account: str = ""


@dataclass(frozen=True, repr=False)
class Revealed:
    details: Details
    entries: dict[str, Entry]  # By field, with each one's salt, and any file.

    def as_json(self) -> dict[str, Any]:
        phone = self.entries.get(PHONE_ON_FILE)
        return self.details.as_json() | ({PHONE_ON_FILE: phone.value} if phone else {})


@dataclass(frozen=True)
class SupplierDetails:
    _cases: Cases
    _queries: Queries
    _directory: Directory
    _register: Register
    _accounts: Accounts
    _contacts: Contacts
    _vault: Vault
    _clock: Clock

    @property
    def enabled(self) -> bool:
        return self._directory.has_payables

    def member(self, caller: Caller, *others: str) -> Actor:
        """Returns a member of payables, or of one of the other groups."""
        self.require_enabled()
        actor = self._directory.actor(caller, (PAYABLES, *others))
        if actor.groups:
            return actor
        if actor.unchecked:
            raise Unavailable(UNCHECKED)
        return self._directory.member(caller, PAYABLES)

    def require_enabled(self) -> None:
        if not self.enabled:
            raise SetupError(NOT_SET_UP)

    def supplier(self, name: str) -> Supplier:
        """Finds a supplier that may be given an account."""
        supplier = self._register.one(name)
        with self._cases.database.read() as connection:
            self._name_if_approved(connection, supplier.id)
        return supplier

    def _name_if_approved(self, connection: Connection, supplier_id: str) -> str:
        if not (name := self._accounts.approved_as(connection, supplier_id)):
            raise Denied("That supplier is neither approved nor imported. Have it approved first.")
        if self._accounts.of(connection, supplier_id).suspended:
            raise Denied(f"{name} is suspended, so it can be given no account. An admin can reinstate it.")
        return name

    def submit(
        self,
        supplier_name: str,
        raw: Mapping[str, object] | Details,
        caller: Caller,
        once: Once | None = None,
        tax_form: bytes | None = None,
    ) -> Outcome:
        """Asks for a first or changed account. If a request is open, this edits it."""
        actor, key = self.member(caller), once.key if once else None
        details = raw if isinstance(raw, Details) else parse_details(raw)
        supplier_id = self._register.one(supplier_name).id
        with self._cases.database.write() as connection:
            if earlier := recall(connection, key):
                case = self._cases.load(connection, earlier["id"])
                if not self._holds(connection, case, supplier_id, details):
                    raise KeyReused("That key was used for other details. Use a new key for these.")
                return Outcome(case, earlier["refusal"], earlier["repeated"])
            case = self._hold_open(connection, supplier_id) or self._hold_new(connection)
            can_go_on = case.status == "PENDING" and case.checked and case.checked.phone
            if can_go_on and not tax_form and self._holds(connection, case, supplier_id, details):
                outcome = Outcome(case, repeated=True)
            else:
                outcome = self._give(connection, case, supplier_id, details, tax_form, actor)
            remember(connection, key, {"id": case.id, "refusal": outcome.refusal, "repeated": outcome.repeated})
        return outcome

    def submit_from_supplier(
        self,
        supplier_id: str,
        details: Details,
        entered_by: str,
        spend: Callable[[Connection], None],
        tax_form: bytes | None = None,
    ) -> Case:
        """Takes the supplier's form. `spend` uses up the link in the same transaction, or raises."""
        self.require_enabled()
        with self._cases.database.write() as connection:
            case = self._hold_open(connection, supplier_id) or self._hold_new(connection)
            spend(connection)
            return self._give(connection, case, supplier_id, details, tax_form, SUPPLIER, entered_by).case

    def _hold_open(self, connection: Connection, supplier_id: str) -> Case | None:
        """Holds the supplier's one open request. Of two racing submissions, the second waits here."""
        lock(connection, f"details/{supplier_id}")
        for request_id in self._accounts.of(connection, supplier_id).requests[-1:]:
            if not (case := self._cases.hold(connection, request_id)).finished:
                return case
        return None

    def _hold_new(self, connection: Connection) -> Case:
        return self._cases.hold(connection, self._cases.next_id(connection, SERIES))

    def _holds(self, connection: Connection, case: Case, supplier_id: str, details: Details) -> bool:
        given = case.submission
        held = load(self._vault, connection, given.commitments) if given and given.supplier_id == supplier_id else None
        return held is not None and held.to_fields() == details.to_fields()

    def _give(
        self,
        connection: Connection,
        case: Case,
        supplier_id: str,
        details: Details,
        tax_form: bytes | None,
        actor: Actor,
        entered_by: str = "",
    ) -> Outcome:
        lock_register(connection)
        name = self._name_if_approved(connection, supplier_id)
        given = e.DetailsGiven(
            supplier_id=supplier_id,
            commitments=store(self._vault, connection, supplier_id, details, tax_form),
            at=self._clock(),
            by_supplier=actor == SUPPLIER,
            entered_by=entered_by,
        )
        events = decide(case, actions.GiveDetails(name, given), actor, given.at.date())
        if isinstance(events[0], e.DetailsSubmitted):
            self._note(connection, supplier_id, e.DetailsOpened(request_id=case.id), actor)
        self._cases.save(connection, case, events, actor)
        return Outcome(case, refusal_in(events))

    def _note(self, connection: Connection, supplier_id: str, event: e.Event, actor: Actor) -> None:
        lock_register(connection)
        self._cases.ledger.append(connection, supplier_stream(supplier_id), [event], actor)

    def number_called(self, case: Case, typed: str) -> str:
        """Turns a typed number into something that may be stored: the commitment on file, if it is that number."""
        if not typed.strip():
            return ""
        with self._cases.database.read() as connection:
            on_file = self._vault.get(connection, case.checked.phone) if case.checked and case.checked.phone else None
        return on_file.commitment if on_file and _is_number(typed, on_file.value) else ANOTHER_NUMBER

    def informed(self, command: actions.Approve, case: Case) -> actions.Approve:
        called = command.called_commitment or self.number_called(case, command.called)
        return replace(command, called="", called_commitment=called, trial=False)

    def waiting(self, caller: Caller, limit: int | None = None) -> list[Case]:
        """Lists the open requests for accounts, oldest first."""
        self.member(caller, "auditors")
        with self._cases.database.read() as connection:
            ids = details_ids(connection, "ASSESSING", *WAITING, limit=limit)
            return [self._cases.load(connection, each) for each in ids]

    def values(self, case: Case) -> Details | None:
        """Gives a request's values to the bot itself. People go through `reveal`."""
        with self._cases.database.read() as connection:
            return load(self._vault, connection, case.submission.commitments) if case.submission else None

    def last4(self, case: Case) -> Last4:
        """Gives the digits for a card of payables'. A vault that cannot be opened gives none."""
        if (given := case.submission) is None:
            return Last4()
        with suppress(VaultError), self._cases.database.read() as connection:
            before = self._accounts.of(connection, given.supplier_id).before(case.id)
            return Last4(
                self._account_digits(connection, given),
                self._phone_digits(connection, case.checked.phone if case.checked else ""),
                self._account_digits(connection, before),
            )
        return Last4()

    def _account_digits(self, connection: Connection, held: e.DetailsGiven | e.AccountRecorded | None) -> str:
        details = load(self._vault, connection, held.commitments) if held else None
        return details.account.last4 if details else ""

    def _phone_digits(self, connection: Connection, commitment: str) -> str:
        entry = self._vault.get(connection, commitment) if commitment else None
        return entry.value[-4:] if entry else ""

    def show(self, name: str, caller: Caller) -> Shown:
        """Says how a supplier's account stands. An auditor gets no digits."""
        with_digits = PAYABLES in self.member(caller, "auditors").groups
        supplier = self._register.one(name)
        with self._cases.database.read() as connection:
            shown = self._standing(connection, supplier)
            if not with_digits:
                return shown
            phone = self._contacts.on_file(connection, supplier.id).phone
            digits = self._account_digits(connection, shown.account)
            return replace(
                shown,
                payable=shown.payable and bool(digits),
                account_last4=digits,
                cooling_last4=self._account_digits(connection, shown.cooling),
                phone_last4=self._phone_digits(connection, phone.commitment if phone else ""),
            )

    def standings(self, suppliers: Iterable[Supplier]) -> list[Shown]:
        """Says how each account stands, by the ledger alone and so without digits."""
        with self._cases.database.read() as connection:
            return [self._standing(connection, supplier) for supplier in suppliers]

    def _standing(self, connection: Connection, supplier: Supplier) -> Shown:
        history, now = self._accounts.of(connection, supplier.id), self._clock()
        account, approved = history.payable(now), bool(self._accounts.approved_as(connection, supplier.id))
        return Shown(
            supplier=supplier,
            payable=bool(account and approved and not history.suspended),
            account=account,
            cooling=history.cooling(now),
            open_request=self._accounts.open_request(connection, supplier.id),
            approved=approved,
            held=history.held(now),
        )

    def reveal(self, name: str, caller: Caller) -> Revealed:
        """Gives payables the account in force, and keeps in the ledger that they saw it."""
        actor, supplier = self.member(caller), self._register.one(name)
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
        actor, case = self.member(caller), self._queries.read(request_id, caller)
        given = _given_in(case)
        with self._cases.database.write() as connection:
            phone = case.checked.phone if case.checked else ""
            return self._reveal(connection, given.supplier_id, given.commitments, phone, case.id, actor)

    def prove(self, name: str, field: str, caller: Caller) -> tuple[str, Entry]:
        """Gives one value with its salt, and the id of the request whose evidence commits to it.

        `name` is that id, or a supplier: then it is the request of the account in force, or else its latest.
        """
        actor, case = self.member(caller), self._queries.find(name)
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
            self._note(connection, given.supplier_id, e.DetailsRevealed(fields=(field,), request_id=case.id), actor)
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
        self._note(connection, supplier_id, e.DetailsRevealed(fields=tuple(entries), request_id=request_id), actor)
        return Revealed(details, entries)

    def stop(self, request_id: str, caller: Caller | None, reason: str = "") -> Outcome:
        """Ends a request for an account, even once it is recorded. No caller: the old contact's link."""
        actor = self.member(caller) if caller else SUPPLIER
        found = self._queries.read(request_id, caller) if caller else self._queries.case(request_id)
        with self._cases.changing(found.id) as (connection, case):
            events = decide(case, actions.StopDetails(reason), actor, self._clock().date())
            self._cases.save(connection, case, events, actor)
            if case.account_record and not refusal_in(events):
                supplier_id = case.account_record.supplier_id
                self._note(connection, supplier_id, e.AccountStopped(request_id=case.id, at=self._clock()), actor)
                self._cases.show(connection, imported_id(supplier_id))
        return Outcome(case, refusal_in(events))

    def erase(self, name: str, reason: str, caller: Caller) -> int:
        """Deletes all of a supplier's values, and counts them. An open request is withdrawn."""
        actor, supplier = self.member(caller), self._register.one(name)
        if not (reason := without_values(clean_text(reason, actions.MAX_COMMENT_CHARS))):
            raise InputError("Give a reason. The ledger keeps it.")
        with self._cases.database.write() as connection:
            if case := self._hold_open(connection, supplier.id):
                self._cases.save(connection, case, [e.Withdrawn(comment="The details were erased.")], actor)
            lock_register(connection)
            count = self._vault.erase(connection, supplier.id)
            history = self._accounts.of(connection, supplier.id)
            if count or history.standing:
                self._note(connection, supplier.id, e.DetailsErased(reason=reason), actor)
            for request_id in history.requests:  # Their cards show digits.
                self._cases.show(connection, request_id)
        return count


def _given_in(case: Case) -> e.DetailsGiven:
    if case.submission is None or case.halted:
        raise Denied(f"{case.id} holds no account that can be shown. Check the id.")
    return case.submission


def _is_number(typed: str, on_file: str) -> bool:
    """Says whether this is the number, in any spelling. Without a country's code, it is read in the number's own."""
    import phonenumbers

    country = phonenumbers.region_code_for_country_code(phonenumbers.parse(on_file).country_code or 0)
    try:
        return parse_phone(typed, country) == on_file
    except InputError:
        return False
