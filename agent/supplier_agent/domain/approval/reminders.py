"""What keeps a request and its tasks moving: who is called, reminded or brought in, and when to look again."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import count, islice
from typing import Protocol

from supplier_agent.domain.approval.authority import Seat, is_free, is_own_doing, was_party
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.corrections import LIFTS_BLOCKS, keeps_a_block
from supplier_agent.domain.approval.events import (
    Called,
    CallReason,
    DeadlineMissed,
    DeadlineSet,
    Event,
    Released,
    Rerouted,
    Stalled,
    TaskCalled,
)
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.domain.rules.assessment import Check, Step
from supplier_agent.domain.rules.rulebook import DAYS, Reminders, Rulebook
from supplier_agent.text.addresses import is_address

Calls = list[tuple[datetime, CallReason]]
MAX_REMINDERS = 5
STALL_RECHECK = timedelta(minutes=10)


class Roster(Protocol):
    def members(self, group: str) -> set[str]: ...

    def is_active(self, person: str) -> bool: ...

    def delegate(self, person: str) -> str | None: ...

    def zone(self, person: str) -> tzinfo: ...


@dataclass
class Plan:
    case: Case
    book: Rulebook
    roster: Roster
    now: datetime
    events: list[Event] = field(default_factory=list)
    wake_at: datetime | None = None
    _attended: set[str] = field(default_factory=set)
    _calls: dict[str, CallReason] = field(default_factory=dict)
    _steps: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def make(self) -> "Plan":
        case = self.case
        if case.record:
            for task in case.open_tasks:
                self._attend_task(task)
            return self
        if case.assessed and any(check.error for check in case.assessed.assessment.checks):
            self._call(self.roster.members("admins"), "faulty_rule")
        if case.assessed and not case.confidential:
            self._tell_of(case.assessed.assessment.fired("block"))
        if keeps_a_block(case):
            self._call(self.roster.members(LIFTS_BLOCKS) - set(case.parties), "blocked")
        if not (case.gate_status == "BLOCKED" or case.asks or case.pause):
            stalled = tuple(step.key for step in case.open_steps if not self._attend(step))
            if stalled != case.turn.stalled:
                self.events.append(Stalled(steps=stalled))
            if stalled:
                self._call(() if case.is_details else self.roster.members("admins"), "stalled")
                self._wake(self.now + STALL_RECHECK)
        for why in dict.fromkeys(self._calls.values()):
            people = tuple(sorted(p for p, w in self._calls.items() if w == why))
            steps = {person: self._steps[person] for person in people if person in self._steps}
            self.events.append(Called(people=people, why=why, steps=steps))
        if gone := self._no_longer_concerned():
            self.events.append(Released(people=tuple(sorted(gone))))
        return self

    def _tell_of(self, blocks: Iterable[Check]) -> None:
        """Tells the groups that a blocking rule names, since they may be the ones who can lift the block."""
        blocking = {(check.policy_id, check.name) for check in blocks if not check.error}
        rules = [rule for rule in self.book.rules if (rule.policy, rule.name or rule.policy) in blocking]
        people = {person for rule in rules for group in rule.tell for person in self.roster.members(group)}
        named = self.case.context.people
        people |= {person for rule in rules for name in rule.tell for person in named.get(name, ())}
        self._attended |= people
        self._call(people - set(self.case.parties), "blocked")

    def _no_longer_concerned(self) -> set[str]:
        """Finds those who were called, but are now neither in one of its groups nor a delegate of someone who is."""
        case, roster = self.case, self.roster
        doubtful = case.called.keys() - case.approvers - self._attended - self._calls.keys()
        if not doubtful:
            return set()
        groups = set(case.approver_groups)
        if not case.is_details:
            groups |= {"admins", *self.book.reminders.escalate_to}
        holders = case.approvers | {person for group in groups for person in roster.members(group)}
        delegates = {delegate for person in holders if (delegate := roster.delegate(person))}
        return doubtful - holders - delegates

    def _attend(self, step: Step) -> bool:
        """Calls and reminds those who can fill the step, and returns False if nobody can."""
        case = self.case
        people = self._eligible(step, case.groups_for(step))
        if not (people or case.is_details) and (people := self._eligible(step, self.book.fallback)):
            self.events.append(Rerouted(step=step.key, groups=self.book.fallback, reason="nobody_eligible"))
        if not people:
            return False
        self._attended |= people
        self._note(people, step)
        # A new card in the channel mentions its first groups. An edit notifies nobody, so later turns need a DM.
        in_channel = case.turn.number == 1 and not case.confidential and step.key not in case.turn.stalled
        in_channel = in_channel and not any(made.decision.step == step.key for made in case.reassignments)
        mentioned = {p for group in step.groups for p in self.roster.members(group)} if in_channel else set()
        if not case.is_details:
            self._escalate(step)
        self._watch_deadline(step, people)
        self._call({person for person in people if person not in mentioned or is_address(person)}, "turn")
        for person in people:
            calls = case.turn.calls.get(person, [])
            if self._needs_reminding(person, calls, person in self._calls, case.turn.since):
                self._calls[person] = "reminder"
        return True

    def _watch_deadline(self, step: Step, people: set[str]) -> None:
        turn = self.case.turn
        if not step.deadline_days:
            return
        if (due := turn.due.get(step.key)) is None:
            due = last_day((turn.since or self.now).date(), step.deadline_days, self.book.reminders)
            self.events.append(DeadlineSet(step=step.key, due=due))
        if step.key not in turn.overdue:
            if not self._has_passed(due, people):
                return
            self.events.append(DeadlineMissed(step=step.key))
        self._call([person for person in people if self._hears_of_delay(person, turn.calls.get(person, []))], "overdue")

    def _attend_task(self, task: Task) -> None:
        """Calls and reminds those who can do the task. If there is nobody, it goes to the admins."""
        people = self._doers(task.open_to)
        first: CallReason = "turn"
        if not people:
            people, first = self._doers(["admins"]), "stalled"
            self._wake(self.now + timedelta(days=1))
        missed = task.missed
        if task.due and not missed and self._has_passed(task.due, people):
            self.events.append(DeadlineMissed(task=task.number))
            missed = True
        due: dict[CallReason, list[str]] = {}
        for person in sorted(people):
            calls, why = task.calls.get(person, []), None
            if not calls or first == "stalled":
                why = first
            elif missed and self._hears_of_delay(person, calls):
                why = "overdue"
            if self._needs_reminding(person, calls, why is not None, task.given_at):
                why = "reminder"
            if why:
                due.setdefault(why, []).append(person)
        self.events += [TaskCalled(task=task.number, people=tuple(called), why=why) for why, called in due.items()]

    def _doers(self, groups: Iterable[str]) -> set[str]:
        roster = self.roster
        holders = {person for group in groups for person in roster.members(group)}
        holders |= set(filter(roster.is_active, self.case.named_in(groups)))
        delegates = {delegate for person in holders if (delegate := roster.delegate(person))}
        return holders | set(filter(roster.is_active, delegates))

    def _has_passed(self, due: str, people: Iterable[str]) -> bool:
        """Says whether the day is over for all of these people. If it is not, it looks again then."""
        following = date.fromisoformat(due) + timedelta(days=1)
        zones = [self.roster.zone(person) for person in people] or [UTC]
        end = max(datetime.combine(following, time(), zone) for zone in zones)
        if end > self.now:
            self._wake(end)
        return end <= self.now

    def _hears_of_delay(self, person: str, calls: Calls) -> bool:
        """Says whether to tell the person now of a missed deadline, which is done once, in their working hours."""
        told = any(why == "overdue" for _, why in calls)
        return not (told or self.roster.delegate(person)) and self._is_at_work(person)

    def _is_at_work(self, person: str) -> bool:
        """Says whether it is within the person's working hours. If it is not, it looks again when they start."""
        opening = next_working_time(self.now, self.roster.zone(person), self.book.reminders)
        if opening > self.now:
            self._wake(opening)
        return opening <= self.now

    def _eligible(self, step: Step, groups: Iterable[str]) -> set[str]:
        case, roster = self.case, self.roster
        barred = {roster.delegate(party) for party in case.barred}

        def may(person: str) -> bool:
            actor = Actor(person, "system")
            return not was_party(case, actor) and is_free(case, step, actor)

        def may_sit(person: str, group: str, holder: str) -> bool:
            seat = Seat(step, group, Actor(holder, "system"))
            return may(person) and not is_own_doing(case, seat, Actor(person, "system"))

        holders, delegates = set[str](), set[str]()
        for group in groups:
            for person in {*filter(roster.is_active, case.named_in([group])), *roster.members(group)} - barred:
                if may_sit(person, group, person):
                    holders.add(person)
                    if (delegate := roster.delegate(person)) and may_sit(delegate, group, person):
                        delegates.add(delegate)
        return (holders | set(filter(roster.is_active, delegates))) - barred

    def _escalate(self, step: Step) -> None:
        terms = self.book.reminders
        if not terms.escalate_to or any(r.step == step.key and r.reason == "escalated" for r in self.case.reroutes):
            return
        due = (self.case.turn.since or self.now) + timedelta(hours=terms.escalate_after_hours)
        if due > self.now:
            self._wake(due)
            return
        # Waiting makes nobody able to vouch for a fact: for a confirmation, they are only told.
        groups = () if step.kind == "confirm" else terms.escalate_to
        self.events.append(Rerouted(step=step.key, groups=groups, reason="escalated"))
        people = self._eligible(step, terms.escalate_to)
        self._note(people, step)
        self._call(people, "escalated")

    def _note(self, people: Iterable[str], step: Step) -> None:
        for person in people:
            self._steps[person] = (*self._steps.get(person, ()), step.key)

    def _needs_reminding(self, person: str, calls: Calls, called_now: bool, since: datetime | None) -> bool:
        """Says whether a reminder is due now, and looks again when the next may be."""
        terms = self.book.reminders
        if not terms.after_hours or sum(why == "reminder" for _, why in calls) >= MAX_REMINDERS:
            return False
        pause = timedelta(hours=terms.after_hours)
        called_at = calls[-1][0] if calls else since or self.now
        last = self.now if called_now else called_at
        if last + pause > self.now:
            self._wake(last + pause)
        elif self._is_at_work(person):
            self._wake(self.now + pause)
            return not self.roster.delegate(person)
        return False

    def _call(self, people: Iterable[str], why: CallReason) -> None:
        """Calls each person at most once in a turn."""
        same = (why, "escalated", "reminder", "overdue") if why == "turn" else (why,)
        for person in people:
            if not any(earlier in same for _, earlier in self.case.turn.calls.get(person, [])):
                self._calls.setdefault(person, why)

    def _wake(self, at: datetime) -> None:
        self.wake_at = min(at, self.wake_at or at)


def last_day(start: date, working_days: int, terms: Reminders) -> str:
    """Counts working days from the day after `start`."""
    days = (start + timedelta(days) for days in count(1))
    working = (day for day in days if DAYS[day.weekday()] in terms.working_days)
    return next(islice(working, working_days - 1, None)).isoformat()


def next_working_time(now: datetime, zone: tzinfo, terms: Reminders) -> datetime:
    start, end = terms.working_hours
    local = now.astimezone(zone)
    days = (local.date() + timedelta(days) for days in range(local.hour >= end, 8))
    day = next(day for day in days if DAYS[day.weekday()] in terms.working_days)
    return max(now, datetime.combine(day, time(start), zone))
