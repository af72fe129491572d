"""Sums of money in running text, in any currency and notation."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from supplier_agent.text.currencies import code_of, current_codes, name_pattern

_SCALES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6, "million": 6, "bn": 9, "billion": 9}
_USUAL_CODES = "usd|eur|gbp|chf|cad|aud|nzd|sgd|hkd|jpy|cny|inr|sek|nok|dkk|pln|czk|huf|brl|mxn|zar|aed|ils|krw"
_ALSO_WORDS = {"ALL", "TOP", "TRY", "PEN", "CUP", "MAD", "SOS", "GEL", "BOB", "MOP", "SSP", "ERN", "AMD", "CVE"}
_ANY_DOLLAR = ("$", "dollar", "dollars")
_DOLLARS = {
    "CAD": r"canadian dollars?|cad|cdn|ca?\$",
    "AUD": r"australian dollars?|aud|au?\$",
    "SGD": r"singapore dollars?|sgd|sg\$",
    "HKD": r"hong kong dollars?|hkd|hk\$",
    "NZD": r"zealand dollars?|nzd|nz\$",
    "TWD": r"taiwan dollars?|twd|nt\$",
    "MXN": r"pesos|mxn",
    "USD": r"usd|u\.?s\.? ?dollars?|united states dollars?|us\$",
}
_NAMES_A_DOLLAR = re.compile(r"\b(?:" + "|".join(f"(?P<{c}>{words})" for c, words in _DOLLARS.items()) + r")(?![a-z])")
_DOLLAR_HINT = re.compile(r"dollar|cad|cdn|aud|sgd|hkd|nzd|twd|peso|mxn|usd|\$")
_FIGURE = r"[0-9]{1,3}(?:[,.'’][0-9]{2,3}){1,4}(?:[.,][0-9]{1,2})?|[0-9]{1,12}(?:[.,][0-9]{1,4})?"
_NUMBER = re.compile(rf"(?<![0-9])(?<![0-9][.,])(?:{_FIGURE})(?![0-9]|[.,][0-9])")
_SPACED = re.compile(r"[1-9][0-9]{0,2}(?:[ \xa0\u202f][0-9]{3}){1,3}(?:[.,][0-9]{2})?(?![0-9]|[.,][0-9])")
_SCALE = re.compile(rf"(?i)[.,][-–—]{{1,2}}|\s?({'|'.join(_SCALES)})\b")
_NUMBERED = re.compile(r"(?i)\b(?:year|phase|milestone|tier|stage|month|no\.?) $")
_REACH = 30


@dataclass(frozen=True)
class Sum:
    amount: Decimal
    currency: str  # An ISO code, or "" for a "$" that could be one of several.
    start: int
    end: int


def dollar_in(text: str) -> str:
    """Says which currency a bare "$" means in a document, or gives "" if it names several dollars."""
    text = text.lower()
    places = (hint.start() for hint in _DOLLAR_HINT.finditer(text))
    near = (found for at in places for found in _NAMES_A_DOLLAR.finditer(text, max(0, at - 15), at + 9))
    named = {found.lastgroup or "" for found in near if not text[found.end() : found.end() + 1].isalpha()} or {"USD"}
    return named.pop() if len(named) == 1 else ""


def sums_in(text: str, dollar: str = "USD") -> list[Sum]:
    """Lists each figure that has a currency beside it. The text may be in lower case."""
    found: list[Sum] = []
    if _marks()[2].search(text):
        for number in _NUMBER.finditer(text):
            taken = found[-1].end if found else 0
            if number.start() >= taken and (each := _sum_at(number, taken, dollar)):
                found.append(each)
    return found


def figure(written: str) -> Decimal:
    """Reads digits with any separators. Three digits after the last separator are thousands, as in prices."""
    parts = re.split(r"\D", written)
    is_fraction = len(parts) > 1 and (len(parts[-1]) != 3 or parts[0] == "0" or len(parts[0]) > 3)
    return Decimal(f"{''.join(parts[:-1])}.{parts[-1]}" if is_fraction else "".join(parts))


@cache
def _marks() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Gives the patterns of a currency before a figure, of one after it, and a quick test for either."""
    codes = "|".join(sorted(current_codes() - _ALSO_WORDS))
    code = rf"(?<![A-Za-z])(?:(?i:{_USUAL_CODES})|{codes})(?![A-Za-z])"
    sign = r"(?<![A-Za-z])(?i:u\.?s\.? ?|ca?|au?|nz|hk|sg?|nt|r|mx)\$|[$£€₹¥₩₪]"
    hint = rf"[$£€₹¥₩₪ł]|[A-Z]{{3}}|(?i:{_USUAL_CODES}|dollar|pound|sterling|franc|yen|yuan|rupee|kron|peso)"
    return (
        re.compile(rf"(?:({code})\s?[$£€]?|({sign}|\b(?i:euros?)))\s{{0,2}}\Z"),
        re.compile(rf"\s?\(?({code}|(?i:u\.s\. ?dollars?|united states dollars?|{name_pattern()}))"),
        re.compile(hint),
    )


def _sum_at(number: re.Match[str], taken: int, dollar: str) -> Sum | None:
    text, start = number.string, number.start()
    lead = max(taken, start - 9)
    before = _marks()[0].search(text, lead, start)
    if not before and text[start - 1 : start].isalpha():
        return None
    mark = before[1] or before[2] if before else ""
    spaced = _SPACED.match(text, start)
    if spaced and _is_grouped(spaced, mark):
        number = spaced
    amount, end = figure(number[0]), number.end()
    if scale := _SCALE.match(text, end):
        power = _SCALES.get((scale[1] or "").lower(), 0)
        is_decimal = power > 3 and re.fullmatch(r"\d+\.\d{3}", number[0])
        amount, end = (Decimal(number[0]) if is_decimal else amount) * 10**power, scale.end()
    after = _marks()[1].match(text, end)
    if after and mark in ("", "$") and _is_a_suffix(after) and not (mark and after[1] in "$£€"):
        mark, end = after[1], after.end()
    if not mark:
        return None
    return Sum(amount, _currency(mark, dollar), before.start() if before else start, end)


def _is_grouped(spaced: re.Match[str], mark: str) -> bool:
    """Tells "EUR 12 500" from a price and a quantity, as in "$12 500 $6,000"."""
    if re.search(r"[\xa0\u202f]| 0", spaced[0]) and mark:
        return True
    if not mark:
        return not _NUMBERED.search(spaced.string, max(0, spaced.start() - 12), spaced.start())
    follows = spaced.string[spaced.end() : spaced.end() + 6].lstrip()
    return _currency(mark, "USD") not in ("USD", "GBP") and not follows.startswith(mark)


def _is_a_suffix(after: re.Match[str]) -> bool:
    """Tells "50 € 100 €" from "5 € 50 € 250", by the last such mark nearby."""
    rest = after.string[after.end() : after.end() + 2 * _REACH]
    if not re.match(r" ?\d", rest):
        return True
    return rest[0] == " " and bool(re.match(rf"(?: [\d.,%]+ ?(?:{re.escape(after[1])})?)+?(?<![\d ,.%])(?! ?\d)", rest))


def _currency(mark: str, dollar: str) -> str:
    if mark.lower() in _ANY_DOLLAR:
        return dollar
    named = _NAMES_A_DOLLAR.match(mark.lower())
    return (named.lastgroup or "") if named else code_of(mark)
