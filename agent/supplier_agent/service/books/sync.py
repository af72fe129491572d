"""The sync with the books, and what people decide about it. Nothing is written before an admin has seen a dry run."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta

from supplier_agent.domain.approval.events import Entry, stamp
from supplier_agent.domain.approval.imported import is_imported, supplier_of
from supplier_agent.domain.approval.people import OPERATOR, SYSTEM, Caller
from supplier_agent.domain.books.events import BooksPreviewed
from supplier_agent.domain.books.plan import Change
from supplier_agent.domain.books.system import Books, Busy, Vendor
from supplier_agent.payables.books.journal import Journal
from supplier_agent.payables.books.links import Links
from supplier_agent.payables.books.outward import Outward, preview
from supplier_agent.payables.books.suppliers import BookSuppliers
from supplier_agent.people.directory import Directory
from supplier_agent.service.books.inward import Inward
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import lock
from supplier_agent.store.queue.lease import Held, Lease
from supplier_agent.text.errors import Denied, SupplierError, Unavailable

DAY = timedelta(days=1)
CALLS_A_DAY = 650  # For writes. The smallest allowance, Xero's, is 1,000, and the reads need their share.
RESERVE = 100  # For what is approved or suspended once a backlog has used those up.
LONGEST_PAUSE, MAX_PAUSES = 65, 15
PATIENCE = 15  # Seconds for which a person waits for another sync to end. It outlasts a dead one's lease.
Review = Callable[[Books, Sequence[Vendor]], Sequence[str]]  # Gives the ids of new alarms.


def books_lease(cases: Cases) -> Lease:
    return Lease(cases.database, "books", "Another sync is under way. Try again when it has ended.")


class NotPreviewed(Denied):
    def __init__(self, system: str) -> None:
        super().__init__(
            f"Nothing goes to {system} until an admin has seen what would be written. "
            "Run `supplier-bot books sync --dry-run`, or ask for a dry run on the dashboard's Books page."
        )


@dataclass
class Report:
    system: str
    dry_run: bool
    vendors: int = 0
    changes: list[Change] = field(default_factory=list)
    waiting: list[Change] = field(default_factory=list)  # The day's calls did not reach to these.
    to_import: int = 0  # In a dry run before the register is filled: the vendors that no supplier may be.
    imported: int = 0
    bills: int = 0
    alarms: int = 0
    went_ahead: bool = False  # This dry run lets syncs write.


@dataclass(frozen=True)
class Status:
    previewed: bool
    last_sync: datetime | None  # The last that read everything.
    fault: str  # Why the latest one failed, if it did.


@dataclass
class _Notes:
    """What one sync leaves for the next."""

    company: str
    synced_at: str = ""
    fault: str = ""
    day: str = ""
    calls: float = 0
    spent_at: str = ""  # When that day's calls ran out.


@dataclass(frozen=True)
class Sync:
    cases: Cases
    directory: Directory
    suppliers: BookSuppliers
    books: Books
    company_id: Callable[[], str]
    inward: Inward
    reviews: Sequence[Review]
    public_url: Callable[[], str]

    @property
    def company(self) -> str:
        return f"{self.books.name}: {self.company_id()}"

    @property
    def lease(self) -> Lease:
        return books_lease(self.cases)

    def status(self) -> Status:
        try:
            notes, previewed = self._notes(), self._previewed()
        except SupplierError as fault:
            return Status(False, None, str(fault))
        return Status(
            bool(previewed), datetime.fromisoformat(notes.synced_at) if notes.synced_at else None, notes.fault
        )

    def preview(self, caller: Caller | None, go_ahead: bool = True) -> Report:
        """Says what a sync would write, and with `go_ahead` lets syncs begin. None is whoever runs the terminal."""
        actor = self.directory.member(caller, "admins") if caller else OPERATOR
        company, vendors = self.company, {vendor.id: vendor for vendor in self.books.vendors()}
        suppliers = self.suppliers.everyone()
        report = Report(self.books.name, True, len(vendors))
        report.changes = preview(suppliers, vendors, self.books.abilities(), company)
        if self.inward.at_connection() is None:
            known = {vendor.id for change in report.changes for vendor in change.vendors}
            report.to_import = sum(
                each.is_supplier and each.active for each in vendors.values() if each.id not in known
            )
        report.went_ahead = go_ahead
        if go_ahead and not self._previewed():
            with self.cases.database.write() as connection:
                lock(connection, "system")
                self.cases.ledger.append(connection, "system", [BooksPreviewed(company=company)], actor)
        return report

    def run(self, whole: bool = True, pause: Callable[[float], None] | None = None) -> Report:
        """Writes what is missing. A whole run then takes suppliers and bills in, and looks for alarms.

        With `pause` a person is waiting, so a short rate limit or another sync is waited for.
        """
        if (previewed := self._previewed()) is None:
            raise NotPreviewed(self.books.name)
        report = Report(self.books.name, False)
        with self.lease.held(PATIENCE if pause else 0) as check:
            notes = self._notes()
            try:
                for tries_left in range(MAX_PAUSES, -1, -1):
                    try:
                        self._run(report, whole, stamp(previewed.at), notes, check)
                        break
                    except Busy as busy:
                        if not (pause and tries_left and busy.seconds <= LONGEST_PAUSE):
                            raise
                        pause(busy.seconds)
            except SupplierError as fault:
                notes.fault = str(fault)
                raise
            finally:
                self.lease.leave(asdict(notes))
        return report

    def catch_up(self) -> None:
        """Runs a whole sync once a day, and between those writes whatever is new. A quiet hour makes no call."""
        notes, now = self._notes(), self.suppliers.clock()
        if not notes.synced_at or now - datetime.fromisoformat(notes.synced_at) >= DAY:
            self.run()
            return
        spent_at = notes.spent_at if notes.day == now.date().isoformat() else ""
        news = (each for each in self.suppliers.everyone() if each.has_news)
        if any(each.at >= spent_at or each.suspended != each.link.suspended for each in news):
            self.run(whole=False)

    def news_in(self, about: str) -> float | None:
        """Gives the seconds until the supplier of a request or imported line has something to pass on, if it will."""
        now = self.suppliers.clock()
        if is_imported(about):
            supplier_id = supplier_of(about)
        elif (case := self.cases.get(about)).account_record:
            supplier_id = case.account_record.supplier_id
            if case.account_record.payable_from > now:
                return (case.account_record.payable_from - now).total_seconds()
        elif case.record:
            supplier_id = case.record.supplier_id
        else:
            return None
        supplier = self.suppliers.one(supplier_id)
        return 0 if supplier and supplier.has_news else None

    def _run(self, report: Report, whole: bool, since: str, notes: _Notes, check: Callable[[], None]) -> None:
        def may_write(change: Change, calls: float) -> bool:
            check()
            return self._allow(notes, change, calls)

        books, company = self.books, notes.company
        vendors = {vendor.id: vendor for vendor in books.vendors()}
        journal = Journal(
            self.cases, self.directory, books.name, company, since, f"{self.public_url()}/dashboard/books"
        )
        outward = Outward(books, books.abilities(), vendors, self.suppliers, journal, may_write, report.changes)
        try:
            outward.run()
        except Unavailable as fault:
            if whole and not isinstance(fault, Busy | Held):  # One write that keeps failing must not hide a change.
                self._review(report, vendors)
            raise
        report.vendors, report.waiting = len(vendors), outward.waiting
        if whole:
            check()
            report.imported += self._take_vendors(vendors, company)
            with self.cases.database.read() as connection:
                links = Links(self.cases).by_vendor(connection)
            try:
                report.bills += self.inward.take_bills(books, list(vendors.values()), links)
            finally:  # A changed account must be seen even while the bills cannot be read.
                self._review(report, vendors)
            notes.synced_at = stamp(self.suppliers.clock())
        notes.fault = ""

    def _review(self, report: Report, vendors: dict[str, Vendor]) -> None:
        report.alarms += sum(len(review(self.books, list(vendors.values()))) for review in self.reviews)

    def _allow(self, notes: _Notes, change: Change, calls: float) -> bool:
        now = self.suppliers.clock()
        if notes.day != now.date().isoformat():
            notes.day, notes.calls, notes.spent_at = now.date().isoformat(), 0, ""
        if notes.calls + calls > CALLS_A_DAY:
            notes.spent_at = notes.spent_at or stamp(now)
            is_urgent = change.action in ("suspend", "reinstate") or change.supplier.at > notes.spent_at
            if not is_urgent or notes.calls + calls > CALLS_A_DAY + RESERVE:
                return False
        notes.calls += calls
        return True

    def _take_vendors(self, vendors: dict[str, Vendor], company: str) -> int:
        links = Links(self.cases)
        with self.cases.database.read() as connection:
            known = links.with_doubts(connection)
        settled = {link.vendor_id for link in known.values()}
        settled |= {each for link in known.values() if link.doubt for each, _ in link.doubt.candidates}
        found = self.inward.take_vendors(self.books, list(vendors.values()), settled)
        busy = {key for key, link in known.items() if link.vendor_id or link.doubt or link.wanted}
        fresh = {key: vendors[each] for each, key in found.items() if key not in busy and each in vendors}
        fresh = {key: vendor for key, vendor in fresh.items() if not vendor.merged_into}
        with self.cases.database.write() as connection:
            for supplier_id, vendor in fresh.items():
                links.add(connection, supplier_id, vendor, company, SYSTEM)
        return len(fresh)

    def _previewed(self) -> Entry | None:
        seen = BooksPreviewed(company=self.company)
        with self.cases.database.read() as connection:
            entries = self.cases.ledger.newest_first(connection, BooksPreviewed)
            return next((entry for entry in entries if entry.event == seen), None)

    def _notes(self) -> _Notes:
        company, left = self.company, self.lease.notes()
        return _Notes(**left) if left.get("company") == company else _Notes(company)
