"""Reads measured uptime, and compares it with what was promised. A breach is reported once."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import ContractSigned, Noticed, UptimeImported
from supplier_agent.domain.approval.people import SYSTEM, Actor
from supplier_agent.domain.form.fields import CONTRACT
from supplier_agent.domain.rules.contracts import facts_in
from supplier_agent.files.tables.days import one_month_a_line, read_months
from supplier_agent.files.tables.table import Column, Layout, Problem, Row, TableFile, read_table
from supplier_agent.register.imports.history import standing
from supplier_agent.register.imports.payments import SUPPLIER_HEADERS, SUPPLIER_RIVALS
from supplier_agent.register.imports.terms import Term, Terms
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import lock
from supplier_agent.store.ledger.blobs import content_hash, get_blob, put_blob
from supplier_agent.text.company_names import name_key
from supplier_agent.text.dates import months_after
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

_UPTIME_HEADERS = (
    "measured uptime", "actual uptime", "achieved uptime", "measured availability", "actual availability",
    "achieved availability", "uptime", "uptime percent", "availability", "measured", "actual", "achieved",
)  # fmt: skip
COLUMNS = (
    Column("supplier", (*SUPPLIER_HEADERS, "service"), loose=True, rivals=SUPPLIER_RIVALS),
    Column("month", ("month", "period", "date"), loose=True),
    Column(
        "uptime", _UPTIME_HEADERS, loose=True, rivals=(("uptime", "availability", "measured", "actual", "achieved"),)
    ),
    Column("year", ("year",), required=False),
)
_PERCENT = re.compile(r"((?:\d{1,3}(?:[.,]\d{1,20})?|[.,]\d{1,20})(?:[Ee][-+]?0?\d)?) ?(%?)")


class Measurement(NamedTuple):
    supplier: str
    month: date  # Its first day.
    percent: Decimal


@dataclass(frozen=True)
class UptimeFile:
    measurements: list[Measurement]
    problems: list[Problem]
    left_out: list[Problem]
    layout: Layout


def read_measurements(source: TableFile) -> UptimeFile:
    table, name = read_table(source, COLUMNS, one_month_a_line), source.name
    table.layout.units["uptime"] = "percent"
    rows = [row for row in table.rows if not _is_remark(row)]
    left_out = [row.problem("a note or a total") for row in table.rows if _is_remark(row)]
    found, problems = [], table.problems
    for row, month in zip(rows, read_months(rows), strict=True):
        try:
            if not row["supplier"]:
                raise InputError("It has no supplier.")
            if isinstance(month, InputError):
                raise month
            found.append(Measurement(shorten(row["supplier"], 300), month, _percent(row["uptime"])))
        except InputError as error:
            problems.append(row.problem(error))
    if problems and not found:
        raise InputError("\n".join([f"No row of {name} can be read.", *map(str, problems[:10])]))
    return UptimeFile(found, problems, left_out, table.layout)


def _is_remark(row: Row) -> bool:
    return row.is_note or (row.says_total and not row["month"])


def _percent(cell: str) -> Decimal:
    """Read a percentage. Without a percent sign, a number up to 1 is a fraction."""
    if found := _PERCENT.fullmatch(unicodedata.normalize("NFKC", cell)):
        number = Decimal(found[1].replace(",", "."))
        if number <= 100:
            return number.scaleb(2) if number <= 1 and not found[2] else number
    raise InputError(f"“{shorten(cell, 40)}” is not an uptime from 0 to 100%. Write it like 99.95.")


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


def import_sla(
    cases: Cases, name: str, measurements: Sequence[Measurement], actor: Actor, dry_run: bool = False
) -> SlaReport:
    if measurements and not dry_run:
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
            _watch(cases, term.row.request_id, months, report, dry_run)
        else:
            report.no_promise.append(f"{term.row.name} (imported, not approved here)")
    return report


def _store(cases: Cases, name: str, measurements: Sequence[Measurement], actor: Actor) -> None:
    rows = sorted((supplier, f"{month:%Y-%m}", _shown(percent)) for supplier, month, percent in measurements)
    blob = json.dumps(rows, separators=(",", ":")).encode()
    digest = content_hash(blob)
    stream = f"import/{digest}"
    with cases.database.write() as connection:
        lock(connection, stream)
        if not standing(cases, connection, stream):
            put_blob(connection, blob)
            cases.ledger.append(connection, stream, [UptimeImported(file=name, blob=digest, rows=len(rows))], actor)


def _in_force(terms: Sequence[Term], month: date) -> list[Term]:
    """Pick the terms that were in force in a month. The month of a renewal belongs to the renewal."""
    found = [term for term in terms if term.first < months_after(month, 1) and month <= term.last]
    return [term for term in found if all(other.row.supersedes != term.row.request_id for other in found)]


def _watch(cases: Cases, request_id: str, months: dict[date, Decimal], report: SlaReport, dry_run: bool) -> None:
    with cases.changing(request_id) as (connection, case):
        if case.halted:
            report.halted.append(request_id)
        elif not (promise := _promise(case)):
            report.no_promise.append(f"{case.supplier_name} ({request_id})")
        else:
            promised, source = promise
            told, notices = {notice.key for notice in case.all_of(Noticed)}, []
            for month in sorted(month for month, percent in months.items() if percent < promised):
                key, figures = _key(f"{month:%Y-%m}", told), (_shown(months[month]), _shown(promised))
                breach = Breach(request_id, case.supplier_name, f"{month:%Y-%m}", *figures, source, key not in told)
                report.breaches.append(breach)
                if breach.new:
                    notices.append(Noticed(kind="uptime", key=key, text=str(breach), people=(case.owner,)))
            if notices and not dry_run:
                cases.save(connection, case, notices, SYSTEM)


def _key(month: str, told: Collection[str]) -> str:
    """Make the key of a month's breach. After one was taken back, the next is news again."""
    key = f"uptime:{month}"
    while f"{key}:undone" in told:
        key += ":again"
    return key


