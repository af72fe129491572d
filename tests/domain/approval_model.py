"""What is promised of approvals, restated without the domain's code."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

REQUESTER, BENEFICIARY = "rita", "ben"
FALLBACK, ESCALATION = "deputies", "executives"


class Step(NamedTuple):
    stage: int
    kind: str
    by: tuple


class Clause(NamedTuple):
    """A rule on annual spend, which is therefore the scope of a confirmation."""

    step: Step
    threshold: int = 0
    count: int = 1
    repeat: bool = False
    years: int | None = None  # The longest that a confirmation or an exception may last.


class Person(NamedTuple):
    name: str
    groups: frozenset = frozenset()


@dataclass(frozen=True)
class Attempt:
    """Someone at a door, in the groups that they hold at that moment, looking at some card."""

    who: Person
    standing_in_for: tuple = ()
    door: str = "slack"
    outsider: bool = False
    card: str | None = "current"  # Or "old", or None for no card at all.
    words: str = "Because."
    days: int | None = 30  # From today to the expiry that they give.
    kind: str | None = None  # The kind of step that their button names.


class Signed(NamedTuple):
    step: Step
    name: str
    holder: str  # Whose authority it was.
    until: date | None
    repeat: bool


@dataclass
class Model:
    clauses: list
    block_from: int
    needs_term: bool
    parties: set
    answers: dict
    resembles: bool
    today: date

    shown: bool = False
    cancelled: bool = False
    closed: str = ""  # The final status.
    blocked: bool = False
    missing_fact: bool = False
    required: dict = field(default_factory=dict)  # The clauses that ask for each step.
    added: set = field(default_factory=set)  # Of (step, group).
    signed: list = field(default_factory=list)
    question: tuple | None = None  # ("ask" or "return", who).
    confirmed: list = field(default_factory=list)  # Of (clause's number, spend, signatures).
    stand_ins: list = field(default_factory=list)  # Signatures of the fallback group, which outlive nothing.
    survivors: list = field(default_factory=list)  # Signatures on confirmations that outlived an amendment.
    has_contract: bool = False
    owners: list = field(default_factory=list)  # Those who owned it before an admin's change.
    assigned: list = field(default_factory=list)  # Of (step, name, the groups of which they must stay in one).
    law: str = "Ohio"  # As read, or as last corrected. No rule reads it, so there is never anything to agree to.

    @property
    def spend(self):
        return float(self.answers["annual_spend_usd"])

    def start_again(self):
        self.shown, self.question, self.assigned = False, None, []
        self.required, self.added, self.signed, self.survivors = {}, set(), [], []

    def show(self):
        self.shown = True
        self.blocked = self.spend >= self.block_from
        self.missing_fact = self.needs_term and "term_months" not in self.answers
        for number, clause in enumerate(self.clauses):
            if self.spend < clause.threshold:
                continue
            same = [signatures for *scope, signatures in self.confirmed if scope == [number, self.spend]]
            if valid := [signatures for signatures in same if all(s.until >= self.today for s in signatures)]:
                self.survivors += valid[0]
            else:
                self.required.setdefault(clause.step, {})[number] = clause
        if not any(step.kind == "approve" for step in self.required):
            last = Step(max((step.stage for step in self.required), default=1), "approve", ("directors",))
            self.required[last] = {None: Clause(last)}

    def signatures(self, step):
        return [signed for signed in self.signed if signed.step == step]

    def is_filled(self, step):
        return all(len(self.signatures(step)) >= clause.count for clause in self.required[step].values())

    def repeats(self, step):
        return all(clause.repeat for clause in self.required[step].values())

    @property
    def open_steps(self):
        left = sorted(step for step in self.required if not self.is_filled(step))
        return [step for step in left if step.stage == left[0].stage]

    def groups_for(self, step):
        own = () if self.assignees(step) and self.is_for_one(step) else step.by
        return {*own, *(group for other, group in self.added if other == step)}

    def is_for_one(self, step):
        return all(clause.count == 1 for clause in self.required[step].values())

    def assignees(self, step):
        return [name for other, name, _ in self.assigned if other == step]

    def holds(self, person, step):
        needed = [groups for other, name, groups in self.assigned if (other, name) == (step, person.name)]
        return person.groups & self.groups_for(step) or (needed and set().union(*needed) <= person.groups)

    @property
    def barred(self):
        return {*self.parties, *self.owners}

    @property
    def owner(self):
        return min(self.parties - {REQUESTER}, default=REQUESTER)

    def may_mend(self, attempt, own_too=False):
        """An admin corrects an approval or an open request, with a reason, and never their own."""
        state = self.closed == "APPROVED_AND_RECORDED" or not (self.closed or self.complete)
        neutral = own_too or attempt.who.name not in self.barred
        return state and neutral and "admins" in attempt.who.groups and attempt.words.strip() and not self.cancelled

    def may_reassign(self, attempt, step, person):
        waiting = not (self.closed or self.blocked) and step in self.required and not self.is_filled(step)
        if not (self.may_mend(attempt) and waiting) or person.name in {attempt.who.name, *self.barred}:
            return False
        anyone = step.kind == "approve" and "directors" not in step.by
        fits = anyone or person.groups & set(step.by)
        return fits and self.is_free(step, {person.name}) and set(self.assignees(step)) != {person.name}

    def reassign(self, step, name, group):
        if self.is_for_one(step):
            self.added = {each for each in self.added if each[0] != step}
            self.assigned = [each for each in self.assigned if each[0] != step]
        self.assigned.append((step, name, {group} - {""}))

    @property
    def complete(self):
        return self.shown and not self.open_steps

    @property
    def lapsed(self):
        return any(signed.until and signed.until < self.today for signed in self.signed + self.survivors)

    @property
    def status(self):
        if self.closed or not self.shown:
            return self.closed or "ASSESSING"
        return "BLOCKED" if self.blocked else "NEEDS_INFO" if self.missing_fact or self.question else "PENDING"

    def is_heard(self, attempt):
        return not (self.closed or self.complete or attempt.outsider)

    def is_party(self, attempt):
        return self.is_heard(attempt) and attempt.who.name in self.parties

    def seats(self, attempt):
        """Each (step, holder) in whose right this attempt could reject."""
        people = (attempt.who, *attempt.standing_in_for)
        informed = attempt.card == "current" or (attempt.card is None and attempt.door == "terminal")
        if not (self.is_heard(attempt) and informed) or any(person.name in self.barred for person in people):
            return set()
        return {(step, person) for step in self.open_steps for person in people if self.holds(person, step)}

    def seats_to_approve(self, attempt):
        if self.blocked or self.missing_fact or (self.question and self.question[1] != attempt.who.name):
            return set()
        return {
            (step, holder)
            for step, holder in self.seats(attempt)
            if attempt.kind in (None, step.kind) and self.is_free(step, {attempt.who.name, holder.name})
        }

    def is_free(self, step, names):
        """One person fills at most one step, unless either may be a repeat, and counts once within a step."""
        return not any(
            names & {signed.name, signed.holder}
            for signed in self.signed + [survivor for survivor in self.survivors if survivor.step != step]
            if signed.step == step or not (signed.repeat or self.repeats(step))
        )

    def longest(self, step):
        usual = 1 if step.kind == "confirm" else 100
        return self.today.replace(self.today.year + min(c.years or usual for c in self.required[step].values()))

    def has_terms(self, step, words, until):
        if step.kind == "exception" and not (words.strip() and until):
            return False
        return step.kind == "approve" or until is None or self.today <= until <= self.longest(step)

    def sign(self, step, name, holder, until, group):
        until = None if step.kind == "approve" else until or self.longest(step)
        self.signed.append(Signed(step, name, holder, until, self.repeats(step)))
        self.question = None
        self.stand_ins += [self.signed[-1]] if group == FALLBACK or group.startswith("assignee:") else []
        if (
            step.kind == "confirm"
            and self.is_filled(step)
            and not any(s in self.stand_ins for s in self.signatures(step))
        ):
            self.confirmed += [(number, self.spend, self.signatures(step)) for number in self.required[step]]

    def may_ask(self, attempt):
        return self.seats(attempt) and self.status == "PENDING" and attempt.words.strip()

    def may_answer(self, attempt):
        return self.is_party(attempt) and self.question and self.question[0] == "ask" and attempt.words.strip()

    def may_amend(self, attempt, answers):
        fixed = all(answers.get(name) == self.answers.get(name) for name in ("on_behalf_of", "confidential"))
        useful = answers != self.answers or self.status in ("BLOCKED", "NEEDS_INFO")
        return self.is_party(attempt) and attempt.card != "old" and fixed and useful

    def may_withdraw(self, attempt):
        return self.is_party(attempt) or (self.is_heard(attempt) and "admins" in attempt.who.groups)

    def may_distinguish(self, attempt):
        return self.seats(attempt) and self.resembles and attempt.words.strip()

    def may_correct(self, attempt, law):
        """On a blocked request a director or an admin needs no step."""
        informed = attempt.card == "current" or (attempt.card is None and attempt.door == "terminal")
        neutral = not any(person.name in self.barred for person in (attempt.who, *attempt.standing_in_for))
        overseer = self.shown and self.blocked and attempt.who.groups & {"directors", "admins"}
        entitled = self.seats(attempt) or (overseer and informed and neutral and self.is_heard(attempt))
        return entitled and self.has_contract and law != self.law and attempt.words.strip()

    def reroute(self, group):
        """Nobody comes to vouch for a fact just because time has passed."""
        for step in self.open_steps if self.status == "PENDING" else ():
            able = any(name not in self.barred and self.is_free(step, {name}) for name in self.assignees(step))
            staffed = able or self.groups_for(step) & set(step.by)
            if (group == FALLBACK and not able) or (group == ESCALATION and staffed and step.kind != "confirm"):
                self.added.add((step, group))
