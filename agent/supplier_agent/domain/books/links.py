"""A supplier's tie to its vendor, folded from its stream."""

from collections.abc import Iterable
from dataclasses import dataclass

from supplier_agent.domain.approval.events import Entry
from supplier_agent.domain.books import events as b


@dataclass
class Link:
    vendor_id: str = ""  # Empty while there is no vendor.
    name: str = ""  # The vendor's, when it was linked.
    company: str = ""
    how: b.How | None = None
    url: str = ""
    written: str = ""  # The commitment to the account that we last wrote there, or found there.
    refused: str = ""  # The commitment to an account that the books would not take.
    withheld: str = ""  # The commitment to one that we would not write over what is there.
    suspended: bool = False  # A suspension was passed on.
    by_hand: bool = False  # It went to payables, and not to the books.
    owner_asked: bool = False
    released: bool = False
    doubt: b.VendorDoubted | None = None
    wanted: str = ""  # The name under which payables want it created.
    begun: b.VendorBegun | None = None
    proposed: Entry | None = None

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case b.VendorLinked():
                self._forget(event.vendor_id)
                self.name, self.company, self.how, self.url = event.name, event.company, event.how, event.link
            case b.VendorUnlinked():
                self._forget("")
            case b.VendorKeptBack():
                self.owner_asked = True
            case b.VendorReleased():
                self.released = True
            case b.VendorDoubted():
                self.doubt, self.wanted, self.begun = event, "", None
            case b.VendorWanted():
                self.doubt, self.wanted, self.proposed = None, event.name, None
            case b.VendorProposed():
                self.proposed = entry
            case b.VendorBegun():
                self.begun = event
            case b.AccountWritten():
                self.written, self.refused, self.withheld = event.account, "", ""
            case b.AccountWithheld():
                self.withheld = event.account
            case b.AccountRefused():
                self.refused = event.account
            case b.VendorSwitched():
                self.suspended, self.by_hand = not event.active, event.by_hand

    def _forget(self, successor: str) -> None:
        if successor != self.vendor_id:
            self.written = self.refused = self.withheld = ""
            self.suspended = self.by_hand = False
        self.vendor_id, self.url, self.doubt, self.wanted, self.begun = successor, "", None, "", None
        self.proposed = None


def link_of(entries: Iterable[Entry]) -> Link:
    link = Link()
    for entry in entries:
        link.apply(entry)
    return link
