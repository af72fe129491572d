"""Takes a request that ended without approval out of the 12-month total of those that still wait."""

from decimal import Decimal
from functools import partial

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.corrections import gather
from supplier_agent.domain.approval.events import Asked, Event, Recounted, Reopened, Returned
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.rules.assessment import Assessment, Fact
from supplier_agent.domain.rules.facts import SUPPLIER_TOTALS
from supplier_agent.policy.versions import PackVersions
from supplier_agent.register.background import Background
from supplier_agent.register.suppliers import lock_register
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived import register


def recount_without(ended: Case, cases: Cases, versions: PackVersions) -> None:
    """Corrects each waiting request whose total has fallen. A second run changes nothing."""
    for request_id in _waiting_beside(ended, cases):
        if (assessed := cases.get(request_id).assessed) is None:
            continue
        gate = versions.get(assessed.policy_version).gate
        with cases.changing(request_id) as (connection, case):
            if case.assessed != assessed or case.finished or case.fully_approved:
                continue
            lock_register(connection)
            facts, context = gather(case, gate, case.context, partial(Background(cases).inform, connection))
            totals = tuple(fact for fact in facts if fact.name in SUPPLIER_TOTALS)
            if _has_fallen(case, totals):
                cases.save(connection, case, _events(case, totals, gate.assess(facts, context)), SYSTEM)


def _waiting_beside(ended: Case, cases: Cases) -> list[str]:
    supplier_ids = dict.fromkeys((ended.context.supplier_id, *ended.context.duplicates))
    with cases.database.read() as connection:
        return [each for supplier_id in supplier_ids for each in register.open_requests(connection, supplier_id)]


def _has_fallen(case: Case, totals: tuple[Fact, ...]) -> bool:
    before = case.recounted or [fact for fact in case.facts if fact.name in SUPPLIER_TOTALS]
    return any(Decimal(now.value) < Decimal(then.value) for now, then in zip(totals, before, strict=False))


def _events(case: Case, totals: tuple[Fact, ...], fresh: Assessment) -> list[Event]:
    """Reopens the request, unless that would pass over someone who questioned it, or void signatures for nothing."""
    recounted = Recounted(totals=totals)
    questioned = any(isinstance(entry.event, Asked | Returned) for entry in case.entries)
    if questioned or (case.approvals and fresh.steps == case.steps):
        return [recounted]
    return [recounted, Reopened(reason="Another request for the supplier ended without approval.")]