def retract_breaches(cases: Cases, undone: UptimeImported, others: Sequence[UptimeImported]) -> None:
    """Tell those who heard of a breach that its figure was taken back, unless another import holds it too."""
    with cases.database.read() as connection:
        mine, *kept = ({tuple(row) for row in json.loads(get_blob(connection, e.blob))} for e in (undone, *others))
    terms, figures = Terms(cases.database), defaultdict(list)
    for supplier, month, percent in sorted(mine.difference(*kept)):
        for term in terms.of(supplier):
            if term.approved_here:
                figures[term.row.request_id].append((month, percent))
    for request_id, months in figures.items():
        with cases.changing(request_id) as (connection, case):
            for month, percent in months:
                told = {notice.key: notice for notice in case.all_of(Noticed)}
                breach = told.get(_key(month, told))
                if breach and f" was up {percent}% of {month};" in breach.text:
                    text = f"Disregard the figure of {percent}% for {month}: its import was taken back."
                    key = f"{breach.key}:undone"
                    retraction = Noticed(kind="uptime_retracted", key=key, text=text, people=breach.people)
                    cases.save(connection, case, [retraction], SYSTEM)


def _promise(case: Case) -> tuple[Decimal, str] | None:
    """Find the promised uptime. The supplier is bound by its contract, not by what the requester typed."""
    sources = [
        *(("the signed contract", list(facts_in(e.reading, CONTRACT))) for e in reversed(case.all_of(ContractSigned))),
        ("the contract", [fact for fact in case.facts if fact.source in ("document", "scan", "corrected")]),
        ("the approved request", list(case.facts)),
    ]
    for source, facts in sources:
        if promised := [Decimal(str(fact.value)) for fact in facts if fact.name == "uptime_percent"]:
            return max(promised), source
    return None


def _shown(percent: Decimal) -> str:
    return f"{percent.normalize():f}"
