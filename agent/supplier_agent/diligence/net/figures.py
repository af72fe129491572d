"""Every figure in a file, and whether it is money, even with no currency beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from supplier_agent.diligence.contracts.clauses import Clause, pattern
from supplier_agent.text.currencies import code_of, mark_beside
from supplier_agent.text.numbers import placed_figures
from supplier_agent.text.prices import Basis
from supplier_agent.text.sums import sums_in

_LEAST_BARE = 100  # A smaller figure with no currency is a sum only if it is so much for each of something.

_FEE_WORDS = r"""(?:fees?|pric(?:e|es|ed|ing)|costs?|charge[sd]?|pay(?:s|able|ments?)?|owes?|invoiced?|bill(?:ed|s)?|due
    |(?:sub)?totals?|amounts?|sums?|rates?|spend|commit\w*|retainer|rent|remit|consideration|deposit|budget|value|surcharge
    |reimburs\w+|compensation|instal+ments?|royalt\w+|dues|investment|acv|tcv|arr|mrr)"""
_FEE_WORD = pattern(rf"\b{_FEE_WORDS}\b")  # "the fee"
A_CHARGE = pattern(r"""
    \b(?:fees?|pric(?:e|es|ed|ing)|costs?|charge[sd]?|pays?|payments?|owes?|invoiced?|billed|remit|retainer|surcharge
       |subscription|add-on|module|due|reimburs\w+|purchase|buys?|spend)\b
""")  # "shall pay"
# Only these can make a sum, or a count that multiplies one.
_MARKS = ("$", "£", "€", "₹", "¥", "|", "thousand", "illion", "lakh", "crore", "dollar", "euro", "pound", " grand")
_SIZEABLE = pattern(r"[0-9](?:[,.'\s]\d\d\d|\d\d|\s?[km]\b)")  # "5,000"
_FULL_WIDTH = re.compile("[\\uff10-\\uff19]")
_NARROW = {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}
_LONGEST_LABEL = 160
_LOOSE_MARK = pattern(r"(?:[^\w\s.,;:()|/%#&'\"“”*+=<>§\[\]-]|\b(?:rs|kr|fr)\.?)\s?$")  # "₦"
UNITS = r"""(?:user|seat|licen[cs]e|host|device|agent|employee|member|node|unit|editor|site|location|person|people|head
    |hr|endpoint|server|workspace|developer|hour|day|store|vehicle|account|instance|desk|staff|consultant|session)"""
EACH = r"(?:\bper[\s-]|/\s?|\b(?:an?|each|every)\s)"
# " per named user"
PER_UNIT = pattern(rf"{EACH}(?:[a-z]+\s)??(?P<unit>{UNITS})s?\b | \b(?:each|apiece)\b(?!\s(?:year|month|quarter|week))")
_SMALL_SUM = pattern(rf"\s?(?:{EACH}|each|(?:us\s)?dollar|euro|pound)")  # " dollars"
# "seats: "
COUNT_LABEL = pattern(rf"\b(?:(?P<unit>{UNITS})s?|quantity|qty)(?:\s(?:count|ordered|included|is|are))?\s?[:|]?\s$")
TIMES_BEFORE = pattern(r"(?:^|\s)[x×*]\s?$")  # "$40 x "
PERIODS: tuple[tuple[re.Pattern[str], Basis, int], ...] = (
    (pattern(rf"{EACH}(?:calendar\s)?(?:month|mo|mth)\b|\bmonthly\b|\bp/?c?m\b|\bmrr\b"), "month", 1),  # "/mo"
    (
        pattern(rf"{EACH}(?:calendar\s)?(?:quarter|qtr|(?:three|3)\smonths)\b|\bquarterly\b"),
        "quarter",
        1,
    ),  # "a quarter"
    (pattern(rf"{EACH}(?:week|wk)\b|\bweekly\b"), "year", 52),  # "weekly"
    (pattern(rf"{EACH}(?:fortnight|(?:two|2)\sweeks)\b|\bfortnightly\b"), "year", 26),  # "a fortnight"
    (pattern(r"\bdaily\b|\b(?:every|each)\sday\b"), "year", 365),  # "daily"
    (pattern(rf"{EACH}(?:half|(?:six|6)\smonths)\b|\btwice\s(?:a\s)?year|semi-?annual|half-yearly"), "year", 2),
    (pattern(rf"{EACH}(?:year|yr|annum)\b|\b(?:annual(?:ly)?|yearly)\b|\bp\.?a\b"), "year", 1),  # "per annum"
)
_ENDS_A_SUM = pattern(r"""
    \s?(?:$|[|;)(+=]|[.,:](?!\d)|/\s?[a-z]|[-—]\s)
    | \s(?:per|an?|each|every|for|in|on|at|to|is|will|shall|and|or|plus|net|excl\w*|incl\w*|payable|due|annual\w*|yearly
          |monthly|quarterly|weekly|up-?front|once|one-\w+|fees?|total|billed|within|upon|when|from|over|as|by|p\.?a|x|grand)\b
