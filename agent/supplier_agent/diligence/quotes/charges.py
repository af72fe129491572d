"""What each sum in an order is: a fee, a total, a discount or a tax, and for what period."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from supplier_agent.diligence.contracts.clauses import folded, pattern
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.text.currencies import code_of
from supplier_agent.text.prices import Basis, in_figures
from supplier_agent.text.sums import Sum, figure, sums_in

Role = Literal["fee", "part", "rate", "discount", "tax", "subtotal", "total", "gross"]
MONTHS: dict[Basis | None, int] = {"month": 1, "quarter": 3, "year": 12}
LATER_YEARS = 99  # Stands for all years after the first, where the term is not known.

_FEE = r"(?:fees?|price|pricing|costs?|charges?|retainer|subscription|licen[cs]e|value|amount|total|rent|investment)"
_PER = r"(?:\bper[\s-]|\ba\s|\beach\s|\bevery\s|/\s?)(?:calendar\s|contract\s|subscription\s)?"
_PERIOD = pattern(rf"""
    (?P<once> \bone[\s-]?(?:off|time)\b | \bnon-?recurring | \bonce\b | \bnrc\b )
    | (?P<month> {_PER}(?:month|mo|mth)\b | \bpro\smonat | \bmonthly\b | \bpcm\b | \bmr[rc]\b )
    | (?P<quarter> {_PER}(?:quarter|qtr)\b | \bquarterly\b )
    | (?P<year> {_PER}(?:year|yr|annum)\b | (?<!semi-)(?<!bi-)(?<!half-)\b(?:annual(?:ly|i[sz]ed)?|yearly)\b
              | \bpro\sjahr | \bp\.\s?a\b | \ba(?:cv|rr)\b )
