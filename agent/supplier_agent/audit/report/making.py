"""Reads the whole ledger into a report."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from decimal import Decimal

from supplier_agent.audit.report.alarms import add_alarms
from supplier_agent.audit.report.contents import (
    CORRECTIONS,
    EXCEPTIONS,
    FAULTS,
    REFUSALS,
    REQUESTS,
    UNUSUAL,
    WITHHELD,
    Period,
    Report,
)
from supplier_agent.audit.report.system import add_fault, add_system
from supplier_agent.audit.verify.seals import missing_heads, seals_in
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case, Signature
from supplier_agent.domain.approval.fold import fold
from supplier_agent.domain.approval.suppliers import RegisterRow
from supplier_agent.domain.books.alarms import STREAM as ALARMS
from supplier_agent.domain.form.currency import Exchange
from supplier_agent.policy.versions import PackVersions
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived.request_list import count_by_status
from supplier_agent.store.rebuild import request_ids
from supplier_agent.text.money import show_amount

_STATUS = {"APPROVED_AND_RECORDED": "Approved", "REJECTED_BY_HUMAN": "Rejected", "NEEDS_INFO": "Needs information"}
_DECISIONS = {
    "approve": "Approved",
    "confirm": "Confirmed a fact",
    "exception": "Accepted an exception",
    "Asked": "Asked a question",
    "Distinguished": "Declared a different supplier",
    "Corrected": "Corrected a contract's term",
}
_WHY: dict[e.RefusalReason, str] = {
    "outsider": "Not a full member of the workspace",
    "own_request": "Their own request",
    "own_change": "Their own change gave them the step",
    "already_signed": "They had already filled a step",
    "unchecked": "Their groups could not be checked",
    "not_entitled": "Not in a group that may decide",
    "stale": "The request had changed since it was shown",
    "blocked": "The rules block the request",
    "id_taken": "The id belongs to another request",
    "not_requester": "Not the requester",
}


@contextmanager
def make_report(
    cases: Cases,
    versions: PackVersions,
    period: Period,
    progress: Callable[[int, int], None],
    name: Callable[[str], str],
) -> Iterator[Report]:
    with cases.database.read() as connection:
        system = cases.ledger.read(connection, "system")
        alarms = cases.ledger.read(connection, ALARMS)
    report = Report(period, cases.ledger.key.id, name)
    with closing(report.rows):
        add_system(report, system, versions)
        add_alarms(report, alarms)
        for seal in seals_in(system.entries):
            for stream, cause in missing_heads(cases, seal):
                add_fault(report, stream, f"Its {cause}.")
        done, total = 0, sum(count_by_status(cases.database).values())
        for page in request_ids(cases.database):
            for request_id in page:
                add_request(report, cases.get(request_id))
            done += len(page)
            progress(done, max(done, total))
        yield report


def add_request(report: Report, now: Case) -> None:
    if now.halted:
        report.rows.add(FAULTS, now.id, _open_to_all(now, now.supplier_name), f"Halted: {now.halted}.")
        report.tally["halted"] += 1
    case = fold(now.id, (entry for entry in now.entries if entry.at.date() <= report.period.last))
    if not case.revision or case.is_details:
        return
    case.halted = now.halted
    for entry in case.entries:
        if entry.at in report.period:
            _add_event(report, case, entry)
    end = next(
        (entry for entry in case.entries if isinstance(entry.event, e.Recorded | e.Rejected | e.Withdrawn)), None
    )
    if end is None or end.at in report.period:
        _add_outcome(report, case, None if case.halted else end)


def _open_to_all(case: Case, words: str) -> str:
    """Withhold words on a confidential request: a report is passed around, so it gives only the id."""
    return WITHHELD if case.confidential and words else words


def _add_event(report: Report, case: Case, entry: e.Entry) -> None:
    lead = (entry.at, case.id, _open_to_all(case, case.supplier_name))
    match event := entry.event:
        case e.Refused():
            why = _WHY.get(event.reason) or event.reason.replace("_", " ").capitalize()
            report.rows.add(REFUSALS, *lead, report.who(entry.actor), entry.door, event.command.capitalize(), why)
        case e.Mended():
            report.rows.add(
                CORRECTIONS,
                *lead,
                _correction(report, case, event),
                report.who(entry.actor),
                _open_to_all(case, event.reason),
            )
        case e.Carried():
            report.rows.add(CORRECTIONS, *lead, "Approvals kept", "The rules", "Only the price was cut.")
        case e.Recorded() if not event.approved_by:
            report.rows.add(UNUSUAL, *lead, "Approved", "The rules", "automatic", "")
            report.tally["automatic"] += 1
        case e.Act() | e.Withdrawn():
            elsewhere, delegated = entry.door != "slack", isinstance(event, e.Act) and bool(event.on_behalf_of)
            report.tally.update(outside_slack=elsewhere, delegated=delegated)
            suspended = isinstance(event, e.Distinguished) and not event.step
            if how := ", ".join([entry.door] * elsewhere + ["delegated"] * delegated + ["suspension"] * suspended):
                kind, who = _kind(case, event), _signer(report, Signature(entry.actor, event, entry))
                report.rows.add(UNUSUAL, *lead, _DECISIONS.get(kind, kind), who, how, _open_to_all(case, event.comment))


def _correction(report: Report, case: Case, event: e.Mended) -> str:
    match event:
        case e.Recoded():
            return "Recoded" if case.confidential else f"Recoded from {event.was or 'none'} to {event.department}"
        case e.OwnerChanged():
            return f"Owner changed from {report.who(event.was)} to {report.who(event.owner)}"
        case e.Reassigned():
            return f"Step {event.step} reassigned to {report.who(event.to)}"
    return "Approval cancelled"


def _kind(case: Case, event: e.Event) -> str:
    if not isinstance(event, e.Approved):
        return type(event).__name__
    steps = (step for assessed in case.all_of(e.Assessed) for step in assessed.assessment.steps)
    return next((step.kind for step in steps if step.key == event.step), "approve")


def _add_outcome(report: Report, case: Case, end: e.Entry | None) -> None:
    submitted, name = case.entries[0].at, _open_to_all(case, case.supplier_name)
    amount, currency = _yearly(case, report.currency)
    spend = amount if currency == report.currency else show_amount(amount, currency)
    status = _STATUS.get(case.status, case.status.capitalize())
    by, at, wait = "", None, None
    if end is None:
        report.tally["open"] += not case.halted
    elif case.record:
        by = "; ".join(_signer(report, approval) for approval in case.approvals)
        at = datetime.fromisoformat(case.record.approved_at)
        status += " with exception" if case.record.exceptions else ""
        status += ", then cancelled" if case.cancelled else ""
        report.tally["approved"] += 1
        if not (case.confidential or case.cancelled):
            report.approved[currency] = report.approved.get(currency, 0) + amount
        for item in case.record.exceptions:
            departure, reason = (_open_to_all(case, words) for words in (item.departure, item.reason))
            accepted_by = report.all_of(item.accepted_by, "; ")
            report.rows.add(EXCEPTIONS, at, case.id, name, item.policy_id, departure, accepted_by, reason, item.until)
    elif closed := case.rejection or case.withdrawal:
        by, at = _signer(report, closed), end.at
        report.tally["rejected" if case.rejection else "withdrawn"] += 1
    if at and not case.withdrawal:
        wait = at - submitted
        if by:
            report.waits.append(wait.total_seconds())
    requester = report.all_of(case.parties, " for ")
    lead = (submitted, case.id, name, None if case.confidential else spend)
    report.rows.add(REQUESTS, *lead, requester, status, by or (at and "The rules"), at, wait)


def _yearly(case: Case, currency: str) -> tuple[Decimal, str]:
    """Gives the yearly figure in this currency if it was assessed or priced in it, and otherwise as it was assessed."""
    if case.currency != currency and (priced := RegisterRow.of(case).yearly(Exchange(currency))) is not None:
        return priced, currency
    return Decimal(case.annual_spend), case.currency


def _signer(report: Report, signature: Signature[e.Event]) -> str:
    act = signature.decision
    if not isinstance(act, e.Act):
        return report.who(signature.by)
    people = report.all_of(filter(None, (signature.by, act.on_behalf_of)), " for ")
    return f"{people} ({act.group})"
