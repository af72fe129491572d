"""The currency that a cell, a header or a number format names."""

import re
from functools import cache

from supplier_agent.text.money import CURRENCY_SIGNS

_SIGNS = CURRENCY_SIGNS | {
    "$": "USD", "US$": "USD", "STERLING": "GBP", "ZŁ": "PLN", "KČ": "CZK", "₩": "KRW", "₺": "TRY", "₪": "ILS",
    "₽": "RUB", "₱": "PHP", "฿": "THB", "₦": "NGN", "₫": "VND", "₴": "UAH",
}  # fmt: skip
DOLLARS = frozenset({"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP"})  # Written with $.
SHARED_SIGNS = {"¥": ("JPY", "CNY"), "KR": ("SEK", "NOK", "DKK", "ISK"), "FR": ("CHF", "XOF", "XAF")}
# Â£ is a pound sign that was once read in the wrong encoding, and U+FFFD one that was lost.
_MARK = re.compile(
    r"Â?£|[€₹¥₩₺₪₽₱฿₦₫₴\ufffd]|[A-Z]{0,2}\$|(?<![A-Z])(?:STERLING|EUROS?|[A-Z]{3}|[KF]R\.?|ZŁ|KČ)(?![A-Z])"
)


@cache
def currency_codes() -> frozenset[str]:
    import pycountry

    return frozenset(currency.alpha_3 for currency in pycountry.currencies)


def currency_in(text: str) -> str | None:
    """Return the currency that a cell or a header names. `$` is the US dollar unless more is said."""
    marks = sorted(_MARK.findall(text.upper()), key=lambda mark: mark == "$")
    codes = (_SIGNS.get(mark.removeprefix("Â"), mark) for mark in marks)
    # ALL and TOP are currencies, but `all` and `Top` are words.
    return next((c for c in codes if c in _SIGNS.values() or (c in text and c in currency_codes())), None)


def shared_sign_in(text: str) -> str:
    """Return the sign in the text that several currencies share, such as ¥, or else ""."""
    marks = (mark.rstrip(".") for mark in _MARK.findall(text.upper()))
    return next((mark for mark in marks if mark in SHARED_SIGNS), "")


def marks_in(text: str) -> str:
    """Keep only the currency signs and codes of a text."""
    return "".join(mark for mark in _MARK.findall(text.upper()) if not _is_word(mark))


def without_marks(text: str) -> str:
    return _MARK.sub(lambda mark: mark[0] if _is_word(mark[0]) else "", text.upper())


def _is_word(mark: str) -> bool:
    return mark.isalpha() and mark not in _SIGNS and mark not in SHARED_SIGNS and mark not in currency_codes()
