"""Waiting requests against the pack in force, which may no longer be the one that assessed them."""

from collections.abc import Iterator
from dataclasses import dataclass

from supplier_agent.audit.replay.backtest import Change, Judge
from supplier_agent.audit.replay.outcome import Outcome
from supplier_agent.domain.approval.case import WAITING
from supplier_agent.domain.approval.events import Assessed, Reopened
from supplier_agent.domain.approval.people import Caller
from supplier_agent.people.directory import Directory
from supplier_agent.policy.live_pack import LivePack
from supplier_agent.policy.pack import Pack
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived.request_list import list_requests
from supplier_agent.text.errors import Denied
from supplier_agent.text.values import shorten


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

    def differing(self) -> Iterator[Change]:
        """Yields each waiting request to which the pack in force gives another status or other steps."""
        pack = self.live_pack.pack
        judge = Judge(pack.gate)
        for row in (row for status in WAITING for row in list_requests(self.cases.database, 10**9, status=status)):
            assessed = self.cases.get(row["request_id"]).assessed
            if assessed and assessed.policy_version != pack.version:
                before, after = Outcome.of(assessed.assessment), Outcome.of(judge.assess(assessed))
                if (before.gate_status, before.work) != (after.gate_status, after.work):
                    yield Change(row["request_id"], before, after, ())

    def __call__(self, request_id: str | None, caller: Caller) -> list[str]:
        """Has one open request assessed again, or else all that differ, and returns their ids. For admins."""
        admin, done = self.directory.member(caller, "admins"), []
        for each in [request_id.strip()] if request_id else [change.request_id for change in self.differing()]:
            with self.cases.changing(each) as (connection, case):
                if case.exists and not case.finished:
                    event = Reopened(reason="An admin asked for the rules in force to be applied.")
                    self.cases.save(connection, case, [event], admin)
                    done.append(case.id)
        if request_id and not done:
            raise Denied(f"There is no open request {shorten(request_id, 64)}. Check the id.")
        return done