""")  # "per annum"
_HALF_YEARLY = pattern(r"(?:every|per|each)\s(?:six|6)\smonths|semi-?annual|half[\s-]year")  # "every six months"
_SCHEDULE = pattern(r"(?:billing|payment|invoic\w+)\s(?:schedule|plan)|instal+ments")  # "billing schedule"
_BILLED = pattern(r"\b(?:billed|invoiced|payable|paid|charged|due)\b")  # "billed annually"
_WHOLE_TERM = pattern(r"""
    \btcv\b | \bcontract\s(?:value|price|total|sum|amount) | \btotal\s(?:contract|commit\w+|term)\b
    | \b(?:for|over)\s(?:the\s)?(?:(?:whole|entire|full|initial|subscription|\w+[\s-](?:month|year))\s){0,2}term\b
    | \b(?:for|over)\s(?:the\s|all\s)?\w+\s(?:years|months) | \btotal\s\(?\w+[\s-](?:years?|months?)\b
    | \b\w+[\s-](?:year|month)\stotal | \bin\stotal\b | \bnot[\s-](?:to[\s-])?exceed | \baggregate\b
""")  # "total contract value"
_ONE_OFF = pattern(r"""
    \b(?:set[\s-]?up|onboarding|implementation|installation|activation|migration|training|workshop|kick-?off
        |professional\sservices|milestone|phase|fixed[\s-](?:fee|price)|shipping|delivery)\b
""")  # "set-up fee"
_YEAR = pattern(r"""
    \b(?:year|yr|y)\s?(?P<n>[1-9])\b(?![.,]\d)(?:\s?(?:-|and|&|to)\s?(?P<last>[2-9])\b(?![.,\d]))?
    | \byears\s(?P<m>[1-9])\s?(?:-|and|&|to)\s?(?P<until>[2-9])\b
    | \b(?P<nth>first|second|third|fourth|fifth)[\s-](?:contract\s|subscription\s)?year
    | \byear\s(?P<word>one|two|three|four|five)\b
""")  # "year 2"
_LATER = pattern(r"\bthereafter\b|\bthen\s*$|\b(?:subsequent|following|later)\syears?\b")  # "thereafter"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "one", "two", "three", "four", "five")
_UNITS = r"""(?:user|seat|licen[cs]e|agent|host|device|employee|editor|endpoint|member|node|site|location|unit
    |desk|person|people|head|day|hour|week|session|attendee|vehicle)"""
_WORK = ("day", "hour", "week", "session")
_RATE = pattern(rf"""
    (?:\bper[\s-]|/\s?|\ban?\s(?=day|hour|week|seat|user|head))(?:[a-z]+[\s-])??(?P<unit>{_UNITS})\b
    | \b(?P<timed>day|daily|hourly|weekly)\s(?:rate|fee) | \b(?:unit|seat|user)\s(?:price|cost)
    | \beach\b(?!\s(?:year|month|quarter|contract|calendar))
    | (?:\bper\s|/\s?(?=[a-z]))(?!year|yr|annum|month|mo\b|mth|quarter|qtr|calendar|contract|subscription|the\b)
""")  # "per user"
_COUNT = pattern(rf"""
    (?<![\d.,$£€])(?P<count>\d[\d,]{{0,6}}(?:\.5)?)\)?[\s-](?:(?!per\b|an?\b)[a-z]+[\s-]){{0,2}}?(?P<unit>{_UNITS})s?\b
    (?!'|\s(?:of\s(?:the\s)?(?:invoice|receipt|date)|from|after|before|notice|prior|net|written))
    | (?<![\d.,$£€])(?P<times>\d[\d,]{{0,6}})\s?[x×]\s
""")  # "50 named users"
_QUANTITY = pattern(rf"""
    ^\W*(?:(?:number|no\.?)\sof\s)?(?:[a-z]+\s){{0,2}}(?P<unit>{_UNITS}(?=s)|quantity|qty)s?(?:\s[a-z]+)?[\s:|]+
    (?P<count>\d[\d,]{{0,6}})\b[\sa-z|]{{0,20}}$
""")  # "number of seats: 50"
_NO_FEE = pattern(r"""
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
_A_PART = pattern(r"""
    instal+ments?\s(?:\w+\s)?of | \bdeposit | \b(?:first|each|initial)\s(?:invoice|payment) | \bpayments\sof
    | \bbalance | \bdue\s(?:now|today|(?:up)?on\ssign) | \bequivalent | \bof\swhich | \bwas\b
    | \d%\s(?:(?:up)?on|at|upfront|in\sadvance) | \binvoice\s\d\b | \binstal+ment\s\d
""")  # "in instalments of"
_TAX = r"(?:vat|gst|hst|mwst|ust|tva|btw|iva|(?:sales\s)?tax(?:es)?)\b"
# "ex vat"
_NET = pattern(rf"\b(?:ex|exc|excl|excluding|exclusive\sof|before|plus|net\sof|without)\.?[\s-](?:\w+\s)?{_TAX}")
GROSS = pattern(rf"""
    (?<!not\s)\b(?:inc|incl|includes?|including|inclusive\sof|with)\.?\s(?:[\d.]+\s?%\s)?{_TAX} | \b{_TAX}\sincl
    | \bgross\b
""")  # "including vat"
# "vat"
_IS_TAX = pattern(
    rf"^\W*(?:total\s|estimated\s|plus\s|[\d.]+\s?%\s)?{_TAX}(?!\)?,|\sand\s|\s(?:[a-z]+\s)?(?:advi|serv|return|soft))"
)
_DISCOUNT = pattern(r"\b(?:discount|rebate|less|promo\w*|coupon)\b")  # "partner discount"
_DISCOUNTED = pattern(r"\b(?:after|net\sof|with|includ\w+|incl\.?|before)\s(?:\S+\s){0,3}discount")  # "after discount"
_SUBTOTAL = pattern(r"\bsub[\s-]?total|\bbefore\sdiscount|zwischensumme|nettobetrag|^\W*list\sprice")  # "subtotal"
# "total"
_TOTAL = pattern(
    r"\btotal(?:l?ing)?\b|\bamount\s(?:due|payable)|\b[at]cv\b|^\W*(?:net\s(?!\d)|(?:your|final|discounted)\sprice)|^\W*net\W*$"
)
_PROSE = pattern(r"\b(?:is|are|be|shall|will|pays?|agrees?|comes?|we|you|may|must|has|have)\b")  # "the fee is"
# "shall pay"
_PRICED = pattern(rf"\b(?:{_FEE}|pays?|invoiced?|charged|billed|budget|rate|quote|offer|provide|supply|can\sdo)\b")
_STATES_A_FEE = pattern(rf"""
    (?: \b{_FEE} (?:\s(?:payable|due))? (?:\s(?:under|for|of)\sth(?:is|e)\s(?:[\w-]+\s){{0,3}}?\w+)?
        (?:\s(?:is|are|of|in\sthe\samount\sof|(?:shall|will)\s(?:be|not\sexceed)) | \s?[:|])
      | \b(?:shall|will|agrees\sto)\spay(?:\s\w+){{0,2}} )
    \s? (?:(?:[a-z-]+\s){{1,9}}(?:dollars|pounds|euros)\s\()? $
""")  # "the annual fee is "
# "total fees"
_STATES_A_TOTAL = pattern(
    r"\b(?:total|aggregate|fixed)\s(?:\w+\s)?(?:fees?|price|value)|\bcontract\s(?:price|value|sum)"
)
_HEADER = pattern(r"""
    \b(?:description|item|product|service|qty|quantity|price|amount|total|fee|cost|rate|milestone|deliverable|role
        |days|hours|seats|users|term|plan|year|period|sku|phase|date|charge|annual|monthly|unit|net|billing)s?\b
""")  # "qty"
# "fee"
_MONEY_COLUMN = pattern(rf"{_FEE}|\bnet\b|annual|monthly|yearly|\byear\s\d|one-|recurring|[$£€]|\b(?:usd|eur|gbp)\b")
# "unit price"
_UNIT_COLUMN = pattern(r"\bunit\b|\brate\b|\blist\b|discount|\bvat\b(?<!ex\svat)(?<!excl\.\svat)|\btax\b|%")
_LAST_COLUMN = pattern(rf"""
    (?:(?:total|net|annual|yearly|monthly|quarterly|one-time|one-off|unit|line)\s){{0,3}}(?:(?:subscription|licen[cs]e|service)\s)?(?:{_FEE}\s?)?
    (?:(?:per\s|/\s?)\w+\s?){{0,2}}(?:\([^()]{{1,20}}\)|usd|eur|gbp)?$
""")  # "annual fee (usd)"
# "/user"
_FILLER = pattern(rf"{_PER}(?:{_UNITS}|month|mo|year|yr|annum)\b|\b(?:{_UNITS}|month|year)s?\b|\b(?:x|each)\b")
_BREAK = re.compile(r"[;(]|,\s|\s(?:plus|and|or|with|less)\s|\s[+=]\s")  # ", plus"
_CURRENCY = re.compile(r"[$£€]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|SGD|SEK|NOK|DKK|PLN|JPY|INR)\b")  # "Amount (EUR)"
_BARE = re.compile(r"(?<![\w.,/])\d{1,3}(?:(?:[,.']\d{3})+(?:[.,]\d\d)?|\d*[.,]\d\d)(?![\w%/]|[.,]\d| %)")  # "1,200.00"
_NUMBER = re.compile(r"(?<![\w.,/-])\d[\d,]{0,6}(?:\.\d\d?)?(?![\w/%-])")  # "120"
_DIGIT = re.compile(r"[0-9]")  # "1"
_PERCENT = re.compile(r"(\d{1,2}(?:[.,]\d{1,2})?) ?%")  # "10%"
_MOST_SUMS = 12
_AN_ORDER = 8000  # A longer text is an agreement, most of whose sums are no fee.


@dataclass(frozen=True)
class Charge:
    role: Role
    amount: Decimal
    currency: str
    basis: Basis | None
    line: Line
    label: str  # What it is for.
    years: tuple[int, ...] = ()  # The years of the term that it is for, if not all.
    is_prose: bool = False
    sums: tuple[Decimal, ...] = ()  # Those in its line that it was worked out from.


@dataclass(frozen=True)
class _Place:
    """What stands above a line."""

    heading: str = ""
    header: Line | None = None


def same(one: Decimal, other: Decimal) -> bool:
    """Compares two amounts, allowing for rounding."""
    return abs(one - other) <= max(Decimal(1), other / 5000)


def percent_off(line: Line) -> Decimal | None:
    """Reads a discount that is given only as a percentage, and has yet to be taken off."""
    if "discount" not in line.text or _DISCOUNTED.search(line.text) or _NO_FEE.search(line.text):
        return None
    found = _PERCENT.findall(line.text)
    is_open = len(found) == 1 and not re.search(r"reflect|already|been applied", line.text)
    return figure(found[0]) if is_open and not sums_in(line.written) else None


class Charges:
    """Reads the charges of one document. `months` is its term, and `dollar` what its "$" means."""

    def __init__(self, lines: Sequence[Line], months: int | None, dollar: str) -> None:
        self._lines, self._months, self._dollar = lines, months, dollar
        self._is_long = bool(lines) and lines[-1].end > _AN_ORDER
        marks = set(_CURRENCY.findall(" ".join(line.written for line in lines if len(line.text) < 160)))
        codes = {dollar if mark == "$" else code_of(mark) for mark in marks}
        self._currency = codes.pop() if len(codes) == 1 else ""
        self._counts: dict[str, set[Decimal]] = {}
        for line in lines if marks else ():
            if len(line.text) < 60 and (found := _QUANTITY.match(line.text)):
                self._counts.setdefault(_kind_of_unit(found["unit"]), set()).add(figure(found["count"]))

    def __iter__(self) -> Iterator[Charge]:
        place = _Place()
        for line in self._lines:
            sums = sums_in(line.written, self._dollar) if _DIGIT.search(line.text) else []
            if not sums and _is_header(line):
                place = replace(place, header=line)
                continue
            sums = sums or self._bare(line, place)
            if not sums:
                place = _moved(place, line)
            elif len(sums) <= _MOST_SUMS and not re.search(r"optional|overage|rate card", place.heading):
                yield from self._in_line(line, sums, place)

    def _bare(self, line: Line, place: _Place) -> list[Sum]:
        """Finds amounts whose currency stands in the table's header, or elsewhere in the order."""
        if not self._currency or len(line.text) > 160 or not line.text.rstrip(" |)")[-1:].isdigit():
            return []
        if _PROSE.search(line.text) or not (place.header or re.search(rf"\b(?:{_FEE}|subtotal|{_TAX})", line.text)):
            return []
        if re.search(
            r"\b(?:users|seats|quantity|calls|events|credits|version|date|no|number)\W*[\d,.]+\W*$", line.text
        ):
            return []
        return [Sum(figure(each[0]), self._currency, *each.span()) for each in _BARE.finditer(line.written)]

    def _in_line(self, line: Line, sums: list[Sum], place: _Place) -> Iterator[Charge]:
        gaps = (line.text[one.end : other.start] for one, other in pairwise(sums))
        is_prose = "|" not in line.text and _PROSE.search(line.text) is not None
        has_words_between = any(re.search(r"[a-z]{2}", _FILLER.sub("", gap)) or _YEAR.search(gap) for gap in gaps)
        is_prose |= "|" not in line.text and len(line.text[: sums[0].start].split()) > 20
        is_unlabelled = not place.header and not re.search(rf"[|]|\b{_FEE}\b", line.text[: sums[0].start])
        is_prose |= self._is_long and "|" not in line.text and len(line.text) > 120 and not place.header
        if self._is_long and line.start > _AN_ORDER / 2 and is_unlabelled and not is_prose:
            return
        if is_prose or (has_words_between and ("|" not in line.text or len(line.cells) == 2)):
            yield from self._in_sentence(line, sums, place, is_prose=is_prose)
        elif not _NO_FEE.search(line.text):
            amounts = tuple(each.amount for each in sums)
            yield from (replace(charge, sums=amounts) for charge in self._in_row(line, sums, place))

    def _in_sentence(self, line: Line, sums: list[Sum], place: _Place, *, is_prose: bool) -> Iterator[Charge]:
        text, start = line.text, 0
        if is_prose and not _PRICED.search(text):
            return
        found: list[Charge] = []
        for each, following in zip(sums, [*sums[1:], None], strict=True):
            limit = following.start if following else len(text)
            cut = _BREAK.search(text, each.end, limit)
            end = cut.start() if cut else limit
            lead, tail = text[start : each.start], text[each.end : end]
            if not _NO_FEE.search(text, 0, end) and not _A_PART.search(lead):
                charge = self._charge(line, each, lead, tail, _Place(place.heading), "")
                is_plain = _STATES_A_FEE.search(lead[-150:]) is not None or text.startswith(", fixed", each.end)
                if self._is_long:
                    is_whole = _STATES_A_TOTAL.search(lead[-90:]) is not None
                    is_taken = is_plain and "renew" not in text and (charge.basis in MONTHS or is_whole)
                else:
                    is_taken = is_plain or charge.basis is not None or charge.role != "fee" or bool(charge.years)
                if is_taken or not is_prose or (found and charge.years):
                    found.append(replace(charge, is_prose=is_prose, sums=(each.amount,)))
            start = end if cut else each.end
        for charge in found:
            if charge.role == "rate" and (fee := self._multiplied(charge, text)):
                yield fee
            else:
                yield charge

    def _in_row(self, line: Line, sums: list[Sum], place: _Place) -> Iterator[Charge]:
        if _A_PART.search(line.text[: sums[0].start]) and not place.header:
            return
        columns = _columns(line, sums, place.header)
        lead = line.text[: sums[0].start]
        apart = [(each, name) for each, name in columns if _YEAR.search(name)]
        if not apart and any(_period(name) == "once" or _ONE_OFF.search(name) for _, name in columns):
            apart = [(each, name) for each, name in columns if not _RATE.search(name)]
        if apart:
            for each, name in apart:
                charge = self._charge(line, each, lead, "", place, name)
                yield replace(charge, years=_years(name), basis=_period(name) or charge.basis)
            return
        last, name = next((each for each in reversed(columns) if not _UNIT_COLUMN.search(each[1])), columns[-1])
        tail = line.text[last.end :]
        if len(sums) == 1:
            charge = self._charge(line, last, lead, tail, place, name)
            if charge.role == "rate":
                charge = self._multiplied(charge, line.text, _quantity(line, place.header)) or charge
            yield charge
            return
        charge = self._charge(line, last, _RATE.sub(" ", lead), tail, place, name)
        if line.text[: last.start].endswith(("-", "−")):
            charge = replace(charge, role="discount")
        if charge.role == "fee" and not _period(f"{_BILLED.split(tail)[0]} {name}"):
            charge = self._by_arithmetic(charge, sums[0], last, place)
        yield charge

    def _charge(self, line: Line, money: Sum, lead: str, tail: str, place: _Place, column: str) -> Charge:
        near, *billing = _BILLED.split(tail, maxsplit=1)
        words = f"{lead} {near}"
        role = _role(lead, near, column)
        years = _years(near) or _years(lead) or _years(column)
        if not years and role == "fee" and (_LATER.search(lead) or _LATER.search(near)):
            years = tuple(range(2, -(-(self._months or 0) // 12) + 1)) or (LATER_YEARS,)
        basis = _period(near) or _period(_BILLED.split(lead)[0]) or _period(lead[-25:])
        if not basis and not years and _WHOLE_TERM.search(words):
            basis = "term"
            role = "total" if role == "fee" and not place.header else role
        if not basis and role == "fee" and _ONE_OFF.search(words) and not re.search(r"subscription|licen[cs]e", words):
            basis = "once"
        if role in ("fee", "rate"):
            basis = basis or _period(column) or _period(place.heading)
            years = years or (_years(place.heading) if basis != "once" else ())
        basis = basis or _period("".join(billing))
        amount = money.amount
        if _HALF_YEARLY.search(words) and not _period(lead.replace("semi", "semi-")):
            amount, basis = amount * 2, "year"
        if role == "fee" and _SCHEDULE.search(place.heading) and basis not in MONTHS:
            role = "part"
        if basis == "once" and role == "fee":
            years = ()
        label = lead if re.search(r"[a-z]", lead) else near
        return Charge(role, amount, money.currency, basis, line, f"{place.heading}: {label}", years)

    def _multiplied(self, rate: Charge, text: str, quantity: Decimal | None = None) -> Charge | None:
        """Turns a price for one seat or one day into a fee, if just one count of those is given."""
        unit = next((found["unit"] or found["timed"] or "" for found in _RATE.finditer(text)), "")
        kind = _kind_of_unit(unit)
        found = [each for each in _COUNT.finditer(in_figures(text)) if _kind_of_unit(each["unit"] or unit) == kind]
        counts = {figure(each["count"] or each["times"]) for each in found}
        if quantity:
            counts = {quantity}
        elif not counts and unit:
            counts = self._counts.get(kind, set()) or self._counted_elsewhere(unit, kind)
        if len(counts) != 1:
            return None
        basis = rate.basis
        if kind in _WORK:
            basis = (_period(text[found[0].end() : found[0].end() + 12]) if found else None) or "once"
        return replace(rate, role="fee", amount=rate.amount * min(counts), basis=basis)

    def _counted_elsewhere(self, unit: str, kind: str) -> set[Decimal]:
        if self._is_long:
            return set()
        cue = r"estimat|effort|budget" if kind in _WORK else unit
        lines = (line.text for line in self._lines if re.search(cue, line.text) and not _NO_FEE.search(line.text))
        found = (each for text in lines for each in _COUNT.finditer(text) if each["unit"])
        return {figure(each["count"]) for each in found if _kind_of_unit(each["unit"]) == kind}

    def _by_arithmetic(self, charge: Charge, unit: Sum, amount: Sum, place: _Place) -> Charge:
        """Finds what period a row's amount is for, from how many times it holds the unit price and the quantity."""
        text = charge.line.text
        header = place.header.text if place.header else ""
        if re.search(r"\b(?:days?|hours?|daily|hourly)\b", f"{header} {text[unit.end : amount.start]}"):
            return replace(charge, basis=charge.basis or "once")
        per = _period(text[unit.end : amount.start]) or charge.basis or _period(header)
        if per == "once" or not unit.amount:
            return replace(charge, basis=per)
        rest = f"{text[: unit.start]} {text[unit.end : amount.start]}"
        counts = [figure(each.rstrip(",")) for each in _NUMBER.findall(rest)]
        off = max((figure(each) for each in _PERCENT.findall(rest)), default=Decimal(0))
        prices = {unit.amount, unit.amount * (100 - off) / 100}

        def holds(times: Decimal | int, counts: Sequence[Decimal | int]) -> bool:
            return any(same(price * count * times, amount.amount) for price in prices for count in counts)

        months = self._months or 0
        quantities: list[Decimal | int] = [*counts]
        for length in (months, 12):
            if length in quantities and (len(quantities) > 1 or per == "month"):
                quantities.remove(length)
                break
        quantities = quantities or [1]
        if months > 1 and per != "year" and holds(months, quantities):
            return replace(charge, basis="term")
        if per != "year" and holds(12, quantities):
            return replace(charge, basis="year")
        if months > 12 and holds(Decimal(months) / MONTHS.get(per, 12), quantities):
            return replace(charge, basis="term")
        return replace(charge, basis=per if holds(1, [*counts, 1]) else charge.basis)


def _role(lead: str, tail: str, column: str) -> Role:
    words = f"{lead} {tail}"
    if _IS_TAX.search(lead):
        return "tax"
    is_negative = re.search(r"(?:^|[\s|])[-−]$", lead) or (lead.endswith("(") and tail.startswith(")") and "|" in lead)
    if is_negative or (_DISCOUNT.search(lead) and not _DISCOUNTED.search(words)) or tail.startswith(" discount"):
        return "discount"
    if GROSS.search(words) and not _NET.search(words):
        return "gross"
    if _RATE.search(tail[:40]) or (_RATE.search(f"{lead[-45:]} {column}") and "total" not in lead):
        return "rate"
    if _SUBTOTAL.search(words):
        return "subtotal"
    return "total" if _TOTAL.search(lead) else "fee"


def _period(text: str) -> Basis | None:
    found = _PERIOD.search(text)
    periods: tuple[Basis, ...] = ("once", "month", "quarter", "year")
    return next((each for each in periods if found and found[each]), None)


def _years(text: str) -> tuple[int, ...]:
    found = _YEAR.search(text)
    if not found:
        return ()
    if word := found["nth"] or found["word"]:
        return (_ORDINALS.index(word) % 5 + 1,)
    first = int(found["n"] or found["m"])
    return tuple(range(first, max(first, int(found["last"] or found["until"] or 0)) + 1))


def _kind_of_unit(unit: str) -> str:
    """Names a unit of work, or gives "" for a seat by any name."""
    unit = {"daily": "day", "hourly": "hour", "weekly": "week"}.get(unit, unit)
    return unit if unit in _WORK else ""


def _is_header(line: Line) -> bool:
    text = line.text
    if len(text) > 200 or ":" in text or text.endswith(".") or _PROSE.search(text) or not _MONEY_COLUMN.search(text):
        return False
    if re.search(r"\d", _YEAR.sub("", text)):
        return False
    return len(_HEADER.findall(text)) >= (2 if "|" in text or len(text.split()) < 4 else 3) and not _is_heading(text)


def _is_heading(text: str) -> bool:
    return (
        re.fullmatch(rf"(?:annual|monthly|one-time|one-off|recurring|service|total)(?: \w+)? {_FEE}", text) is not None
    )


def _moved(place: _Place, line: Line) -> _Place:
    """Notes a heading, and the end of a table."""
    if len(line.text) > 200:
        return _Place(place.heading)
    is_short = len(line.text.split()) <= 5 and not re.search(r"[|]|: |\.$", line.text)
    if is_short or re.match(r"year \d\b[^.]{0,50}$", line.text):
        is_in_table = place.header and "|" not in place.header.text
        return _Place(line.text, place.header if is_in_table else None)
    return _Place(place.heading) if place.header and "|" not in line.text and _PROSE.search(line.text) else place


def _columns(line: Line, sums: list[Sum], header: Line | None) -> list[tuple[Sum, str]]:
    """Pairs each sum with the name of its column, as far as that can be told."""
    names = [""] * len(sums)
    if header and "|" in line.text and len(header.cells) == len(line.cells):
        cells = [folded(cell) for cell in header.cells]
        names = [cells[line.text.count("|", 1, each.start)] for each in sums]
    elif header and "|" not in header.text and ":" not in line.text:
        years = [found[0] for found in _YEAR.finditer(header.text)]
        if 1 < len(years) <= len(sums):
            names[: len(years)] = years
        elif last := _LAST_COLUMN.search(header.text):
            names[-1] = last[0]
    return list(zip(sums, names, strict=True))


def _quantity(line: Line, header: Line | None) -> Decimal | None:
    if header and len(header.cells) == len(line.cells) > 1:
        for name, cell in zip(header.cells, line.cells, strict=True):
            if re.search(r"(?i)qty|quantity|(?:seat|user|day|hour|licen[cs]e)s", name) and _NUMBER.fullmatch(cell):
                return figure(cell.rstrip(","))
    return None
