"""What can happen. A class's name and fields are the stored format: add fields with defaults, never rename."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Literal

from pydantic import Field as Constraint
from pydantic import model_validator

from supplier_agent.domain.approval.people import Door
from supplier_agent.domain.form.currency import USD, Conversion
from supplier_agent.domain.rules.assessment import Assessment, Citation, Context, Draft, Fact, GateStatus
from supplier_agent.domain.rules.findings import Attachment, Reading, Research
from supplier_agent.text.values import Frozen, Value

RefusalReason = Literal[
    "outsider",
    "halted",
    "already_decided",
    "not_ready",
    "own_request",
    "own_change",
    "already_signed",
    "unchecked",
    "not_entitled",
    "stale",
    "blocked",
    "id_taken",
    "needs_answer",
    "needs_reason",
    "bad_expiry",
    "not_requester",
    "no_question",
    "unchanged",
    "fixed_answer",
    "not_a_duplicate",
    "no_contract",
    "needs_another",
    "too_many_corrections",
    "not_approved",
    "no_term",
    "not_for_supplier",
    "too_many_mails",
    "no_forward",
    "not_admin",
    "own_correction",
    "picks_self",
    "picks_party",
    "picks_signer",
    "picks_outside_group",
    "no_step",
    "no_department",
    "in_use",
    "not_cancellable",
    "cancelled",
    "no_task",
    "which_task",
    "not_your_task",
    "needs_reference",
    "needs_number",
    "wrong_number",
    "no_number",
    "not_for_details",
    "own_details",
    "nothing_to_stop",
]
NoticeKind = Literal[
    "sanctions",
    "sanctions_lifted",
    "uptime",
    "uptime_retracted",
    "contract",
    "renewal",
    "certificate",
    "confirmation",
    "exception",
    "signature",
]
CallReason = Literal["turn", "reminder", "escalated", "stalled", "faulty_rule", "blocked", "overdue"]
EVENT_TYPES: dict[str, type["Event"]] = {}


class Event(Frozen):
    wakes: ClassVar[bool] = False  # The request's graph has work to do after it.
    shown: ClassVar[bool] = True  # It changes what people should see.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        EVENT_TYPES[cls.__name__] = cls


@dataclass(frozen=True)
class Entry:
    """An event in its place in a chain."""

    seq: int
    at: datetime
    actor: str
    door: Door
    event: Event
    hash: str


class Submitted(Event):
    wakes = True
    answers: dict[str, Value]
    conversions: dict[str, Conversion] = {}
    supersedes: str | None = None
    attachments: tuple[Attachment, ...] = ()


class Amended(Event):
    """A new revision. It voids the assessment and every approval."""

    wakes = True
    answers: dict[str, Value]
    conversions: dict[str, Conversion] = {}
    comment: str = ""
    attachments: tuple[Attachment, ...] = ()
    supersedes: str | None = None  # Set if a change of kind changes it. "": it now supersedes nothing.


class Investigated(Event):
    shown = False
    subject: tuple[str, str]  # The supplier's name and website.
    readings: tuple[Reading, ...]
    research: Research | None = None


class Reopened(Event):
    """Something outside the request changed, so it is assessed again."""

    wakes = True
    reason: str


class Recounted(Event):
    """The supplier's 12-month total fell after the assessment. It decides nothing."""

    totals: tuple[Fact, ...]  # One for each that was assessed, in the same order.


class Withdrawn(Event):
    wakes = True
    comment: str = ""


class Assessed(Event):
    shown = False
    policy_version: str
    facts: tuple[Fact, ...]
    context: Context
    assessment: Assessment
    default_policy: str | None = None


class Drafted(Event):
    shown = False
    draft: Draft
    retrieved: tuple[Citation, ...]
    found_by_search: tuple[str, ...]
    search_note: str = ""


class ReviewRequested(Event):
    digest: str


class Act(Event):
    """What an approver did."""

    wakes = True
    digest: str
    step: str
    group: str  # What gave the actor authority at that moment.
    on_behalf_of: str | None = None  # The member of that group for whom a delegate acted.
    comment: str = ""


class Approved(Act):
    until: str | None = None  # The last day of a confirmation or an exception.


