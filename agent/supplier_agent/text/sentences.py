"""Tells a description of a purchase from a supplier's name, and from a question about policy."""

import re

_LONGEST_NAME = 8  # Words.
_PRICE = re.compile(
    r"[$£€¥₹] ?\d|\d ?[$£€¥₹]|\d ?(?:/|per |an? )(?:mo|y|q|ann)|\s\d[\d.]*k\b|\d,\d{3}\b"
    r"|\b(?:usd|gbp|eur) ?\d|\d ?(?:usd|gbp|eur|dollars|pounds|euros)\b",
    re.IGNORECASE,
)
# Names such as "Best Buy" and "Centre for Policy Studies" capitalise the words that matter.
_WISH = re.compile(
    r"\b(?:need|want|buy|renew|hire|sign|approved?|please|months?|years?)\b|\b(?:for|from|with) (?!the [A-Z])[a-z\d]"
    r"|^(?:Need|Renew|Please|Buying|Hiring|I|We'd|I'd|I’d) \S"
)
_ASKING = re.compile(r"\W*(?:who|whose|what|when|where|which|why|how|is|are|do|does|must|should)\b", re.IGNORECASE)
_BUYING = re.compile(
    r"\b(?:need|want|like to|buy(?:ing)?|get|add|renew|hir(?:e|ing)|sign|please|quot(?:e|ed|ation)|order form)\b",
    re.IGNORECASE,
)


def names_a_price(text: str) -> bool:
    return bool(_PRICE.search(text))


def is_sentence(text: str) -> bool:
    """Says whether the text is more than a supplier's name."""
    text = text.strip()
    if len(text.split()) < 2:
        return False
    return "\n" in text or len(text.split()) > _LONGEST_NAME or names_a_price(text) or bool(_WISH.search(text))


def may_be_a_purchase(text: str) -> bool:
    """Says whether a message names a price, and does not open as a question does."""
    return names_a_price(text) and not _ASKING.match(text)


def is_plainly_a_purchase(text: str) -> bool:
    """Says whether a message is a pasted quote or a wish to buy, with no question in it."""
    if not may_be_a_purchase(text):
        return False
    return "\n" in text.strip() or ("?" not in text and bool(_BUYING.search(text)))
