"""The suppliers that stand approved today, for other systems."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from supplier_agent.domain.approval.period import period_of
from supplier_agent.register.suppliers import Register
from supplier_agent.store.cases import Cases
from supplier_agent.text.company_names import supplier_id_for


@dataclass(frozen=True)
class ApprovedSupplier:
    id: str
    name: str  # That of its oldest approval that has not been replaced, as in the register.
    website: str
    tax_id: str
    country: str


def approved_suppliers(
    cases: Cases, register: Register, records: Iterable[Mapping[str, Any]], today: date
) -> Iterator[ApprovedSupplier]:
    """List the suppliers of `records`, which come oldest first. A confidential one adds and changes none."""
    approvals: dict[str, list[str]] = defaultdict(list)
    for record in records:
        if not record.get("confidential"):
            supplier_id = record.get("supplier_id") or supplier_id_for(record["supplier_name"])
            approvals[supplier_id].append(record["request_id"])
    for supplier_id, request_ids in approvals.items():
        with cases.database.read() as connection:
            history = [cases.load(connection, request_id) for request_id in request_ids]
            history = [case for case in history if not case.cancelled]
            replaced = {case.supersedes for case in history}
            kept = [case for case in history if case.id not in replaced and not case.halted]
            current = [case for case in kept if (period_of(case).on(today).ends_on or "9") >= today.isoformat()]
            if not current or register.background.is_suspended(connection, current[-1]):
                continue
        latest = {name: str(value) for case in history for name, value in case.answers.items() if value}
        details = {name: latest.get(name, "") for name in ("website", "tax_id", "country")}
        yield ApprovedSupplier(supplier_id, kept[0].supplier_name, **details)
