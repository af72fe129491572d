"""Find the lines that stand by themselves: headings, and the rows of tables."""

import re
from collections.abc import Iterator

from supplier_agent.diligence.contracts.tidying.options import Span

_SMALL = r"(?:a|an|and|as|at|by|for|from|in|of|on|or|the|to|under|with|&)"
_NUMBER = r"(?:\d{1,2}(?:\.\d{1,2}){0,2}\.?|[IVX]{1,5}\.)"
_MARKED = re.compile(r"^(?:#{1,6} [^\n]{1,200}|[^\n]{1,80}\n[=~^-]{3,})$", re.MULTILINE)  # "## Fees"
_TITLE = re.compile(
    rf"^(?=[^\n]{{3,64}}\n+[A-Z0-9(\"“*•])\**(?P<number>{_NUMBER} )?\**[A-Z][A-Za-z'’/-]+"
    rf"(?:[,;]? (?:[A-Z][A-Za-z'’/-]*|{_SMALL}|(?(number)[a-z-]+|\d\d?))){{0,5}}\**$",
    re.MULTILINE,
)  # "9. Governing Law"
_UNFINISHED = re.compile(
    rf"(?:\b(?:{_SMALL}|not|no|shall|will|be|is|this|any|its|such)|,)$", re.IGNORECASE
)  # "the laws of"
_A_STATEMENT = re.compile(r"\b(?:shall|will|be|is|are|not|event|liable|exceed|any)\b", re.IGNORECASE)  # "SHALL NOT"
_ROW = re.compile(r"^(?=[^\n|]{0,200}\|)[^\n]{1,400}$", re.MULTILINE)  # "Fee | $900"
_WRAPPED_CHARS = 60


def headings(text: str) -> list[Span]:
    return sorted({*(match.span() for match in _MARKED.finditer(text)), *_titles(text)})


def rows(text: str) -> list[Span]:
    """Finds the rows that are short enough to be one statement."""
    return [match.span() for match in _ROW.finditer(text)] if "|" in text else []


def _opens_capitals(text: str, end: int) -> bool:
    """Tells whether the next line goes on in capitals."""
    return text[end + 1 : end + 2] != "\n" and text[end + 1 : end + 16].isupper()


def _titles(text: str) -> Iterator[Span]:
    """Finds short lines in title case, unless they are a part of a sentence that was wrapped."""
    for match in _TITLE.finditer(text):
        before = text[max(0, match.start() - 2 * _WRAPPED_CHARS) : match.start()]
        above = before.rstrip().rpartition("\n")[2]
        if _UNFINISHED.search(match[0]) or _UNFINISHED.search(above[-8:]):
            continue
        in_capitals = match[0].isupper() and not match["number"]
        runs_on = above.isupper() and not above.endswith(".") and not before.endswith("\n\n")
        if in_capitals and (runs_on or _A_STATEMENT.search(match[0]) or _opens_capitals(text, match.end())):
            continue
        if match["number"] or len(above) < _WRAPPED_CHARS or above.endswith(".") or before.endswith("\n\n"):
            yield match.span()
