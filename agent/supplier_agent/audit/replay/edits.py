"""A change to rules.toml that is suggested, and never made."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from supplier_agent.domain.approval.events import Assessed
from supplier_agent.domain.form.fields import NUMERIC
from supplier_agent.domain.rules.rulebook import Rulebook

_NUMBER = r"-?\d+(?:\.\d+)?"
_BOUNDS = (
    re.compile(rf"(?P<fact>[a-z]\w*)\s*(?P<sign>[<>])=?\s*(?P<number>{_NUMBER})(?![\w.])"),
    re.compile(rf"(?<![\w.])(?P<number>{_NUMBER})\s*(?P<sign>[<>])=?\s*(?P<fact>[a-z]\w*)"),
)


class Edit(NamedTuple):
    rule: int | None  # Counted from 1. None: the table [reminders].
    key: str | None  # None: remove the rule.
    old: str | float | None = None
    new: str | float | None = None


def edited(book: Rulebook, edits: Sequence[Edit]) -> Rulebook:
    rules, reminders = dict(enumerate(book.rules, 1)), book.reminders
    for number, key, _, new in edits:
        if number is None:
            reminders = reminders.model_copy(update={str(key): new})
        elif key is None:
            del rules[number]
        else:
            rules[number] = rules[number].model_copy(update={key: new})
    return book.model_copy(update={"rules": tuple(rules.values()), "reminders": reminders})


class Bound(NamedTuple):
    """A comparison of a fact with a number, within a rule's condition."""

    rule: int
    when: str
    span: tuple[int, int]
    fact: str
    direction: int  # 1: it holds above the number. -1: below.
    number: Decimal
    stored_as: str  # The fact's name in an assessment.

    def reach(self, assessed: Assessed) -> Decimal | None:
        """Measure how far beyond the number a request was. Of several sources the farthest counts, as at the gate."""
        values = [str(fact.value) for fact in assessed.facts if fact.name == self.stored_as]
        reaches = [(Decimal(value) - self.number) * self.direction for value in values if re.fullmatch(_NUMBER, value)]
        return max((reach for reach in reaches if reach >= 0), default=None)

    def moved(self, reach: Decimal) -> Edit:
        """Move the bound so that it holds only farther out than `reach`."""
        number = (self.number + reach * self.direction).normalize()
        comparison = f"{self.fact} {'>' if self.direction > 0 else '<'} {number:f}"
        return Edit(self.rule, "when", self.when, self.when[: self.span[0]] + comparison + self.when[self.span[1] :])


def bounds_of(book: Rulebook, rule: int) -> Iterator[Bound]:
    """Find the comparisons with a number that stand alone, and so not the end of `a * b > 5`."""
    when, numeric = book.rules[rule - 1].when, {fact.name for fact in book.facts if fact.type in NUMERIC}
    for pattern, side in zip(_BOUNDS, (1, -1), strict=True):
        for found in pattern.finditer(when):
            neighbours = when[: found.start()].rstrip()[-1:] + when[found.end() :].lstrip()[:1]
            if found["fact"] in numeric and not set(neighbours) & set("+-*/%"):
                direction = side if found["sign"] == ">" else -side
                stored_as = book.twins.get(found["fact"], found["fact"])
                yield Bound(rule, when, found.span(), found["fact"], direction, Decimal(found["number"]), stored_as)
