"""Lengths of time as contracts write them: "ninety (90) calendar days", "3-year", "one further year"."""

import re
from dataclasses import dataclass

from supplier_agent.diligence.contracts.clauses import Clause, pattern
from supplier_agent.text.numbers import NUMBER_WORDS, spelt_number

_NUMBER = "|".join(sorted([*NUMBER_WORDS, "hundred"], key=len, reverse=True))
_SPELT = rf"(?:{_NUMBER})(?:[\s-](?:and\s)?(?:{_NUMBER})){{0,3}}"
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 360}
_DURATION = pattern(rf"""
    (?: (?:\b{_SPELT}\s?[(\[]\s?)? (?<![\w.,$/]) (?P<digits>[0-9]{{1,3}}(?:\.5)?)
        (?:(?:st|nd|rd|th)(?=\)?\sday\s(?:before|prior|preceding)))?
        (?:\s?[)\]] | \s?\([a-z\s-]{{3,40}}\))?
      | \b (?P<words>{_SPELT})
      | \b (?:an?|another) (?=\s) )
    [\s~-]{{0,3}}
    (?: (?:additional|further|(?:or\s)?more|calendar|consecutive|successive
         |full|clear|contract|business|working|whole)[\s-] ){{0,2}}
    (?P<unit>day|week|month|year) s?\b (?:\s\([0-9]{{1,3}}\))?
""")  # "ninety (90) calendar days"
_NEW_PART = pattern(r"""
    ; | \bprovided,?\s(?:that|however) | \b(?:however|whereas)\b | ,\s(?:but|except|while)\b
    | (?:,\s(?:and|or)|\sand)\s(?=(?:\w+\s){1,2}(?:may|can|will|shall|must|reserves?)\b) | ,\sand\s(?=if\b)
    | \b(?:and|or)\s\((?:[b-e]|ii|iii|iv)\)
""")  # ", and we may"
_REACH = 300


@dataclass(frozen=True)
class Duration:
    days: int
    start: int
    end: int

    @property
    def months(self) -> int | None:
        """Gives the length in months, or None unless that is a whole number."""
        if self.days % 365 == 0:
            return self.days // 365 * 12
        return self.days // 30 if self.days % 30 == 0 else None


def durations(text: str, start: int = 0) -> list[Duration]:
    return [
        Duration(days, match.start(), match.end())
        for match in _DURATION.finditer(text, start)
        if (days := round(_count(match) * _DAYS[match["unit"]]))
    ]


def _count(match: re.Match[str]) -> float:
    return float(match["digits"] or spelt_number(match["words"] or "one"))


@dataclass(frozen=True)
class Mention:
    """A length of time, with the words around it that say what it measures."""

    clause: Clause
    length: Duration
    lead: str  # The words before it.
    tail: str  # The words after it.
    part: str  # The part of the sentence that it stands in.
    part_lead: str  # That part, as far as the length, with its capitals.


def mentions(clause: Clause) -> list[Mention]:
    text, found = clause.text, []
    lengths = durations(text) if any(unit in text for unit in _DAYS) else []
    cuts = [match.span() for match in _NEW_PART.finditer(text)] if lengths else []
    for length in lengths:
        earliest, latest = max(0, length.start - _REACH), length.end + _REACH
        start = max([earliest, *(after for _, after in cuts if after <= length.start)])
        end = min([latest, *(before for before, _ in cuts if before >= length.end)])
        lead, tail = text[earliest : length.start], text[length.end : latest]
        found.append(Mention(clause, length, lead, tail, text[start:end], clause.written[start : length.start]))
    return found
