"""What the gate found, and what was drafted from it. Both are stored in events."""

from collections.abc import Iterable
from typing import Literal

import pydantic

from supplier_agent.domain.form.currency import USD, Rate
from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.findings import Level, Reading, Research, Screening
from supplier_agent.text.values import Frozen, Value, shorten

GateStatus = Literal["BLOCKED", "NEEDS_INFO", "DIRECTOR_REVIEW_REQUIRED", "HUMAN_REVIEW_REQUIRED", "AUTO_CLEARED"]
StepKind = Literal["approve", "confirm", "exception"]
FollowUpKind = Literal["notify", "task"]
Effect = Literal["block", "ask", StepKind, FollowUpKind]
Recommendation = Literal["APPROVE", "REJECT", "REVIEW"]


class Fact(Frozen):
    name: str
    value: Value
    label: str
    shown: str  # The value in words, as the approver saw it.
    source: Literal["declared", "derived", "screened", "document", "scan", "corrected"] = "declared"
    quote: str = ""  # What the value rests on: a rate, the lists, or a document's words.
    place: str = ""  # The file and page.

    @classmethod
    def derived(cls, field: Field, value: Value, shown: str) -> "Fact":
        return cls(name=field.name, value=value, label=field.label, shown=shown, source="derived")


class Flag(Frozen):
    """Something that an approver should know, and that no rule names."""

    kind: Literal[
        "injection",
        "duplicate",
        "changed",
        "flipped",
        "history",
        "conflict",
        "unchecked",
        "web",
        "rate",
        "opinion",
        "corrected",
        "details",
    ]
    text: str


class Claim(Frozen):
    """What a `confirm` rule asks someone to vouch for."""

    policy_id: str
    fact: str
    groups: tuple[str, ...]
    scope: dict[str, Value]


class Confirmation(Frozen):
    claim: Claim
    until: str
    by: tuple[str, ...]  # With anyone in whose name it was given.
    request_id: str
    details: dict[str, str] = {}  # The supplier's, as far as they were given.


class Context(Frozen):
    """All that the gate reads from outside the request, so that it can be run again later."""

    groups: tuple[str, ...] = ()  # The groups that are set.
    today: str = ""
    currency: str = USD  # The company's.
    rates: tuple[Rate, ...] = ()  # Those in force that the request's figures needed.
    unpriced: tuple[str, ...] = ()  # Currencies, in the request or the supplier's total, for which there is no rate.
    people: dict[str, tuple[str, ...]] = {}  # Who holds each role, such as the manager's.
    manager_of: str = ""  # Whose manager that is, if not the requester's.
    supplier_id: str = ""
    duplicates: tuple[str, ...] = ()  # Suppliers in the register that this one only resembles.
    suspended: str = ""  # The admin's reason.
    replaces: str = ""  # The approval or import that this request renews.
    replaced_by: str = ""  # The approval that has replaced it already.
    earlier: tuple[str, ...] = ()  # Decisions on this supplier, in words.
    paid: str = ""  # Its spend against what is approved, in words. No rule reads it.
    confirmations: tuple[Confirmation, ...] = ()
    screening: Screening = Screening()
    papers: tuple[Reading, ...] = ()  # The attached documents. A contract's terms are among the facts instead.
    research: Research | None = None
    kept: tuple["Kept", ...] = ()
    flags: tuple[Flag, ...] = ()


class Check(Frozen):
    """One rule's result."""

    policy_id: str  # Empty for a check that is built in.
    name: str
    effect: Effect
    fired: bool
    facts: tuple[str, ...]
    message: str = ""
    fix: str = ""
    error: str = ""  # Why the rule could not be run; such a rule blocks.
    step: str = ""  # The key of the step that it asks for.
    asks: str = ""  # The field that the requester must answer.
    claim: Claim | None = None
    confirmation: Confirmation | None = None  # An earlier one, which spares the step.
    valid_months: int | None = None
    needs_reason: bool = False
    internal: bool = False
    risk: Level = "green"  # The least that it makes the rating, if it fires.
    # Where sources disagree, the values with which it did not fire. A factory is quicker than copying a default.
    compliant: dict[str, tuple[Value, ...]] = pydantic.Field(default_factory=dict)

    def finding(self, facts: Iterable[Fact]) -> str:
        """Return the message, with the values that led to it."""
        values = "; ".join(dict.fromkeys(f"{f.label}: {shorten(f.shown, 60)}" for f in facts if f.name in self.facts))
        return f"{self.message} {values}." if values else self.message

    def cited(self, words: str) -> str:
        return f"{words.strip()} ({self.policy_id})" if self.policy_id else words.strip()


class Step(Frozen):
    """A decision that `count` different people in the groups must make."""

    kind: StepKind = "approve"
    stage: int = 1
    groups: tuple[str, ...]
    policy_ids: tuple[str, ...] = ()
    count: int = 1
    repeat: bool = False  # It may be filled by someone who fills another step.
    deadline_days: int | None = None  # Working days, from the start of its turn.

    @property
    def key(self) -> str:
        return f"{self.stage}:{self.kind}:{'+'.join(self.groups)}"


class FollowUp(Frozen):
    """What a rule has the groups told, or given to do, once the request is approved."""

    kind: FollowUpKind
    what: str
    groups: tuple[str, ...]
    policy_id: str = ""
    deadline_days: int | None = None  # Working days, from the approval.


class Kept(Frozen):
    """A step or block that a term raised before it was corrected, and that nobody entitled to it has let go."""

    term: str
    check: Check
    step: Step | None = None  # None: it is a block.


class Risk(Frozen):
    level: Level
    reasons: tuple[str, ...]


class Assessment(Frozen):
    gate_status: GateStatus
    checks: tuple[Check, ...]
    steps: tuple[Step, ...]
    policy_ids: tuple[str, ...]  # The deciding policies.
    risk: Risk | None = None
    flags: tuple[Flag, ...] = ()
    follow_ups: tuple[FollowUp, ...] = ()  # Their rules decide nothing, so they are not among the checks.

    @property
    def blocks(self) -> list[Check]:
        return self.fired("block")

    def fired(self, effect: Effect) -> list[Check]:
        return [check for check in self.checks if check.fired and check.effect == effect]

    def has_step(self, step: Step) -> bool:
        """Says whether it asks for this step too, with at least as many people."""
        return any(own.key == step.key and own.count >= step.count for own in self.steps)

    def checks_of(self, step_key: str) -> list[Check]:
        return [check for check in self.checks if check.step == step_key]


class Citation(Frozen):
    """A retrieved passage, with its words as they stood."""

    policy_id: str
    title: str
    text: str
    file: str


class Draft(Frozen):
    recommendation: Recommendation
    rationale: str
    cited_policy_ids: tuple[str, ...]
    model: str | None = None  # None: the template wrote it.
    note: str = ""  # Why the template stood in.
    question: str = ""  # The model's wording of the one question to the requester.
