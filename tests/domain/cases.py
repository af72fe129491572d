"""A request and its company, in memory."""

from dataclasses import dataclass, field
from datetime import UTC
from zoneinfo import ZoneInfo

from supplier_agent.domain.approval.corrections import gather
from supplier_agent.domain.approval.events import Assessed, Drafted, Entry, ReviewRequested
from supplier_agent.domain.approval.fold import apply
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.rules.assessment import Draft
from supplier_agent.domain.rules.facts import facts_of

ANSWERS = {
    "supplier_name": "Northstar Analytics",
    "annual_spend_usd": "75000.00",
    "handles_customer_data": False,
    "security_review_complete": True,
    "sanctions_screening": "clear",
}


@dataclass
class Staff:
    """A `Roster`."""

    groups: dict
    away: dict = field(default_factory=dict)  # Each absent person's delegate.
    left: set = field(default_factory=set)
    zones: dict = field(default_factory=dict)

    def members(self, group):
        return set(self.groups.get(group, ())) - self.left

    def is_active(self, person):
        return person not in self.left

    def delegate(self, person):
        return self.away.get(person)

    def zone(self, person):
        return ZoneInfo(self.zones[person]) if person in self.zones else UTC


def append(case, events, at, actor=SYSTEM):
    for event in events:
        seq = len(case.entries) + 1
        apply(case, Entry(seq, at, actor.id, actor.door, event, f"{seq:064x}"))


def put_up_for_review(case, gate, context, at):
    def inform(case, book, context):
        return facts_of(book, case.answers, readings=case.readings), context

    facts, context = gather(case, gate, context, inform)
    assessed = Assessed(policy_version="1", facts=facts, context=context, assessment=gate.assess(facts, context))
    draft = Draft(recommendation="APPROVE", rationale="Advice has no authority.", cited_policy_ids=())
    append(case, [assessed, Drafted(draft=draft, retrieved=(), found_by_search=())], at)
    append(case, [ReviewRequested(digest=case.content_digest)], at)
