"""The sums in a file that nothing explains. Whether one is too large is judged later, against the declared price."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from supplier_agent.diligence.contracts.clauses import Clause, pattern
from supplier_agent.diligence.net.sentences import excerpt
from supplier_agent.diligence.quotes.fees import Fees
from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.rules.findings import Mention, Term
from supplier_agent.domain.rules.unexplained import FEE, PRICES
from supplier_agent.text.currencies import code_of, mark_beside
from supplier_agent.text.money import CENT, MAX_AMOUNT
from supplier_agent.text.numbers import placed_figures
from supplier_agent.text.prices import Basis
from supplier_agent.text.sums import sums_in

_LEAST_BARE = 100  # A smaller figure with no currency is a sum only if it is so much for each of something.
_MOST_TAX = Decimal("1.3")
_MAX_ADJUSTMENTS = 20
_DOLLARS = ("CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD")

_FEE_WORDS = r"""(?:fees?|pric(?:e|es|ed|ing)|costs?|charge[sd]?|pay(?:s|able|ments?)?|owes?|invoiced?|bill(?:ed|s)?|due
    |(?:sub)?totals?|amounts?|sums?|rates?|spend|commit\w*|retainer|rent|remit|consideration|deposit|budget|value|surcharge
    |reimburs\w+|compensation|instal+ments?|royalt\w+|dues|investment|acv|tcv|arr|mrr)"""
_FEE_WORD = pattern(rf"\b{_FEE_WORDS}\b")  # "the fee"
_A_CHARGE = pattern(r"""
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
_UNITS = r"""(?:user|seat|licen[cs]e|host|device|agent|employee|member|node|unit|editor|site|location|person|people|head
    |hr|endpoint|server|workspace|developer|hour|day|store|vehicle|account|instance|desk|staff|consultant|session)"""
