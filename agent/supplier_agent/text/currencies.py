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


def names_currency(text: str, code: str) -> bool:
    """Say whether prose names this currency, by symbol, name or code."""
    marks = re.findall(rf"(?i:{name_pattern()})|(?<![A-Za-z])[A-Z]{{3}}(?![A-Za-z])", text)
    return any(code_of(mark) == code for mark in marks)


def decimals(code: str) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(code)
