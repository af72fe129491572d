"""Prices as people state them. Every word must be understood, or the price is a question."""

import re
import string
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from supplier_agent.text.currencies import DOLLAR_SIGNS, code_of, current_codes, name_pattern
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import parse_amount, write_amount
from supplier_agent.text.numbers import NUMBER_WORDS, spelt_number

Basis = Literal["once", "month", "quarter", "year", "term"]
BASIS_WORDS: dict[Basis, str] = {
    "once": "once", "month": "a month", "quarter": "a quarter", "year": "a year", "term": "in total",
}  # fmt: skip

_MAX_LENGTH = 160
_EXAMPLE = "Write it like 75000, 5k a month, 8k once or 90k over 3 years."
_FREE = r"free(?: of charge| tier| plan| trial)?|no (?:cost|charge|fee)|nothing|nil|zero(?: cost)?"
_NUMBER_WORD = rf"(?:{'|'.join(NUMBER_WORDS)})"
_SCALE = "(?:hundred|thousand|million)"
_SPELT = (
    rf"\b(?:{_NUMBER_WORD}|a(?= {_SCALE}))"
    rf"(?:(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and )(?:{_NUMBER_WORD}|{_SCALE}))*\b"
)

_TAX = r"(?:vat|gst|hst|(?:sales )?tax(?:es)?)"
_PERCENT = r"\d\d?(?:\.\d\d?)? ?%"
_TAX_AT_RATE = rf"(?:{_PERCENT} )?{_TAX}\b(?: (?:at |@ ?|of )?\(?{_PERCENT}\)?)?"
_WITHOUT_TAX = (
    rf"(?:\+ ?|(?<![a-z])(?:plus|ex|exc|excl|excluding|exclusive of|before|net of|pre|without|no)\.?[ -])"
    rf"(?:applicable )?{_TAX_AT_RATE}|\b{_TAX} (?:excluded|exempt|extra)\b|\bnet\b(?! ?\d\d\b)"
)
_WITH_TAX = (
    rf"(?<![a-z])(?:inc|incl|including|inclusive of|with)\.? {_TAX_AT_RATE}"
    rf"|{_TAX_AT_RATE} (?:included|inclusive)\b|\bgross\b"
)

_PER = r"(?:/ ?|(?<![a-z])(?:per|an?|each|every) )"
_BASES: dict[Basis, str] = {
    "quarter": rf"{_PER}(?:quarter|qtr|q)\b|\bquarterly\b|\bevery 3 months\b",
    "year": rf"{_PER}(?:year|yr|y|annum)\b|(?<![a-z])(?:annual(?:ly)?|yearly|every 12 months|p[./]?a\b\.?)(?![a-z])",
    "month": rf"{_PER}(?:(?:calendar )?month|mth|mon?|m)\b|(?<![a-z])(?:monthly|pcm|p[./]?m\b\.?)(?![a-z])",
    "once": r"\b(?:once(?:[ -]off| only)?|1[ -]?(?:off|time))\b",
    "term": r"\b(?:(?:in )?total(?: contract value)?|altogether|tcv"
    r"|(?:for|over) the (?:whole |full |entire )?(?:term|contract|project))\b",
}
_BILLING = r"\b(?:billed|paid|invoiced|payable) (?:annually|yearly|quarterly|monthly)(?: in (?:advance|arrears))?\b"
_PREPAID = r"\b(?:pre-?paid|(?:paid )?(?:up[ -]?front|in advance))\b"
_TERM = (
    r"(?P<link>\b(?:over|for|across|covering|on) (?:an? )?|(?<![a-z])[x×*] ?|(?<![\d.,]))"
    r"(?P<count>\d{1,3}(?:\.5)?)[ -]?(?P<unit>years?|yrs?|months?|mths?|mos?)\b"
    r"(?: (?:contract|term|deal|commitment|minimum|subscription|licen[cs]e|agreement|project))*"
)

