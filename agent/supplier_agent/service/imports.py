"""Files that finance brings in, and what it has said of payees. A caller of None is the operator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

from supplier_agent.diligence.rescreen import rescreen
from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.events import SpendImported
from supplier_agent.domain.approval.people import OPERATOR, Actor, Caller
from supplier_agent.files.tables.table import Column, Layout, Problem, TableFile
from supplier_agent.payables import imported_rows
from supplier_agent.payables.acceptance import Acceptance
from supplier_agent.payables.imported import Taken
from supplier_agent.people.directory import Directory
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.register.imports import budgets, payees, payments, people, sla, supplier_list, suppliers, undo
from supplier_agent.register.imports.history import Import
from supplier_agent.register.imports.overspend import Rates
from supplier_agent.register.imports.payees import Payee
from supplier_agent.register.imports.spend import SpendReport, check_again, check_bills, import_spend
from supplier_agent.register.imports.terms import Terms
from supplier_agent.register.rates import FetchedRates
from supplier_agent.service.lists import KINDS as LISTS
from supplier_agent.service.lists import Lists, Loaded
from supplier_agent.store.cases import Cases
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import InputError, NotFound

Report = SpendReport | sla.SlaReport | suppliers.Result | Loaded
R = TypeVar("R", bound=Report, covariant=True)


@dataclass(frozen=True)
class Sent:
    """A file, with what a person has said of it."""

    file: TableFile
    dry_run: bool = False
    currency: str = ""  # Of rows that name none.
    day_first: bool | None = None
    reason: str = ""  # For a list that reroutes waiting requests.


@dataclass(frozen=True)
class Read(Generic[R]):
    """What a file did, or would do."""

    report: R
    layout: Layout = field(default_factory=Layout)
    problems: Sequence[Problem] = ()
    left_out: Sequence[Problem] = ()
    matches: Sequence[str] = ()  # With sanctions lists.
    details: Taken | None = None  # The accounts and phones in a list of suppliers.
    needs_payables: bool = False  # It holds some, which only a member of payables may import.


@dataclass(frozen=True)
class Imports:
    _cases: Cases
    _directory: Directory
    _live_pack: LivePack
    _rates: FetchedRates
    _sanctions: Sanctions
    _lists: Lists
    _clock: Clock
    details: Acceptance

    def load(self, kind: str, sent: Sent, caller: Caller | None) -> Read[Report]:
        return KINDS[kind].load(self, sent, caller)

    def columns(self, kind: str) -> list[Column]:
        return [*KINDS[kind].columns, *(self._details_columns if kind == "suppliers" else ())]

    @property
    def _details_columns(self) -> Sequence[Column]:
        return imported_rows.COLUMNS if self.details.enabled else ()

    def spend(self, sent: Sent, caller: Caller | None) -> Read[SpendReport]:
        actor, code = self._admin(caller), sent.currency and payments.currency_code(sent.currency)
        file, book = payments.read_payments(sent.file, sent.day_first), self._live_pack.pack.gate.book
        named = book.currency if "currency" in book.model_fields_set else ""  # Dollars are never assumed for a file.
        report = import_spend(
            self._cases,
            sent.file.plain_name,
            file,
            code,
            self._exchanges(),
            book.spend_check,
            actor,
            sent.dry_run,
            named,
        )
        units = [file.layout.units["amount"], *(code or "no known currency" for code in report.totals)]
        file.layout.units["amount"] = ", ".join(filter(None, units))
        return Read(report, file.layout, file.problems, file.left_out)

    def uptime(self, sent: Sent, caller: Caller | None) -> Read[sla.SlaReport]:
        actor, file = self._admin(caller), sla.read_measurements(sent.file)
        report = sla.import_sla(self._cases, sent.file.plain_name, file.measurements, actor, sent.dry_run)
        return Read(report, file.layout, file.problems, file.left_out)

    def suppliers(
        self,
        sent: Sent,
        caller: Caller | None,
        progress: Callable[[int, int], None] = lambda *_: None,
        importer: Caller | None = None,
    ) -> Read[suppliers.Result]:
        """Imports a list of suppliers. The operator names an `importer`, who answers for its accounts and phones."""
        actor, importer = self._admin(caller), caller or importer
        exchange = self._exchanges()(self._clock().date())
        found = supplier_list.read_suppliers(sent.file, exchange, self._details_columns)
        rows, unreadable = imported_rows.read_existing(found) if self.details.enabled else ([], [])
        may_offer = bool(rows or unreadable) and self.details.may_offer(importer)
        ids = self._directory.ids
        result = suppliers.import_suppliers(self._cases, ids, sent.file, found, progress, sent.dry_run, actor)
        taken = None
        if importer and may_offer:
            source = suppliers.source_of(self._cases, sent.file, found)
            taken = self.details.offer(rows, suppliers.stored_name(sent.file), source, importer, sent.dry_run)
            taken.skipped = sorted([*unreadable, *taken.skipped], key=Problem.place)
        screens = not sent.dry_run and self._sanctions.states()
        matches = rescreen(self._cases, self._sanctions, self._directory) if screens else []
        listed = [f"{line}: {match}" for line, match in matches]
        needs_payables = bool(rows or unreadable) and not may_offer
        return Read(result, found.layout, result.problems, matches=listed, details=taken, needs_payables=needs_payables)

    def people(self, sent: Sent, caller: Caller | None) -> Read[Loaded]:
        loaded = self._lists.load("people", sent.file, caller, sent.dry_run, sent.reason)
        return Read(loaded, loaded.layout, loaded.problems)

    def budgets(self, sent: Sent, caller: Caller | None) -> Read[Loaded]:
        loaded = self._lists.load("budgets", sent.file, caller, sent.dry_run, sent.reason)
        return Read(loaded, loaded.layout, loaded.problems)

    def standing(self, caller: Caller | None) -> list[Import]:
        """Lists the imports that stand, newest first."""
        self._admin(caller)
        return undo.imports(self._cases)[::-1]

    def one(self, import_id: str, caller: Caller) -> Import:
        for found in self.standing(caller):
            if import_id in (found.id, found.source):
                return found
        raise NotFound("There is no such import. It may have been taken back.")

    def named(self, typed: str) -> Import:
        """Finds an import for the operator, by its id or its file's name."""
        return undo.one(undo.imports(self._cases), typed.strip())

    def check_again(self, found: Import, caller: Caller) -> SpendReport:
        """Compares stored payments with the register as it is now."""
        self._admin(caller)
        allowance = self._live_pack.pack.gate.book.spend_check
        if found.follows_the_books:
            return check_bills(self._cases, self._exchanges(), allowance)
        if not isinstance(found.event, SpendImported):
            raise InputError(f"{found.event.file} is not a file of payments.")
        return check_again(self._cases, found.source, found.event, self._exchanges(), allowance)

    def take_back(self, found: Import, reason: str, caller: Caller | None) -> Loaded | None:
        """Undoes an import. For a list it returns the outcome, since that may wait for a second person."""
        if found.kind in LISTS:
            newest = next(each for each in self.standing(caller) if each.kind == found.kind)
            if newest != found:
                raise InputError(f"{newest.event.file} ({newest.id}) has replaced that list. Take it back first.")
            return self._lists.undo(found.kind, caller, reason)
        undo.undo(self._cases, found.id, self._admin(caller), self.details.undo_with)
        return None

    def payees(self, caller: Caller | None) -> list[Payee]:
        self._admin(caller)
        return payees.remembered(self._cases)

    def supplier_names(self, caller: Caller) -> dict[str, str]:
        """Gives the suppliers that a payee could be, each by its name's key."""
        self._admin(caller)
        return Terms(self._cases.database).names()

    def match(self, payee: str, supplier: str, reason: str, caller: Caller) -> Payee:
        return payees.match(self._cases, payee, supplier, reason, self._admin(caller))

    def ignore(self, payee: str, reason: str, caller: Caller) -> Payee:
        return payees.ignore(self._cases, payee, reason, self._admin(caller))

    def forget(self, payee: str, caller: Caller) -> Payee:
        return payees.forget(self._cases, payee, self._admin(caller))

    def _admin(self, caller: Caller | None) -> Actor:
        return self._directory.member(caller, "admins") if caller else OPERATOR

    def _exchanges(self) -> Rates:
        return partial(self._live_pack.prose.gate.book.exchange, fetched=self._rates.history())


@dataclass(frozen=True)
class Kind:
    label: str
    needs: str  # What each row must hold.
    columns: Sequence[Column]
    load: Callable[[Imports, Sent, Caller | None], Read[Report]]
    has_payments: bool = False  # It takes a currency and an order of day and month.


KINDS = {
    "spend": Kind("Payments", "date, amount, supplier", payments.COLUMNS, Imports.spend, has_payments=True),
    "suppliers": Kind("Existing suppliers", "name, owner, amount, end date", supplier_list.COLUMNS, Imports.suppliers),
    "sla": Kind("Uptime", "supplier, month, uptime", sla.COLUMNS, Imports.uptime),
    "people": Kind("People", "mail, name, manager, department", people.COLUMNS, Imports.people),
    "budgets": Kind("Budgets", "department, year, amount", budgets.COLUMNS, Imports.budgets),
}
