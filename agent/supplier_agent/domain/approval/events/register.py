"""What can happen to imports, suppliers and delegations."""

from datetime import datetime

from supplier_agent.domain.approval.events.base import Event
from supplier_agent.text.values import Frozen


class SpendImported(Event):
    """A later one in the same stream corrects it."""

    file: str
    blob: str  # The payments, as JSON: date, supplier, amount, currency, and any invoice number.
    rows: int
    currency: str = ""  # As given for rows that name none.
    invoices: str = ""  # The hash of the file's invoice numbers, if it has any.


class PayeeMatched(Event):
    """In the spend check, payments to this name count as the supplier's."""

    payee: str
    supplier: str
    reason: str = ""


class PayeeIgnored(Event):
    """In the spend check, payments to this name need no approval."""

    payee: str
    reason: str


class PayeeForgotten(Event):
    """Takes back what was last said of this name."""

    payee: str


class UptimeImported(Event):
    file: str
    blob: str  # The measurements, as JSON: supplier, month, percent.
    rows: int


class Delegated(Event):
    """In the streams of both people."""

    principal: str
    delegate: str
    starts: datetime
    ends: datetime


class Undelegated(Event):
    principal: str


class SupplierImported(Event):
    """All that is known of a supplier from before the bot. A later one takes its place."""

    name: str
    owner: str | None = None
    annual_spend_usd: str | None = None
    annual_spend: str | None = None  # In `currency`, the company's. For dollars in a dollar company all three are None.
    currency: str | None = None
    spend: str | None = None  # The yearly price in the file's currency, written in full.
    ends_on: str | None = None
    notice_days: int | None = None
    auto_renews: bool | None = None
    renewal_term_months: int | None = None
    purpose: str | None = None
    website: str | None = None
    tax_id: str | None = None
    country: str | None = None
    inactive: bool | None = None  # The books have retired it.
    source: str = ""  # The file's hash, which names its stream.


class SupplierListImported(Event):
    """The file itself is not kept, because such exports often hold bank details."""

    file: str
    rows: int


class ImportedRow(Frozen):
    supplier_id: str
    name: str
    line: int
    sheet: str
    commitments: dict[str, str]


class DetailsImported(Event):
    """Existing accounts and phones, which wait for a second person. It begins a stream of its own."""

    file: str
    of_list: str  # Names the import of suppliers that they came with.
    rows: tuple[ImportedRow, ...]


class ImportAccepted(Event):
    accounts: int
    phones: int


class ListImported(Event):
    """The people or the budgets, in full. It takes the place of the one before it in its stream."""

    kind: str
    file: str
    blob: str  # The rows, as JSON. The file's other columns, such as pay, are not kept.
    rows: int


class ImportUndone(Event):
    """Takes an import back. It stands in the import's stream, and in that of each supplier that the import changed."""

    source: str  # The hash that names the import's stream.


class Suspended(Event):
    reason: str
    name: str = ""  # The supplier's. Without it, nobody is told.
    owners: tuple[str, ...] = ()  # Of its approvals. They and the admins are told.


class Reinstated(Event):
    """Its fields are those of `Suspended`."""

    reason: str
    name: str = ""
    owners: tuple[str, ...] = ()
