"""What every accounting system gives and takes. Errors never quote a reply, since replies echo what was sent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Protocol, runtime_checkable

from supplier_agent.domain.details.account import Account
from supplier_agent.text.errors import SetupError, SupplierError, Unavailable


class Disconnected(SetupError):
    """There is no connection, or it has expired. An admin must connect again."""


class Busy(Unavailable):
    """The system asked for a pause."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class NotSaved(SupplierError):
    """The system refused a write, and would refuse it again."""


class NameTaken(NotSaved):
    """Another record has the name, perhaps a customer's."""


class ChangesLost(Unavailable):
    """The system cannot list all that was deleted since then. Read every bill: one that is missing was deleted."""


@dataclass(frozen=True)
class Abilities:
    """What a system can do. Payables are told to do the rest by hand."""

    holds_accounts: bool
    can_suspend: bool  # Safely: it can be undone, and hides no bills.


@dataclass(frozen=True)
class Vendor:
    """A supplier as the books hold it."""

    id: str
    name: str
    key: str = ""  # Ours, if we made or linked it and the system has a place for it.
    active: bool = True
    is_supplier: bool = True  # False for a customer, and for a contact that has had no bill.
    merged_into: str = ""
    tax_id: str = field(default="", repr=False)
    accounts: tuple[str, ...] = field(default=(), repr=False)  # As the system spells them.
    link: str = ""  # To its page there.


@dataclass(frozen=True)
class Bill:
    """A bill or a credit note as it stands now. Of a deleted one, only the id may be known."""

    id: str  # Unique among both, and the same after an edit.
    vendor_id: str
    number: str
    day: date
    amount: Decimal  # With tax. A credit note's is negative.
    currency: str
    counts: bool = True  # False for a draft, and once it is void or deleted.
    net: Decimal | None = None  # Without tax, where the system says.


class Books(Protocol):
    """One company in one system. A call may raise `Unavailable`, which after a write means that it may have landed."""

    @property
    def name(self) -> str:
        """Gives the system's name, such as "Xero"."""

    def company(self) -> str: ...

    def abilities(self) -> Abilities: ...

    def vendors(self, since: datetime | None = None) -> Iterator[Vendor]:
        """Yields all, inactive ones too, or at least all that changed since then."""

    def vendor(self, vendor_id: str) -> Vendor | None: ...

    def find(self, key: str, name: str) -> list[Vendor]:
        """Lists those that have our key or exactly this name."""

    def create(self, key: str, name: str, attempt: str) -> Vendor:
        """Creates a supplier. `attempt` is the same for each repeat of one intent."""

    def set_account(self, vendor_id: str, account: Account, holder: str) -> None:
        """Makes this the supplier's only account."""

    def set_active(self, vendor_id: str, active: bool) -> None: ...

    def bills(self, since: datetime | None = None) -> Iterator[Bill]:
        """Yields all, or at least all that changed since then. It never stops short without raising.

        With `since`, it may raise `ChangesLost` before it yields any.
        """


@dataclass(frozen=True)
class NewVendor:
    """A supplier to create, with its account if that is payable."""

    key: str
    name: str
    account: Account | None = None


@runtime_checkable
class BatchBooks(Protocol):
    """A system that allows few calls a day, and takes many suppliers in one."""

    batch_size: int

    def create_many(self, wanted: Sequence[NewVendor], attempt: str) -> list[Vendor | NotSaved]:
        """Creates at most `batch_size` suppliers, and returns what became of each, in order."""
