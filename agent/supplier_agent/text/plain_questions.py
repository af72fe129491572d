"""Recognises the questions that need no model: who approves an amount, and which supplier we have for a need."""

import re
from contextlib import suppress
from itertools import combinations

from supplier_agent.text.errors import InputError
from supplier_agent.text.prices import parse_price
from supplier_agent.text.sentences import names_a_price

_MAX_WORDS = 30
_WHO_APPROVES = re.compile(
    r"\bwho(?:se)?\b.*\b(?:approv|sign|decid|authori)|\b(?:need|require)s?\b.*\b(?:approv|director|sign)"
    r"|\bapprovals?\b.*\b(?:need|require)",
    re.IGNORECASE,
)
_CHANGES_THE_PRICE = re.compile(
    r"\d|\b(?:over|above|under|below|than|per|each|million|thousand|daily|(?:week|month|quarter)(?:s|ly)?|days?|hours?)\b",
    re.IGNORECASE,
)
# The rules are run on the price alone, so they would answer another question than one that names any of these.
_OTHER_FACTS = re.compile(r"\b(?:data|security|sanction\w*|renew\w*|existing)\b", re.IGNORECASE)
_BARE_AMOUNT = re.compile(r"\d{3,}(?: (?:an?|per) \w+)?")
_HAVE_ONE = re.compile(
    r"(?:do we (?:already )?(?:have|use)|have we (?:already )?got|is there|are there|which|what) (?:already )?"
    r"(?:an? |any )?(?:approved |existing )?(?P<kind>(?:[\w-]+ ){0,3}?)(?:tool|supplier|vendor|app|software|provider)s?"
    r"(?: already)?(?: do we (?:have|use))?(?: (?:for|to) (?P<need>.+))?",
    re.IGNORECASE,
)


def price_asked_about(question: str) -> str:
    """Finds the price in a question about who approves it. With any doubt about the price, it finds none."""
    words = [word.strip("?!,;:").rstrip(".") for word in question.split()]
    if len(words) > _MAX_WORDS or not _WHO_APPROVES.search(question) or _OTHER_FACTS.search(question):
        return ""
    for start, end in sorted(combinations(range(len(words) + 1), 2), key=lambda span: span[0] - span[1]):
        price, rest = " ".join(words[start:end]), " ".join(words[:start] + words[end:])
        is_bare = end == len(words) and _BARE_AMOUNT.fullmatch(price) and not words[start - 1].isupper()
        if (is_bare or names_a_price(f" {price}")) and not _CHANGES_THE_PRICE.search(rest):
            with suppress(InputError):
                parse_price(price)
                return price
    return ""


def need_asked_about(question: str) -> str:
    """Finds the X in "Do we have a tool for X?" or "Do we have an X tool?"."""
    found = _HAVE_ONE.fullmatch(" ".join(question.split()).rstrip("?.! "))
    if not found or re.search(r"(?i)\b(?:polic|rule|limit|process)", found["kind"]):
        return ""
    return f"{found['kind']}{found['need'] or ''}".strip()
