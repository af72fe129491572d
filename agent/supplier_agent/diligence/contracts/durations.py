"""Lengths of time as contracts write them: "ninety (90) calendar days", "3-year", "one further year"."""

import re
from dataclasses import dataclass

from supplier_agent.diligence.contracts.clauses import pattern
from supplier_agent.text.numbers import NUMBER_WORDS, spelt_number

_NUMBER = "|".join(sorted([*NUMBER_WORDS, "hundred"], key=len, reverse=True))
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 360}
_DURATION = pattern(rf"""
    (?: (?<![\w.,$/]) (?P<digits>[0-9]{{1,3}}(?:\.5)?) (?:(?:st|nd|rd|th)(?=\)?\sday\s(?:before|prior|preceding)))?
        (?:\s?[)\]] | \s?\([a-z\s-]{{3,40}}\))?
      | \b (?P<words>(?:{_NUMBER}) (?:[\s-](?:and\s)?(?:{_NUMBER})){{0,3}})
      | \b (?:an?|another) (?=\s) )
    [\s~-]{{0,3}}
    (?: (?:additional|further|(?:or\s)?more|calendar|consecutive|successive
         |full|clear|contract|business|working)[\s-] ){{0,2}}
    (?P<unit>day|week|month|year) s?\b
""")  # "ninety (90) calendar days"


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
