"""Cut a contract into sentences that know their page, judge their own negation and can quote themselves."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from supplier_agent.diligence.contracts.tidying.layout import headings, rows
from supplier_agent.diligence.contracts.tidying.options import chosen_options
from supplier_agent.diligence.contracts.tidying.words import Mended
from supplier_agent.domain.rules.findings import Term

QUOTE_LIMIT = 600
# No pattern ever sees more than this at once, which keeps the time linear in the length of the text.
CLAUSE_LIMIT = 2000

_BOUNDARY = re.compile(
    r"""
    [.?](?<!\b(?:No|Co|Mr|Ms|Dr|St).)(?<!\b(?:Inc|INC|Ltd|LTD|Sec|Art|etc).)(?<!\b(?:Corp|CORP).)(?<!\.[A-Za-z].)
    ["”’)*]{0,4}(?:</\w{1,9}>)?(?=\s)(?!\s{1,9}[a-z]+\ )        # A full stop, unless it ends an abbreviation.
    | \n(?=[ \t]{0,9}(?:[#|•]|[-*]\ ))                          # A heading, table row or bullet.
    | \n(?!Source:)(?=\*{0,2}[A-Z][\w\ /()-]{2,40}\*{0,2}(?::|\ \|))  # A label.
    """,
    re.VERBOSE,
)  # "It ends. Fees are due"
_MARKUP = re.compile(r"</?[a-z][^<>]{0,120}>|\*\*")  # "<b>Term</b>"
# A page's number, or the source line of a filing, can fall in the middle of a sentence.
_FOOTER = re.compile(
    r"\n(?:Source: .{1,150}/\d{4}|[ \t]{0,80}Page \d{1,3}(?: of \d{1,3})?|"
    r"(?<=\n\n)[ \t-]{0,80}\d{1,3}[ -]{0,3}(?=\n\n)) ?(?=\n)"
)  # "shall\nPage 2 of 9\nrenew"
_WORD = re.compile(r"\S+")  # "fees"
# "shall not renew"
_DENIAL = re.compile(r"\b(?:(?P<narrow>but not|cannot|can't|fails?)|no|not|neither|never|none|(?:wo|is|are)n't)\b")


def pattern(source: str) -> re.Pattern[str]:
    """Compiles a verbose pattern for lower-case text. Write `\\s` for a space."""
    return re.compile(source, re.VERBOSE)


def without_markup(text: str) -> str:
    return _MARKUP.sub("", text) if "<" in text or "**" in text else text


def folded(text: str) -> str:
    """Puts the text in lower case with plain apostrophes and hyphens. Every character keeps its place."""
    return text.replace("İ", "I").replace("’", "'").replace("‑", "-").replace("–", "-").lower()


@dataclass(frozen=True)
class Clause:
    source: str  # As in the file.
    offset: int  # In the contract's `text`.
    page_ends: Sequence[int]  # Counted like `source_offset`.
    written: str  # Tidied, without markup or footers, and with single spaces.
    text: str  # The same, folded: what patterns read.
    source_offset: int = 0  # In the file's own text.

    @cached_property
    def denials(self) -> list[re.Match[str]]:
        """Finds the words that negate, once for all patterns. A `narrow` one says nothing of who is liable."""
        return list(_DENIAL.finditer(self.text))

    def is_denied(self, start: int, end: int) -> bool:
        """Tells whether a word that negates stands in this part of `text`, or directly before it."""
        return any(denial.end() + 1 >= start and denial.start() < end for denial in self.denials)

    def affirmed(self, wording: re.Pattern[str], start: int = 0, end: int = CLAUSE_LIMIT) -> Iterator[re.Match[str]]:
        """Yields each match, unless the clause denies the words in its group `affirmed`."""
        while match := wording.search(self.text, start, end):
            denied = match.lastgroup == "affirmed" and self.is_denied(*match.span("affirmed"))
            start = match.start() + 1 if denied else match.end()
            if not denied:
                yield match

    def term(self, value: bool | int | float | str, at: int = 0) -> Term:
        """Quote the clause, or if it is too long, the part around position `at` of `text`."""
        words = list(_WORD.finditer(self.source))
        ends = list(accumulate(len(word[0]) + 1 for word in words))
        first = 0
        if ends[-1] - 1 > QUOTE_LIMIT:
            start = min(self._in_quote(at) - QUOTE_LIMIT // 2, ends[-1] - QUOTE_LIMIT)
            first = min(bisect_right(ends, start) + 1, len(words) - 1) if start > 0 else 0
        last = bisect_right(ends, (ends[first - 1] if first else 0) + QUOTE_LIMIT + 1)
        quote = " ".join(word[0] for word in words[first : max(last, first + 1)])[:QUOTE_LIMIT]
        page = bisect_right(self.page_ends, self.source_offset + words[first].start()) + 1
        return Term(value=value, quote=quote, page=page)

    def _in_quote(self, at: int) -> int:
        for markup in _MARKUP.finditer(" ".join(self.source.split())):
            if markup.start() <= at:
                at += len(markup[0])
        return at


class Phrases:
    """Finds phrases that follow one another in a clause. With `denied`, the first must follow a word that negates.

    One pattern with several gaps would try every combination of them. This reads the text once for each phrase.
    """

    def __init__(self, *phrases: str, gap: int, denied: bool = False) -> None:
        self._patterns = [pattern(rf"\b(?:{phrase})\b") for phrase in phrases]
        self._gap, self._denied = gap, denied

    def end_in(self, clause: Clause) -> int | None:
        """Returns where the last phrase ends, if each starts within the gap after the one before."""
        if self._denied:
            ends, later = [denial.end() for denial in clause.denials if not denial["narrow"]], self._patterns
        else:
            ends, later = [match.end() for match in clause.affirmed(self._patterns[0])], self._patterns[1:]
        for phrase in later:
            if ends:
                ends = [match.end() for match in clause.affirmed(phrase, ends[0]) if self._follows(ends, match.start())]
        return ends[0] if ends else None

    def _follows(self, ends: list[int], start: int) -> bool:
        return start - ends[bisect_right(ends, start) - 1] <= self._gap


class Contract:
    """The tidied text and its clauses. Quote through `clause`, which gives the file's own words."""

    def __init__(self, pages: Sequence[str]) -> None:
        self._source = "\n".join(pages)
        self._page_ends = list(accumulate(len(page) + 1 for page in pages))
        chosen, unanswered = chosen_options(self._source)
        self._mended = Mended(chosen)
        self.text = self._mended.text
        self._headings = headings(self.text)
        self.clauses = [clause for span in self._spans() if (clause := self.clause(*span)).text]
        self._all_clauses = "\n".join(clause.text for clause in self.clauses)
        self._clause_ends = list(accumulate(len(clause.text) + 1 for clause in self.clauses))
        # The options of a form with no tick at all. Its ticks may be drawn, so they are not known to be refused.
        self.unanswered = [self._clause(self._source[start:end], start, start, end) for start, end in unanswered]

    def clause(self, start: int, end: int) -> Clause:
        tidied = self.text[start:end]
        first, last = end - len(tidied.lstrip()), start + len(tidied.rstrip())
        return self._clause(tidied, start, self._mended.in_source(first), self._mended.in_source(last))

    def _clause(self, tidied: str, offset: int, first: int, last: int) -> Clause:
        written = " ".join(without_markup(_FOOTER.sub("\n", tidied)).split())
        return Clause(self._source[first:last], offset, self._page_ends, written, folded(written), first)

    def heading_over(self, clause: Clause) -> str:
        """Returns the nearest heading above the clause, folded, or nothing."""
        number = bisect_right(self._headings, (clause.offset, len(self.text)))
        return folded(self.text[slice(*self._headings[number - 1])]) if number else ""

    def mentioning(self, *words: str) -> Iterator[Clause]:
        numbers = set()
        for word in words:
            at = self._all_clauses.find(word)
            while at >= 0:
                number = bisect_right(self._clause_ends, at)
                numbers.add(number)
                at = self._all_clauses.find(word, self._clause_ends[number])
        return (self.clauses[number] for number in sorted(numbers))

    def _spans(self) -> Iterator[tuple[int, int]]:
        start = 0
        for end in self._ends():
            while end - start > CLAUSE_LIMIT:
                cut = self._cut(start + CLAUSE_LIMIT // 2, start + CLAUSE_LIMIT)
                yield start, cut
                start = cut
            yield start, end
            start = end

    def _ends(self) -> list[int]:
        """Lists where clauses end. A heading or a table's row is one clause, whatever full stops it holds."""
        ends = {boundary.end() for boundary in _BOUNDARY.finditer(self.text)}
        for start, end in (*self._headings, *rows(self.text)):
            ends.difference_update(range(start, end))
            ends.update((start, end))
        return sorted({*ends, len(self.text)})

    def _cut(self, earliest: int, latest: int) -> int:
        places = (self.text.rfind(mark, earliest, latest) for mark in (";", "\n", " "))
        return next((place + 1 for place in places if place >= 0), latest)
