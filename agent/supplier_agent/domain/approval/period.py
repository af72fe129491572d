"""When an agreement runs: its first term, and those for which it renews itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import ContractSigned, Entry, RenewalDeclined
from supplier_agent.domain.form.fields import CONTRACT
from supplier_agent.domain.form.term import ENDS, STARTS, TERM
from supplier_agent.domain.rules.assessment import Fact
from supplier_agent.domain.rules.contracts import facts_in
from supplier_agent.domain.rules.facts import dated
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.text.dates import DAY, last_day_of, months_after, months_between

USUAL_RENEWAL_MONTHS = 12  # For a contract that renews itself and does not say for how long.


@dataclass(frozen=True)
class Period:
    starts_on: str = ""  # Empty if none was stated.
    ends_on: str = ""  # The last day of a term. Empty if none is known.
    renews_months: int = 0  # The length of each further term, if it renews itself.

    def on(self, day: date) -> Self:
        """Moves its end to that of the term which holds this day."""
        if not (self.renews_months and "" < self.ends_on < day.isoformat()):
            return self
        renewed = date.fromisoformat(self.ends_on) + DAY
        terms = -(-months_between(renewed, day + DAY) // self.renews_months)
        return replace(self, ends_on=last_day_of(renewed, terms * self.renews_months).isoformat())

    def until_declined(self, entries: Sequence[Entry]) -> Self:
        """Stops it at the end of a term that was marked not to renew."""
        for end in (entry.event.ends_on for entry in entries if isinstance(entry.event, RenewalDeclined)):
            if self.on(date.fromisoformat(end)).ends_on == end:
                return replace(self, ends_on=end, renews_months=0)
        return self


def first_term(facts: Sequence[Fact], book: Rulebook, approved_on: date) -> Period:
    """Gives an approval's period. Where its sources differ, the earlier day counts, so that no warning is late.

    But a contract binds for its whole term, so a shorter term in the form is set aside.
    """
    bound_for = min((int(fact.value) for fact in facts if fact.name == TERM and fact.place), default=0)
    if any(fact.name == TERM and int(fact.value) < bound_for for fact in facts):
        facts = [fact for fact in facts if fact.place or fact.name not in (TERM, ENDS)]
    days = dated(book, facts)
    start = min((str(fact.value) for fact in days if fact.name == STARTS), default="")
    if ends := [str(fact.value) for fact in days if fact.name == ENDS and str(fact.value) >= start]:
        return Period(start, min(ends))
    months = min((int(fact.value) for fact in facts if fact.name == TERM), default=book.approval_months)
    end = last_day_of(date.fromisoformat(start), months) if start else months_after(approved_on, months)
    return Period(start, end.isoformat())


def period_of(case: Case) -> Period:
    """Gives the recorded period, with how it renews. A signed copy has the last word on that."""
    if not case.record:
        return Period()
    period, signed = Period(case.record.starts_on, case.record.ends_on), signed_terms(case)

    def said(name: str) -> list[Fact]:
        return [fact for fact in signed if fact.name == name][-1:] or [f for f in case.facts if f.name == name]

    if case.price.basis == "once" or not any(fact.value is True for fact in said("auto_renews")):
        return period
    stated = [fact.value for fact in said("renewal_term_months") if isinstance(fact.value, int)]
    like_the_first = min([USUAL_RENEWAL_MONTHS, *(int(fact.value) for fact in said(TERM))])
    return replace(period, renews_months=min(stated, default=like_the_first)).until_declined(case.entries)


def signed_terms(case: Case) -> list[Fact]:
    """Lists the terms of the copies that were signed after the approval."""
    return [fact for copy in case.all_of(ContractSigned) for fact in facts_in(copy.reading, CONTRACT)]
