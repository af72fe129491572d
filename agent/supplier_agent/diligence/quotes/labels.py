"""What the words beside a sum say: its role, its period and its years."""

import re
from decimal import Decimal

from supplier_agent.diligence.contracts.clauses import pattern
from supplier_agent.diligence.quotes.amounts import Role
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.text.prices import Basis
from supplier_agent.text.sums import figure, sums_in

FEE = r"(?:fees?|price|pricing|costs?|charges?|retainer|subscription|licen[cs]e|value|amount|total|rent|investment)"
PER = r"(?:\bper[\s-]|\ba\s|\beach\s|\bevery\s|/\s?)(?:calendar\s|contract\s|subscription\s)?"
_PERIOD = pattern(rf"""
    (?P<once> \bone[\s-]?(?:off|time)\b | \bnon-?recurring | \bonce\b | \bnrc\b )
    | (?P<month> {PER}(?:month|mo|mth)\b | \bpro\smonat | \bmonthly\b | \bpcm\b | \bmr[rc]\b )
    | (?P<quarter> {PER}(?:quarter|qtr)\b | \bquarterly\b )
    | (?P<year> {PER}(?:year|yr|annum)\b | (?<!semi-)(?<!bi-)(?<!half-)\b(?:annual(?:ly|i[sz]ed)?|yearly)\b
              | \bpro\sjahr | \bp\.\s?a\b | \ba(?:cv|rr)\b )
""")  # "per annum"
ONE_OFF = pattern(r"""
    \b(?:set[\s-]?up|onboarding|implementation|installation|activation|migration|training|workshop|kick-?off
        |professional\sservices|milestone|phase|fixed[\s-](?:fee|price)|shipping|delivery)\b
""")  # "set-up fee"
YEAR = pattern(r"""
    \b(?:year|yr|y)\s?(?P<n>[1-9])\b(?![.,]\d)(?:\s?(?:-|and|&|to)\s?(?P<last>[2-9])\b(?![.,\d]))?
    | \byears\s(?P<m>[1-9])\s?(?:-|and|&|to)\s?(?P<until>[2-9])\b
    | \b(?P<nth>first|second|third|fourth|fifth)[\s-](?:contract\s|subscription\s)?year
    | \byear\s(?P<word>one|two|three|four|five)\b
""")  # "year 2"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "one", "two", "three", "four", "five")
UNITS = r"""(?:user|seat|licen[cs]e|agent|host|device|employee|editor|endpoint|member|node|site|location|unit
    |desk|person|people|head|day|hour|week|session|attendee|vehicle)"""
