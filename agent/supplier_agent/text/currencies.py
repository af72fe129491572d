"""Currencies as people name them. Names, symbols and decimals come from Babel, which is loaded when first needed."""

import re
from functools import cache

DOLLAR_SIGNS = ("$", "DOLLAR", "DOLLARS", "BUCKS")  # US dollars, unless another currency is named too.
_EVERYDAY_NAMES = {
    "POUND": "GBP", "POUNDS": "GBP", "POUNDS STERLING": "GBP", "STERLING": "GBP", "QUID": "GBP", "YEN": "JPY",
    "YUAN": "CNY", "RMB": "CNY", "ZŁ": "PLN", "US$": "USD", "US $": "USD", "SG$": "SGD",
    "S$": "SGD", "AU$": "AUD", "C$": "CAD",
}  # fmt: skip


@cache
def current_codes() -> frozenset[str]:
    """List the ISO codes of the currencies that are legal tender somewhere."""
    from babel.core import get_global

    uses = (use for territory in get_global("territory_currencies").values() for use in territory)
    return frozenset(code for code, _, until, is_tender in uses if is_tender and until is None)


@cache
def _names() -> dict[str, str]:
    from babel.numbers import get_currency_name, get_currency_symbol

    names = {}
    for code in sorted(current_codes()):
        for name in (get_currency_symbol(code, "en"), *(get_currency_name(code, count, "en") for count in (1, 2))):
            if name != code:
                names[name.upper()] = code
    return names | _EVERYDAY_NAMES | dict.fromkeys(DOLLAR_SIGNS, "USD")


@cache
def name_pattern() -> str:
    """Give a pattern, for use without regard to case, that fits any currency's symbol or name, but not its code."""
    names = sorted(_names(), key=len, reverse=True)
    signs = "|".join(re.escape(name) for name in names if not name[-1].isalpha())
    words = "|".join(re.escape(name) for name in names if name[-1].isalpha())
    return rf"(?:(?<![a-z])(?:{signs}|(?:{words})(?![a-z]))|[$£€₹¥])"


def code_of(mark: str) -> str:
    """Give the ISO code for a symbol, a name or a code."""
    return _names().get(mark.upper(), mark.upper())


def mark_beside(before: str, after: str) -> str:
    """Find the symbol, name or code of a currency that stands right before a figure, or right after it."""
    mark = rf"((?i:{name_pattern()})|(?<![A-Za-z])[A-Z]{{3}}(?![A-Za-z]))"
    found = (re.search(rf"{mark}\s?\Z", before), re.match(rf"\s?{mark}(?!\s?\d)", after))
    marks = [each[1] for each in found if each and code_of(each[1]) in current_codes()]
    return min(marks, key=lambda each: each.upper() in DOLLAR_SIGNS, default="")


def decimals(code: str) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(code)
