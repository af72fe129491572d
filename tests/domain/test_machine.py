"""Random people send random commands to `decide`, under random rulebooks. A separate model judges each result.

To add a command: give `Model` a method that says what it may do, and `Deciding` a method that calls `send`.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from random import Random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from supplier_agent.domain.approval import actions as c
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.record import follow_ups, lapsed, make_record
from supplier_agent.domain.approval.reminders import Plan
from supplier_agent.domain.approval.suppliers import usable_confirmations
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.findings import Attachment, Reading, Term
from supplier_agent.text.errors import LedgerError
from tests.domain.approval_inputs import CHANGES, FLAWS, GROUPS, NAMES, actor_of, clauses, gate_for, seeds
from tests.domain.approval_model import (
    BENEFICIARY,
    ESCALATION,
    FALLBACK,
    REQUESTER,
    Attempt,
    Model,
    Person,
    Step,
)
from tests.domain.cases import ANSWERS, Staff, append, put_up_for_review

# Mostly approvals, or few runs would reach their last stage.
MOVES = {"approve": 50, "amend": 9, "question": 6, "answer": 8, "reroute": 10, "distinguish": 3, "wait": 3}
MOVES |= {"reject": 1, "withdraw": 1, "submit_again": 1, "halt": 0.3, "correct": 3}
MOVES |= {"recode": 1, "change_owner": 2, "reassign": 6, "cancel": 1}
FILE = Attachment(name="msa.md", hash="a" * 64)
READ = Reading(
    name=FILE.name, hash=FILE.hash, kind="contract", terms={"governing_law": Term(value="Ohio", quote="Ohio")}
)


class Deciding(RuleBasedStateMachine):
    def __init__(self, reached):
        super().__init__()
        self.reached, self.case, self.cards = reached, Case("R-1"), ["0" * 64]
        self.has_task = False

    @initialize(book=st.lists(clauses, min_size=1, max_size=4), seed=seeds)
    def submit(self, book, seed):
        self.random = Random(seed)
        pick = self.random.choice
        answers = ANSWERS | pick([{}, {"on_behalf_of": BENEFICIARY}, {"on_behalf_of": "ben@example.com"}])
        parties = {REQUESTER, BENEFICIARY} if "on_behalf_of" in answers else {REQUESTER}
        block_from, needs_term = pick([10**6] * 6 + [75000, 75001]), pick([False] * 7 + [True])
        self.model = Model(book, block_from, needs_term, parties, answers, pick([False, True]), date(2026, 1, 5))
        self.gate = gate_for(self.model)
        requester = Actor(pick(["RITA", "rita@example.com"]), "terminal")
        self.model.has_contract = pick([True, True, False])
        command = c.Submit(answers, attachments=(FILE,) * self.model.has_contract)
        append(self.case, decide(self.case, command, requester, self.model.today), self.now, requester)

    @rule(seed=seeds)
    def play(self, seed):
        self.random = Random(f"{seed}:{len(self.case.entries)}")
        if self.model.closed:
            self.random.choice([self.cancel, self.recode, self.change_owner])()
        for move in self.random.choices(list(MOVES), list(MOVES.values()), k=1 if self.model.closed else 8):
            if self.random.random() < 0.7:  # Otherwise the move comes before the workflow has caught up.
                self.run_workflow()
            getattr(self, move)()
            self.check()
        self.close_task()

    @property
    def now(self):
        return datetime.combine(self.model.today, time(12), UTC)

    def person(self, names):
        pick = self.random.choice
        wanted = [group for step in self.model.open_steps for group in sorted(self.model.groups_for(step))]
        anywhere = [*GROUPS, FALLBACK, ESCALATION, "admins"]
        return Person(pick(names), frozenset({pick(wanted * 12 + anywhere), pick(anywhere)}))

    def attempt(self, likely=NAMES):
        pick, names = self.random.choice, [*likely * 4, REQUESTER, BENEFICIARY, "ann"]
        who, away = self.person(names), self.person([*NAMES, REQUESTER, BENEFICIARY])
        attempt = Attempt(who, door=pick(["slack", "terminal"]), days=pick([30] * 6 + [None, None, -1, 0, 365, 366]))
        if away.name != who.name and self.random.random() < 0.3:
            attempt = replace(attempt, who=pick([who, Person(who.name)]), standing_in_for=(away,))
        return replace(attempt, **pick([{}] * 14 + FLAWS))

    def digest(self, attempt):
        unseen = None if attempt.door == "terminal" else ""  # As the doors build it.
        return {"current": self.case.content_digest, "old": self.cards[-1], None: unseen}[attempt.card]

    def send(self, command, attempt, allowed, optional=False):
        """The events of a command that went through. It must go through exactly when the model allows it."""
        principals = tuple(actor_of(person, attempt.door) for person in attempt.standing_in_for)
        actor = actor_of(attempt.who, attempt.door, outsider=attempt.outsider, principals=principals)
        events = decide(self.case, command, actor, self.model.today)
        refused = any(isinstance(event, e.Refused) for event in events)
        assert refused == (not allowed) or (refused and optional), (command, attempt, events, self.model)
        acts = [event for event in events if not isinstance(event, e.Barred)]
        assert len(acts) <= 1 or all(isinstance(event, e.Approved) and ":approve:" in event.step for event in events)
        append(self.case, events, self.now, actor)
        self.reached.update(type(event).__name__ for event in events)
        return [] if refused else events

    def start_again(self):
        if self.model.shown:
            self.cards.append(self.card)
        self.model.start_again()

    def run_workflow(self):
        case, model, today = self.case, self.model, self.model.today.isoformat()
        if model.closed:
            return
        if not model.shown:
            duplicates = () if case.distinct_from or not model.resembles else ("S-1",)
            context = Context(
                today=today, duplicates=duplicates, confirmations=usable_confirmations(case, [], [], today)
            )
            if model.has_contract:
                append(case, [e.Investigated(subject=("", ""), readings=(READ,))], self.now)
            put_up_for_review(case, self.gate, context, self.now)
            self.card = case.digest
            model.show()
            self.reached["a confirmation survives"] += bool(model.survivors)
        elif model.complete and model.lapsed:
            append(case, [e.Reopened(reason="It ran out.")], self.now)
            self.start_again()
        elif model.complete:
            append(case, [record := make_record(case, self.gate)], self.now)
            append(case, follow_ups(case, self.gate.book, model.today), self.now)
            self.has_task = True
            model.closed = "APPROVED_AND_RECORDED"
            self.reached[record.status] += 1

    def approve(self, attempt=None):
        attempt, model = attempt or self.attempt(), self.model
        until = None if attempt.days is None else model.today + timedelta(attempt.days)
        seats = model.seats_to_approve(attempt)
        valid = {(step, holder) for step, holder in seats if model.has_terms(step, attempt.words, until)}
        command = c.Approve(self.digest(attempt), attempt.words, until and until.isoformat(), attempt.kind)
        # Of several seats, the product may try one whose terms this attempt does not meet.
        for event in self.send(command, attempt, valid, optional=valid != seats):
            stage, kind, by = event.step.split(":")
            step = Step(int(stage), kind, tuple(by.split("+")))
            holder = attempt.standing_in_for[0] if event.on_behalf_of else attempt.who
            assert (step, holder) in valid, (attempt, event, model)
            assert (step, holder) in model.seats_to_approve(attempt), "Each of several is allowed after those before."
            given = event.group == f"assignee:{holder.name}" and holder.name in model.assignees(step)
            assert given or event.group in holder.groups & model.groups_for(step)
            self.reached["an assignee signs"] += given
            assert (event.on_behalf_of or holder.name).lower() == holder.name
            model.sign(step, attempt.who.name, holder.name, until, event.group)
            assert event.until == (model.signed[-1].until and model.signed[-1].until.isoformat())
            self.reached["a delegate signs"] += holder != attempt.who
            self.reached["a repeat"] += sum(signed.name == attempt.who.name for signed in model.signed) > 1
            self.reached["a second signature"] += len(model.signatures(step)) > 1
            self.reached[f"signed by {event.group}"] += 1

    def amend(self):
        attempt, model = self.attempt([REQUESTER, BENEFICIARY]), self.model
        answers = model.answers | self.random.choice(CHANGES)
        racing = replace(self.attempt(), card="old")
        command = c.Amend(self.case.revision - (attempt.card == "old"), answers, attachments=self.case.attachments)
        if self.send(command, attempt, model.may_amend(attempt, answers)):
            self.reached["an amendment voids approvals"] += bool(model.signed)
            self.reached["a click races an amendment"] += bool(model.seats_to_approve(replace(racing, card="current")))
            model.answers = answers
            self.start_again()
            if self.random.random() < 0.5:
                self.run_workflow()
            self.approve(racing)
            self.reject(racing)

    def reject(self, attempt=None):
        attempt = attempt or self.attempt()
        if self.send(
            c.Reject(self.digest(attempt), attempt.words, attempt.door != "terminal"),
            attempt,
            self.model.seats(attempt) and (attempt.words.strip() or attempt.door == "terminal"),
        ):
            self.model.closed = "REJECTED_BY_HUMAN"

    def question(self):
        attempt, kind = self.attempt(), self.random.choice(["ask", "return"])
        if self.send(
            c.ACTIONS[kind].command(self.digest(attempt), attempt.words), attempt, self.model.may_ask(attempt)
        ):
            self.model.question = (kind, attempt.who.name)
            if self.random.random() < 0.5:
                self.answer()

    def answer(self):
        attempt = self.attempt([REQUESTER, BENEFICIARY])
        if self.send(c.Answer(attempt.words), attempt, self.model.may_answer(attempt)):
            self.model.question = None

    def withdraw(self):
        attempt = self.attempt([REQUESTER, BENEFICIARY, "ann"])
        if self.send(c.Withdraw(), attempt, self.model.may_withdraw(attempt)):
            self.model.closed = "WITHDRAWN"

    def distinguish(self):
        attempt = self.attempt()
        if self.send(c.Distinguish(self.digest(attempt), attempt.words), attempt, self.model.may_distinguish(attempt)):
            assert self.case.distinct_from == {"S-1"}
            self.model.resembles = False
            self.start_again()

    def correct(self):
        attempt, law = self.attempt(), self.random.choice(["Ohio", "Utah", "Iowa"])
        command = c.Correct(self.digest(attempt), attempt.words, "governing_law", law)
        if self.send(command, attempt, self.model.may_correct(attempt, law)):
            self.model.law = law
            self.start_again()
            self.run_workflow()
            assert [fact.value for fact in self.case.facts if fact.name == "governing_law"] == [law]

    def close_task(self):
        attempt, number = self.attempt(), self.random.choice([None, 1, 1, 2])
        in_legal = any("legal" in person.groups for person in (attempt.who, *attempt.standing_in_for))
        allowed = self.has_task and in_legal and number != 2 and attempt.words.strip() and not attempt.outsider
        if self.send(c.Done(attempt.words, number), attempt, allowed):
            self.has_task = False
            assert self.case.tasks[0].reference == attempt.words
        assert bool(self.case.open_tasks) == self.has_task

    def admin(self):
        pick = self.random.choice
        who = Person(pick(["zoe"] * 6 + [REQUESTER]), frozenset({pick(["admins"] * 6 + ["directors"])}))
        return Attempt(who, words=pick(["Because."] * 6 + [" "]))

    def recode(self):
        attempt, model, department = self.admin(), self.model, self.random.choice(["Sales", "Legal"])
        allowed = model.may_mend(attempt) and department != model.answers.get("department")
        if self.send(c.Recode(attempt.words, department=department), attempt, allowed):
            model.answers = model.answers | {"department": department}
            if not model.closed:
                self.start_again()

    def change_owner(self):
        attempt, model, name = self.admin(), self.model, self.random.choice(["ann", "bo", BENEFICIARY, "zoe"])
        allowed = model.may_mend(attempt, own_too=model.closed) and name not in (attempt.who.name, model.owner)
        command = c.ChangeOwner(attempt.words, person=actor_of(Person(name), "terminal"))
        if (name != "zoe" or attempt.who.name == "zoe") and self.send(command, attempt, allowed):
            model.owners.append(model.owner)
            model.parties = {REQUESTER, name}
            signed = any(name in (each.name, each.holder) for each in model.signed + model.survivors)
            if not model.closed and (signed or not model.shown):
                self.start_again()

    def reassign(self):
        attempt, model, person = self.admin(), self.model, self.person([*NAMES, REQUESTER, BENEFICIARY])
        step = self.random.choice([*model.required, Step(9, "approve", ("legal",))])
        key = f"{step.stage}:{step.kind}:{'+'.join(step.by)}"
        command = c.Reassign(attempt.words, person=actor_of(person, "terminal"), step=key)
        if events := self.send(command, attempt, model.may_reassign(attempt, step, person)):
            model.reassign(step, person.name, events[-1].group)
            self.approve(Attempt(self.random.choice([person, Person(person.name)])))

    def cancel(self):
        attempt, model, in_use = self.admin(), self.model, self.random.random() < 0.2
        allowed = model.may_mend(attempt, own_too=True) and model.closed and not in_use
        if self.send(c.Cancel(attempt.words, in_use=in_use), attempt, allowed):
            model.cancelled, self.has_task = True, False

    def submit_again(self):
        attempt, change = self.attempt(), self.random.choice([{}, {"annual_spend_usd": "1.00"}])
        allowed = not (change or attempt.outsider or self.model.closed == "HALTED")
        assert self.send(c.Submit(self.model.answers | change), attempt, allowed) == []

    def reroute(self):
        """Either the groups are empty but for the fallback, or they are staffed and the step is overdue."""
        if self.model.shown and not self.model.closed:
            group = self.random.choice([FALLBACK, ESCALATION])
            staffed, late = ([FALLBACK], 0) if group == FALLBACK else (GROUPS, 2)
            now = self.case.turn.since + timedelta(hours=late)
            plan = Plan(self.case, self.gate.book, Staff({name: {"zed"} for name in staffed}), now).make()
            append(self.case, plan.events, self.now)
            self.model.reroute(group)
            self.approve()

    def wait(self):
        self.model.today += timedelta(self.random.choice([1, 30, 31]))

    def halt(self):
        if not self.model.closed:
            append(self.case, [e.Halted(reason="a check failed")], self.now)
            self.model.closed = "HALTED"

    def check(self):
        case, model, record = self.case, self.model, None
        assert (case.status, case.finished) == (model.status, bool(model.closed))
        assert [approval.by.lower() for approval in case.approvals] == [signed.name for signed in model.signed]
        assert lapsed(case, model.today.isoformat()) == model.lapsed
        with suppress(LedgerError):
            record = make_record(case, self.gate)
        assert case.cancelled == model.cancelled
        if case.record and case.all_of(e.Mended):  # The record stands, though its signer may own it by now.
            return
        assert (record is not None) == case.fully_approved == model.complete
        if record:
            excepted = [step for step in model.required if step.kind == "exception" for _ in model.required[step]]
            ends = [min(signed.until for signed in model.signatures(step)).isoformat() for step in excepted]
            assert record.status == ("APPROVED_WITH_EXCEPTION" if excepted else "APPROVED")
            assert sorted(exception.until for exception in record.exceptions) == sorted(ends)
            assert set(map(str.lower, record.approved_by)) == {signed.name for signed in model.signed}


def test_every_command_does_what_the_model_allows_and_no_more():
    reached = Counter()
    run_state_machine_as_test(lambda: Deciding(reached), settings=settings(max_examples=220, stateful_step_count=6))

    expected = [
        *("APPROVED", "APPROVED_WITH_EXCEPTION", "Rejected", "Withdrawn", "Asked", "Returned", "Answered"),
        *("Distinguished", "an amendment voids approvals", "a click races an amendment", "a confirmation survives"),
        *("Corrected", "TaskClosed"),
        *("Recoded", "OwnerChanged", "Reassigned", "Cancelled", "an assignee signs"),
        *("a delegate signs", "a repeat", "a second signature", f"signed by {FALLBACK}", f"signed by {ESCALATION}"),
    ]
    assert [name for name in expected if not reached[name]] == [], reached
