"""What a draft pack would have made of past requests. It stores nothing."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Self

from supplier_agent.audit.cores import Cores
from supplier_agent.audit.replay.outcome import Outcome
from supplier_agent.audit.replay.restating import amounts_of, is_number, restated
from supplier_agent.domain.approval.events import Assessed
from supplier_agent.domain.approval.record import judge_again
from supplier_agent.domain.form.fields import IN_DOLLARS, NUMERIC, FieldType
from supplier_agent.domain.rules.assessment import Assessment, Fact
from supplier_agent.domain.rules.condition_source import looked_up
from supplier_agent.domain.rules.conditions import Condition
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.store.database import Database
from supplier_agent.store.ledger.assessments import (
    Past,
    Stored,
    count_requests,
    opened,
    pages_of_assessments,
    past_requests,
)

LISTED = 50


class Change(NamedTuple):
    request_id: str
    before: Outcome
    after: Outcome
    lacks: tuple[str, ...]  # What the draft would first ask for. If there is any, `after` is not its last word.

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"before": self.before.as_json(), "after": self.after.as_json()}


@dataclass
class Backtest:
    """Totals cover every request. Each list holds only the first `LISTED`."""

    requests: int = 0
    changed: int = 0
    undecided: int = 0
    damaged: int = 0
    changes: list[Change] = field(default_factory=list)
    undecided_ids: list[str] = field(default_factory=list)
    damaged_ids: list[str] = field(default_factory=list)
    moves: Counter[tuple[str, str]] = field(default_factory=Counter)  # From one gate status to another, or the same.
    before: Counter[str] = field(default_factory=Counter)  # Decisions asked of each group.
    after: Counter[str] = field(default_factory=Counter)
    absent: Counter[str] = field(default_factory=Counter)  # Requests without each fact that the draft reads.
    needed: Counter[str] = field(default_factory=Counter)  # Those that the draft cannot decide without it.

    @property
    def work(self) -> list[tuple[str, int, int]]:
        return [(group, self.before[group], self.after[group]) for group in sorted(self.before | self.after)]

    def add(self, case: Change) -> bool:
        """Count one request, and tell whether the draft makes a difference to it."""
        if case.lacks:
            self.undecided += 1
            self.needed.update(case.lacks)
            if self.undecided <= LISTED:
                self.undecided_ids.append(case.request_id)
            return True
        for tally, outcome in ((self.before, case.before), (self.after, case.after)):
            for duty in outcome.work:
                tally[duty.who] += duty.people
        old, new = case.before, case.after
        if (old.gate_status, old.work, old.follow_ups) == (new.gate_status, new.work, new.follow_ups):
            return False
        self.changed += 1
        self.moves[case.before.gate_status, case.after.gate_status] += 1
        if self.changed <= LISTED:
            self.changes.append(case)
        return True

    def extend(self, later: Self) -> None:
        """Count in the requests that came after these."""
        for name, value in vars(later).items():
            total = getattr(self, name) + value
            setattr(self, name, total[:LISTED] if isinstance(total, list) else total)

    def as_json(self) -> dict[str, object]:
        return {
            "requests": self.requests,
            "changed": self.changed,
            "changes": [change.as_json() for change in self.changes],
            "statuses": [{"before": old, "after": new, "requests": n} for (old, new), n in self.moves.most_common()],
            "work": [{"group": who, "before": old, "after": new, "change": new - old} for who, old, new in self.work],
            "undecided": self.undecided,
            "undecided_ids": self.undecided_ids,
            "lacking": [
                {"fact": name, "absent": self.absent[name], "undecided": self.needed[name]}
                for name in sorted(self.absent | self.needed)
            ],
            "damaged": self.damaged,
            "damaged_ids": self.damaged_ids,
        }


class Judge:
    """Runs rules on facts that were gathered under other rules."""

    def __init__(self, gate: Gate) -> None:
        book, self._gate = gate.book, gate
        self._types = {fact.name: fact.type for fact in book.facts}
        sources = [rule.when for rule in book.rules] + ([book.auto_clear.when] if book.auto_clear else [])
        named = {name for when in sources for name in (*Condition(when, book.facts).facts, *looked_up(when, "missing"))}
        self.reads, self.twins = named - {"risk"}, book.twins

    def facts(self, assessed: Assessed) -> list[Fact]:
        """Pick the facts that these rules can read. An answer of another type than they expect counts as absent."""
        facts = restated(assessed, self._gate.book).facts
        return [fact for fact in facts if fact.name in self._types and _fits(fact, self._types[fact.name])]

    def assess(self, assessed: Assessed, facts: list[Fact] | None = None) -> Assessment:
        assessed = restated(assessed, self._gate.book)
        return judge_again(assessed, self._gate, facts or self.facts(assessed))

    def unconverted(self, assessed: Assessed, known: set[str]) -> set[str]:
        """Name the figures that these rules read, if no rate leads from the request's currency to theirs."""
        if assessed.context.currency == self._gate.book.currency or "annual_spend" in known:
            return set()
        return (self.reads - known) & {*amounts_of(self._gate.book), *IN_DOLLARS.values()}


