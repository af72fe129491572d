"""The graph's nodes. Any of them may run twice, so each first asks the ledger what is left to do."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Literal, TypedDict

from langgraph.types import Command, interrupt

from supplier_agent.audit.verify.seals import require_sealed
from supplier_agent.diligence.rescreen import new_matches
from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.corrections import gather
from supplier_agent.domain.approval.desk.price_cut import carry_over
from supplier_agent.domain.approval.events import Assessed, Drafted, Event, Halted, Recorded, Reopened
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.approval.record import follow_ups, lapsed, make_record
from supplier_agent.domain.rules.assessment import Citation
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.model.draft import write_draft
from supplier_agent.model.gemini import NO_KEY, Gemini
from supplier_agent.model.metering import charging
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.versions import PackVersions
from supplier_agent.register.suppliers import Register, lock_register
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.text.errors import LedgerError
from supplier_agent.text.redaction import redact
from supplier_agent.workflow.details import DetailsSteps
from supplier_agent.workflow.gate_inputs import GateInputs
from supplier_agent.workflow.investigator import Investigator
from supplier_agent.workflow.reassessing import would_block
from supplier_agent.workflow.reminders import Reminding

SEARCH_RESULTS = 6


class State(TypedDict, total=False):
    """Plain JSON, and no personal text: checkpoints are only a bookmark."""

    request_id: str
    found_ids: list[str]
    search_note: str


@dataclass(frozen=True)
class Nodes:
    cases: Cases
    live_pack: LivePack
    versions: PackVersions
    inputs: GateInputs
    register: Register
    reminding: Reminding
    sanctions: Sanctions
    details: DetailsSteps
    investigator: Investigator
    gemini: Gemini | None
    why_no_model: str = NO_KEY
    rehearsal: bool = False  # Its requests are not real, though their ids may equal real ones.

    def investigate(self, state: State) -> State:
        case = self.cases.get(state["request_id"])
        if self.investigator.has_work(case):
            with charging(None if self.rehearsal else case.id):
                event = self.investigator.investigate(case)
            self.cases.update(case.id, lambda now: [event] if now.basis == case.basis else [])
        return {}

    def gate(self, state: State) -> State:
        case = self.cases.get(state["request_id"])
        if case.assessed or case.finished or self.investigator.has_work(case):
            return {}
        if case.is_details:
            self.details.assess(case)
            return {}
        pack = self.live_pack.pack
        self.versions.pin(pack)
        outside = self.inputs.context(pack.gate.book, case)
        with self.cases.changing(case.id) as (connection, now):
            if now.moves == case.moves and not now.halted:
                lock_register(connection)
                facts, context = gather(now, pack.gate, outside, partial(self.register.background.inform, connection))
                event = Assessed(
                    policy_version=pack.version,
                    facts=facts,
                    context=context,
                    assessment=pack.gate.assess(facts, context),
                    default_policy=pack.gate.book.default_policy,
                )
                self.cases.save(connection, now, [event], SYSTEM)
        return {}

    def retrieve(self, state: State) -> State:
        case = self.cases.get(state["request_id"])
        if case.assessed is None or case.drafted or case.finished:
            return {}
        if case.confidential:  # Search may send its query to an embedding service.
            return {"found_ids": [], "search_note": ""}
        with charging(None if self.rehearsal else case.id):
            found = self.live_pack.search(_query(case.assessed), SEARCH_RESULTS)
        return {"found_ids": [passage.policy_id for passage in found.passages], "search_note": found.note}

    def draft(self, state: State) -> State:
        case = self.cases.get(state["request_id"])
        if case.assessed is None or case.drafted or case.finished:
            return {}
        passages = self.versions.get(case.assessed.policy_version).by_id
        found = tuple(name for name in state.get("found_ids", []) if name in passages)
        # The deciding policies come by id, so they are on the card whatever search returns.
        wanted = dict.fromkeys((*case.assessed.assessment.policy_ids, *found))
        retrieved = tuple(Citation(**asdict(passages[name])) for name in wanted)
        gemini, why = (None, "the request is confidential") if case.confidential else (self.gemini, self.why_no_model)
        with charging(None if self.rehearsal else case.id):
            draft = write_draft(gemini, case.assessed, retrieved, why)
        event = Drafted(
            draft=draft, retrieved=retrieved, found_by_search=found, search_note=state.get("search_note", "")
        )
        self.cases.update(case.id, lambda now: [event] if now.basis == case.basis else [])
        return {}

    def review(self, state: State) -> Command[Literal["investigate", "review", "record", "__end__"]]:
        """Pause until someone acts. The resume value only wakes this node: the ledger says what was decided."""
        case = self.cases.get(state["request_id"])
        if case.assessed and case.before and not (case.digest or case.is_details):
            book, basis = self.versions.get(case.assessed.policy_version).gate.book, case.basis
            case = self.cases.update(case.id, lambda now: carry_over(now, book) if now.basis == basis else [])
        if case.assessed and case.drafted and not (case.finished or case.fully_approved):
            case = self.reminding.attend(case, self.versions.get(case.assessed.policy_version).gate.book)
        if case.finished:
            return Command(goto="__end__")
        if case.drafted is None:
            return Command(goto="investigate")
        if case.fully_approved:
            return Command(goto="record")
        interrupt({"request_id": case.id, "digest": case.digest})
        return Command(goto="review")

    def record(self, state: State) -> State:
        case = self.cases.get(state["request_id"])
        if case.assessed is None or not case.fully_approved:
            return {}
        try:
            if case.is_details:
                self.details.record(case)
                return {}
            gate = self.versions.get(case.assessed.policy_version).gate
            blocked = would_block(self.live_pack.pack_or(self.versions.last), case.assessed)
            self.sanctions.warm()  # Before the lock, since building the index takes a while.
            with self.cases.changing(case.id) as (connection, now):
                if now.halted or (now.basis == case.basis and not now.finished):
                    events = [] if now.halted else [self._last(connection, now, gate, blocked)]
                    if any(isinstance(event, Recorded) for event in events):
                        events += follow_ups(now, gate.book, self.inputs.clock().date())
                    self.cases.save(connection, now, events, SYSTEM)
        except LedgerError as error:
            halt = Halted(reason=str(error))
            self.cases.update(case.id, lambda _: [halt])
        return {}

    def _last(self, connection: Connection, case: Case, gate: Gate, blocked: bool) -> Event:
        record = make_record(case, gate)
        require_sealed(self.cases.ledger, connection, case)
        lock_register(connection)
        if blocked:
            return Reopened(reason="The rules have changed, and no longer allow it.")
        if self.register.background.is_suspended(connection, case):
            return Reopened(reason="The supplier was suspended.")
        if self.register.background.replaced_by(connection, case):
            return Reopened(reason="Another request has replaced the same approval.")
        screening = self.sanctions.screen(case.supplier_name, connection)
        if new_matches(case, screening):
            return Reopened(reason="The sanctions lists now hold a possible match.")
        if case.context.screening.conclusive and not screening.conclusive:
            return Reopened(reason="The sanctions lists went out of date before the last approval.")
        if lapsed(case, self.inputs.clock().date().isoformat()):
            return Reopened(reason="A confirmation or an exception ran out before the last approval.")
        return record


def _query(assessed: Assessed) -> str:
    """Say what the request is about. It names no policy, so `eval` can tell whether search alone finds one."""
    by_name = {fact.name: fact for fact in assessed.facts}
    fired = [check for check in assessed.assessment.checks if check.fired]
    topics = [f"{by_name[name].label}: {by_name[name].shown}." for c in fired for name in c.facts if name in by_name]
    if "handles_customer_data" in by_name and by_name["handles_customer_data"].value:
        topics.append("The supplier will handle customer data.")
    # Redacted before it is cut: half a number is not recognised.
    purpose = redact(by_name["purpose"].shown)[:300] if "purpose" in by_name else ""
    return " ".join(["Approving a new supplier.", *dict.fromkeys(topics), purpose]).strip()
