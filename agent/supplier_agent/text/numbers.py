"""The numbers in prose, however they are spelt."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
NUMBER_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9}
_SUFFIXES = _SCALES | {"k": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6, "b": 9, "bn": 9}
_FRACTIONS = {"half": Decimal("0.5"), "quarter": Decimal("0.25")}
_SCALE = "|".join(_SCALES)
_WORD = rf"(?:{'|'.join(NUMBER_WORDS)}|{_SCALE})\b"
_FIGURE = re.compile(
    r"(?:(?<=usd|eur|gbp|chf|cad|aud)|(?<!\w)(?<![a-z]{2}-))"
    r"(?P<digits>\d{1,3}(?:[ \xa0\u202f'’]\d{3}(?!\d)){1,5}(?:[.,]\d\d?(?!\d))?|\d{1,18}(?:[.,]\d{1,18}){0,6})"
    rf"(?:[\s-]?(?P<suffix>{'|'.join(_SUFFIXES)})\b)?"
    rf"|\b(?P<words>(?:(?:half|quarter)[\s-](?:of\s)?(?:a[\s-])?(?={_SCALE}))?{_WORD}"
    rf"(?:(?:[\s-]|(?:(?<=hundred)|(?<=thousand))\sand\s){_WORD}){{0,15}})",
    re.IGNORECASE,
)
# A rule may count in another unit than its policy: years as months or days, a percentage as a fraction.
_UNITS = {
    re.compile(rf"\)?[\s-]{{0,3}}(?:calendar\s)?(?:{unit})", re.IGNORECASE): factors
    for unit, factors in (
        (r"(?:years?|yrs?)\b", (12, 365)),
        (r"months?\b", (30,)),
        (r"weeks?\b", (7,)),
        (r"%|per\s?cent\b", (Decimal("0.01"),)),
    )
}
_ONE = re.compile(
    r"\b(?:than|within|over|to|every|exceeds?|exceeding|least|most|beyond|for|of)\sa\s(?=year|month|week)"
)
_STRUCK_OUT = re.compile(r"~~[^~]+~~")
_RANGE = re.compile(r"\s?(?:[-–—]|to|and)\s?[$€£]?[\d.]+\s?(k|m|thousand|million)\b", re.IGNORECASE)


class Figure(NamedTuple):
    text: str
    readings: frozenset[Decimal]  # 50.000 is fifty or fifty thousand; two years is also 24.
    before: str = ""  # What stands beside it, and may name a currency.
    after: str = ""


def figures(text: str) -> list[Figure]:
    result = []
    text = _ONE.sub(lambda found: f"{found[0][:-2]}one ", _STRUCK_OUT.sub(" ", text))
    for found in _FIGURE.finditer(text):
        readings = _digits(found) if found["digits"] else {spelt_number(found["words"])}
        for unit, factors in _UNITS.items():
            if unit.match(text, found.end()):
                readings |= {factor * reading for reading in readings for factor in factors}
        before, after = text[max(found.start() - 8, 0) : found.start()], text[found.end() : found.end() + 30]
        result.append(Figure(found[0], frozenset(readings), before, after))
    return result


def placed_figures(text: str) -> Iterator[tuple[int, int, Decimal]]:
    """Yields each figure's start, its end, and the highest number that it may mean."""
    for found in _FIGURE.finditer(text):
        if readings := _digits(found) if found["digits"] else {spelt_number(found["words"])}:
            yield found.start(), found.end(), max(readings)


def _digits(found: re.Match[str]) -> set[Decimal]:
    digits = re.sub(r"[^\d.,]", "", found["digits"])
    readings = {
        Decimal(digits.replace(mark, "").replace(",", "."))
        for mark, point in ((",", r"\.\d+"), (".", r",\d\d?"))
        if re.fullmatch(rf"\d+(?:(?:[{mark}]\d\d)*[{mark}]\d{{3}})*(?:{point})?", digits)
    }
    if found["suffix"]:
        return {reading.scaleb(_SUFFIXES[found["suffix"].casefold()]) for reading in readings}
    if shared := _RANGE.match(found.string, found.end()):  # The 25 in 25-100k.
        readings |= {reading.scaleb(_SUFFIXES[shared[1].casefold()]) for reading in readings}
    return readings


def spelt_number(text: str) -> Decimal:
    total = part = Decimal(0)
    for word in re.findall(r"\w+", text.casefold()):
        if word == "hundred":
            part = (part or Decimal(1)) * 100
        elif word in _SCALES:
            total, part = total + (part or Decimal(1)).scaleb(_SCALES[word]), Decimal(0)
        else:
            part += NUMBER_WORDS.get(word, 0) + _FRACTIONS.get(word, 0)
    return total + part


def show(number: Decimal) -> str:
    return f"{number.normalize():,f}"
