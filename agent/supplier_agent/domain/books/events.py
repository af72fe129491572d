"""What can happen between a supplier and the books. No event holds an account, only its commitment."""

from typing import Literal

from supplier_agent.domain.approval.events import Event

How = Literal["created", "matched", "chosen", "imported"]
Doubt = Literal["like_name", "several", "not_supplier", "inactive", "taken", "name_taken", "refused", "gone", "renamed"]


class BooksConnected(Event):
    """An admin connected this company's books. It stands in `system`."""

    system: str
    company_id: str
    company: str


class BooksPreviewed(Event):
    """An admin saw what a sync would write to this company. It stands in `system`."""

    company: str  # With its system, as in "Tryton: 1".


class VendorKeptBack(Event):
    """The owner of a confidential supplier was asked whether it may go to the books."""


class VendorReleased(Event):
    """The owner lets a confidential supplier go to the books."""


class VendorDoubted(Event):
    """Payables must say which vendor the supplier is, if any."""

    name: str
    why: Doubt
    candidates: tuple[tuple[str, str], ...] = ()  # Each vendor's id and name.


class VendorWanted(Event):
    """Payables found that the supplier is none of the vendors, and is to be created under this name."""

    name: str


class VendorProposed(Event):
    """One of payables chose a vendor, or a new one's name, that a second must choose too."""

    name: str
    vendor_id: str = ""  # Empty for one that is to be created.


class VendorBegun(Event):
    """A create is about to be sent. Until a link follows, it may or may not have landed."""

    name: str
    attempt: str


class VendorLinked(Event):
    name: str  # The vendor's.
    company: str
    vendor_id: str
    how: How
    link: str = ""


class VendorUnlinked(Event):
    """The vendor is gone, or belongs to a company that is no longer connected."""


class AccountWritten(Event):
    """The vendor was read back, and holds this account."""

    account: str


class AccountRefused(Event):
    """The books cannot hold this account, or did not keep it, so it is left to payables."""

    account: str


class AccountWithheld(Event):
    """This account was not written, because the vendor is inactive or holds one that we may not replace."""

    account: str


class VendorSwitched(Event):
    """A suspension, or its end, was passed on: to the books, or else to payables."""

    active: bool
    by_hand: bool = False


class BooksNoted(Event):
    """Says on an approval what was done in the books. It stands in the request's stream."""

    what: Literal["created", "linked", "account", "suspended", "reinstated"]
    system: str
    link: str = ""