""")  # " per year"
_A_REFERENCE = pattern(r"""
    (?:\b(?:no|number|ref|reference|id|po|code|iso|iec|section|clause|suite|box|vat|ein|tel|phone|fax|zip|account|routing
       |iban|sku|form|net|version|act)\b[.:#\s|]{0,4}
    | \b(?:invoice|order|quote)\s | \# | \w[-/:] | \b(?:cent(?:er|re))[:\s]{1,2})$
""")  # "order no. "
_OF_A_YEAR = pattern(r"\byear\s(?:\d|one|two|three|four|five)\s?[:|—-]\s$")  # "year 2: "
_ZIP_FOLLOWS = re.compile(r", [A-Z]{2},? $")  # "Salem, OR "
_A_STREET = pattern(r"(?:\s\w+){1,3}\s(?:street|st|road|rd|avenue|ave|blvd|boulevard|drive|lane|way)\b")  # " pier road"
A_YEAR = pattern(r"(?:19|20)\d\d")  # "2027"
_GROUPED = pattern(r"\d[,'\s]\d{3}\b|\.000\b|\d\s?k$")  # "96,000"
_A_QUANTITY = pattern(rf"""
    \b(?:{UNITS}|call|request|event|message|email|record|contact|credit|token|volume|quota|allowance|limit|transaction
       |page|minute|quantity|qty|storage|usage|visitor|view|gb|tb)s?\b
""")  # "api calls"
_OF_SOMETHING = pattern(
    rf"(?:\s(?!per\s|for\s|an?\s|each\s)[a-z-]+){{0,2}}?\s?(?:{_A_QUANTITY.pattern}|days\b|copies)"
)  # " api calls"
_A_RATE_OR_COUNT = pattern(rf"\b(?:{UNITS}|quantity|qty|usd|eur|gbp|chf|per\b)")  # "5 seats"
_PRICE_IS = pattern(rf"\b{_FEE_WORDS}(?:\s(?:is|are|of|be|at|\(\w+\)))?[:|\s]+$")  # "the fee is "


@dataclass(frozen=True)
class Figure:
    clause: Clause
    start: int
    end: int
    value: Decimal
    lead: str  # The words since the figure before, if that was a sum.
    tail: str
    column: str  # The header above it, in a table.
    currency: str | None = None  # None: it is no sum. Empty: it is one, in no named currency.


def figures_by_clause(clauses: Sequence[Clause], dollar: str) -> Iterator[list[Figure]]:
    header: list[str] = []
    for clause in map(_narrowed, clauses):
        text = clause.text
        if "|" not in text:
            header = []
        elif not header and not re.search(r"\d{3}", text):
            header = text.strip("| ").split("|")
        if not _may_hold_a_sum(text):
            continue
        figures, since = [], 0
        for start, end, value, currency in _placed(clause, dollar):
            cell = text[:start].lstrip("| ").count("|")
            column = header[cell] if len(header) > 1 and cell < len(header) else ""
            figure = Figure(
                clause, start, end, value, text[max(since, start - 400) : start], text[end : end + 70], column
            )
            figures.append(replace(figure, currency=_currency(figure) if currency is None else currency))
            since = since if figures[-1].currency is None else end
        yield figures


def _narrowed(clause: Clause) -> Clause:
    """Writes full-width digits and signs as plain ones. Every character keeps its place."""
    if clause.text.isascii() or not _FULL_WIDTH.search(clause.text):
        return clause
    return replace(clause, written=clause.written.translate(_NARROW), text=clause.text.translate(_NARROW))


def _may_hold_a_sum(text: str) -> bool:
    if any(map(text.__contains__, _MARKS)):
        return True
    if len(text) <= _LONGEST_LABEL:
        has_digit = re.search(r"[0-9]", text)
        return "hundred" in text or bool(has_digit and (_SIZEABLE.search(text) or _A_RATE_OR_COUNT.search(text)))
    places = (found.start() for found in _SIZEABLE.finditer(text))
    return any(not A_YEAR.match(text, at) or _PRICE_IS.search(text, max(0, at - 25), at) for at in places)


def _placed(clause: Clause, dollar: str) -> list[tuple[int, int, Decimal, str | None]]:
    """Lists the plain sums with their currency, and then any other figure, which may still be money."""
    sums, rest = sums_in(clause.written, dollar), clause.text
    for each in sums:
        rest = f"{rest[: each.start]}{'~' * (each.end - each.start)}{rest[each.end :]}"
    placed: list[tuple[int, int, Decimal, str | None]] = [(s.start, s.end, s.amount, s.currency) for s in sums]
    for start, end, value in placed_figures(rest):
        placed.append(
            (start, end + 6, value * 1000, "") if rest.startswith(" grand", end) else (start, end, value, None)
        )
    return sorted(placed, key=lambda each: each[0])


def _currency(figure: Figure) -> str | None:
    """Names the currency of a figure that is money."""
    written = figure.clause.written
    before, after = written[max(0, figure.start - 16) : figure.start], written[figure.end : figure.end + 30]
    if figure.tail.startswith(("%", " %", " percent")):
        return None
    if figure.value < _LEAST_BARE and not _SMALL_SUM.match(figure.tail):
        return None
    in_words = written[figure.start].isalpha()
    if in_words and (mark := mark_beside(before, after)):
        return code_of(mark)
    return "" if _is_bare_sum(figure, before) else None


def _is_bare_sum(figure: Figure, before: str) -> bool:
    digits, lead = figure.clause.text[figure.start : figure.end], figure.lead[-80:]
    of_something = _OF_SOMETHING.match(figure.tail) and not figure.clause.written[figure.end + 1 :][:2].istitle()
    if of_something or COUNT_LABEL.search(lead[-30:]) or TIMES_BEFORE.search(lead[-3:]):
        return False
    ends = _ENDS_A_SUM.match(figure.tail) or re.match(r" [A-Z][a-z]", figure.clause.written[figure.end :][:3])
    grouped = _GROUPED.search(digits) is not None
    if not grouped and _A_REFERENCE.search(lead[-16:]):
        return False
    near = lead[-25:] if digits.isdigit() else lead
    if digits.isdigit() and _ZIP_FOLLOWS.search(before):
        return False
    priced = bool(_FEE_WORD.search(f"{near} {figure.column}") or _FEE_WORD.search(figure.tail[:25].partition("|")[0]))
    if figure.value < _LEAST_BARE:
        return priced and PER_UNIT.match(figure.tail.lstrip()) is not None
    if A_YEAR.fullmatch(digits):
        return _PRICE_IS.search(near) is not None
    if digits.isdigit() and _A_STREET.match(figure.tail):
        return False
    if ends and _OF_A_YEAR.search(lead[-16:]):
        return True
    if _LOOSE_MARK.search(lead[-5:]) or (priced and (grouped or ends or _PRICE_IS.search(near))):
        return True
    if not ends:
        return False
    periodic = any(period.match(figure.tail.lstrip()) for period, _, _ in PERIODS)
    spelt_or_grouped = grouped or digits[0].isalpha()
    counted = _A_QUANTITY.search(f"{lead[-40:]} {figure.column}")
    return bool(A_CHARGE.search(lead) and not counted) or ((periodic or spelt_or_grouped) and not counted)
