"""The limit that an insurance certificate gives for each occurrence."""

import re
from collections.abc import Iterator
from itertools import islice

from supplier_agent.domain.rules.findings import Term
from supplier_agent.files.pages import Pages
from supplier_agent.text.numbers import figures

_MAX_LIMITS = 50
_NUMBER = r"\d(?:[\d,.]{0,18}\d)?(?: \d{3}\b){0,3}(?: ?(?:million|thousand|mm|m|k)\b)?"
_DOLLARS = rf"(?:(?:(?<![a-z])(?:us ?)?\$|\busd)[ |$]{{0,3}}{_NUMBER}|\b{_NUMBER} ?(?:usd|u\.?s\.? dollars)\b)"
_EACH = r"(?:each|per|any\sone|each\sand\severy)\s(?:occurrence|claim|event|loss)"
_LIMITS = (
    re.compile(
        rf"{_DOLLARS}[ *]{{1,3}}\(?(?:for\s|in\srespect\sof\s)?{_EACH}(?![ :|*]{{1,4}}(?:\$|usd))", re.IGNORECASE
    ),
    re.compile(rf"{_EACH}(?:\slimit)?(?:\samount\s\w)?\)?[\s:|*.]{{1,6}}{_DOLLARS}", re.IGNORECASE),
    re.compile(
        rf"(?:limit\sof\s(?:indemnity|liability)|indemnity\slimit|(?:liability|indemnity|coverage)(?:\slimit)?(?=\W*:)|^limit)"
        rf"[\s:|*]{{1,6}}{_DOLLARS}(?![\d,.]* ?(?:million|m)? \(?(?:in the |annual |general )?aggregate)",
        re.IGNORECASE | re.MULTILINE,
    ),
)
_COVER = re.compile(
    r"(?P<general>(?:general|public)(?:\s(?:and|&)\sproducts?)?\sliab|\bcgl\b)|"
    r"(?P<professional>professional\s(?:liab|indemn)|errors\s(?:and|&)\somissions|\be&o\b)|"
    r"umbrella|excess\s(?:liab|umb)|automobile|auto\sliab|workers['’]?\scomp|employers?['’]?s?\sliab|cyber|crime|pollution",
    re.IGNORECASE,
)
_NOT_A_LIMIT = re.compile(r"(?i)(?:deductible|retention|excess|premises|aggregate|premium)[^\d\n]{0,12}$")
_OTHER_DOLLARS = re.compile(r"\b(?:CAD|AUD|NZD|SGD|HKD)\b|(?i:(?:canadian|australian|zealand|singapore|kong) dollars)")


def coverage(pages: Pages) -> Term | None:
    """Find the limit. General liability comes before professional, and of two for one cover the lower counts."""
    for pattern_group in (_LIMITS[:2], _LIMITS[2:]):
        limits = [limit for pattern in pattern_group for limit in _limits(pattern, pages)]
        for wanted in ("general", "professional"):
            if terms := [term for cover, term in limits if cover == wanted]:
                return min(terms, key=lambda term: float(term.value))
    return None


def dollar_amounts(quote: str, text: str) -> set[float]:
    """Read a quote's US dollar amounts. A bare $ counts unless the text names another dollar."""
    amounts = re.findall(_DOLLARS, quote, re.IGNORECASE)
    if _OTHER_DOLLARS.search(text):
        amounts = [amount for amount in amounts if "u" in amount.casefold().replace("thousand", "")]
    return {float(max(figure.readings)) for amount in amounts for figure in figures(amount) if figure.readings}


def _limits(pattern: re.Pattern[str], pages: Pages) -> Iterator[tuple[str | None, Term]]:
    text = pages.text
    for found in islice(pattern.finditer(text), _MAX_LIMITS):
        covers = list(_COVER.finditer(text, max(found.start() - 600, 0), found.end()))
        if covers and not _NOT_A_LIMIT.search(text[max(found.start() - 30, 0) : found.start()]):
            for amount in dollar_amounts(found[0], text):
                yield covers[-1].lastgroup, pages.term(round(amount), *found.span())