RATE = pattern(rf"""
    (?:\bper[\s-]|/\s?|\ban?\s(?=day|hour|week|seat|user|head))(?:[a-z]+[\s-])??(?P<unit>{UNITS})\b
    | \b(?P<timed>day|daily|hourly|weekly)\s(?:rate|fee) | \b(?:unit|seat|user)\s(?:price|cost)
    | \beach\b(?!\s(?:year|month|quarter|contract|calendar))
    | (?:\bper\s|/\s?(?=[a-z]))(?!year|yr|annum|month|mo\b|mth|quarter|qtr|calendar|contract|subscription|the\b)
""")  # "per user"
NO_FEE = pattern(r"""
    liab | \binsur(?:ance|ed)\b | indemn | penalt | liquidated | terminat | cancellation | \bif\b | example | \blate\b
    | \bcap\samount | \b(?:general|increased)\scap | \bcyber\scover | \bcredit\slimit
    | \bdamages | \binterest\b | overage | \bexcess\b | \bexceeding | \boptional | \bnot\s(?:included|selected|ordered)
    | (?<!\d\s)\b(?:additional|extra|further)\s(?:\w+\s)?
      (?:users?|seats?|licen[cs]es?|days?|hours?|usage|work|storage)\b (?![\s:|]+\d+\s[x×|$£€])
    | \bbetween\s[$£€]
    | \bexpenses\s(?:\w+\s){0,3}(?:over|above|up\sto|capped) | \bper\s(?:claim|occurrence) | \bservice\scredit
    | \b(?:share|registered)\scapital | \b(?:on|at|upon|after)\srenewal | \brenewal\s(?:term|price|fee) | \bwaived
    | \bmay\s(?:add|purchase|buy|order) | \bsav(?:es?|ings?)\b | \bprevious | \blast\syear | \brevenue | \bturnover
""")  # "liability is capped at"
TAX = r"(?:vat|gst|hst|mwst|ust|tva|btw|iva|(?:sales\s)?tax(?:es)?)\b"
# "ex vat"
_NET = pattern(rf"\b(?:ex|exc|excl|excluding|exclusive\sof|before|plus|net\sof|without)\.?[\s-](?:\w+\s)?{TAX}")
GROSS = pattern(rf"""
    (?<!not\s)\b(?:inc|incl|includes?|including|inclusive\sof|with)\.?\s(?:[\d.]+\s?%\s)?{TAX} | \b{TAX}\sincl
    | \bgross\b
""")  # "including vat"
# "vat"
_IS_TAX = pattern(
    rf"^\W*(?:total\s|estimated\s|plus\s|[\d.]+\s?%\s)?{TAX}(?!\)?,|\sand\s|\s(?:[a-z]+\s)?(?:advi|serv|return|soft))"
)
_DISCOUNT = pattern(r"\b(?:discount|rebate|less|promo\w*|coupon)\b")  # "partner discount"
_DISCOUNTED = pattern(r"\b(?:after|net\sof|with|includ\w+|incl\.?|before)\s(?:\S+\s){0,3}discount")  # "after discount"
_SUBTOTAL = pattern(r"\bsub[\s-]?total|\bbefore\sdiscount|zwischensumme|nettobetrag|^\W*list\sprice")  # "subtotal"
# "total"
_TOTAL = pattern(
    r"\btotal(?:l?ing)?\b|\bamount\s(?:due|payable)|\b[at]cv\b|^\W*(?:net\s(?!\d)|(?:your|final|discounted)\sprice)|^\W*net\W*$"
)
PROSE = pattern(r"\b(?:is|are|be|shall|will|pays?|agrees?|comes?|we|you|may|must|has|have)\b")  # "the fee is"
PERCENT = re.compile(r"(\d{1,2}(?:[.,]\d{1,2})?) ?%")  # "10%"


def percent_off(line: Line) -> Decimal | None:
    """Reads a discount that is given only as a percentage, and has yet to be taken off."""
    if "discount" not in line.text or _DISCOUNTED.search(line.text) or NO_FEE.search(line.text):
        return None
    found = PERCENT.findall(line.text)
    is_open = len(found) == 1 and not re.search(r"reflect|already|been applied", line.text)
    return figure(found[0]) if is_open and not sums_in(line.written) else None


def role_of(lead: str, tail: str, column: str) -> Role:
    words = f"{lead} {tail}"
    if _IS_TAX.search(lead):
        return "tax"
    is_negative = re.search(r"(?:^|[\s|])[-−]$", lead) or (lead.endswith("(") and tail.startswith(")") and "|" in lead)
    if is_negative or (_DISCOUNT.search(lead) and not _DISCOUNTED.search(words)) or tail.startswith(" discount"):
        return "discount"
    if GROSS.search(words) and not _NET.search(words):
        return "gross"
    if RATE.search(tail[:40]) or (RATE.search(f"{lead[-45:]} {column}") and "total" not in lead):
        return "rate"
    if _SUBTOTAL.search(words):
        return "subtotal"
    return "total" if _TOTAL.search(lead) else "fee"


def period_of(text: str) -> Basis | None:
    found = _PERIOD.search(text)
    periods: tuple[Basis, ...] = ("once", "month", "quarter", "year")
    return next((each for each in periods if found and found[each]), None)


def years_of(text: str) -> tuple[int, ...]:
    found = YEAR.search(text)
    if not found:
        return ()
    if word := found["nth"] or found["word"]:
        return (_ORDINALS.index(word) % 5 + 1,)
    first = int(found["n"] or found["m"])
    return tuple(range(first, max(first, int(found["last"] or found["until"] or 0)) + 1))
