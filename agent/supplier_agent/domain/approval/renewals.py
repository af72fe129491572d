"""What runs out when, for an approval and for an imported supplier alike."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Entry, Noticed, NoticeKind, RenewalDeclined
from supplier_agent.domain.approval.imported import imported_id, imported_period, supplier_of, terms_in
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.period import Period, period_of, signed_terms
from supplier_agent.domain.form.fields import KIND, Field, has_kinds
from supplier_agent.domain.form.request import as_given
from supplier_agent.domain.form.term import ENDS, STARTS, TERM, term_by_dates
from supplier_agent.domain.rules.facts import SCREENING
from supplier_agent.domain.rules.required_documents import KINDS
from supplier_agent.text.dates import DAY
from supplier_agent.text.values import Value

NOTICE_DAYS = "renewal_notice_days"


@dataclass(frozen=True)
class Deadline:
    kind: NoticeKind
    on: str  # The last day.
    what: str


@dataclass(frozen=True)
class Agreement:
    id: str
    supplier: str
    owner: str
    parties: tuple[str, ...]
    period: Period
    notice_days: int | None
    given: Mapping[str, Value]  # As answers to the form.
    entries: Sequence[Entry]
    expiries: tuple[Deadline, ...] = ()
    one_off: bool = False

    @classmethod
    def of(cls, case: Case) -> "Agreement | None":
        if case.halted or case.cancelled or not case.record:
            return None
        signed = signed_terms(case)
        notices = [max(0, math.ceil(Decimal(f.value))) for f in (*case.facts, *signed) if f.name == NOTICE_DAYS]
        terms = (period_of(case), max(notices, default=None), case.given)
        expiries = tuple(dict.fromkeys(_expiries(case)))
        one_off = case.price.basis == "once"
        return cls(case.id, case.supplier_name, case.owner, case.parties, *terms, case.entries, expiries, one_off)

    @classmethod
    def imported(cls, line_id: str, entries: Sequence[Entry]) -> "Agreement | None":
        if (terms := terms_in(entries)) is None:
            return None
        answers = terms.model_dump(include={"annual_spend_usd", "spend", "purpose", "website", "tax_id", "country"})
        given = {"supplier_name": terms.name} | {name: value for name, value in answers.items() if value}
        given, owner = as_given(given, {}), terms.owner or ""
        line_id = imported_id(supplier_of(line_id))  # It may be typed in any letter case.
        period = Period() if terms.inactive else imported_period(terms, entries)  # A retired one has nothing to renew.
        return cls(line_id, terms.name, owner, (owner,), period, terms.notice_days, given, entries)

    def on(self, day: date) -> "Agreement":
        """Gives the agreement in the term that holds this day."""
        return replace(self, period=self.period.on(day))

    @property
    def ends_on(self) -> str:
        return self.period.ends_on

    @property
    def notice_by(self) -> str:
        """Gives the last day for notice or, with no known notice period, the day on which it ends."""
        last = date.fromisoformat(self.ends_on).toordinal() - (self.notice_days or 0)
        return date.fromordinal(max(1, last)).isoformat()

    @property
    def declined(self) -> bool:
        """Says whether this term is not to be renewed. A later import with another end date is another term."""
        return any(isinstance(e.event, RenewalDeclined) and e.event.ends_on == self.ends_on for e in self.entries)

    @property
    def deadlines(self) -> list[Deadline]:
        """Lists what runs out, soonest first. What lasts as long as the agreement needs no warning of its own."""
        if self.declined or not self.ends_on:
            return []
        end = Deadline("renewal", self.notice_by, "The last day to give notice" if self.notice_days else "The term")
        sooner = [deadline for deadline in self.expiries if deadline.on < self.ends_on]
        return sorted(sooner if self.one_off else [end, *sooner], key=lambda deadline: deadline.on)

    @property
    def untold(self) -> list[Deadline]:
        told = {entry.event.key for entry in self.entries if isinstance(entry.event, Noticed)}
        return [deadline for deadline in self.deadlines if self._key(deadline) not in told]

    def messages_of(self, deadline: Deadline) -> set[str]:
        """Gives the keys of the messages that warn of a deadline."""
        return {
            f"notice:{entry.seq}:{person}"
            for entry in self.entries
            if isinstance(entry.event, Noticed) and entry.event.key == self._key(deadline)
            for person in entry.event.people
        }

    def is_renewed_by(self, actor: Actor) -> bool:
        """Says whether this person may renew it, or decline to."""
        return "admins" in actor.groups or any(map(actor.is_, self.parties))

    def _key(self, deadline: Deadline) -> str:
        return f"{deadline.kind}:{deadline.on}:{deadline.what}:{self.owner.casefold()}"

    def in_words(self, deadline: Deadline, today: str) -> str:
        past = deadline.on < today
        if deadline.kind != "renewal":
            return f"{deadline.what} {'expired' if past else 'expires'} on {deadline.on}."
        ends = f"It {'renews itself after' if self.period.renews_months else 'ends on'} {self.ends_on}"
        if not self.notice_days:
            unknown = " No notice period is known, so check the contract." if self.notice_days is None else ""
            return f"{ends}.{unknown}"
        needs = f"{ends}, with {self.notice_days} days' notice."
        return f"{needs} {deadline.what} {'was' if past else 'is'} {deadline.on}."

    def warning(self, deadline: Deadline, today: str, owner: str | None, others: Sequence[str]) -> Noticed:
        """Words the warning of a deadline. `owner` is None if they cannot be reached, and then `others` get it."""
        text = f"{self.supplier}: {self.in_words(deadline, today)}"
        if owner is None:
            why = f"No message can reach its owner, {self.owner}" if self.owner else "It has no owner"
            text += f"\n{why}. A request with supersedes={self.id} renews it."
        people = (owner,) if owner else tuple(others)
        asks = bool(owner) and not self.one_off
        return Noticed(kind=deadline.kind, key=self._key(deadline), text=text, people=people, to_owner=asks)

    def decline(self) -> list[RenewalDeclined]:
        notice_by = None if self.notice_days is None else self.notice_by
        return [] if self.declined else [RenewalDeclined(ends_on=self.ends_on, notice_by=notice_by)]

    def prefilled(self, fields: Sequence[Field], person: str) -> dict[str, str]:
        """Fills the form for a renewal. What the requester vouches for, they must vouch for afresh."""
        kept = {f.name for f in fields if f.type != "yesno" and f.name != SCREENING} | {"confidential"}
        notice = {} if self.notice_days is None else {NOTICE_DAYS: self.notice_days}
        answers = {name: str(value) for name, value in {**self.given, **notice}.items() if name in kept}
        answers = {name: value for name, value in answers.items() if name not in (STARTS, ENDS, "needed_by")}
        if self.period.starts_on:
            answers[STARTS] = (date.fromisoformat(self.ends_on) + DAY).isoformat()
        if months := term_by_dates(self.given):
            answers[TERM] = str(months)
        if "confidential" in answers:
            answers["confidential"] = "yes" if self.given["confidential"] else "no"
        if answers.get("on_behalf_of", "").casefold() == person.casefold():
            del answers["on_behalf_of"]
        return answers | ({KIND.name: "renewal"} if has_kinds(fields) else {})


def _expiries(case: Case) -> Iterator[Deadline]:
    papers = [(r.kind, str(r.terms["expires"].value)) for r in case.readings if "expires" in r.terms]
    for paper, last in dict(sorted(papers)).items():  # Of several of a kind, the one that lasts longest.
        yield Deadline("certificate", last, f"The {KINDS[paper]}")
    for check in case.checks:
        ends = [check.confirmation.until] if check.confirmation else [s.decision.until for s in case.signed(check.step)]
        if until := min(filter(None, ends), default=None):
            kind: NoticeKind = "exception" if check.effect == "exception" else "confirmation"
            yield Deadline(kind, until, f"The {kind} “{check.name}”")
