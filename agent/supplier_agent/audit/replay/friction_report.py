"""Finds friction that recurs, suggests a change to the rules, and backtests it. It changes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from statistics import median, median_low
from typing import Literal, NamedTuple

from supplier_agent.audit.replay.backtest import Backtest, Judge, backtest
from supplier_agent.audit.replay.edits import Edit, bounds_of, edited
from supplier_agent.audit.replay.restating import amounts_of, restated
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Assessed
from supplier_agent.domain.approval.fold import apply
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import Rule, Rulebook
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived.request_list import list_requests
from supplier_agent.store.ledger.assessments import Past

WINDOW = 2_000  # The newest requests.
ENOUGH = 5
NEARLY_ALWAYS = 0.8
HOUR = timedelta(hours=1)  # A shorter wait is no friction.


class Verdict(NamedTuple):
    request_id: str
    assessed: e.Assessed
    step: Step
    accepted: bool
    waited: timedelta  # Since its stage began, or since the requester last answered a question.


def verdicts_of(stored: Case) -> Iterator[Verdict]:
    """Yield every revision's verdicts. A rejection or return refuses each open step that its group could fill."""
    case = Case(stored.id)
    for entry in stored.entries:
        act, assessed, steps = entry.event, case.assessed, case.open_steps
        waited = entry.at - (case.turn.since or entry.at)
        apply(case, entry)
        if assessed is None or assessed.assessment.gate_status == "BLOCKED":
            continue
        for step in steps:
            if isinstance(act, e.Approved) and act.step == step.key and step not in case.open_steps:
                yield Verdict(case.id, assessed, step, True, waited)
            elif isinstance(act, e.Rejected | e.Returned) and act.group in case.groups_for(step):
                yield Verdict(case.id, assessed, step, False, waited)


class Suggestion(NamedTuple):
    kind: Literal["excepted", "slow"]
    finding: str
    advice: str
    edits: Sequence[Edit]
    supporting: list[str]  # Request ids.
    contrary: list[str]


@dataclass(frozen=True)
class Drift:
    requests: int
    decided: int  # Those on which a person decided a step.
    halted: int
    suggestions: list[tuple[Suggestion, Backtest]]

    @property
    def enough_history(self) -> bool:
        return self.decided >= ENOUGH


def recent(cases: Cases, progress: Callable[[int, int], None]) -> Iterator[Case]:
    rows = list_requests(cases.database, WINDOW)
    for done, row in enumerate(reversed(rows), 1):
        yield cases.get(row["request_id"])
        progress(done, len(rows))


def drift(history: Iterable[Case], gate: Gate) -> Drift:
    past: list[Past] = []
    verdicts: list[Verdict] = []
    halted = 0
    for case in history:
        if case.halted:
            halted += 1
        elif assessments := case.all_of(Assessed):
            past.append(Past(case.id, assessments[-1]))
            verdicts += [one._replace(assessed=restated(one.assessed, gate.book)) for one in verdicts_of(case)]
    found = [*_excepted(verdicts, gate.book), *_slow(verdicts, gate)]
    tested = [(one, backtest(past, Gate(edited(gate.book, one.edits)), against=gate)) for one in found]
    return Drift(len(past), len({verdict.request_id for verdict in verdicts}), halted, tested)


def _firing(verdicts: Sequence[Verdict], book: Rulebook, rule: Rule) -> list[Verdict]:
    """Keep the verdicts that this rule, as it reads today, would still ask for."""
    judge = Judge(Gate(book.model_copy(update={"rules": (rule,)})))
    return [
        verdict
        for verdict in verdicts
        if any(c.fired and c.step and c.policy_id == rule.policy for c in judge.assess(verdict.assessed).checks)
    ]


def _under(rule: Rule, verdict: Verdict) -> bool:
    checks = verdict.assessed.assessment.checks_of(verdict.step.key)
    return any((c.policy_id, c.name, c.effect) == (rule.policy, rule.name or rule.policy, rule.then) for c in checks)


def _ids(verdicts: Iterable[Verdict]) -> list[str]:
    return list(dict.fromkeys(verdict.request_id for verdict in verdicts))


def _excepted(verdicts: Sequence[Verdict], book: Rulebook) -> Iterator[Suggestion]:
    for number, rule in enumerate(book.rules, 1):
        if rule.then != "exception":
            continue
        cases = _firing([verdict for verdict in verdicts if _under(rule, verdict)], book, rule)
        refused = [verdict for verdict in cases if not verdict.accepted]
        contrary = _ids(refused)
        accepted = [verdict for verdict in cases if verdict.request_id not in contrary]
        supporting, total = _ids(accepted), len(_ids(cases))
        if total >= ENOUGH and len(supporting) >= NEARLY_ALWAYS * total:
            name = f"“{rule.name}” ({rule.policy})" if rule.name else rule.policy
            finding = f"The exception to {name} was accepted on {len(supporting)} of {total} requests."
            advice, edit = _relaxed(book, number, accepted, refused)
            yield Suggestion("excepted", finding, advice, [edit], supporting, contrary)