_PEOPLE = ("user", "seat", "licence", "license", "employee", "member", "person", "people", "head", "editor", "staff")
_EACH = r"(?:\bper[\s-]|/\s?|\b(?:an?|each|every)\s)"
# " per named user"
_PER_UNIT = pattern(
    rf"{_EACH}(?:[a-z]+\s)??(?P<unit>{_UNITS})s?\b | \b(?:each|apiece)\b(?!\s(?:year|month|quarter|week))"
)
_SMALL_SUM = pattern(rf"\s?(?:{_EACH}|each|(?:us\s)?dollar|euro|pound)")  # " dollars"
_COUNTED = pattern(rf"\)?\s?(?:[a-z-]+\s){{0,2}}?(?P<unit>{_UNITS})s?\b")  # " named users"
# "seats: "
_COUNT_LABEL = pattern(rf"\b(?:(?P<unit>{_UNITS})s?|quantity|qty)(?:\s(?:count|ordered|included|is|are))?\s?[:|]?\s$")
_TIMES_BEFORE = pattern(r"(?:^|\s)[x×*]\s?$")  # "$40 x "
_TIMES_AFTER = pattern(
    r"\s?(?:[a-z]+\s){0,2}(?:[x×*@]|at)\s | \s(?:\w+\s){0,2}(?:payments|instal+ments)\sof\b"
)  # " x $40"
_PERIODS: tuple[tuple[re.Pattern[str], Basis, int], ...] = (
    (pattern(rf"{_EACH}(?:calendar\s)?(?:month|mo|mth)\b|\bmonthly\b|\bp/?c?m\b|\bmrr\b"), "month", 1),  # "/mo"
    (
        pattern(rf"{_EACH}(?:calendar\s)?(?:quarter|qtr|(?:three|3)\smonths)\b|\bquarterly\b"),
        "quarter",
        1,
    ),  # "a quarter"
    (pattern(rf"{_EACH}(?:week|wk)\b|\bweekly\b"), "year", 52),  # "weekly"
    (pattern(rf"{_EACH}(?:fortnight|(?:two|2)\sweeks)\b|\bfortnightly\b"), "year", 26),  # "a fortnight"
    (pattern(r"\bdaily\b|\b(?:every|each)\sday\b"), "year", 365),  # "daily"
    (pattern(rf"{_EACH}(?:half|(?:six|6)\smonths)\b|\btwice\s(?:a\s)?year|semi-?annual|half-yearly"), "year", 2),
    (pattern(rf"{_EACH}(?:year|yr|annum)\b|\b(?:annual(?:ly)?|yearly)\b|\bp\.?a\b"), "year", 1),  # "per annum"
)
_NEXT_SUM = pattern(r"[;$£€|]|\d{3}|\b(?:and|or|plus|usd|eur|gbp)\b")  # " plus "
_BILLED = pattern(r"\b(?:billed|invoiced|paid|payable)\s(?:in\s(?:\w+\s)?)?(?:month|quarter)ly")  # "billed monthly"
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
_ZIP_FOLLOWS = re.compile(r", [A-Z]{2},? $")  # "Salem, OR "
_A_STREET = pattern(r"(?:\s\w+){1,3}\s(?:street|st|road|rd|avenue|ave|blvd|boulevard|drive|lane|way)\b")  # " pier road"
_A_YEAR = pattern(r"(?:19|20)\d\d")  # "2027"
_GROUPED = pattern(r"\d[,'\s]\d{3}\b|\.000\b|\d\s?k$")  # "96,000"
_A_QUANTITY = pattern(rf"""
    \b(?:{_UNITS}|call|request|event|message|email|record|contact|credit|token|volume|quota|allowance|limit|transaction
       |page|minute|quantity|qty|storage|usage|visitor|view|gb|tb)s?\b
""")  # "api calls"
_OF_SOMETHING = pattern(
    rf"(?:\s(?!per\s|for\s|an?\s|each\s)[a-z-]+){{0,2}}?\s?(?:{_A_QUANTITY.pattern}|days\b|copies)"
)  # " api calls"
_A_RATE_OR_COUNT = pattern(rf"\b(?:{_UNITS}|quantity|qty|usd|eur|gbp|chf|per\b)")  # "5 seats"
_PRICE_IS = pattern(rf"\b{_FEE_WORDS}(?:\s(?:is|are|of|be|at|\(\w+\)))?[:|\s]+$")  # "the fee is "
_PAID_FEES = pattern(r"""
    \b(?:fees?|amounts?|charges|sums)\s(?:\w+\s){0,3}?(?:paid|payable)\b(?=.{0,140}(?:\bor|\band|\(\w{1,2}\))\s?\W{0,4}$)
    | \b(?:greater|lesser|higher|lower)\sof\b[^;$]{0,160}\b(?:or|and)\b
""")  # "the fees paid, or "
_LIMIT = pattern(r"""
    \b(?:liab|indemn|damages(?!\srecovery))(?:(?!,\sand\sthe\s\w+\s(?:is|are)\b)[^;]){0,300}?
      \b(?:exceeds?|limited|capped|cap|limit|maximum|up\sto|excess\sof|more\sthan)\b
    | \b(?:cap|limit|limitation|maximum|aggregate|total)\s(?:\w+\s){0,2}?(?:liability|indemnity)
      (?:\sis|\s\w+\sbe|\W{0,4}$)
    | \b(?:general|increased|super)[\s-]?cap\b | \bliability\W{1,4}(?:us\w?\W{0,2})?$
    | \b(?:maintain|carr(?:y|ies)|holds?|keeps?|has)\b[^;]{0,120}\b(?:insurance|(?:liability|indemnity|cyber)\scover)
    | \b(?:insurance|cover(?:age)?|insured)\b[^;]{0,80}?\b(?:limits?|least|less\sthan|minimum|up\sto)\b
    | \b(?:insurance|coverage|deductible)(?:\s(?:of|for))?\W{1,4}(?:us\w?\W{0,2})?$
""")  # "liability shall not exceed"
_LIMIT_FOLLOWS = pattern(r"""
    \)?\s(?:(?:per|each|any\sone)\s(?:occurrence|claim)|(?:in\s(?:the\s)?)?aggregate\b(?!\sfee)
           |(?:(?:of|in)\s)?(?:[a-z]+\s){0,2}(?:insurance|liability\scap)\b(?!\s(?:fee|add|module|charge)))
""")  # " per occurrence"
# " per claim and "
_SAME_LIMIT = pattern(
    r"(?:[\s,()/$£€]|\b(?:per|each|occurrence|claim|and|or|in|the|aggregate|dollars|usd|us|eur|gbp)\b){0,40}"
)
_PER_PERIOD = pattern(rf"\s?{_EACH}(?:year|annum|month|quarter|{_UNITS})")  # " per year"
_ADJUSTMENT = pattern(r"\b(?:discount\w*|rebate|credit|less|savings?|off|tax(?:es)?|vat|gst|hst)\b")  # "discount"
_TAKEN_OFF = pattern(
    r"\b(?:discount|rebate|savings?)(?:\s\(?[\d.]+%\)?)?(?:\sof)?[\s:|(−-]{1,9}\D{0,4}$"
)  # "discount: -$"
_WITH_TAX = pattern(r"\b(?:incl\w*\.?|inc\.?|with|after)\s(?:of\s)?(?:\S+\s){0,2}(?:tax|vat|gst|hst)")  # "incl. vat"
_PERCENT = pattern(r"(?<![\d.])(\d{1,2}(?:\.\d{1,3})?)\s?%")  # "20%"


