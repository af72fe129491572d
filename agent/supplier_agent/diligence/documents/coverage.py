"""The limit that an insurance certificate gives for each occurrence, in its own currency."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from supplier_agent.diligence.contracts.candidates import LABELLED, PLAIN, Candidate
from supplier_agent.files.acord import BOX
from supplier_agent.files.pages import Pages
from supplier_agent.text.sums import Sum, dollar_in, figure, sums_in

_MAX_CUES = 100
_REACH = 60
_EACH = r"(?:each|ea\.?|per|any\sone|each\sand\severy)\s(?:and\severy\s)?(?:occurrence|claim|event|loss)"
_LIMIT = (
    r"limit\sof\s(?:indemnity|liability)|indemnity\slimit|sum\sinsured|"
    r"(?:liability|indemnity|coverage)(?:\slimit)?(?=\W{0,4}:)|^limit"
)
_CUE = re.compile(rf"(?im)(?P<each>\b{_EACH}(?:\slimit)?(?:\samount(?:\s\w\b)?)?\)?)|{_LIMIT}")
# What may stand between a sum and its cue, as in "$1m for each claim" and "Each occurrence | $ | 1,000,000".
_UP_TO_CUE = re.compile(r"(?i)[ *]{1,3}\(?(?:for\s|in\srespect\sof\s)?")
_GAP = re.compile(r"[\s:|*.]{0,6}")
_BARE = re.compile(r"[ :|*$]{1,8}(\d{1,3}(?:,\d{3}){1,3}|\d{5,10})(?:\.00)?(?=[ |*]*$)", re.MULTILINE)
_COVER = re.compile(
    r"(?P<general>(?:general|public)(?:\s?(?:and|&|/)\s?products?)?\sliab|\bc?gl\b(?!-))|"
    r"(?P<professional>professional\s(?:liab|indemn)|errors\s(?:and|&)\somissions|\be ?& ?o\b)|"
    r"umbrella|excess\s(?:liab|umb)|automobile|auto\sliab|workers['’]?\scomp|employers?['’]?s?\sliab|cyber|crime|pollution",
    re.IGNORECASE,
)
_NOT_A_LIMIT = re.compile(r"(?i)(?:deductible|retention|excess|premises|aggregate|premium)[^\d\n]{0,12}$")
_IN_ALL = re.compile(r"(?i) \(?(?:in the |annual |general )?aggregate")
# A form field's name, or a line that pairs a printed box with its label.
_IN_A_BOX = re.compile(rf"{BOX} |.{{0,40}}(?:Each Occurrence Limit Amount|Other Policy Coverage)")
_A_FORM = re.compile(r"ACORD|(?i:certificate of liability insurance)|Limit Amount")
# An insurer's licence, or a national form, says whose dollars are meant.
_HOME = re.compile(r"(?P<AUD>\bAFS ?L(?:icen[cs]e)?\b)|(?P<CAD>\bCSIO\b)")
_OTHER_POLICY = re.compile(r"Other Policy Coverage Code (\w): (.{1,60})")


class _Limit(NamedTuple):
    sum: Sum
    score: int
    start: int
    end: int


def coverage_candidates(pages: Pages) -> Iterator[Candidate]:
    """Yields the best-founded limits. General liability comes before professional, and a form's box before prose."""
    limits = list(_limits(pages.text))
    top = max((limit.score for limit in limits), default=0)
    best = [limit for limit in limits if limit.score == top]
    mixed = len({limit.sum.currency for limit in best}) > 1
    for limit in best:
        amount, currency = round(limit.sum.amount), limit.sum.currency
        values: dict[str, int | str] = {"coverage_usd": amount} if currency == "USD" and not mixed else {}
        values |= {"coverage": amount, "currency": currency} if currency else {"coverage": amount}
        for name, value in values.items():
            yield Candidate(name, pages.term(value, limit.start, limit.end), limit.score, conditional=mixed)


def dollar_amounts(quote: str, text: str) -> set[float]:
    """Read a quote's US dollar amounts. A bare $ counts unless the text names another dollar."""
    return {float(each.amount) for each in sums_in(quote, dollar_in(text)) if each.currency == "USD"}


def _limits(text: str) -> Iterator[_Limit]:
    dollar, is_form = _dollar(text), bool(_A_FORM.search(text))
    for cue in islice(_CUE.finditer(text), _MAX_CUES):
        found = _sum_beside(cue, dollar) or (_bare_figure(cue, dollar) if is_form and cue["each"] else None)
        found = found or _in_next_field(cue, dollar)
        if not found:
            continue
        start, end = min(found.start, cue.start()), max(found.end, cue.end())
        line = text.rfind("\n", 0, start) + 1
        cover = _cover(text, line, end)
        if cover and not _NOT_A_LIMIT.search(text[max(start - 30, 0) : start]):
            score = LABELLED if _IN_A_BOX.match(text, line) else PLAIN
            yield _Limit(found, score + 6 * (cover == "general") + 3 * bool(cue["each"]), start, end)


def _dollar(text: str) -> str:
    named, home = dollar_in(text), _HOME.search(text)
    return home.lastgroup or "" if home and named == "USD" else named


def _cover(text: str, line: int, end: int) -> str | None:
    """Names the kind of cover that was last spoken of. "Professional liability / cyber" is professional."""
    covers = list(_COVER.finditer(text, max(line - 600, end - 900, 0), end))
    if not covers:
        return None
    last = covers[-1]
    joined = len(covers) > 1 and re.fullmatch(r"\w{0,6} ?(?:/|&|and|incl\.?) ?", text[covers[-2].end() : last.start()])
    return covers[-2].lastgroup if joined and last[0].casefold() == "cyber" else last.lastgroup


def _sum_beside(cue: re.Match[str], dollar: str) -> Sum | None:
    text, offset = cue.string, max(cue.start() - _REACH, 0)
    near = sums_in(text[offset : cue.end() + _REACH].replace("|", " "), dollar)
    sums = [Sum(each.amount, each.currency, each.start + offset, each.end + offset) for each in near]
    after = next(
        (each for each in sums if each.start >= cue.end() and _GAP.fullmatch(text, cue.end(), each.start)), None
    )
    before = next(
        (each for each in sums if each.end < cue.start() and _UP_TO_CUE.fullmatch(text, each.end, cue.start())), None
    )
    if not cue["each"]:
        return None if after and _IN_ALL.match(text, after.end) else after
    if before and after and ("\n" in text[cue.end() : after.start] or _IN_ALL.match(text, after.end)):
        return before
    return after or before


def _bare_figure(cue: re.Match[str], dollar: str) -> Sum | None:
    """Reads a box of the form, which prints the dollar sign itself."""
    found = _BARE.match(cue.string, cue.end())
    return Sum(figure(found[1]), dollar, *found.span(1)) if found else None


def _in_next_field(cue: re.Match[str], dollar: str) -> Sum | None:
    """Reads a free row of the form, where one field says "Each claim" and another of its letter has the limit."""
    text = cue.string
    code = _OTHER_POLICY.search(text, max(cue.start() - _REACH, 0), cue.end())
    if not code or code.end() != cue.end():
        return None
    field = re.compile(rf"Other Policy Coverage Limit Amount {code[1]}: \$? ?(\d[\d,]{{4,14}})(?:\.00)?$", re.MULTILINE)
    found = field.search(text, cue.end(), cue.end() + 400)
    return Sum(figure(found[1]), dollar, *found.span(1)) if found else None