class Rejected(Act):
    pass


class Asked(Act):
    """The request waits for the requester's answer."""


class Returned(Act):
    """The request waits for an amendment."""


class Distinguished(Act):
    """This supplier is none of those that it resembles. During a suspension an admin may say so at no step."""

    supplier_ids: tuple[str, ...]


class Corrected(Act):
    """A contract's term is not what was read. Another person who gives the same value agrees.

    While the request is blocked, a director or an admin may say so at no step.
    """

    term: str
    value: Value
    files: tuple[str, ...]  # Their hashes. It holds for each while that is attached.
    label: str
    was: str  # In words, like `now`.
    now: str


class Mended(Event):
    """An admin's correction. It approves nothing, and leaves a record as it was."""

    reason: str


class Recoded(Mended):
    """An open request is assessed again."""

    wakes = True
    department: str
    was: str


class OwnerChanged(Mended):
    """It stands in a request's stream, or in an imported supplier's."""

    wakes = True
    owner: str
    was: str
    again: bool = False  # The route depends on the owner, so the request is assessed again.


class Reassigned(Mended):
    wakes = True
    step: str
    to: str
    group: str = ""  # For a step that must stay within its groups, the one that `to` is in.


class Cancelled(Mended):
    """An approval that was never used no longer holds."""

    wakes = True


class Carried(Event):
    """The revision only cut the price, so these approvals of the one before still count."""

    approvals: tuple[int, ...]  # Their places in the chain.


class Answered(Event):
    wakes = True
    text: str


class Forwarded(Event):
    """Someone asked for the open question to be mailed to the supplier."""

    address: str
    question: str  # Its key.
    text: str  # All that the supplier is shown.
    wants_files: bool
    needs_agreement: bool  # The address is outside the allowed domains.


class ForwardAgreed(Event):
    forward: int  # The place of the `Forwarded` event in the chain.
    address: str


class SupplierAnswered(Event):
    """The supplier's own word. It answers nothing until the requester takes it over."""

    forward: int
    address: str
    text: str
    attachments: tuple[Attachment, ...] = ()
    fits: bool = True  # The request could take it as it stood: a rule's question takes only a value of its field.


class Mailed(Event):
    key: str  # The same key is never mailed twice.
    address: str
    forward: int | None = None
    refused: bool = False  # The mail server will not take this address.


class Rerouted(Event):
    """More groups may decide a step."""

    step: str
    groups: tuple[str, ...]
    reason: Literal["nobody_eligible", "escalated"]


class RoleMoved(Event):
    """Other people now hold a role, such as the manager's. What was signed stands."""

    wakes = True
    role: str
    people: tuple[str, ...]


class Barred(Event):
    """These people changed the route. They may decide no step that was not open to them before."""

    wakes = True
    people: tuple[str, ...]
    change: str = ""  # Its id. An admin's correction has none.


class Stalled(Event):
    """The open steps that nobody can fill now. None: the stall has ended."""

    steps: tuple[str, ...]


class Called(Event):
    """These people get the card in a direct message."""

    people: tuple[str, ...]
    why: CallReason
    steps: dict[str, tuple[str, ...]] = {}  # The keys of the steps that each person could fill.


class Released(Event):
    """These people were called, but have since left their group or stopped standing in. They may no longer read it."""

    people: tuple[str, ...]


class Refused(Event):
    """An attempt that changed nothing."""

    shown = False
    command: str
    reason: RefusalReason


class AcceptedException(Frozen):
    policy_id: str
    name: str
    departure: str
    accepted_by: tuple[str, ...]
    reason: str
    until: str