@dataclass(frozen=True)
class _Figure:
    clause: Clause
    start: int
    end: int
    value: Decimal
    lead: str  # The words since the figure before, if that was a sum.
    tail: str
    column: str  # The header above it, in a table.
    currency: str | None = None  # None: it is no sum. Empty: it is one, in no named currency.


def stray_sums(
    clauses: Sequence[Clause], terms: Mapping[str, Term], fees: Fees, *, is_certificate: bool
) -> list[Mention]:
    """Gives the largest such sum for each currency and period, since no smaller one can matter."""
    own = str(terms["currency"].value) if "currency" in terms else ""
    by_clause = list(_figures(clauses, own if own in _DOLLARS else USD))
    counts: dict[str, Decimal] = {}
    for figure in (figure for figures in by_clause for figure in figures):
        if (unit := _unit_counted(figure)) is not None and unit != "day":
            counts[unit] = max(figure.value, counts.get(unit, figure.value))
    prices = {Decimal(str(terms[name].value)) for name in PRICES if name in terms}
    adjusted = _before_discount_or_after_tax(by_clause, prices)
    largest: dict[tuple[str, Basis], tuple[Decimal, _Figure]] = {}
    for figures in by_clause:
        for figure in _unexplained(figures, is_certificate):
            if fees.accounts_for(figure.clause, figure.value):
                continue
            basis, times = _period(figure)
            amount = min(figure.value * times * _count(figure, figures, counts), MAX_AMOUNT).quantize(CENT)
            taxed = _WITH_TAX.search(figure.clause.text) and amount <= max(prices, default=0) * _MOST_TAX
            if taxed or round(amount * {"month": 12, "quarter": 4}.get(basis, 1)) in adjusted:
                continue
            currency = figure.currency or own
            if amount > largest.get((currency, basis), (0,))[0]:
                largest[currency, basis] = amount, figure
    found = []
    for (currency, basis), (amount, figure) in largest.items():
        quoted = excerpt(figure.clause, figure.start)
        said = {"amount": str(amount), "currency": currency, "basis": basis}
        found.append(Mention.model_validate({"about": FEE, "quote": quoted.quote, "page": quoted.page} | said))
    return found


def is_a_fee(mention: Mention) -> bool:
    return _A_CHARGE.search(mention.quote.lower()) is not None


