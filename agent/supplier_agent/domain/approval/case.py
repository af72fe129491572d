"""A request's state, and what follows from it. `fold.py` builds it from the events."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Generic, Literal, TypeVar

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.people import PAYABLES, READERS, assignee_group
from supplier_agent.domain.approval.standing import Standing
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.domain.form.currency import USD, Conversion
from supplier_agent.domain.form.fields import IN_DOLLARS
from supplier_agent.domain.form.price import SPEND, Price, recurs
from supplier_agent.domain.form.request import as_given
from supplier_agent.domain.rules.assessment import Check, Confirmation, Context, Fact, GateStatus, Step
from supplier_agent.domain.rules.facts import SUPPLIER_TOTALS
from supplier_agent.domain.rules.findings import Attachment, Reading
from supplier_agent.text.company_names import domain_key, tax_key
from supplier_agent.text.dates import stored_day
from supplier_agent.text.values import Value

Status = Literal[
    "ASSESSING", "PENDING", "NEEDS_INFO", "BLOCKED", "APPROVED_AND_RECORDED", "REJECTED_BY_HUMAN", "WITHDRAWN", "HALTED"
]
WAITING: tuple[Status, ...] = ("PENDING", "NEEDS_INFO", "BLOCKED")
E = TypeVar("E", bound=e.Event, covariant=True)


@dataclass(frozen=True)
class Signature(Generic[E]):
    by: str
    decision: E
    entry: e.Entry

    @property
    def people(self) -> set[str]:
        """Names the signer and anyone for whom they stood in, in one letter case."""
        principal = self.decision.on_behalf_of if isinstance(self.decision, e.Act) else None
        return {person.casefold() for person in (self.by, principal) if person}


@dataclass
class Turn:
    """One spell of waiting for the same stage. A new stage, an answer or a revision starts the next."""

    number: int = 1
    since: datetime | None = None
    calls: dict[str, list[tuple[datetime, e.CallReason]]] = field(default_factory=dict)
    stalled: tuple[str, ...] = ()
    due: dict[str, str] = field(default_factory=dict)  # The last day of each step that has a deadline.
    overdue: set[str] = field(default_factory=set)


@dataclass
class Case:
    id: str
    entries: list[e.Entry] = field(default_factory=list)
    requester: str = ""
    supersedes: str | None = None
    revision: int = 0
    answers: dict[str, Value] = field(default_factory=dict)
    conversions: dict[str, Conversion] = field(default_factory=dict)
    attachments: tuple[Attachment, ...] = ()
    turn: Turn = field(default_factory=Turn)

    # What a new revision voids.
    investigated: e.Investigated | None = None
    assessed: e.Assessed | None = None
    recounted: tuple[Fact, ...] = ()  # The 12-month totals, if they fell after the assessment.
    drafted: e.Drafted | None = None
    basis: list[str] = field(default_factory=list)  # Hashes of the events that the card shows.
    digest: str | None = None  # What the buttons carry, once review is requested.
    approvals: list[Signature[e.Approved]] = field(default_factory=list)
    reroutes: list[e.Rerouted] = field(default_factory=list)
    reassignments: list[Signature[e.Reassigned]] = field(default_factory=list)
    before: "Case | None" = field(default=None, repr=False, compare=False)  # As it stood when it was amended.
    question: Signature[e.Asked | e.Returned] | None = None
    called: dict[str, int] = field(default_factory=dict)  # Each person, with the place of their latest call.

    # What outlasts a revision.
    context: Context = field(default_factory=Context)  # Of the latest assessment.
    confirmations: list[Confirmation] = field(default_factory=list)
    confirmed_at: list[tuple[Step, Confirmation]] = field(default_factory=list)  # The step that gave each.
    blocked_on: dict[str, Fact] = field(default_factory=dict)  # Facts as they stood when a rule blocked on them.
    distinct_from: set[str] = field(default_factory=set)
    approver_groups: set[str] = field(default_factory=set)
    approvers: set[str] = field(default_factory=set)  # People who were named for a step, or have acted.

    owners: list[str] = field(default_factory=list)  # Every owner that it ever had, in order.

    cancellation: Signature[e.Cancelled] | None = None
    rejection: Signature[e.Rejected] | None = None
    withdrawal: Signature[e.Withdrawn] | None = None
    record: e.Recorded | None = None
    tasks: list[Task] = field(default_factory=list)
    halted: str = ""

    # Only in a request for a supplier's account. That never has a `record`.
    submission: e.DetailsGiven | None = None
    editors: list[str] = field(default_factory=list)  # Everyone who entered a revision.
    account_record: e.DetailsRecorded | None = None
    stop: Signature[e.DetailsStopped] | None = None

    standing: Standing | None = None  # Of an approval that was loaded to be shown. No event of its own holds it.

    @property
    def open_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.is_open]

    def named_in(self, groups: Iterable[str]) -> list[str]:
        """Lists those who hold a role among the groups, such as the manager's."""
        return [person for group in groups for person in self.context.people.get(group, ())]

    @property
    def details(self) -> dict[str, str]:
        """Gives what tells the supplier from another of its name."""
        keys = {
            "tax_id": tax_key(self.answers.get("tax_id")),
            "domain": domain_key(self.answers.get("website")),
            "country": str(self.answers.get("country", "")),
        }
        return {name: key for name, key in keys.items() if key}

    @property
    def is_details(self) -> bool:
        """Says whether it asks for a supplier's account, and not for a purchase."""
        return self.submission is not None

    @property
    def checked(self) -> e.DetailsAssessed | None:
        return self.assessed if isinstance(self.assessed, e.DetailsAssessed) else None

    @property
    def flag_codes(self) -> list[str]:
        return list(dict.fromkeys(flag.code for flag in self.checked.findings)) if self.checked else []

    @property
    def call_back(self) -> Signature[e.CalledBack] | None:
        made = ((each, each.decision) for each in self.approvals)
        return next((Signature(s.by, call, s.entry) for s, call in made if isinstance(call, e.CalledBack)), None)

    @property
    def exists(self) -> bool:
        return bool(self.entries or self.halted)

    @property
    def given(self) -> dict[str, Value]:
        return as_given(self.answers, self.conversions)

    @property
    def supplier_name(self) -> str:
        return str(self.answers.get("supplier_name", ""))

    @property
    def price(self) -> Price:
        return Price.of(self.answers, self.conversions)

    @property
    def priced_yearly(self) -> Decimal:
        """Gives the yearly figure of the form alone, in the price's own currency."""
        return self.price.yearly(int(self.answers.get("term_months", 0)), recurs(self.answers))

    @property
    def currency(self) -> str:
        """Names the currency of its figures: the company's, or the price's until it is assessed in that."""
        return self.context.currency if self._highest("annual_spend") else self.price.currency

    @property
    def annual_spend(self) -> str:
        """Gives the form's yearly figure, or a contract's if that is higher."""
        return self._highest("annual_spend") or str(self.priced_yearly)

    @property
    def total_contract_value(self) -> str | None:
        if self._highest("annual_spend"):
            return self._highest("total_contract_value")
        total = self.price.total(int(self.answers.get("term_months", 0)) or None)
        return None if total is None else str(total)

    @property
    def annual_spend_usd(self) -> str | None:
        figures = [str(fact.value) for fact in self.facts if fact.name == SPEND]
        return max(figures, key=Decimal, default=None) or (str(self.answers[SPEND]) if SPEND in self.answers else None)

    def _highest(self, name: str) -> str | None:
        stored = IN_DOLLARS[name] if self.context.currency == USD else name
        return max((str(fact.value) for fact in self.facts if fact.name == stored), key=Decimal, default=None)

    @property
    def gate_status(self) -> GateStatus | None:
        return self.assessed.assessment.gate_status if self.assessed else None

    @property
    def cited_policy_ids(self) -> tuple[str, ...]:
        if self.drafted:
            return self.drafted.draft.cited_policy_ids
        return self.assessed.assessment.policy_ids if self.assessed else ()

    @property
    def content_digest(self) -> str:
        """Binds a decision to the revision, its assessment (with the policy version) and its draft."""
        return hashlib.sha256("".join(self.basis).encode()).hexdigest()

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.assessed.assessment.steps if self.assessed else ()

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.assessed.assessment.checks if self.assessed else ()

    @property
    def facts(self) -> tuple[Fact, ...]:
        """Gives the facts as they were assessed. The words of a total that has since fallen say so."""
        facts = self.assessed.facts if self.assessed else ()
        if not self.recounted:
            return facts
        totals = [fact for fact in facts if fact.name in SUPPLIER_TOTALS]
        reworded = {
            then.value: then.model_copy(update={"shown": f"{now.shown} now, {then.shown} when assessed"})
            for then, now in zip(totals, self.recounted, strict=False)
        }
        return tuple(reworded.get(fact.value, fact) if fact in totals else fact for fact in facts)

    @property
    def readings(self) -> tuple[Reading, ...]:
        return self.investigated.readings if self.investigated else ()

    def all_of(self, kind: type[E]) -> list[E]:
        return [entry.event for entry in self.entries if isinstance(entry.event, kind)]

    def checks_of(self, step_key: str) -> list[Check]:
        return self.assessed.assessment.checks_of(step_key) if self.assessed else []

    def signed(self, step_key: str) -> list[Signature[e.Approved]]:
        return [approval for approval in self.approvals if approval.decision.step == step_key]

    def vouched_elsewhere(self, step: Step) -> set[str]:
        """Names those whose confirmation outlived a revision, and still fills a step that this may not repeat."""
        relied_on = [check.confirmation for check in self.assessed.assessment.checks] if self.assessed else []
        return {
            person.casefold()
            for other, confirmation in self.confirmed_at
            if confirmation in relied_on and other.key != step.key and not (other.repeat or step.repeat)
            for person in confirmation.by
        }

    def groups_for(self, step: Step) -> tuple[str, ...]:
        added = (group for reroute in self.reroutes if reroute.step == step.key for group in reroute.groups)
        given = [assignee_group(made.decision.to) for made in self.reassignments if made.decision.step == step.key]
        own = () if given and step.count == 1 else step.groups  # One person cannot fill a step that needs several.
        return tuple(dict.fromkeys((*given, *own, *added)))

    def named_for(self, step: Step) -> list[str]:
        return self.named_in(self.groups_for(step))

    @property
    def unfilled_steps(self) -> list[Step]:
        return [step for step in self.steps if len(self.signed(step.key)) < step.count]

    @property
    def open_steps(self) -> list[Step]:
        """Lists the unfilled steps of the earliest stage that has any."""
        waiting = self.unfilled_steps
        return [step for step in waiting if step.stage == waiting[0].stage]

    @property
    def open_groups(self) -> list[str]:
        """Lists the groups that may fill an open step, each once."""
        return list(dict.fromkeys(group for step in self.open_steps for group in self.groups_for(step)))

    @property
    def stage(self) -> int | None:
        return next((step.stage for step in self.open_steps), None)

    @property
    def asks(self) -> list[Check]:
        """Lists the rules' questions to the requester. A block comes first."""
        return self.assessed.assessment.fired("ask") if self.assessed and self.gate_status == "NEEDS_INFO" else []

    @property
    def pause(self) -> Signature[e.Act] | None:
        """Gives the approver's act for which it waits. Every door shows that, and nobody is reminded meanwhile."""
        return None if self.finished else self.question

    @property
    def fully_approved(self) -> bool:
        cleared = bool(self.approvals or (self.digest and self.gate_status == "AUTO_CLEARED"))
        return cleared and not (self.open_steps or self.rejection or self.withdrawal)

    @property
    def finished(self) -> bool:
        return bool(self.record or self.account_record or self.rejection or self.withdrawal or self.halted)

    @property
    def status(self) -> Status:
        if self.halted:
            return "HALTED"
        if self.record or self.account_record:
            return "APPROVED_AND_RECORDED"
        if self.rejection:
            return "REJECTED_BY_HUMAN"
        if self.withdrawal:
            return "WITHDRAWN"
        if self.digest is None:
            return "ASSESSING"
        if self.gate_status == "BLOCKED":
            return "BLOCKED"
        return "NEEDS_INFO" if self.question or self.asks else "PENDING"

    @property
    def confidential(self) -> bool:
        return self.is_details or self.answers.get("confidential") is True

    @property
    def owner(self) -> str:
        return self.owners[-1] if self.owners else str(self.answers.get("on_behalf_of") or self.requester)

    @property
    def needed_by(self) -> date:
        """Gives the day by which it is needed, or else the last of all days."""
        return stored_day(self.answers.get("needed_by")) or date.max

    @property
    def department(self) -> str:
        """Gives the department as it stands, after any recoding."""
        return str(self.answers.get("department", ""))

    @property
    def cancelled(self) -> bool:
        return self.cancellation is not None

    @property
    def barred(self) -> tuple[str, ...]:
        """Names those who may never decide it: the requester, and every owner that it has had."""
        tied_to_supplier = self.checked.barred if self.checked else ()
        return tuple(dict.fromkeys((*self.parties, *self.owners, *self.editors, *tied_to_supplier)))

    @property
    def parties(self) -> tuple[str, ...]:
        """Names the requester, and the person for whom they asked."""
        return tuple(dict.fromkeys((self.requester, self.owner)))

    @property
    def secret_keeper(self) -> str | None:
        """Names the one person whose other confidential requests may count towards this one's totals."""
        return self.requester if self.confidential and len(self.parties) == 1 else None

    @property
    def readers(self) -> set[str]:
        if self.is_details:
            return {*self.approvers, *self.called}
        return {*self.parties, *self.approvers, *self.called}

    @property
    def reader_groups(self) -> set[str]:
        if self.is_details:
            return {PAYABLES, "auditors"}
        return self.approver_groups | set(READERS) | self.task_groups

    @property
    def task_groups(self) -> set[str]:
        return {group for task in self.tasks for group in task.open_to}

    @property
    def in_work(self) -> bool:
        """Says whether it waits for the graph, and not for a person."""
        return not self.finished and (self.status == "ASSESSING" or self.fully_approved)

    @property
    def moves(self) -> int:
        """Counts the events that change something."""
        asides = (e.Refused, e.Noticed, e.Forwarded, e.ForwardAgreed, e.SupplierAnswered, e.Mailed)
        return sum(not isinstance(entry.event, asides) for entry in self.entries)
