"""What new people or budgets would do to the requests that wait."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from supplier_agent.audit.replay.outcome import Outcome
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Event, ImportUndone, ListImported, Reopened, RoleMoved
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.record import judge_again
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.people.staff import STAFF, Staff
from supplier_agent.policy.versions import PackVersions
from supplier_agent.register.budgets import BUDGET_FACTS, BUDGETS, Budgets, budget_facts
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.derived.request_list import open_ids
from supplier_agent.store.ledger.blobs import content_hash, put_blob
from supplier_agent.store.ledger.kept_lists import stream_for
from supplier_agent.text.values import Frozen
from supplier_agent.workflow.gate_inputs import GateInputs


class NewList(Frozen):
    """The content of a change: a list as it will stand."""

    file: str
    data: str  # Its rows, as JSON.
    rows: int = 0
    undoes: bool = False  # It is the list from before the last import.


@dataclass(frozen=True)
class ListChanges:
    """The kind of change for the people or for the budgets."""

    kind: str
    cases: Cases
    versions: PackVersions
    inputs: GateInputs

    def base(self, connection: Connection) -> str:
        head = self.cases.ledger.head(connection, stream_for(self.kind))
        return head.hash if head else ""

    def rerouted(self, content: bytes) -> list[str]:
        return list(self.moves(content))

    def moves(self, content: bytes) -> dict[str, list[Event]]:
        """Gives the events that each waiting request needs. A new holder of a role voids nobody's approval."""
        data = _rows_in(content)
        if self.kind == STAFF.kind:
            staff = STAFF.parse(data)
            found = {case.id: self._for_people(case, gate, staff) for case, gate in self._waiting()}
        else:
            budgets = BUDGETS.parse(data)
            found = {case.id: self._for_budgets(case, gate, budgets) for case, gate in self._waiting()}
        return {request_id: events for request_id, events in found.items() if events}

    def favours(self, content: bytes, actor: Actor) -> bool:
        """Says whether it would make this person the manager of someone new, or the owner of another budget."""
        data = _rows_in(content)
        if self.kind == STAFF.kind:
            lists = (STAFF.parse(data), self.inputs.directory.staff())
            after, before = ({mail for mail, one in staff.items() if actor.is_(one.manager)} for staff in lists)
        else:
            both = (BUDGETS.parse(data), self.inputs.budgets())
            after, before = ({str(key) for key, one in each.items() if actor.is_(one.owner)} for each in both)
        return not after <= before

    def within_reach(self, content: bytes, people: Sequence[Actor]) -> list[str]:
        """Finds where one of them gets the role, though its step is signed, reassigned or not needed now."""
        data = _rows_in(content)
        if self.kind == STAFF.kind:
            staff = (self.inputs.directory.staff(), STAFF.parse(data))
            held = {c.id: [self.inputs.managers(gate.book, c, each) for each in staff] for c, gate in self._waiting()}
        else:
            both = (self.inputs.budgets(), BUDGETS.parse(data))
            held = {c.id: [self.inputs.budget_owners(g.book, c, each) for each in both] for c, g in self._waiting()}
        new = {request_id: set(after) - set(before) for request_id, (before, after) in held.items()}
        return [request_id for request_id, names in new.items() if any(p.is_(name) for p in people for name in names)]

    def apply(self, connection: Connection, content: bytes, actor: Actor) -> None:
        new, stream = NewList.model_validate_json(content), stream_for(self.kind)
        lock(connection, stream)
        event: Event = ImportUndone(source=stream.removeprefix("import/"))
        if not new.undoes:
            put_blob(connection, new.data.encode())
            event = ListImported(kind=self.kind, file=new.file, blob=content_hash(new.data.encode()), rows=new.rows)
        self.cases.ledger.append(connection, stream, [event], actor)

    def _waiting(self) -> Iterator[tuple[Case, Gate]]:
        for case in map(self.cases.get, open_ids(self.cases.database)):
            if case.assessed and not (case.finished or case.fully_approved):
                yield case, self.versions.get(case.assessed.policy_version).gate

    def _for_people(self, case: Case, gate: Gate, staff: Staff) -> list[Event]:
        if not _awaits(case, "manager"):
            return []
        before, after = (self.inputs.managers(gate.book, case, each) for each in (self.inputs.directory.staff(), staff))
        return _moved(case, "manager", before, after)

    def _for_budgets(self, case: Case, gate: Gate, budgets: Budgets) -> list[Event]:
        old = self.inputs.budgets()
        if self._route(case, gate, budgets) not in (self._route(case, gate, old), _route_of(case)):
            return [Reopened(reason="The budgets have changed, and with them its route.")]
        if not _awaits(case, "budget_owner"):
            return []
        before, after = (self.inputs.budget_owners(gate.book, case, each) for each in (old, budgets))
        return _moved(case, "budget_owner", before, after)

    def _route(self, case: Case, gate: Gate, budgets: Budgets) -> object:
        """Runs the pinned rules on the stored facts, with these budgets."""
        if case.assessed is None:
            return None
        book, exchange, asked_in = gate.book, self.inputs.exchange(gate.book), case.entries[0].at.year
        facts = [fact for fact in case.assessed.facts if not (fact.name in BUDGET_FACTS and book.derives(fact.name))]
        with self.cases.database.read() as connection:
            facts += budget_facts(connection, budgets, case, book, facts, exchange, asked_in)
        outcome = Outcome.of(judge_again(case.assessed, gate, facts))
        return outcome.gate_status, outcome.work


def _rows_in(content: bytes) -> bytes:
    return NewList.model_validate_json(content).data.encode()


def _route_of(case: Case) -> object:
    outcome = case.assessed and Outcome.of(case.assessed.assessment)
    return outcome and (outcome.gate_status, outcome.work)


def _awaits(case: Case, role: str) -> bool:
    return any(role in case.groups_for(step) for step in case.unfilled_steps)


def _moved(case: Case, role: str, before: tuple[str, ...], after: tuple[str, ...]) -> list[Event]:
    return [] if after in (before, case.context.people.get(role, ())) else [RoleMoved(role=role, people=after)]
