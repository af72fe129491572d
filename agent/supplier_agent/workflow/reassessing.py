"""Waiting requests against the pack in force, which may no longer be the one that assessed them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from supplier_agent.audit.replay.backtest import Change, Judge
from supplier_agent.audit.replay.outcome import Outcome
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Assessed, Barred, Event, Reopened
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.people.directory import Directory
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.pack import Pack
from supplier_agent.policy.versions import PackVersions
from supplier_agent.register.budgets import BUDGET_FACTS
from supplier_agent.register.suppliers import Register
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived.request_list import assessed_otherwise, open_ids
from supplier_agent.text.errors import Denied
from supplier_agent.text.values import shorten
from supplier_agent.workflow.gate_inputs import GateInputs


def would_block(pack: Pack, assessed: Assessed) -> bool:
    """Says whether a rule of this pack blocks the request, or lacks a fact to tell."""
    if pack.version == assessed.policy_version:
        return False
    blocking = {(rule.policy, rule.name or rule.policy) for rule in pack.gate.book.rules if rule.then == "block"}
    again = Judge(pack.gate).assess(assessed)
    return bool(again.blocks) or any((check.policy_id, check.name) in blocking for check in again.fired("ask"))


@dataclass(frozen=True)
class Reassessing:
    cases: Cases
    live_pack: LivePack
    directory: Directory
    versions: PackVersions
    inputs: Callable[[], GateInputs]
    register: Register

    def open_cases(self) -> Iterator[Case]:
        return map(self.cases.get, open_ids(self.cases.database))

    def differing(self, pack: Pack | None = None) -> Iterator[Change]:
        """Yields each waiting request that this pack, or else the one in force, would route another way."""
        pack = pack or self.live_pack.pack
        judge = Judge(pack.gate)
        for case in map(self.cases.get, assessed_otherwise(self.cases.database, pack.version)):
            if case.assessed and case.assessed.policy_version != pack.version and not case.finished:
                before, after = Outcome.of(case.assessed.assessment), Outcome.of(judge.assess(case.assessed))
                if (before.gate_status, before.work) != (after.gate_status, after.work):
                    yield Change(case.id, before, after, ())
                elif moved := self._moved_by_tables(
                    case, self.versions.get(case.assessed.policy_version).gate, pack.gate
                ):
                    yield Change(case.id, before, moved, ())

    def _moved_by_tables(self, case: Case, old: Gate, new: Gate) -> Outcome | None:
        """Gives the new outcome if other rates or people change the route, which the stored facts cannot show."""
        if all(getattr(old.book, name) == getattr(new.book, name) for name in ("rates", "managers", "budget_owners")):
            return None
        (before, named), (after, now_named) = self._afresh(case, old), self._afresh(case, new)
        return after if (before.gate_status, before.work, named) != (after.gate_status, after.work, now_named) else None

    def _afresh(self, case: Case, gate: Gate) -> tuple[Outcome, set[tuple[str, str]]]:
        facts, context = self.register.background.preview(case, gate.book, self.inputs().context(gate.book, case))
        outcome = Outcome.of(gate.assess(facts, context))
        groups = {group for duty in outcome.work for group in duty.groups}
        return outcome, {(group, person) for group in groups for person in context.people.get(group, ())}

    def _only_sheds_a_step(self, case: Case, pack: Pack) -> bool:
        """Says whether the same rules would now drop a step because a budget has more left, or a rate has moved.

        One admin can bring about either, by recoding another request or by fetching the rates.
        """
        if case.is_details:
            return False
        if not (case.assessed and case.status == "PENDING" and case.assessed.policy_version == pack.version):
            return False
        book, then = pack.gate.book, case.assessed
        facts, context = self.register.background.preview(case, book, self.inputs().context(book, case))
        was, moved = {fact.name: fact.value for fact in then.facts}, set(BUDGET_FACTS)
        if context.rates != then.context.rates:
            moved |= {fact.name for fact in facts if was.get(fact.name) != fact.value}
        left = {step.key: step.count for step in pack.gate.assess(facts, context).steps}
        lost = [step for step in case.steps if left.get(step.key, 0) < step.count]
        return any(moved.intersection(check.facts) for step in lost for check in case.checks_of(step.key))

    def __call__(self, request_id: str | None, caller: Caller) -> list[str]:
        """Has one open request assessed again, or else all that differ, and returns their ids. For admins."""
        admin, done = self.directory.member(caller, "admins"), []
        pack, from_folder = self.live_pack.pack, self.live_pack.adopted() is None
        if request_id and self._only_sheds_a_step(self.cases.get(request_id.strip()), pack):
            raise Denied(
                f"{request_id.strip()} would lose a step, only because a budget or a rate has moved since. "
                "It keeps its route. Its requester can amend it, which has it assessed again."
            )
        for each in [request_id.strip()] if request_id else [change.request_id for change in self.differing()]:
            with self.cases.changing(each) as (connection, case):
                if case.exists and not (case.finished or case.is_details):
                    events: list[Event] = [Reopened(reason="An admin asked for the rules in force to be applied.")]
                    if from_folder and case.assessed and case.assessed.policy_version != pack.version:
                        events.insert(0, Barred(people=(admin.id,)))  # Nobody approved the folder's edit.
                    self.cases.save(connection, case, events, admin)
                    done.append(case.id)
        if request_id and not done:
            raise Denied(f"There is no open request {shorten(request_id, 64)}. Check the id.")
        return done