def _relaxed(book: Rulebook, number: int, accepted: list[Verdict], refused: list[Verdict]) -> tuple[str, Edit]:
    """Find the threshold that covers most of what was accepted, and nothing that was refused."""
    rule, total, options = book.rules[number - 1], len(_ids(accepted)), []
    for bound in bounds_of(book, number):
        limit = min((reach for v in refused if (reach := bound.reach(v.assessed)) is not None), default=None)
        reaches = [r for v in accepted if (r := bound.reach(v.assessed)) is not None and (limit is None or r < limit)]
        if reaches:
            edit = bound.moved(max(reaches))
            still = _firing(accepted + refused, book, rule.model_copy(update={"when": edit.new}))
            if sum(not verdict.accepted for verdict in still) == len(refused):
                covered = total - len(_ids(verdict for verdict in still if verdict.accepted))
                is_amount = bound.fact.endswith("_usd") or bound.fact in amounts_of(book)
                # An amount more often says whom a rule is for than what it demands.
                options.append((covered, not is_amount, edit))
    if options and (best := max(options))[0] * 2 >= total:
        kept = ", and none that was refused" if refused else ""
        return f"Move the threshold. That would have covered {best[0]} of the {total} accepted{kept}.", best[2]
    if refused or len(book.rules) == 1:
        advice = "No threshold sets the accepted ones apart. Make it a plain approval, with no reason or expiry."
        return advice, Edit(number, "then", "exception", "approve")
    return "It was never refused, and no threshold covers the accepted ones. Remove the rule.", Edit(number, None)


def _slow(verdicts: Sequence[Verdict], gate: Gate) -> Iterator[Suggestion]:
    waits: defaultdict[str, list[tuple[Verdict, timedelta]]] = defaultdict(list)  # Each with the longest other wait.
    for _, of_request in groupby(verdicts, key=lambda verdict: verdict.request_id):
        last = {verdict.step.key: verdict for verdict in of_request}
        for key, verdict in last.items():
            # One person often fills a group's steps one after another.
            if others := [other.waited for other in last.values() if other.step.groups != verdict.step.groups]:
                waits[key].append((verdict, max(others)))
    judge = Judge(gate)
    for key, pairs in waits.items():
        pairs = [pair for pair in pairs if any(step.key == key for step in judge.assess(pair[0].assessed).steps)]
        longest = [verdict for verdict, other in pairs if verdict.waited > other]
        if len(pairs) < ENOUGH or len(longest) < NEARLY_ALWAYS * len(pairs):
            continue
        hours, rest = median(v.waited / HOUR for v, _ in pairs), median(other / HOUR for _, other in pairs)
        if hours >= 1:
            step = longest[0].step
            finding = (
                f"The {step.kind} step of {' or '.join(step.groups)} (stage {step.stage}) waited longest on "
                f"{len(longest)} of {len(pairs)} requests: a median of {hours:.1f} h, against {rest:.1f} h."
            )
            advice, edits = _hastened(gate.book, step, [v for v in verdicts if v.step.key == key], hours)
            yield Suggestion("slow", finding, advice, edits, _ids(longest), _ids(v for v, o in pairs if v.waited <= o))


def _hastened(book: Rulebook, step: Step, verdicts: list[Verdict], hours: float) -> tuple[str, list[Edit]]:
    """Suggest the first that applies: start the step sooner, ask for it less often, or remind sooner."""
    mine = (step.kind, step.stage, set(step.groups))
    numbers = [n for n, rule in enumerate(book.rules, 1) if (rule.then, rule.stage, set(rule.by)) == mine]
    stages = {s.stage for v in verdicts for s in v.assessed.assessment.steps if 0 < s.stage < step.stage}
    if numbers and stages:
        advice = f"Start it in stage {max(stages)}, so that it runs beside the steps that it now waits for."
        return advice, [Edit(number, "stage", step.stage, max(stages)) for number in numbers]
    if len(numbers) == 1 and step.kind == "approve" and all(verdict.accepted for verdict in verdicts):
        for bound in bounds_of(book, numbers[0]):
            reaches = [reach for verdict in verdicts if (reach := bound.reach(verdict.assessed)) is not None]
            if len(reaches) == len(verdicts) and median_low(reaches) < max(reaches):
                advice = "It never refused. Move the threshold to the median of its requests, to ask it less often."
                return advice, [bound.moved(median_low(reaches))]
    now = book.reminders.after_hours
    sooner = round(min(hours, now or hours) / 2, 1)
    return "Remind approvers sooner. This applies to every step.", [Edit(None, "after_hours", now, sooner)]