def backtest(
    past: Iterable[Past], draft: Gate, against: Gate | None = None, each: Callable[[Change], object] | None = None
) -> Backtest:
    """Compare with the rules `against`, or else with what was decided then. `each` gets every difference."""
    return _compare(past, Judge(draft), Judge(against) if against else None, each)


def _compare(
    past: Iterable[Past], judge: Judge, baseline: Judge | None, each: Callable[[Change], object] | None
) -> Backtest:
    result = Backtest()
    for request_id, assessed in past:
        if assessed is None:
            result.damaged += 1
            if result.damaged <= LISTED:
                result.damaged_ids.append(request_id)
            continue
        result.requests += 1
        facts = judge.facts(assessed)
        known = {fact.name for fact in facts}
        known |= {name for name, stored in judge.twins.items() if stored in known}
        result.absent.update(judge.reads - known)
        before, after = baseline.assess(assessed) if baseline else assessed.assessment, judge.assess(assessed, facts)
        lacks = _asked(after) - _asked(before) - known if after.gate_status == "NEEDS_INFO" else set()
        lacks |= judge.unconverted(assessed, known)
        change = Change(request_id, Outcome.of(before), Outcome.of(after), tuple(sorted(lacks)))
        if result.add(change) and each:
            each(change)
    return result


def backtest_store(
    database: Database,
    draft: Gate,
    cores: Cores,
    progress: Callable[[int, int], None],
    each: Callable[[Change], object] | None = None,
) -> Backtest:
    """Compare with what was decided, for every request in the store."""
    if not cores.help_with(count_requests(database)):
        return backtest(past_requests(database, progress), draft, each=each)
    result, prepare = Backtest(), partial(_tester, draft.book, every=each is not None)
    with closing(cores.map(prepare, pages_of_assessments(database, progress))) as parts:
        for _, (part, changes) in parts:
            result.extend(part)
            if each:
                for change in changes:
                    each(change)
    return result


def _tester(book: Rulebook, *, every: bool) -> Callable[[list[Stored]], tuple[Backtest, list[Change]]]:
    """Make the function with which another process tests a page, and lists `every` difference if asked."""
    judge = Judge(Gate(book))

    def test(page: list[Stored]) -> tuple[Backtest, list[Change]]:
        changes: list[Change] = []
        return _compare(opened(page), judge, None, changes.append if every else None), changes

    return test


def _asked(assessment: Assessment) -> set[str]:
    return {check.asks for check in assessment.fired("ask")}


def _fits(fact: Fact, kind: FieldType) -> bool:
    if kind in NUMERIC:
        return is_number(fact)
    return isinstance(fact.value, bool if kind == "yesno" else str)
