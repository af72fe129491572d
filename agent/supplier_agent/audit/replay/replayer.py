"""Derives a request's decisions again from the ledger and the pinned rules: no model, no Slack, no settings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from supplier_agent.audit.replay.outcome import Outcome
from supplier_agent.audit.verify.seals import require_sealed
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.authority import is_free, was_party
from supplier_agent.domain.approval.case import Case, Signature, Status
from supplier_agent.domain.approval.corrections import LIFTS_BLOCKS, corrected, corrections
from supplier_agent.domain.approval.desk import reassigning
from supplier_agent.domain.approval.desk.price_cut import outlasting
from supplier_agent.domain.approval.fold import apply
from supplier_agent.domain.approval.imported import supplier_stream
from supplier_agent.domain.approval.payable.history import History, history_of
from supplier_agent.domain.approval.payable.rules import assessment_faults, record_faults
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.record import entitled_groups, judge_again
from supplier_agent.domain.form.currency import Exchange
from supplier_agent.domain.form.request import ID_PATTERN
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.domain.rules.facts import facts_of
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.policy.versions import PackVersions
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived.request_list import lost_ending
from supplier_agent.text.errors import Denied, LedgerError, SetupError
from supplier_agent.text.values import Value, shorten

PersonStream = Callable[[str], Sequence[e.Entry]]


@dataclass
class Finding:
    """One event that was checked."""

    seq: int
    at: str
    event: str
    revision: int
    text: str
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # Worth a look, but no proof of a fault.


@dataclass(frozen=True)
class Replay:
    request_id: str
    status: Status
    gate_status: str | None
    halted: str
    events: list[Finding]

    @property
    def ok(self) -> bool:
        return not (self.halted or any(finding.faults for finding in self.events))


class Replayer:
    def __init__(self, cases: Cases, versions: PackVersions) -> None:
        self._cases, self._versions = cases, versions

    def replay(self, request_id: str) -> Replay:
        request_id = request_id.strip()
        stored = self._cases.get(request_id) if ID_PATTERN.fullmatch(request_id) else Case(request_id)
        if not stored.exists:
            raise Denied(f"There is no request {shorten(request_id, 64)}. Check the id.")
        case, findings = Case(stored.id), []
        for entry in stored.entries:
            finding = Finding(entry.seq, e.stamp(entry.at), type(entry.event).__name__, case.revision, "")
            try:
                self._check(case, entry, finding)
            except (LedgerError, SetupError) as error:
                finding.faults.append(f"it cannot be checked: {error}")
            if finding.text or finding.faults:
                findings.append(finding)
            apply(case, entry)
        return Replay(stored.id, stored.status, stored.gate_status, stored.halted or self._cut(stored), findings)

    def _cut(self, case: Case) -> str:
        try:
            with self._cases.database.read() as connection:
                self._cases.ledger.whole(connection, "system")
                require_sealed(self._cases.ledger, connection, case)
                return lost_ending(connection, case)
        except LedgerError as error:
            return str(error)

    def _check(self, case: Case, entry: e.Entry, finding: Finding) -> None:
        match event := entry.event:
            case e.Assessed() if case.is_details:
                finding.text = f"{event.assessment.gate_status}, by the fixed route for an account"
                finding.faults += assessment_faults(event)
            case e.Mended() | e.Rerouted() | e.Carried() | e.Recorded() if case.is_details:
                finding.faults.append("that never applies to a request for an account")
            case e.DetailsRecorded():
                finding.text = f"called back by {event.called_by}, approved by {event.approved_by}"
                finding.faults += record_faults(case, event, self._history(event.supplier_id))
            case e.DetailsStopped():
                finding.text = f"by {entry.actor}"
            case e.Assessed():
                self._assessment(case, event, finding)
            case e.ReviewRequested() if event.digest != case.content_digest:
                finding.faults.append("the card's digest is not that of the request as it stood")
            case e.Act():
                self._act(case, entry, event, finding)
            case e.Mended():
                finding.text = f"by {entry.actor}"
                finding.faults += _correction_faults(case, entry, event)
            case e.Carried() if case.assessed:
                finding.text = f"the approvals at {', '.join(map(str, event.approvals))}, after a price cut"
                kept = outlasting(case, self._versions.get(case.assessed.policy_version).gate.book)
                if not set(event.approvals) <= {each.entry.seq for each in kept}:
                    finding.faults.append("the pinned rules do not let those approvals outlast the amendment")
            case e.Withdrawn():
                finding.text = f"by {entry.actor}"
            case e.Recorded():
                finding.text = f"{event.status}, by {', '.join(event.approved_by) or 'the rules alone'}"
                finding.faults += _record_faults(case, event)

    def _assessment(self, case: Case, event: e.Assessed, finding: Finding) -> None:
        stored = Outcome.of(event.assessment)
        finding.text = f"{stored}, under policy version {event.policy_version[:12]}"
        gate = self._versions.get(event.policy_version).gate
        declared = _declared(case, event, gate.book)
        for fact in event.facts:
            if fact.source == "declared" and (fact.name, fact.value) not in declared:
                finding.faults.append(f"the fact {fact.name} is not what the requester declared")
            if fact.source == "corrected" and fact.quote not in {each.quote for each in corrections(case)}:
                finding.faults.append(f"nobody corrected the fact {fact.name}")
        if (again := Outcome.of(judge_again(event, gate))) != stored:
            finding.faults.append(f"the pinned rules give {again}")
        elif (today := Outcome.of(gate.assess(event.facts, event.context))) != stored:
            finding.notes.append(f"This release raises other warnings than were raised then, and would give {today}.")

    def _act(self, case: Case, entry: e.Entry, act: e.Act, finding: Finding) -> None:
        holder = Actor(act.on_behalf_of or entry.actor, entry.door)
        delegated = f" for {act.on_behalf_of}" if act.on_behalf_of else ""
        finding.text = f"by {entry.actor}{delegated}, as {act.group}" + (f", on step {act.step}" if act.step else "")
        if case.assessed is None:
            finding.faults.append("the request had not been assessed")
            return
        book = self._versions.get(case.assessed.policy_version).gate.book
        finding.faults += _faults_of(case, entry, act, book, self._person)
        if not finding.faults and (named := _others_named(case, act, holder)):
            finding.notes.append(f"The {act.group} was {', '.join(named)}. The ledger cannot tie that to {holder.id}.")
        if act.group in case.context.groups and self._unseen(holder, act.group, entry.at):
            finding.notes.append(f"The look-ups of {act.group} before and after this did not list {holder.id}.")

    def _unseen(self, person: Actor, group: str, at: datetime) -> bool:
        """Tell whether the look-ups around that time lack the person, who may have joined and left in between."""
        with self._cases.database.read() as connection:
            system = self._cases.ledger.whole(connection, "system")
        seen = [(s.at, s.event) for s in system if isinstance(s.event, e.GroupObserved) and s.event.group == group]
        around = [event for when, event in seen if when <= at][-1:] + [event for when, event in seen if when > at][:1]
        return bool(around) and not any(person.is_(member) for event in around for member in event.members)

    def _history(self, supplier_id: str) -> History:
        with self._cases.database.read() as connection:
            return history_of(self._cases.ledger.whole(connection, supplier_stream(supplier_id)))

    def _person(self, person: str) -> list[e.Entry]:
        with self._cases.database.read() as connection:
            return self._cases.ledger.whole(connection, f"person/{person.casefold()}")


def _declared(case: Case, event: e.Assessed, book: Rulebook) -> set[tuple[str, Value]]:
    """Gives the answers, and the yearly figures that follow from the price at the rates that the ledger kept."""
    exchange = Exchange(event.context.currency, event.context.rates)
    readings = corrected(case.readings, corrections(case))
    facts = facts_of(book, case.answers, case.conversions, readings=readings, exchange=exchange)
    return {*case.answers.items(), *((fact.name, fact.value) for fact in facts if fact.source == "declared")}


def _correction_faults(case: Case, entry: e.Entry, event: e.Mended) -> Iterator[str]:
    admin = Actor(entry.actor, entry.door)
    if isinstance(event, e.Reassigned):
        if step := reassigning.step_named(case, event.step):
            yield from reassigning.faults_of(case, step, Signature(entry.actor, event, entry))
        else:
            yield f"the step {event.step} was not waiting"
    elif not case.record and was_party(case, admin):
        yield f"{admin.id} corrected their own request"
    if isinstance(event, e.OwnerChanged) and admin.is_(event.owner):
        yield f"{admin.id} made themselves the owner"


def _record_faults(case: Case, record: e.Recorded) -> Iterator[str]:
    if case.assessed is None or not case.fully_approved or case.finished:
        yield "the request was not open and fully approved"
        return
    excepted = any(step.kind == "exception" for step in case.steps)
    pairs = {
        "status": (record.status, "APPROVED_WITH_EXCEPTION" if excepted else "APPROVED"),
        "gate status": (record.gate_status, case.gate_status),
        "policy version": (record.policy_version, case.assessed.policy_version),
        "supplier": (record.supplier_name, case.supplier_name),
        "amount": ((record.annual_spend, record.currency), (case.annual_spend, case.currency)),
        "list of approvers": (set(record.approved_by), {approval.by for approval in case.approvals}),
    }
    yield from (f"the record's {name} does not follow from the events" for name, (a, b) in pairs.items() if a != b)


def _faults_of(case: Case, entry: e.Entry, act: e.Act, book: Rulebook, stream_of: PersonStream) -> Iterator[str]:
    """Say why the person was not entitled to the act, if so. `case` is the request as it stood just before."""
    people = [Actor(person, entry.door) for person in (entry.actor, act.on_behalf_of) if person]
    if case.finished:
        yield "the request was already closed"
    if act.digest != case.digest:
        yield "it answered a card that was no longer current"
    for person in people:
        principals = [Actor(name, entry.door) for name in _principals(stream_of(person.id), person, entry.at)]
        if was_party(case, person):
            yield f"{person.id} is a party to the request"
        if any(was_party(case, principal) for principal in principals):
            yield f"{person.id} was standing in for a party to the request"
        if person is people[0] and act.on_behalf_of and not any(p.is_(act.on_behalf_of) for p in principals):
            yield f"no delegation from {act.on_behalf_of} was in force"
    if isinstance(act, e.Distinguished) and not act.step:
        if act.group != "admins" or not case.context.suspended:
            yield "only an admin may do that at no step, and only during a suspension"
        return
    if isinstance(act, e.Corrected) and not act.step:
        if act.group not in (LIFTS_BLOCKS, "admins") or case.gate_status != "BLOCKED":
            yield "only a director or an admin may do that at no step, and only while the request is blocked"
        return
    if (step := next((step for step in case.open_steps if step.key == act.step), None)) is None:
        yield f"the step {act.step} was not open"
        return
    if act.group not in entitled_groups(case, step, book):
        yield f"{act.group} could not decide the step {act.step}"
    elif (named := _others_named(case, act, people[-1])) is not None and not any("@" in name for name in named):
        yield f"{people[-1].id} was not named as {act.group}"
    if isinstance(act, e.Approved):
        yield from _approval_faults(case, step, act, people)


def _others_named(case: Case, act: e.Act, holder: Actor) -> tuple[str, ...] | None:
    """Name those who held the act's role, such as the manager's, if the holder is not among them."""
    named = case.context.people.get(act.group)
    return None if named is None or act.group in case.context.groups or any(map(holder.is_, named)) else named


def _approval_faults(case: Case, step: Step, act: e.Approved, people: Sequence[Actor]) -> Iterator[str]:
    if case.gate_status in ("BLOCKED", "NEEDS_INFO"):
        yield f"the request was {case.gate_status}, so nobody could approve it"
    if not is_free(case, step, *people):
        yield "one person filled two roles"
    if step.kind == "exception" and not (act.comment and act.until):
        yield "the exception has no reason or no expiry"


def _principals(stream: Sequence[e.Entry], person: Actor, at: datetime) -> list[str]:
    """Find those for whom the person stood in at that time."""
    standing: dict[str, e.Delegated] = {}
    for event in (entry.event for entry in stream if entry.at <= at):
        if isinstance(event, e.Delegated):
            standing[event.principal.casefold()] = event
        elif isinstance(event, e.Undelegated):
            standing.pop(event.principal.casefold(), None)
    return [d.principal for d in standing.values() if person.is_(d.delegate) and d.starts <= at < d.ends]
