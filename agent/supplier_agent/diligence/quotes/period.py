"""The term and the start that a sentence or a quote states."""

import re
from contextlib import suppress
from datetime import date

from supplier_agent.text.dates import parse_date
from supplier_agent.text.errors import InputError
from supplier_agent.text.prices import in_figures, months_in
from supplier_agent.text.values import the_only

_LENGTH = re.compile(r"(?i)(?<![\w.,/–-])(?P<count>\d{1,3}(?:\.5)?)[ -]?(?P<unit>years?|yrs?|months?|mths?)\b")
_LEADS_TO_TERM = re.compile(  # "for another ", "Minimum term: "
    r"(?i)(?:\b(?:for|over)(?: another| a further| the next)?"
    r"|\b(?:term|duration|length|(?:contract|subscription) period)(?: is| of)?[:|* ]*) $"
)
_NAMES_A_TERM = re.compile(  # " video project"
    r"(?i)(?: [a-z]+)? (?:contract|deal|agreement|term|commitment|subscription|licen[cs]e"
    r"|project|pilot|trial|engagement|lease|retainer)\b"
)
_ANOTHER_LENGTH_BEFORE = re.compile(  # "we have used them for "
    r"(?i)\b(?:notice|valid|warranty|guarantee\w*|renewal|renews|been|used|had|known|kept|keeps?|stored|retain\w*|free"
    r"|payments?|fixed|held|current|old|previous)\b[^,.;\n]*$|\d ?(?:or|to|and|[-–]) $"
)
_ANOTHER_LENGTH_AFTER = re.compile(
    r"(?i)['’]?(?: [a-z]+)? (?:notice|free|ago|now|warranty|already|or|then)\b|(?: and)? \d+ months"
)
_START = re.compile(
    r"(?i)\b(?:start(?:s|ing)?|begin(?:s|ning)?|commenc\w+)(?: date)?(?: on| from)?[:|* ]+(?:the )?"
    r"(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|\d\d?(?:st|nd|rd|th)? (?:of )?[a-z]{3,9},? \d{4}"
    r"|[a-z]{3,9} \d\d?(?:st|nd|rd|th)?,? \d{4})"
)


def term_in(text: str) -> int | None:
    """Find the contract's length in months, if the text gives exactly one."""
    text = in_figures(re.sub(r"[ \t]+", " ", text))
    lengths = {months_in(found["count"], found["unit"]) for found in _LENGTH.finditer(text) if _is_term(found)}
    return the_only(lengths)


def _is_term(length: re.Match[str]) -> bool:
    before = length.string[max(0, length.start() - 60) : length.start()]
    after = length.string[length.end() : length.end() + 60]
    if _ANOTHER_LENGTH_BEFORE.search(before) or _ANOTHER_LENGTH_AFTER.match(after):
        return False
    stands_alone = re.search(r"[,;.–—-] $", before) and re.match(r"[,;.\n]|$| (?:start|from|min)", after)
    return bool(stands_alone or _LEADS_TO_TERM.search(before) or _NAMES_A_TERM.match(after))


def start_in(text: str) -> date | None:
    days = {day_of(written) for written in _START.findall(text)}
    return the_only(days)


def day_of(written: str) -> date | None:
    with suppress(InputError):
        return parse_date(written)
    return None
