"""Measured uptime against what was promised. A breach is reported once."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import ContractSigned, Noticed, UptimeImported
from supplier_agent.domain.approval.people import SYSTEM, Actor
from supplier_agent.domain.form.fields import CONTRACT
from supplier_agent.domain.rules.contracts import facts_in
from supplier_agent.register.imports.measurements import Measurement
from supplier_agent.register.imports.terms import Term, Terms
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import lock
from supplier_agent.store.ledger.blobs import content_hash, put_blob
from supplier_agent.text.company_names import name_key
from supplier_agent.text.dates import months_after


@dataclass(frozen=True)
class Breach:
    request_id: str
    supplier: str
    month: str
    measured: str
    promised: str
    source: str
    new: bool

    def __str__(self) -> str:
        return f"{self.supplier} was up {self.measured}% of {self.month}; {self.source} promises {self.promised}%."


@dataclass(frozen=True)
class SlaReport:
    rows: int
    breaches: list[Breach] = field(default_factory=list)
    unknown_suppliers: list[str] = field(default_factory=list)
    outside_approval: list[str] = field(default_factory=list)
    no_promise: list[str] = field(default_factory=list)
    halted: list[str] = field(default_factory=list)


def import_sla(cases: Cases, name: str, measurements: Sequence[Measurement], actor: Actor) -> SlaReport:
    if measurements:
        _store(cases, name, measurements, actor)
    terms, report, unknown = Terms(cases.database), SlaReport(len(measurements)), dict[str, str]()
    lowest: dict[Term, dict[date, Decimal]] = defaultdict(dict)
    for supplier, month, percent in measurements:
        if not (known := terms.of(supplier)):
            unknown.setdefault(name_key(supplier), supplier)
        elif not (in_force := _in_force(known, month)):
            report.outside_approval.append(f"{supplier}, {month:%Y-%m}")
        else:
            for term in in_force:
                lowest[term][month] = min(percent, lowest[term].get(month, percent))
    report.unknown_suppliers.extend(sorted(unknown.values()))
    for term, months in lowest.items():
        if term.approved_here:
            _watch(cases, term.row.request_id, months, report)
        else:
            report.no_promise.append(f"{term.row.name} (imported, not approved here)")
    return report


def _store(cases: Cases, name: str, measurements: Sequence[Measurement], actor: Actor) -> None:
    rows = sorted((supplier, f"{month:%Y-%m}", _shown(percent)) for supplier, month, percent in measurements)
    digest = content_hash(blob := json.dumps(rows, separators=(",", ":")).encode())
    with cases.database.write() as connection:
        lock(connection, stream := f"import/{digest}")
        if not cases.ledger.whole(connection, stream):
            put_blob(connection, blob)
            cases.ledger.append(connection, stream, [UptimeImported(file=name, blob=digest, rows=len(rows))], actor)


def _in_force(terms: Sequence[Term], month: date) -> list[Term]:
    """The month of a renewal belongs to the renewal."""
    found = [term for term in terms if term.first < months_after(month, 1) and month <= term.last]
    return [term for term in found if all(other.row.supersedes != term.row.request_id for other in found)]


def _watch(cases: Cases, request_id: str, months: dict[date, Decimal], report: SlaReport) -> None:
    with cases.changing(request_id) as (connection, case):
        if case.halted:
            report.halted.append(request_id)
        elif not (promise := _promise(case)):
            report.no_promise.append(f"{case.supplier_name} ({request_id})")
        else:
            promised, source = promise
            told, notices = {notice.key for notice in case.all_of(Noticed)}, []
            for month in sorted(month for month, percent in months.items() if percent < promised):
                key, figures = f"uptime:{month:%Y-%m}", (_shown(months[month]), _shown(promised))
                breach = Breach(request_id, case.supplier_name, f"{month:%Y-%m}", *figures, source, key not in told)
                report.breaches.append(breach)
                if breach.new:
                    notices.append(Noticed(kind="uptime", key=key, text=str(breach), people=(case.owner,)))
            if notices:
                cases.save(connection, case, notices, SYSTEM)


def _promise(case: Case) -> tuple[Decimal, str] | None:
    """The supplier is bound by its contract, not by what the requester typed."""
    sources = [
        *(("the signed contract", list(facts_in(e.reading, CONTRACT))) for e in reversed(case.all_of(ContractSigned))),
        ("the contract", [fact for fact in case.facts if fact.source in ("document", "scan")]),
        ("the approved request", list(case.facts)),
    ]
    for source, facts in sources:
        if promised := [Decimal(str(fact.value)) for fact in facts if fact.name == "uptime_percent"]:
            return max(promised), source
    return None


def _shown(percent: Decimal) -> str:
    return f"{percent.normalize():f}"