class Recorded(Event):
    request_id: str
    supplier_name: str
    status: Literal["APPROVED", "APPROVED_WITH_EXCEPTION"]
    gate_status: GateStatus
    policy_ids: tuple[str, ...]
    approved_at: str
    approved_by: tuple[str, ...]
    requested_by: str
    annual_spend_usd: str | None = Constraint(None, exclude_if=lambda value: value is None)  # No rate is known.
    policy_version: str
    annual_spend: str  # In `currency`, like the total.
    total_contract_value: str | None = None
    currency: str = USD
    supplier_id: str = ""
    owner: str = ""
    purpose: str = ""
    starts_on: str = ""  # Empty if none was stated.
    ends_on: str = ""  # Of the first term.
    exceptions: tuple[AcceptedException, ...] = ()
    changes: tuple[str, ...] = ()  # To the supplier's stored details.
    supersedes: str | None = None
    confidential: bool = False
    next_step: str = ""

    @model_validator(mode="before")
    @classmethod
    def _in_dollars_at_first(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Reads a record of the first release, which knew only dollars."""
        return {"annual_spend": data.get("annual_spend_usd")} | data


class Notified(Event):
    """These groups are told of the approval, once, and are asked nothing. It lets nobody read the request."""

    groups: tuple[str, ...]
    text: str = ""


class TaskGiven(Event):
    """Something for any one member of the groups to do. A request's tasks are numbered from 1."""

    wakes = True
    what: str
    groups: tuple[str, ...]
    policy_id: str = ""  # Empty if no rule gave it.
    due: str | None = None  # Its last day.


class TaskCalled(Event):
    """These people get the task in a direct message."""

    task: int
    people: tuple[str, ...]
    why: CallReason


class TaskClosed(Event):
    task: int
    reference: str  # Such as the number of the purchase order.
    group: str  # What gave the actor authority at that moment.
    on_behalf_of: str | None = None


class DeadlineSet(Event):
    step: str
    due: str  # Its last day, in this turn.


class DeadlineMissed(Event):
    """A step's or a task's last day has passed."""

    step: str = ""
    task: int = 0


class ContractSigned(Event):
    """The signed contract, attached after the approval."""

    attachment: Attachment
    reading: Reading
    differences: tuple[str, ...]


class Noticed(Event):
    """Something that people should hear of, once. It decides nothing."""

    kind: NoticeKind
    key: str  # The same key is never noticed twice.
    text: str
    people: tuple[str, ...]
    to_owner: bool = False  # It asks the owner whether to renew.


class RenewalDeclined(Event):
    ends_on: str
    notice_by: str | None  # None: no notice period is known.


class Halted(Event):
    """The checks before recording failed."""

    reason: str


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


class KeyAdded(Event):
    """The first is signed by the key itself, and each later one by the key before it."""

    key_id: str
    public_key: str


class KeyRetired(Event):
    """Signed by the key that takes over."""

    key_id: str
    public_key: str


class Sealed(Event):
    """With the seals before it, it fixes the head of every chain."""

    number: int
    chains: int
    pages: tuple[str, ...]  # Stored files that list the heads that have moved since the last seal.
    since: str  # The next seal lists the heads from this time on.


class SealLost(Event):
    """A seal that was posted is not in this ledger, which must therefore be an older copy."""

    hash: str


class PolicyPublished(Event):
    version: str


class PackAdopted(Event):
    """An approved change put these files in force. From then on the policy folder is not followed."""

    files: str  # The hash of their listing, which includes the pack's cases.
    folder: str  # The version that the folder held then, so that a later edit of it can be told.


class ChangeEvent(Event):
    change: str  # Its id, such as C-1.


class ChangeProposed(ChangeEvent):
    kind: str
    base: str  # Names what was in force.
    blob: str
    summary: str
    reason: str
    at_once: bool = False  # It rerouted nothing, so it was published with no approval.


class ChangeApproved(ChangeEvent):
    comment: str = ""
    requests: tuple[str, ...] = ()  # The waiting requests whose route it changes.


class ChangeDeclined(ChangeEvent):
    comment: str


class ChangeWithdrawn(ChangeEvent):
    pass


class GroupObserved(Event):
    """A group's members differ from those last seen. A group that has left the settings has none."""

    group: str
    members: tuple[str, ...]


class ListLoaded(Event):
    """The content of a sanctions list changed."""

    source: str
    list_date: str
    hash: str
    entries: int


class RatesFetched(Event):
    """The European Central Bank's rates of one day, as it published them."""

    date: str
    per_euro: dict[str, str]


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


def stamp(at: datetime) -> str:
    """UTC, in a form that sorts as text."""
    return at.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