_UNIT = r"(?P<unit>seat|user|licen[cs]e|person|people|head|employee|host|device|unit|laptop|agent|day|hour|hr)s?\b"
_COUNT = r"(?<![\d.,])(?P<count>[1-9]\d{0,2},\d{3}|[1-9]\d{0,5}(?:\.5)?)"
_TIMES = r"(?:[x×*@]|at\b|times\b)"
_TIME_UNITS = ("day", "hour", "hr")
_FILLER = (
    r"[~≈]|(?<![a-z])(?:approx(?:imately)?|about|around|roughly|circa|ca?(?=\.? ?[\d£€])|est(?:imated)?|up to"
    r"|max(?:imum)?|or so|-?ish|flat"
    r"|fixed|all[ -]in|fee|cost|price|payment|purchase|charge|subscription|retainer|of)(?![a-z])\.?"
)
_RUN_TOGETHER = r"(?i)(?<=[a-z])(?=p\.?a\.?$|usd|per )"  # 75kpa, 5kUSD
_NO_CURRENCIES = ("TBC", "TBD", "POA", "ARR", "MRR", "VAT", "TAX", "PER", "NAN")


@dataclass(frozen=True)
class Stated:
    amount: Decimal  # Net of tax.
    currency: str | None = None
    basis: Basis | None = None
    months: int | None = None  # A term that was named with the price.

    def __str__(self) -> str:
        """Write the price, without its term, so that it reads back the same."""
        amount = write_amount(self.amount, self.currency or "")
        return f"{amount} {BASIS_WORDS[self.basis] if self.basis else ''}".strip()


class _Words:
    """The part of a price that is not yet understood."""

    def __init__(self, text: str) -> None:
        self.rest = text

    def take(self, pattern: str) -> list[re.Match[str]]:
        found = list(re.finditer(pattern, self.rest, re.IGNORECASE))
        self.rest = " ".join(re.sub(pattern, " ", self.rest, flags=re.IGNORECASE).split())
        return found

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.rest, re.IGNORECASE))


@lru_cache(maxsize=64)  # A form is read several times on its way in.
def parse_price(text: str) -> Stated:
    """Read one price. What has no single reading raises `InputError`, with the question to ask."""
    typed = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
    if len(typed) > _MAX_LENGTH:
        raise InputError(f"This is too long for a price. {_EXAMPLE}")
    if re.fullmatch(rf"(?:{_FREE})[.!]?", typed, re.IGNORECASE):
        return Stated(parse_amount(0))
    words = _Words(re.sub(_RUN_TOGETHER, " ", in_figures(typed)))
    tax = _take_tax(words)
    basis, months = _take_period(words)
    count, is_work = _take_count(words, basis)
    words.take(_FILLER)
    currency = _take_currency(words)
    amount = _amount(words, typed)
    if count != 1 and words.has(r"\.\d{3}"):
        raise InputError("What does it come to? A price for each is read only to two decimals, so give the sum.")
    if is_work and basis is None:
        basis = "term" if months else "once"
    return Stated(parse_amount(amount * count / (1 + tax)), currency, basis, months)


def in_figures(text: str) -> str:
    """Write spelt numbers in figures, and "for a year" as "for 1 year"."""
    text = re.sub(r"(?i)\b(for|over) (?:a|the) (?=(?:year|month)\b)", r"\1 1 ", text)
    text = re.sub(r"(?i)\bhalf a million\b", "500000", text)
    return re.sub(_SPELT, lambda found: f"{spelt_number(found[0]):f}", text, flags=re.IGNORECASE)


def months_in(count: str, unit: str) -> int | None:
    """Give a term such as 1.5 years in months, if it is a whole number of them."""
    months = Decimal(count) * (12 if unit.lower().startswith("y") else 1)
    return int(months) if months and months == int(months) else None


def _take_tax(words: _Words) -> Decimal:
    """Give the share of tax that the amount includes."""
    words.take(_WITHOUT_TAX)
    included = words.take(_WITH_TAX)
    if not included:
        return Decimal(0)
    rate = re.search(r"([\d.]+) ?%", included[0][0])
    if rate is None:
        raise InputError("What is the price before tax? Give that, or the rate, as in 12,000 including 20% VAT.")
    return Decimal(rate[1]) / 100


def _take_period(words: _Words) -> tuple[Basis | None, int | None]:
    billing = words.take(_BILLING)
    prepaid = words.take(_PREPAID)
    bases = [basis for basis, pattern in _BASES.items() if words.take(pattern)]
    terms = words.take(_TERM)
    if len(bases) > 1 or len(terms) > 1:
        raise InputError(f"This names two periods. Which one is the price for? {_EXAMPLE}")
    months = months_in(terms[0]["count"], terms[0]["unit"]) if terms else None
    if terms and months is None:
        raise InputError("How long is the term? Give it in whole months.")
    if bases:
        return bases[0], months
    if billing:
        if months or not re.search("(?i)annually|yearly", billing[0][0]):
            raise InputError(f"Is that each payment, or the whole price? {_EXAMPLE}")
        return "year", None
    if not terms:
        return None, None
    link = terms[0]["link"].lower()
    if link.startswith(("x", "×", "*")):
        return ("year" if terms[0]["unit"].lower().startswith("y") else "month"), months
    if prepaid or link.startswith(("over", "for", "across", "covering")):
        return "term", months
    raise InputError(f"Is that a month, a year or for the whole term? {_EXAMPLE}")


