"""What comes in from the books: their suppliers once, and their bills from then on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

from supplier_agent.diligence.rescreen import rescreen
from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.events import Entry
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.books.system import Books, Vendor
from supplier_agent.files.tables.table import TableFile
from supplier_agent.payables.acceptance import Acceptance
from supplier_agent.payables.books.company import connected
from supplier_agent.payables.books.existing_accounts import existing_accounts
from supplier_agent.people.directory import Directory
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.register.imports.books.bills import take_bills
from supplier_agent.register.imports.books.findings import BillFinding, bill_findings
from supplier_agent.register.imports.books.held import Held, held
from supplier_agent.register.imports.books.vendors import close, is_open, open_books, sort_out
from supplier_agent.register.imports.overspend import Basis
from supplier_agent.register.imports.payees import Payees
from supplier_agent.register.imports.suppliers import import_suppliers, source_of
from supplier_agent.register.imports.suspensions import Suspensions
from supplier_agent.register.imports.terms import Terms
from supplier_agent.register.rates import FetchedRates
from supplier_agent.store.cases import Cases
from supplier_agent.text.clock import Clock


@dataclass(frozen=True)
class Inward:
    _cases: Cases
    _directory: Directory
    _live_pack: LivePack
    _rates: FetchedRates
    _sanctions: Sanctions
    _details: Acceptance
    _clock: Clock

    def take_vendors(self, books: Books, vendors: Sequence[Vendor], settled: Collection[str] = ()) -> dict[str, str]:
        """Fills the register, once, and gives the supplier's id for each vendor that is still to be linked.

        The `settled` vendors are linked already, or may be approved suppliers under another name.
        """
        state, settled = self._open(books, vendors), set(settled)
        if state.opened and state.links is None:
            first = [vendor for vendor in vendors if vendor.id in state.at_connection]
            state = self._fill(f"Suppliers in {books.name}", state.opened, first, settled)
        return {vendor: supplier_id for vendor, supplier_id in (state.links or {}).items() if vendor not in settled}

    def take_bills(self, books: Books, vendors: Sequence[Vendor], links: Mapping[str, str]) -> int:
        """Returns how many bills changed. `links` has the supplier's id by the vendor's."""
        self._open(books, vendors)
        return take_bills(self._cases, books, vendors, links, self._clock())

    def at_connection(self) -> frozenset[str] | None:
        """Names the vendors that were suppliers when the books were first read, if they have been."""
        state = self._held()
        return frozenset(state.at_connection) if state.opened else None

    def findings(self, since: date | None = None) -> list[BillFinding]:
        state = self._held()
        if not (state.opened and state.bills):
            return []
        terms, book = Terms(self._cases.database), self._live_pack.pack.gate.book
        rates = partial(book.exchange, fetched=self._rates.history())
        basis = Basis(terms, Suspensions(self._cases), Payees(self._cases, terms), rates, book.spend_check)
        return bill_findings(self._cases, state, basis, since or state.opened.at.date())

    def _open(self, books: Books, vendors: Sequence[Vendor]) -> Held:
        with self._cases.database.read() as connection:
            now = connected(self._cases, connection)
        system, company_id = (now.system, now.company_id) if now else (books.name, "")
        return open_books(self._cases, system, company_id, vendors)

    def _held(self) -> Held:
        """Gives what is held of the books, unless another company's have been connected since."""
        with self._cases.database.read() as connection:
            state, now = held(self._cases, connection), connected(self._cases, connection)
        return state if now is None or is_open(state, now.system, now.company_id) else Held()

    def _fill(self, name: str, opened: Entry, vendors: Sequence[Vendor], settled: Collection[str]) -> Held:
        """Imports the vendors. Its own event comes last, so a run that was cut short is taken up again."""
        cases, file = self._cases, TableFile(opened.hash.encode(), name)
        found, left_out = sort_out(cases, opened, vendors, settled), 0
        if found.new.suppliers:
            import_suppliers(cases, self._directory.ids, file, found.new, lambda *_: None, actor=SYSTEM)
            if self._sanctions.states():
                rescreen(cases, self._sanctions, self._directory)
        if self._details.enabled:
            rows = list(existing_accounts(found.public, self._live_pack.prose.gate.book.currency))
            taken = self._details.offer_from_books(rows, name, source_of(cases, file, found.new))
            left_out = sum(bool(vendor.accounts) for vendor in found.public) - taken.accounts
        return close(cases, found, left_out)
