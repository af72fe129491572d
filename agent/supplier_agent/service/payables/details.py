"""A supplier's bank and tax details: asking for an account, stopping it and erasing it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from supplier_agent.domain.approval import actions
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import WAITING, Case
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.imported import imported_id, supplier_stream
from supplier_agent.domain.approval.payable.rules import without_values
from supplier_agent.domain.approval.people import PAYABLES, SUPPLIER, Actor, Caller
from supplier_agent.domain.details.parse import parse_details
from supplier_agent.domain.details.typed import parse_phone
from supplier_agent.domain.details.values import Details
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.stored import load, store
from supplier_agent.payables.vault import Vault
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


@dataclass(frozen=True)
class SupplierDetails:
    _cases: Cases
    _queries: Queries
    _directory: Directory
    _register: Register
    _accounts: Accounts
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
            note(self._cases, connection, supplier_id, e.DetailsOpened(request_id=case.id), actor)
        self._cases.save(connection, case, events, actor)
        return Outcome(case, refusal_in(events))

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

    def stop(self, request_id: str, caller: Caller | None, reason: str = "") -> Outcome:
        """Ends a request for an account, even once it is recorded. No caller: the old contact's link."""
        actor = self.member(caller) if caller else SUPPLIER
        found = self._queries.read(request_id, caller) if caller else self._queries.case(request_id)
        with self._cases.changing(found.id) as (connection, case):
            events = decide(case, actions.StopDetails(reason), actor, self._clock().date())
            self._cases.save(connection, case, events, actor)
            if case.account_record and not refusal_in(events):
                supplier_id = case.account_record.supplier_id
                note(
                    self._cases, connection, supplier_id, e.AccountStopped(request_id=case.id, at=self._clock()), actor
                )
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
                note(self._cases, connection, supplier.id, e.DetailsErased(reason=reason), actor)
            for request_id in history.requests:  # Their cards show digits.
                self._cases.show(connection, request_id)
        return count


def note(cases: Cases, connection: Connection, supplier_id: str, event: e.Event, actor: Actor) -> None:
    """Adds an event to the supplier's own stream."""
    lock_register(connection)
    cases.ledger.append(connection, supplier_stream(supplier_id), [event], actor)


def _is_number(typed: str, on_file: str) -> bool:
    """Says whether this is the number, in any spelling. Without a country's code, it is read in the number's own."""
    import phonenumbers

    country = phonenumbers.region_code_for_country_code(phonenumbers.parse(on_file).country_code or 0)
    try:
        return parse_phone(typed, country) == on_file
    except InputError:
        return False
