"""An order as its lines: a table's row, a label with its value, or a sentence however it was wrapped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from supplier_agent.diligence.contracts.clauses import Contract, folded, without_markup
from supplier_agent.domain.rules.findings import Term

_LIMIT = 700  # No pattern sees more than this at once.
_RULE = re.compile(r"[\s|:+=_-]+")  # "|---|---|"
_BULLET = re.compile(r"^(?:[-*•>]|#{1,6}) ")  # "- Fee"
# "of"
_RUNS_ON = re.compile(r"(?:\b(?:of|is|are|be|at|to|and|the|an?|on|from|until|per|by|for|pay|plus|with|than)|,)$")
# "$50"
_ONLY_A_VALUE = re.compile(r"(?:[A-Z]{2,3} ?)?[$£€]? ?\d[\d.,' ]*(?:€|[A-Z]{3})?(?: ?(?:per |/)[a-z /]{2,25})?")
_FULL_STOP = re.compile(
    r"\. (?=[A-Z][a-z ])(?<!\b(?:Inc|Ltd|exc|inc|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Oct|Nov|Dec|max|est)\. )"
    r"(?<!\b(?:Corp|excl|incl|Sept)\. )(?<!\b(?:No|no|Co|ex)\. )(?<!\.[A-Za-z]\. )(?<!^\d\. )(?<!approx\. )"
)  # "ends. Fees"
_DIGIT = re.compile(r"[0-9]")  # "1"
_SHORT = 200


@dataclass(frozen=True)
class Line:
    written: str  # Without markup, and with single spaces.
    text: str  # The same, folded.
    start: int  # Of the whole lines that it was cut from.
    end: int

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.written.strip("|").split("|")]

    def term(self, contract: Contract, value: int | float | str) -> Term:
        clause = contract.clause(self.start, self.end)
        return clause.term(value, max(0, clause.text.find(self.text[:40])) + len(self.text) // 2)


def lines_of(contract: Contract) -> list[Line]:
    """Leaves out long sentences with no figure, which say nothing of a price or a date."""
    lines = []
    for whole, start, end in _joined(contract.text):
        for sentence in [whole] if "|" in whole else _FULL_STOP.split(whole):
            if len(sentence) <= _SHORT or (len(sentence) <= _LIMIT and _DIGIT.search(sentence)):
                lines.append(Line(sentence, folded(sentence), start, end))
    return lines


def _joined(text: str) -> Iterator[tuple[str, int, int]]:
    parts: list[str] = []
    first, last, end = 0, 0, -1
    for source in text.split("\n"):
        start, end = end + 1, end + 1 + len(source)
        if not source or _RULE.fullmatch(source):
            continue
        line = " ".join(without_markup(source).split())
        if parts and not _continues(parts[-1], line, is_next=start == last + 1):
            yield " ".join(parts), first, last
            parts = []
        if line:
            first, last = first if parts else start, end
            parts.append(_BULLET.sub("", line))
    if parts:
        yield " ".join(parts), first, last


def _continues(before: str, line: str, *, is_next: bool) -> bool:
    if not line or "|" in before or "|" in line:
        return False
    if len(before) < 50 and not before[-1].isdigit() and not line.isdigit() and _ONLY_A_VALUE.fullmatch(line):
        return True
    is_in_lower_case = line[0].islower() and line.split()[0].islower()  # Unlike "eSignature".
    return is_next and (is_in_lower_case or _RUNS_ON.search(before[-8:]) is not None) and not _BULLET.match(line)
