"""The check on an answer: each claim must rest on words that its passage really holds."""

import re
from collections.abc import Mapping
from decimal import Decimal

from pydantic import BaseModel, Field

from supplier_agent.domain.rules.passage import MAX_PASSAGE_CHARS, Passage
from supplier_agent.text.numbers import figures
from supplier_agent.text.redaction import redact
from supplier_agent.text.values import Frozen

MAX_CLAIMS = 6
MAX_CLAIM_CHARS = 450
_MIN_QUOTE_WORDS = 3
_MIN_UNSPACED_CHARS = 10  # For scripts that put no spaces between words.
_TYPOGRAPHY = str.maketrans("‘’“”–—‑", "''\"\"---")
_PIECE = re.compile(r"(\[(?:email|phone|card|iban|account|secret)\])|([\s*`]+)|(.)", re.DOTALL)
_LINK = re.compile(r"(?:://|www\.)\S*\w|[\w.+-]+@[\w.-]*\w")
_SIGNS = {"€": "EUR", "£": "GBP"}
_CURRENCY = re.compile(r"[€£¥₹]|\b(?:EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY)\b")
_ONE = re.compile(r"(?i)(?<!ty[ -])\b(?:(?:no|any|this|that|the|which|each) one|one(?= of\b| that\b|[.,;]))\b")


class Claim(BaseModel):
    policy_id: str = Field(description="The id of the passage that supports the claim.")
    quote: str = Field(description="The supporting words, copied exactly from that passage's text, with no gaps.")
    text: str = Field(description="One plain sentence of the answer.")


class Findings(BaseModel):
    has_answer: bool
    claims: list[Claim]


class Quote(Frozen):
    policy_id: str
    title: str
    file: str
    quote: str


class Unsupported(Exception):
    """The message ends the sentence "The answer was discarded because it …"."""


def supporting_quotes(claims: list[Claim], sources: Mapping[str, Passage]) -> tuple[Quote, ...]:
    """Find the passages' own words for every claim. One bad claim fails all, since the rest may depend on it."""
    if not claims or not all(claim.text.strip() for claim in claims):
        raise Unsupported("gave no claim with a quote")
    if len(claims) > MAX_CLAIMS or any(len(claim.text) > MAX_CLAIM_CHARS for claim in claims):
        raise Unsupported("was too long")
    return tuple(dict.fromkeys(_quote_for(claim, sources) for claim in claims))


def _quote_for(claim: Claim, sources: Mapping[str, Passage]) -> Quote:
    passage = sources.get(claim.policy_id)
    if passage is None:
        raise Unsupported("cited a passage that was not retrieved")
    quote = locate(claim.quote.strip(), passage.text)
    if quote is None:
        raise Unsupported(f"gave a quote that is not in {passage.policy_id}")
    long_enough = len(quote.split()) >= _MIN_QUOTE_WORDS or (not quote.isascii() and len(quote) >= _MIN_UNSPACED_CHARS)
    if not long_enough and quote != passage.text.strip():
        raise Unsupported("gave a quote too short to support anything")
    words = _ONE.sub("", claim.text)
    for name in sorted((*sources, passage.title), key=len, reverse=True):  # The digits of a name are no figure.
        if name in words and re.search(r"[^\W\d]", name):
            words = re.sub(rf"{re.escape(name)}(?![.,]?\d)", " ", words)
    # A quote may begin or end inside struck-out text, so a figure must also stand in the passage as a whole.
    quoted = _readings(quote) & _readings(passage.text)
    if any(not figure.readings & quoted for figure in figures(words)) or _currencies(words) - _currencies(passage.text):
        raise Unsupported(f"stated a figure that is not in its quote from {passage.policy_id}")
    if not set(_LINK.findall(claim.text)) <= set(_LINK.findall(passage.text)):
        raise Unsupported(f"gave an address that is not in {passage.policy_id}")
    return Quote(policy_id=passage.policy_id, title=passage.title, file=passage.file, quote=quote)


def _readings(text: str) -> set[Decimal]:
    return {reading for figure in figures(text) for reading in figure.readings}


def _currencies(text: str) -> set[str]:
    return {_SIGNS.get(mark, mark) for mark in _CURRENCY.findall(text)}


def locate(quote: str, text: str) -> str | None:
    """Find a quote, even a redacted one, in the original text. Case, spacing, emphasis and typography may differ."""
    quote = quote.translate(_TYPOGRAPHY).strip("*` ")
    if not quote or len(quote) > 2 * MAX_PASSAGE_CHARS:
        return None
    plain = text.translate(_TYPOGRAPHY)
    if found := _pattern(quote, restore=False).search(plain):
        return text[found.start() : found.end()]
    shown = _pattern(quote, restore=False).search(redact(text).translate(_TYPOGRAPHY))
    if shown is None:
        return None
    found = _pattern(quote, restore=True).search(plain)
    return text[found.start() : found.end()] if found else shown[0]


def _pattern(quote: str, *, restore: bool) -> re.Pattern[str]:
    """Match the quote by whole words and numbers, so "5,000" is not found in "25,000", nor "50" in "50,000"."""
    pieces = []
    for placeholder, gap, character in _PIECE.findall(quote):
        if placeholder and restore:
            pieces.append(r"(?:\S*@\S*\w|[+(]{0,2}[A-Z]{0,2}\d[\dA-Z ().-]{5,40}(?<=\d)|\S+)")
        elif gap:
            pieces.append(r"[\s*`]++" if gap.strip("*`") else "[*`]*+")
        else:
            markup = "[*`]*+" if pieces and not character.isalnum() else ""
            pieces.append(markup + re.escape(placeholder or character))
    start = r"(?<![a-z\d])(?<!\d[.,])" if quote[0].isalnum() else ""
    end = r"(?![a-z\d]|(?<=\d)[.,]\d|'t\b)" if quote[-1].isalnum() else ""
    return re.compile(start + "".join(pieces) + end, re.IGNORECASE)
