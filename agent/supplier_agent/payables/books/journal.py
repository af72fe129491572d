"""Records what a sync did, in one transaction with the thread's line and with any task or notice that follows."""

from dataclasses import dataclass

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.imported import imported_id
from supplier_agent.domain.approval.people import PAYABLES, SYSTEM, Actor
from supplier_agent.domain.books import events as b
from supplier_agent.domain.books.plan import Change, Supplier
from supplier_agent.payables.books.links import Links
from supplier_agent.people.directory import Directory
from supplier_agent.store.cases import Cases

MAX_NOTICES = 10  # For doubts in one run. Each leads to the page that lists them all.
DOUBTS: dict[b.Doubt, str] = {
    "like_name": "A vendor is like it, but may be another company.",
    "several": "Several vendors may be it.",
    "not_supplier": "A customer, or a contact that has had no bill, has its name.",
    "inactive": "An inactive vendor has its name.",
    "taken": "The vendor of its name belongs to another supplier.",
    "name_taken": "Another record has its name.",
    "refused": "The books refused to create it.",
    "renamed": "It renews an approval under another name, which has a vendor.",
    "gone": "Its vendor was deleted or merged.",
}


def keepers(directory: Directory) -> str:
    """Names the group that keeps the books."""
    return PAYABLES if directory.has_payables else "admins"


@dataclass
class Journal:
    cases: Cases
    directory: Directory
    system: str
    company: str
    since: str  # When the books were switched on. A supplier that was there already gets no line for a mere link.
    page: str  # The address of the Books page.
    actor: Actor = SYSTEM
    _notices: int = 0

    def begin(self, supplier: Supplier, begun: b.VendorBegun) -> None:
        self._record(supplier, begun)

    def record(self, change: Change) -> None:
        supplier, link = change.supplier, change.vendors[0].link if change.vendors else ""
        match change.action:
            case "link" | "create":
                self._linked(change)
            case "unlink":
                self._record(supplier, b.VendorUnlinked())
            case "doubt":
                self._doubted(change)
            case "confidential" if not supplier.link.owner_asked:
                self._ask_owner(supplier)
            case "suspend" | "reinstate":
                active = change.action == "reinstate"
                noted = b.BooksNoted(what="reinstated" if active else "suspended", system=self.system, link=link)
                self._record(supplier, b.VendorSwitched(active=active), supplier.request_id, noted)
            case "suspend_found":
                self._record(supplier, b.VendorSwitched(active=False, by_hand=True))
            case "suspend_by_hand":
                what = f"Stop payments to {supplier.name} in {self.system}: it is suspended"
                self._hand_over(supplier, b.VendorSwitched(active=False, by_hand=True), what)
            case "reinstate_by_hand":
                what = f"Allow payments to {supplier.name} in {self.system} again: it was reinstated"
                self._hand_over(supplier, b.VendorSwitched(active=True, by_hand=True), what)
            case "account" | "account_found" | "account_withheld" | "account_by_hand":
                self._account(change)

    def _linked(self, change: Change) -> None:
        supplier, [vendor] = change.supplier, change.vendors
        event = b.VendorLinked(
            name=vendor.name, company=self.company, vendor_id=vendor.id, how=change.how, link=vendor.link
        )
        noted = b.BooksNoted(
            what="created" if change.how == "created" else "linked", system=self.system, link=vendor.link
        )
        is_news = change.how == "created" or (supplier.at >= self.since and not supplier.link.vendor_id)
        self._record(supplier, event, supplier.request_id if is_news else "", noted)

    def _doubted(self, change: Change) -> None:
        supplier, before = change.supplier, change.supplier.link.doubt
        candidates = tuple((vendor.id, vendor.name) for vendor in change.vendors)
        event = b.VendorDoubted(name=supplier.name, why=change.why, candidates=candidates)
        if before:
            if event != before:
                self._record(supplier, event)
            return
        self._notices += 1
        people = self._keepers() if self._notices <= MAX_NOTICES else ()
        text = f"Which vendor in {self.system} is {supplier.name}? {DOUBTS[change.why]} Payables decide at {self.page}"
        self._record(supplier, event, supplier.request_id, self._notice(text, people))

    def _ask_owner(self, supplier: Supplier) -> None:
        text = (
            f"{supplier.name} is confidential, so it was not sent to {self.system}, where all who keep the books "
            f"would see it. Its owner can send it at {self.page}/send/{supplier.request_id}"
        )
        owner = self.cases.get(supplier.request_id).owner
        self._record(supplier, b.VendorKeptBack(), supplier.request_id, self._notice(text, (owner,)))

    def _account(self, change: Change) -> None:
        supplier, payable = change.supplier, change.supplier.payable
        assert payable
        if change.action == "account_withheld":
            if payable.commitment != supplier.link.withheld:
                self._record(supplier, b.AccountWithheld(account=payable.commitment))
        elif change.action != "account_by_hand":
            noted = b.BooksNoted(what="account", system=self.system, link=change.vendors[0].link)
            self._record(supplier, b.AccountWritten(account=payable.commitment), payable.request_id, noted)
        elif payable.request_id:
            what = f"Key the account of {supplier.name} into {self.system}, as approved in {payable.request_id}"
            self._hand_over(supplier, b.AccountRefused(account=payable.commitment), what)
        else:  # An imported account came from payables' own list.
            self._record(supplier, b.AccountRefused(account=payable.commitment))

    def _hand_over(self, supplier: Supplier, event: e.Event, what: str) -> None:
        """Gives a task, or a notice where there is no request that its doers may read."""
        if supplier.request_id and not self.cases.get(supplier.request_id).confidential:
            task = e.TaskGiven(what=what, groups=(keepers(self.directory),))
            self._record(supplier, event, supplier.request_id, task)
        else:
            self._record(supplier, event, "", self._notice(f"{what}.", self._keepers()))

    def _keepers(self) -> tuple[str, ...]:
        return tuple(sorted(self.directory.reachable(keepers(self.directory))))

    def _notice(self, text: str, people: tuple[str, ...]) -> e.Noticed:
        return e.Noticed(kind="books", key="books", text=text, people=people)

    def _record(self, supplier: Supplier, event: e.Event, request_id: str = "", told: e.Event | None = None) -> None:
        links = Links(self.cases)
        with self.cases.database.write() as connection:
            if request_id and told:
                self.cases.save(connection, self.cases.hold(connection, request_id), [told], self.actor)
            elif isinstance(told, e.Noticed):
                links.note(connection, supplier.id, told, SYSTEM)
                self.cases.show(connection, imported_id(supplier.id))
            links.note(connection, supplier.id, event, self.actor)
