"""What can happen to a request."""

from typing import Any, Literal

from pydantic import Field as Constraint
from pydantic import model_validator

from supplier_agent.domain.approval.events.base import Event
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
    "books",
]
CallReason = Literal["turn", "reminder", "escalated", "stalled", "faulty_rule", "blocked", "overdue"]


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