def _take_count(words: _Words, basis: Basis | None) -> tuple[Decimal, bool]:
    """Give how many are bought at this price, and whether they are days or hours of work."""
    rates = words.take(rf"{_PER}{_UNIT}") + words.take(r"\b(?P<unit>day|hour)(?:ly)? rate\b")
    each = words.take(r"\b(?:each|ea|apiece)\b")
    counts = words.take(rf"{_COUNT} ?{_UNIT} ?{_TIMES}") + words.take(rf"(?<![a-z])[x×*] ?{_COUNT} ?{_UNIT}")
    if rates or each:
        counts += words.take(rf"(?:\bfor )?{_COUNT} ?{_UNIT}")
    if not counts:
        counts = words.take(rf"^{_COUNT} ?[x×*@](?P<unit>)") or words.take(rf"[x×*] ?{_COUNT}$(?P<unit>)")
    if not counts and (rates or each):
        unit = rates[0]["unit"].lower() if rates else "item"
        example = "20 days x 800" if unit in _TIME_UNITS else "20 seats x 15 a month"
        raise InputError(f"That is the price for one {unit}. How many will there be? Write it like {example}.")
    if not counts:
        return Decimal(1), False
    units = {found["unit"].lower().replace("hr", "hour") for found in (*rates, *counts)} - {""}
    is_work = not units.isdisjoint(_TIME_UNITS)
    if len(counts) > 1 or len(rates) > 1 or (is_work and len(units) > 1) or (basis == "term" and not rates):
        raise InputError(f"What does it come to? Give the sum. {_EXAMPLE}")
    return Decimal(counts[0]["count"].replace(",", "")), is_work


def _take_currency(words: _Words) -> str | None:
    if re.fullmatch(r"[\d., ]*", words.rest):  # A bare figure need not wait for the names of all currencies.
        return None
    marks = [found[0] for found in words.take(name_pattern())]
    for word in re.findall(r"(?<![A-Za-z])[A-Za-z]{3}(?![A-Za-z])", words.rest):
        # A pack may have a rate for what is no ISO currency, so any code in capitals counts.
        if word.upper() in current_codes() or (word.isupper() and word not in _NO_CURRENCIES):
            words.take(rf"(?<![a-z]){word}(?![a-z])")
            marks.append(word)
    codes = {code_of(mark) for mark in marks if mark.upper() not in (*DOLLAR_SIGNS, "¥")}
    if len(codes) > 1:
        raise InputError("This names two currencies. Give one amount.")
    if "¥" in marks and not codes & {"JPY", "CNY"}:
        raise InputError("¥ could be yen or yuan. Write JPY or CNY.")
    if codes:
        return codes.pop()
    return "USD" if marks else None


def _amount(words: _Words, typed: str) -> Decimal:
    if words.has(r"\d ?[km]? ?(?:[-–—]|to|or|and) ?\d"):
        raise InputError("That is more than one amount. What is the most that it will cost?")
    if words.has(rf"{_PER}(?:week|wk|fortnight)|weekly"):
        raise InputError("What does that come to a month, a year or in total?")
    words.take(r"\([ ,]*\)")
    words.take(r"(?:[ ,;:]|[.,]-)+$|^[ ,:]+")
    figure = re.sub(r"(?i) ?grand$", "k", words.rest)
    was_one_figure = figure.strip("-−–() .,").rstrip(string.ascii_letters + " ") in in_figures(typed)  # Not 365 £500.
    if not was_one_figure or not re.fullmatch(
        r"(?i)[-−–(]? ?[\d.,' ]*\d[\d.,' ]*(?:k|m[mn]?|bn?|thousand|[mb]illion)?\)?", figure
    ):
        raise InputError(f"“{typed}” is not one amount. {_EXAMPLE}")
    return parse_amount(figure)