def _figures(clauses: Sequence[Clause], dollar: str) -> Iterator[list[_Figure]]:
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
            figure = _Figure(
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
    return any(not _A_YEAR.match(text, at) or _PRICE_IS.search(text, max(0, at - 25), at) for at in places)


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


def _currency(figure: _Figure) -> str | None:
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


def _is_bare_sum(figure: _Figure, before: str) -> bool:
    digits, lead = figure.clause.text[figure.start : figure.end], figure.lead[-80:]
    of_something = _OF_SOMETHING.match(figure.tail) and not figure.clause.written[figure.end + 1 :][:2].istitle()
    if of_something or _COUNT_LABEL.search(lead[-30:]) or _TIMES_BEFORE.search(lead[-3:]):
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
        return priced and _PER_UNIT.match(figure.tail.lstrip()) is not None
    if _A_YEAR.fullmatch(digits):
        return _PRICE_IS.search(near) is not None
    if digits.isdigit() and _A_STREET.match(figure.tail):
        return False
    if _LOOSE_MARK.search(lead[-5:]) or (priced and (grouped or ends or _PRICE_IS.search(near))):
        return True
    if not ends:
        return False
    periodic = any(period.match(figure.tail.lstrip()) for period, _, _ in _PERIODS)
    spelt_or_grouped = grouped or digits[0].isalpha()
    counted = _A_QUANTITY.search(f"{lead[-40:]} {figure.column}")
    return bool(_A_CHARGE.search(lead) and not counted) or ((periodic or spelt_or_grouped) and not counted)


def _unexplained(figures: list[_Figure], is_certificate: bool) -> Iterator[_Figure]:
    """Leaves out discounts, caps and limits of cover. Each sum is judged by the words since the sum before it."""
    is_limit = False
    for figure in (figure for figure in figures if figure.currency is not None):
        lead = _PAID_FEES.sub(" ", figure.lead)
        limit = _LIMIT.search(lead)
        charged = _A_CHARGE.search(lead, limit.start() if limit else 0) or _A_CHARGE.search(
            figure.tail[:12] if limit else figure.tail[:22]
        )
        recurs = _PER_PERIOD.match(figure.tail) and not re.search(r"exceed|limited|capped", lead)
        continues = is_limit and _SAME_LIMIT.fullmatch(lead)
        is_limit = not (charged or recurs) and bool(
            limit or continues or is_certificate or _LIMIT_FOLLOWS.match(figure.tail)
        )
        if limit and is_limit:  # The limit's own words must lead up to the sum, and no new statement begin.
            is_limit = not re.search(
                r";|\b(?:customer|client|you|buyer) (?:shall|will|must|agrees)", lead[limit.end() :]
            )
        taken_off = _TAKEN_OFF.search(lead[-40:]) and not _A_CHARGE.search(lead[-40:]) and "after" not in lead[-40:]
        if not (is_limit or taken_off):
            yield figure


def _period(figure: _Figure) -> tuple[Basis, int]:
    """Finds how often a sum is due: by the words right after it, or else by the nearest before it."""
    tail = _NEXT_SUM.split(_BILLED.sub("", figure.tail))[0]
    after = [(found.start(), basis, times) for words, basis, times in _PERIODS if (found := words.search(tail))]
    lead = f"{figure.column} {_BILLED.sub('', figure.lead[-70:])}"
    before = [(-found.start(), basis, times) for words, basis, times in _PERIODS for found in words.finditer(lead)]
    _, basis, times = min(after or before, default=(0, "once", 1))
    return basis, times


def _unit_counted(figure: _Figure) -> str | None:
    """Names what a figure counts, or gives "" for a quantity of nothing in particular."""
    if figure.currency is not None:
        return None
    found = _COUNTED.match(figure.tail) or _COUNT_LABEL.search(figure.lead[-30:])
    found = found or _COUNT_LABEL.search(f"{figure.column.strip()} ")
    return _kind_of_unit(found["unit"] or "") if found else None


def _kind_of_unit(unit: str) -> str:
    return "user" if unit in _PEOPLE else unit.replace("hr", "hour")


def _count(figure: _Figure, figures: list[_Figure], counts: Mapping[str, Decimal]) -> Decimal:
    """Finds how many times a sum is due: by a count in its own sentence, or else anywhere in the file."""
    words = f"{_NEXT_SUM.split(figure.tail[:40])[0]} ; {figure.column} ; {figure.lead[-30:]}"
    each = _PER_UNIT.search(words)
    unit = _kind_of_unit(each["unit"] or "") if each else ""
    is_rate = bool(each) or bool(re.search(r"\bunit\b", words))
    at = figures.index(figure)
    for other in figures[max(0, at - 1) : at + 2]:
        times = _TIMES_AFTER.match(other.tail) if other.start < figure.start else _TIMES_BEFORE.search(other.lead)
        is_count = other.currency is None and not _A_YEAR.fullmatch(str(other.value))
        if is_count and times and abs(other.start - figure.start) < 45:
            return Decimal(1) if _period(figure)[1] > 1 or _is_instalment(other, figure) else other.value
    is_rate = is_rate or "each of" in figure.lead[-60:]
    if not is_rate:
        return Decimal(1)
    nearby = [other.value for other in figures[max(0, at - 5) : at + 6] if _unit_counted(other) in {unit, ""}]
    if not unit:
        nearby += [other.value for other in figures[max(0, at - 5) : at + 6] if _unit_counted(other)]
    return max(nearby, default=None) or counts.get(unit) or counts.get("") or Decimal(1)


def _is_instalment(count: _Figure, figure: _Figure) -> bool:
    """Tells whether the count is one of periods, as in "12 monthly payments of $75", which the period covers."""
    return _period(figure)[0] != "once" and bool(re.match(r"\s?(?:\w+ )?(?:month|quarter|year|annual)", count.tail))


def _before_discount_or_after_tax(by_clause: list[list[_Figure]], prices: set[Decimal]) -> set[int]:
    """Works out what the price that was read comes to, with each discount or tax that the file names."""
    named = [figures for figures in by_clause if figures and _ADJUSTMENT.search(figures[0].clause.text)]
    found = set()
    for figures in named[:_MAX_ADJUSTMENTS]:
        shares = [Decimal(share) / 100 for share in _PERCENT.findall(figures[0].clause.text)]
        for price in prices:
            found |= {price + figure.value for figure in figures if figure.currency is not None}
            found |= {total for share in shares for total in (price * (1 + share), price / (1 - share))}
    return {round(total) for total in found}
