"""Random people enter, edit, sign and stop a supplier's accounts. A separate model judges each result."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from random import Random

from hypothesis import Phase, settings
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from supplier_agent.domain.approval import actions as c
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.decide import decide
from supplier_agent.domain.approval.payable.history import History
from supplier_agent.domain.approval.payable.rules import assessment_of, draft_of, make_account_record
from supplier_agent.domain.approval.people import SUPPLIER, Actor
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.text.errors import LedgerError
from tests.domain.approval_inputs import seeds
from tests.domain.cases import append

PAYABLES, OTHERS, OWNER = ("pam", "pat", "pia", "pol", "ray"), ("ada", "dana"), "ray"
ON_FILE, NO_CARD, WAIT = "the number on file", "0" * 64, timedelta(hours=48)
BLOCK = e.DetailsFlag(code="listed_bank", text="The bank is listed.", blocks=True)
MOVES = {"sign": 30, "give": 5, "wait": 3, "stop": 1, "reject": 1, "withdraw": 1, "erase": 0.5, "misuse": 2}


@dataclass
class Asked:
    """The model of one request."""

    account: str
    barred: set
    shown: bool = False
    blocked: bool = False
    phone: str = ""
    signers: list = field(default_factory=list)  # For each step, the signer and whoever they stood in for.
    ended: str = ""


class Paying(RuleBasedStateMachine):
    def __init__(self, reached):
        super().__init__()
        self.reached, self.now, self.history = reached, datetime(2026, 1, 5, tzinfo=UTC), History()
        self.case, self.asked, self.old_card = Case("PAY-0"), None, NO_CARD
        self.payable, self.cooling, self.ever, self.count = None, [], False, 0

    @initialize(seed=seeds)
    def begin(self, seed):
        self.random = Random(seed)
        while not self.asked:
            self.give()

    @rule(seed=seeds)
    def play(self, seed):
        self.random = Random(f"{seed}:{self.count}:{len(self.case.entries)}")
        for move in self.random.choices(list(MOVES), list(MOVES.values()), k=12):
            if self.random.random() < 0.8:
                self.run_workflow()
            getattr(self, "give" if self.asked.ended and self.random.random() < 0.4 else move)()
            self.check()

    def actor(self, name, away=None):
        """One person, by any door and in any spelling."""
        spelt = self.random.choice([name, name.upper()])
        door = self.random.choice(["slack", "terminal", "rest", "dashboard"])
        groups = frozenset(["payables"] if name in PAYABLES else ["admins", "directors"])
        return Actor(spelt, door, groups=groups, principals=(self.actor(away),) if away else ())

    def someone(self):
        return self.random.choice([*PAYABLES * 2, *OTHERS])

    def send(self, command, actor, allowed, case=None):
        case = case or self.case
        events = decide(case, command, actor, self.now.date())
        refusal = next((event.reason for event in events if isinstance(event, e.Refused)), None)
        assert (refusal is None) == bool(allowed), f"{command} {actor} {events} {self.asked} {self.old_card}"
        append(case, events, self.now, actor)
        self.reached.update([refusal] if refusal else [type(event).__name__ for event in events])
        return refusal is None

    def note(self, event):
        self.history.apply(e.Entry(1, self.now, "supplier-bot", "system", event, ""))

    def give(self):
        self.count += 1
        name, by_form, account = self.someone(), self.random.random() < 0.3, f"account {self.count}"
        is_edit = self.asked and not self.asked.ended
        case = self.case if is_edit else Case(f"PAY-{self.count}")
        given = e.DetailsGiven(
            supplier_id="1",
            commitments={"account": account},
            at=self.now,
            by_supplier=by_form,
            entered_by=name * by_form,
        )
        card, actor = self.case.digest, SUPPLIER if by_form else self.actor(name)
        if self.send(c.GiveDetails("Birch Print", given), actor, by_form or name in PAYABLES, case):
            self.reached["an edit voids a call-back"] += bool(is_edit and self.asked.signers)
            self.case, self.asked = case, Asked(account, {name, *(self.asked.barred if is_edit else ())})
            self.old_card = (is_edit and card) or NO_CARD

    def run_workflow(self):
        case, asked = self.case, self.asked
        if not (asked.ended or asked.shown):
            asked.shown, asked.blocked = True, self.random.random() < 0.08
            asked.phone = self.random.choice([ON_FILE] * 12 + [""])
            findings = (BLOCK,) * asked.blocked
            checked = e.DetailsAssessed(
                **{"policy_version": "1", "facts": (), "findings": findings, "assessment": assessment_of(findings)},
                context=Context(today=self.now.date().isoformat(), groups=("payables",)),
                first=not self.history.accounts,
                phone=asked.phone,
                barred=(OWNER,),
                cooling_off_hours=48 if self.history.accounts else 0,
            )
            append(case, [checked, draft_of(checked)], self.now)
            append(case, [e.ReviewRequested(digest=case.content_digest)], self.now)
        elif not asked.ended and len(asked.signers) == 2:
            append(case, [record := make_account_record(case, self.now)], self.now)
            terms = record.model_dump(include={"payable_from", "first"})
            self.note(e.AccountRecorded(commitments=case.submission.commitments, request_id=case.id, **terms))
            self.cooling.append((self.now + WAIT * self.ever, asked.account))
            self.reached["a change" if self.ever else "a first account"] += 1
            asked.ended, self.ever = "recorded", True
            self.ripen()

    def attempt(self):
        """Who acts, on which card, and for whom they would sign, if for anyone."""
        asked, name = self.asked, self.someone()
        away = self.random.choice([None, None, self.someone()])
        away = None if away == name else away
        card = self.random.choice([self.case.content_digest] * 9 + [self.old_card])
        taken = {OWNER, *asked.barred}
        is_open = asked.shown and not asked.ended and len(asked.signers) < 2 and card != self.old_card
        holders = [each for each in (name, away) if each in PAYABLES] if is_open and not taken & {name, away} else []
        free = [each for each in holders if not any({name, each} & signed for signed in asked.signers)]
        return self.actor(name, away), card, {name, free[0]} if free else set(), holders

    def sign(self):
        asked, (actor, card, people, _) = self.asked, self.attempt()
        right = "" if asked.signers else ON_FILE
        called = self.random.choice([right] * 6 + ["", ON_FILE, "the number that came with the change"])
        allowed = people and not asked.blocked and asked.phone and called == right
        if self.send(c.Approve(card, called_commitment=called), actor, allowed):
            asked.signers.append(people)
            self.reached["a delegate signs"] += len(people) == 2

    def reject(self):
        actor, card, people, holders = self.attempt()
        if (people or not holders) and not self.asked.blocked and self.send(c.Reject(card, "No."), actor, people):
            self.asked.ended = "rejected"

    def withdraw(self):
        name = self.random.choice([each for each in (*PAYABLES, *OTHERS) if each not in self.asked.barred] or PAYABLES)
        allowed = name in PAYABLES and not self.asked.ended and len(self.asked.signers) < 2
        if self.send(c.Withdraw(), self.actor(name), allowed):
            self.asked.ended = "withdrawn"

    def stop(self):
        asked, name = self.asked, self.random.choice([None, self.someone()])
        allowed = name in (None, *PAYABLES) and asked.ended not in ("stopped", "rejected")
        if self.send(c.StopDetails(), self.actor(name) if name else SUPPLIER, allowed):
            if asked.ended == "recorded":
                self.note(e.AccountStopped(request_id=self.case.id, at=self.now))
                self.reached["a stop keeps the old account"] += bool(self.cooling and self.payable)
                self.cooling = [each for each in self.cooling if each[1] != asked.account]
                self.payable = None if self.payable == asked.account else self.payable
            asked.ended = "stopped"

    def misuse(self):
        """No command for a purchase touches it."""
        card, admin = self.case.content_digest, self.actor("ada")
        commands = [c.Amend(self.case.revision, {}), c.Submit({}), c.Ask(card, "Why?"), c.Distinguish(card, "No.")]
        commands += [c.Reassign("Away.", person=admin, step="2:approve:payables"), c.Cancel("No.")]
        self.send(self.random.choice(commands), self.actor(self.someone()), allowed=False)

    def erase(self):
        if self.asked.ended:
            self.note(e.DetailsErased(reason="They asked."))
            self.payable, self.cooling = None, []

    def wait(self):
        self.now += timedelta(hours=self.random.choice([1, 47, 48]))
        self.ripen()

    def ripen(self):
        while self.cooling and self.cooling[0][0] <= self.now:
            self.payable = self.cooling.pop(0)[1]

    def check(self):
        asked, record, in_force = self.asked, None, self.history.payable(self.now)
        with suppress(LedgerError):
            record = make_account_record(self.case, self.now)
        assert (record is not None) == (len(asked.signers) == 2 and not asked.ended)
        assert (self.case.finished, len(self.case.approvals)) == (bool(asked.ended), len(asked.signers))
        assert (in_force and in_force.account) == self.payable


def test_an_account_is_payable_only_as_the_model_allows():
    reached = Counter()
    run_state_machine_as_test(
        lambda: Paying(reached), settings=settings(max_examples=80, stateful_step_count=8, phases=[Phase.generate])
    )

    expected = [
        *("a first account", "a change", "an edit voids a call-back", "a delegate signs"),
        *("a stop keeps the old account", "Rejected", "Withdrawn", "own_details", "already_signed", "stale"),
        *("wrong_number", "needs_number", "no_number", "blocked", "not_for_details"),
    ]
    assert [name for name in expected if not reached[name]] == [], reached
