"""What can happen to a supplier's account, and to a request for one."""

from datetime import datetime

from supplier_agent.domain.approval.events.base import Event
from supplier_agent.domain.approval.events.requests import Amended, Approved, Assessed, Submitted
from supplier_agent.text.values import Frozen


class DetailsGiven(Frozen):
    """A supplier's details as the ledger knows them. The values are in the vault."""

    supplier_id: str
    commitments: dict[str, str]  # By field.
    at: datetime
    by_supplier: bool = False  # They came through the supplier's form.
    entered_by: str = ""  # Someone in the company who held that form's link.

    @property
    def account(self) -> str:
        return self.commitments["account"]


class DetailsSubmitted(Submitted, DetailsGiven):
    """Begins a request for a supplier's first or changed account."""


class DetailsAmended(Amended, DetailsGiven):
    """An edit. It voids the call-back and the approval."""


class DetailsFlag(Frozen):
    code: str
    text: str  # It holds no value, nor a part of one.
    blocks: bool = False


class DetailsAssessed(Assessed):
    findings: tuple[DetailsFlag, ...] = ()
    notes: tuple[str, ...] = ()  # What was checked and gave no flag, or is not known.
    first: bool  # The ledger never held an account for this supplier or a likely duplicate.
    phone: str = ""  # The commitment to the number that was on file before, if one may serve.
    first_contact: bool = False
    barred: tuple[str, ...] = ()  # Whoever gave that number, or ever requested or owned the supplier.
    cooling_off_hours: float  # 0 for a first account.


class DetailsApproved(Approved):
    account: str  # Its commitment.


class CalledBack(DetailsApproved):
    called: str  # The commitment to the number.
    found_at: str = ""  # Where else the caller found that number.


class DetailsRecorded(Event):
    supplier_id: str
    account: str
    called_by: str
    approved_by: str
    payable_from: datetime
    first: bool


class DetailsStopped(Event):
    """Ends a request for an account, before or after it was recorded."""

    wakes = True
    reason: str = ""


class DetailsOpened(Event):
    """In the supplier's stream, which so names each of its requests for an account."""

    request_id: str


class AccountRecorded(Event):
    """In the supplier's stream. It takes the place of the account before it once it is payable."""

    commitments: dict[str, str]
    payable_from: datetime
    first: bool
    request_id: str = ""
    imported: str = ""  # The import's hash. Nobody called back about such an account.

    @property
    def account(self) -> str:
        return self.commitments["account"]


class AccountStopped(Event):
    """In the supplier's stream."""

    request_id: str
    at: datetime


class AccountScreened(Event):
    """In the supplier's stream: what the sanctions lists now say of an account's details. A block holds payment."""

    account: str
    findings: tuple[DetailsFlag, ...]


class NamesakeCleared(Event):
    """In the supplier's stream: a declared owner is not the listed party. It holds for that one declaration."""

    owners: str  # The commitment to the declaration.
    keys: tuple[str, ...]  # Each is an owner's position and a list's entry.
    reason: str


class DetailsRevealed(Event):
    """In the supplier's stream."""

    fields: tuple[str, ...]
    request_id: str = ""


class DetailsErased(Event):
    """In the supplier's stream. No account before it is payable, but each still counts as having been held."""

    reason: str
