"""What each sum in an order is: a fee, a total, a discount or a tax, and for what period."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from supplier_agent.diligence.contracts.clauses import pattern
from supplier_agent.diligence.quotes.amounts import LATER_YEARS, MONTHS, Charge, same
from supplier_agent.diligence.quotes.labels import (
    FEE,
    NO_FEE,
    ONE_OFF,
    PER,
    PERCENT,
    PROSE,
    RATE,
    TAX,
    UNITS,
    YEAR,
    period_of,
    role_of,
    years_of,
)
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.diligence.quotes.tables import NUMBER, Place, columns_of, is_header, place_after, quantity_in
from supplier_agent.text.currencies import code_of
from supplier_agent.text.prices import in_figures
from supplier_agent.text.sums import Sum, figure, sums_in
from supplier_agent.text.values import the_only

_HALF_YEARLY = pattern(r"(?:every|per|each)\s(?:six|6)\smonths|semi-?annual|half[\s-]year")  # "every six months"
_SCHEDULE = pattern(r"(?:billing|payment|invoic\w+)\s(?:schedule|plan)|instal+ments")  # "billing schedule"
_BILLED = pattern(r"\b(?:billed|invoiced|payable|paid|charged|due)\b")  # "billed annually"
_WHOLE_TERM = pattern(r"""
    \btcv\b | \bcontract\s(?:value|price|total|sum|amount) | \btotal\s(?:contract|commit\w+|term)\b
    | \b(?:for|over)\s(?:the\s)?(?:(?:whole|entire|full|initial|subscription|\w+[\s-](?:month|year))\s){0,2}term\b
    | \b(?:for|over)\s(?:the\s|all\s)?\w+\s(?:years|months) | \btotal\s\(?\w+[\s-](?:years?|months?)\b
    | \b\w+[\s-](?:year|month)\stotal | \bin\stotal\b | \bnot[\s-](?:to[\s-])?exceed | \baggregate\b
""")  # "total contract value"
_LATER = pattern(r"\bthereafter\b|\bthen\s*$|\b(?:subsequent|following|later)\syears?\b")  # "thereafter"
_WORK = ("day", "hour", "week", "session")
_COUNT = pattern(rf"""
    (?<![\d.,$£€])(?P<count>\d[\d,]{{0,6}}(?:\.5)?)\)?[\s-](?:(?!per\b|an?\b)[a-z]+[\s-]){{0,2}}?(?P<unit>{UNITS})s?\b
    (?!'|\s(?:of\s(?:the\s)?(?:invoice|receipt|date)|from|after|before|notice|prior|net|written))
    | (?<![\d.,$£€])(?P<times>\d[\d,]{{0,6}})\s?[x×]\s
""")  # "50 named users"
_QUANTITY = pattern(rf"""
    ^\W*(?:(?:number|no\.?)\sof\s)?(?:[a-z]+\s){{0,2}}(?P<unit>{UNITS}(?=s)|quantity|qty)s?(?:\s[a-z]+)?[\s:|]+
    (?P<count>\d[\d,]{{0,6}})\b[\sa-z|]{{0,20}}$
""")  # "number of seats: 50"
_A_PART = pattern(r"""
    instal+ments?\s(?:\w+\s)?of | \bdeposit | \b(?:first|each|initial)\s(?:invoice|payment) | \bpayments\sof
    | \bbalance | \bdue\s(?:now|today|(?:up)?on\ssign) | \bequivalent | \bof\swhich | \bwas\b
    | \d%\s(?:(?:up)?on|at|upfront|in\sadvance) | \binvoice\s\d\b | \binstal+ment\s\d
""")  # "in instalments of"
# "shall pay"
_PRICED = pattern(rf"\b(?:{FEE}|pays?|invoiced?|charged|billed|budget|rate|quote|offer|provide|supply|can\sdo)\b")
_STATES_A_FEE = pattern(rf"""
    (?: \b{FEE} (?:\s(?:payable|due))? (?:\s(?:under|for|of)\sth(?:is|e)\s(?:[\w-]+\s){{0,3}}?\w+)?
        (?:\s(?:is|are|of|in\sthe\samount\sof|(?:shall|will)\s(?:be|not\sexceed)) | \s?[:|])
      | \b(?:shall|will|agrees\sto)\spay(?:\s\w+){{0,2}} )
    \s? (?:(?:[a-z-]+\s){{1,9}}(?:dollars|pounds|euros)\s\()? $
""")  # "the annual fee is "
# "total fees"
_STATES_A_TOTAL = pattern(
    r"\b(?:total|aggregate|fixed)\s(?:\w+\s)?(?:fees?|price|value)|\bcontract\s(?:price|value|sum)"
)
# "unit price"
_UNIT_COLUMN = pattern(r"\bunit\b|\brate\b|\blist\b|discount|\bvat\b(?<!ex\svat)(?<!excl\.\svat)|\btax\b|%")
# "/user"
_FILLER = pattern(rf"{PER}(?:{UNITS}|month|mo|year|yr|annum)\b|\b(?:{UNITS}|month|year)s?\b|\b(?:x|each)\b")
_BREAK = re.compile(r"[;(]|,\s|\s(?:plus|and|or|with|less)\s|\s[+=]\s")  # ", plus"
_CURRENCY = re.compile(r"[$£€]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|SGD|SEK|NOK|DKK|PLN|JPY|INR)\b")  # "Amount (EUR)"
_BARE = re.compile(r"(?<![\w.,/])\d{1,3}(?:(?:[,.']\d{3})+(?:[.,]\d\d)?|\d*[.,]\d\d)(?![\w%/]|[.,]\d| %)")  # "1,200.00"
_DIGIT = re.compile(r"[0-9]")  # "1"
_MOST_SUMS = 12
_AN_ORDER = 8000  # A longer text is an agreement, most of whose sums are no fee.


class Charges:
    """Reads the charges of one document. `months` is its term, and `dollar` what its "$" means."""

    def __init__(self, lines: Sequence[Line], months: int | None, dollar: str) -> None:
        self._lines, self._months, self._dollar = lines, months, dollar
        self._is_long = bool(lines) and lines[-1].end > _AN_ORDER
        marks = set(_CURRENCY.findall(" ".join(line.written for line in lines if len(line.text) < 160)))
        codes = {dollar if mark == "$" else code_of(mark) for mark in marks}
        self._currency = the_only(codes) or ""
        self._counts: dict[str, set[Decimal]] = {}
        for line in lines if marks else ():
            if len(line.text) < 60 and (found := _QUANTITY.match(line.text)):
                self._counts.setdefault(_kind_of_unit(found["unit"]), set()).add(figure(found["count"]))

    def __iter__(self) -> Iterator[Charge]:
        place = Place()
        for line in self._lines:
            sums = sums_in(line.written, self._dollar) if _DIGIT.search(line.text) else []
            if not sums and is_header(line):
                place = replace(place, header=line)
                continue
            sums = sums or self._bare(line, place)
            if not sums:
                place = place_after(place, line)
            elif len(sums) <= _MOST_SUMS and not re.search(r"optional|overage|rate card", place.heading):
                yield from self._in_line(line, sums, place)

    def _bare(self, line: Line, place: Place) -> list[Sum]:
        """Finds amounts whose currency stands in the table's header, or elsewhere in the order."""
        if not self._currency or len(line.text) > 160 or not line.text.rstrip(" |)")[-1:].isdigit():
            return []
        if PROSE.search(line.text) or not (place.header or re.search(rf"\b(?:{FEE}|subtotal|{TAX})", line.text)):
            return []
        if re.search(
            r"\b(?:users|seats|quantity|calls|events|credits|version|date|no|number)\W*[\d,.]+\W*$", line.text
        ):
            return []
        return [Sum(figure(each[0]), self._currency, *each.span()) for each in _BARE.finditer(line.written)]

    def _in_line(self, line: Line, sums: list[Sum], place: Place) -> Iterator[Charge]:
        gaps = (line.text[one.end : other.start] for one, other in pairwise(sums))
        is_prose = "|" not in line.text and PROSE.search(line.text) is not None
        has_words_between = any(re.search(r"[a-z]{2}", _FILLER.sub("", gap)) or YEAR.search(gap) for gap in gaps)
        is_prose |= "|" not in line.text and len(line.text[: sums[0].start].split()) > 20
        is_unlabelled = not place.header and not re.search(rf"[|]|\b{FEE}\b", line.text[: sums[0].start])
        is_prose |= self._is_long and "|" not in line.text and len(line.text) > 120 and not place.header
        if self._is_long and line.start > _AN_ORDER / 2 and is_unlabelled and not is_prose:
            return
        if is_prose or (has_words_between and ("|" not in line.text or len(line.cells) == 2)):
            yield from self._in_sentence(line, sums, place, is_prose=is_prose)
        elif not NO_FEE.search(line.text):
            amounts = tuple(each.amount for each in sums)
            yield from (replace(charge, sums=amounts) for charge in self._in_row(line, sums, place))

    def _in_sentence(self, line: Line, sums: list[Sum], place: Place, *, is_prose: bool) -> Iterator[Charge]:
        text, start = line.text, 0
        if is_prose and not _PRICED.search(text):
            return
        found: list[Charge] = []
        for each, following in zip(sums, [*sums[1:], None], strict=True):
            limit = following.start if following else len(text)
            cut = _BREAK.search(text, each.end, limit)
            end = cut.start() if cut else limit
            lead, tail = text[start : each.start], text[each.end : end]
            if not NO_FEE.search(text, 0, end) and not _A_PART.search(lead):
                charge = self._charge(line, each, lead, tail, Place(place.heading), "")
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

    def _in_row(self, line: Line, sums: list[Sum], place: Place) -> Iterator[Charge]:
        if _A_PART.search(line.text[: sums[0].start]) and not place.header:
            return
        columns = columns_of(line, sums, place.header)
        lead = line.text[: sums[0].start]
        apart = [(each, name) for each, name in columns if YEAR.search(name)]
        if not apart and any(period_of(name) == "once" or ONE_OFF.search(name) for _, name in columns):
            apart = [(each, name) for each, name in columns if not RATE.search(name)]
        if apart:
            for each, name in apart:
                charge = self._charge(line, each, lead, "", place, name)
                yield replace(charge, years=years_of(name), basis=period_of(name) or charge.basis)
            return
        last, name = next((each for each in reversed(columns) if not _UNIT_COLUMN.search(each[1])), columns[-1])
        tail = line.text[last.end :]
        if len(sums) == 1:
            charge = self._charge(line, last, lead, tail, place, name)
            if charge.role == "rate":
                charge = self._multiplied(charge, line.text, quantity_in(line, place.header)) or charge
            yield charge
            return
        charge = self._charge(line, last, RATE.sub(" ", lead), tail, place, name)
        if line.text[: last.start].endswith(("-", "−")):
            charge = replace(charge, role="discount")
        if charge.role == "fee" and not period_of(f"{_BILLED.split(tail)[0]} {name}"):
            charge = self._by_arithmetic(charge, sums[0], last, place)
        yield charge

    def _charge(self, line: Line, money: Sum, lead: str, tail: str, place: Place, column: str) -> Charge:
        near, *billing = _BILLED.split(tail, maxsplit=1)
        words = f"{lead} {near}"
        role = role_of(lead, near, column)
        years = years_of(near) or years_of(lead) or years_of(column)
        if not years and role == "fee" and (_LATER.search(lead) or _LATER.search(near)):
            years = tuple(range(2, -(-(self._months or 0) // 12) + 1)) or (LATER_YEARS,)
        basis = period_of(near) or period_of(_BILLED.split(lead)[0]) or period_of(lead[-25:])
        if not basis and not years and _WHOLE_TERM.search(words):
            basis = "term"
            role = "total" if role == "fee" and not place.header else role
        if not basis and role == "fee" and ONE_OFF.search(words) and not re.search(r"subscription|licen[cs]e", words):
            basis = "once"
        if role in ("fee", "rate"):
            basis = basis or period_of(column) or period_of(place.heading)
            years = years or (years_of(place.heading) if basis != "once" else ())
        basis = basis or period_of("".join(billing))
        amount = money.amount
        if _HALF_YEARLY.search(words) and not period_of(lead.replace("semi", "semi-")):
            amount, basis = amount * 2, "year"
        if role == "fee" and _SCHEDULE.search(place.heading) and basis not in MONTHS:
            role = "part"
        if basis == "once" and role == "fee":
            years = ()
        label = lead if re.search(r"[a-z]", lead) else near
        return Charge(role, amount, money.currency, basis, line, f"{place.heading}: {label}", years)

    def _multiplied(self, rate: Charge, text: str, quantity: Decimal | None = None) -> Charge | None:
        """Turns a price for one seat or one day into a fee, if just one count of those is given."""
        unit = next((found["unit"] or found["timed"] or "" for found in RATE.finditer(text)), "")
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
            basis = (period_of(text[found[0].end() : found[0].end() + 12]) if found else None) or "once"
        return replace(rate, role="fee", amount=rate.amount * min(counts), basis=basis)

    def _counted_elsewhere(self, unit: str, kind: str) -> set[Decimal]:
        if self._is_long:
            return set()
        cue = r"estimat|effort|budget" if kind in _WORK else unit
        lines = (line.text for line in self._lines if re.search(cue, line.text) and not NO_FEE.search(line.text))
        found = (each for text in lines for each in _COUNT.finditer(text) if each["unit"])
        return {figure(each["count"]) for each in found if _kind_of_unit(each["unit"]) == kind}

    def _by_arithmetic(self, charge: Charge, unit: Sum, amount: Sum, place: Place) -> Charge:
        """Finds what period a row's amount is for, from how many times it holds the unit price and the quantity."""
        text = charge.line.text
        header = place.header.text if place.header else ""
        if re.search(r"\b(?:days?|hours?|daily|hourly)\b", f"{header} {text[unit.end : amount.start]}"):
            return replace(charge, basis=charge.basis or "once")
        per = period_of(text[unit.end : amount.start]) or charge.basis or period_of(header)
        if per == "once" or not unit.amount:
            return replace(charge, basis=per)
        rest = f"{text[: unit.start]} {text[unit.end : amount.start]}"
        counts = [figure(each.rstrip(",")) for each in NUMBER.findall(rest)]
        off = max((figure(each) for each in PERCENT.findall(rest)), default=Decimal(0))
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


def _kind_of_unit(unit: str) -> str:
    """Names a unit of work, or gives "" for a seat by any name."""
    unit = {"daily": "day", "hourly": "hour", "weekly": "week"}.get(unit, unit)
    return unit if unit in _WORK else ""
