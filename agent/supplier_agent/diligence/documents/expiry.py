"""The day on which a document runs out."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice

from supplier_agent.diligence.contracts.candidates import LABELLED, PLAIN, WEAK, Candidate
from supplier_agent.domain.rules.findings import DocumentKind
from supplier_agent.files.acord import BOX
from supplier_agent.files.pages import Pages
from supplier_agent.text.dates import MONTH_NAME, months_after, readings

SOC2_VALID_MONTHS = 12

_MAX_MENTIONS = 200
_COVER_CHARS = 1_000
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    r"\b(?:(?:19|20)\d\d[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-](?:19|20)\d\d|\d\d?/\d\d?/\d\d|"
    rf"{_DAY}(?:\s(?:day\s)?of)?[\s-]{MONTH_NAME},?[\s-](?:19|20)\d\d|"
    rf"{MONTH_NAME}\s{_DAY},?\s(?:19|20)\d\d)(?!\d)"
)
_START = rf"(?:{_DATE}|\b{MONTH_NAME}\s{_DAY}|\b{_DAY}\s{MONTH_NAME})"
_TIME = r"(?:(?:at\s)?(?:midnight|noon|\d\d?[:.]\d\d(?:\s?[ap]\.?m\.?|\shours)?)\s(?:on\s)?)?"
_GAP = r"[\s:|*]{1,8}"
_RANGE = rf"{_START},?[\s|*]{{0,4}}(?:to|through|thru|until|[-–—])[\s:|*]{{0,4}}{_TIME}(?P<date>{_DATE})"
_LABELLED = (
    r"\b(?:expir(?:y|es?|ation|ing)(?:\sdate)?|date\sof\sexpiry(?:\sof\s(?:insurance\s)?policy)?|policy\sexp|exp\.?\sdate|"
    r"(?:valid|in\s(?:force|effect))\s(?:until|to|through)|(?:renewal|end)\sdate|"
    r"recertification\s(?:due\s)?(?:date|due|by))"
    rf"(?:\son|\s[a-f]\b)?(?:\s?\([^)\n]{{1,20}}\))?{_GAP}{_TIME}(?P<date>{_DATE})(?![ |]{{1,3}}{_DATE})"
)
_ENDS: dict[DocumentKind, tuple[str, ...]] = {
    "insurance_certificate": (
        _LABELLED,
        _RANGE,
        rf"(?P<start>{_DATE})[\s|]{{1,3}}(?P<date>{_DATE})(?![\s|]{{1,3}}{_DATE})",
    ),
    "tax_registration": (_LABELLED,),
    "iso27001_certificate": (_LABELLED, _RANGE),
    "dpa": (rf"(?:\bthis\s(?:dpa|agreement|addendum|data)\b[^.]{{0,100}}?|^[*| ]{{0,4}}){_LABELLED}",),
    "soc2_report": (
        rf"\bperiod\b[^.\d]{{0,30}}?{_RANGE}|^{_RANGE.replace('<date>', '<alone>')}$",
        rf"\b(?:period\s(?:ended|ending|end(?:\sdate)?)|months\sended){_GAP}(?P<date>{_DATE})",
        rf"\b(?:type\s(?:1|i)\b|design\b)[^.]{{0,200}}?\bas\s(?:of|at)\s(?P<date>{_DATE})",
    ),
}
# A form field's name, or a line that pairs a printed box with its label.
_IN_A_BOX = re.compile(rf"{BOX} POLICY EXP|.{{0,80}}Expiration Date [A-F]: ")
# "Previous certificate expiry date", "our host's report covers the period"
_OF_ANOTHER = re.compile(
    r"(?i)\b(?:previous|prior|original|last\s(?:year|cycle)|subservice|host|bridge)\b[^.:\d]{0,60}$"
)
# "we have examined the description throughout the period"
_AUDITED = re.compile(r"(?i)\b(?:examined|opinion|throughout|(?:audit|review|report\w*|examination)\s$)")
_MONTH_FIRST = re.compile(r"(?i:mm/dd/yy)|\bACORD 25\b")
_NUMERIC = re.compile(r"(?<![\d/.-])(\d\d?)[/.-](\d\d?)[/.-](?:\d{4}|(?<=/)\d\d)(?!\d)")


def expiry_candidates(kind: DocumentKind, pages: Pages) -> Iterator[Candidate]:
    """Yields the earliest of the best-founded ends. It has a rival if the order of day and month is left open."""
    mentions = (re.finditer(pattern, pages.text, re.IGNORECASE | re.MULTILINE) for pattern in _ENDS[kind])
    ends = [(found, _score(kind, found)) for each in mentions for found in islice(each, _MAX_MENTIONS)]
    readings = []
    for day_first in _orders(pages.text):
        days = [(-score, day, found.span()) for found, score in ends if (day := _end(found, day_first))]
        if not days:
            return
        readings.append(min(days))
    is_open = len({day for _, day, _ in readings}) > 1
    for _, day, span in readings:
        yield Candidate("expires", pages.term(last_day(kind, day), *span), -readings[0][0], conditional=is_open)


def _score(kind: DocumentKind, found: re.Match[str]) -> int:
    text, start = found.string, found.start()
    before = text[max(text.rfind("\n", 0, start) + 1, start - 200) : start]
    if kind in ("soc2_report", "iso27001_certificate") and _OF_ANOTHER.search(before):
        return WEAK
    if kind == "soc2_report":
        return LABELLED if start < _COVER_CHARS else PLAIN + 3 * bool(_AUDITED.search(before))
    return LABELLED if _IN_A_BOX.match(before + found[0]) else PLAIN


def last_day(kind: DocumentKind, stated: date) -> str:
    """Return the last valid day. A SOC 2 report states the end of its period, and has no expiry of its own."""
    return (months_after(stated, SOC2_VALID_MONTHS) if kind == "soc2_report" else stated).isoformat()


def stated_dates(quote: str, text: str) -> set[date]:
    """Return the dates in a quote that can be read in only one way, given the text that it is from."""
    orders = _orders(text)
    dates = ({_read(written, order) for order in orders} for written in re.findall(_DATE, quote, re.IGNORECASE))
    clear = (days.pop() for days in dates if len(days) == 1)
    return {day for day in clear if day}


def _orders(text: str) -> list[bool]:
    """List the orders that may hold; True is day first. A heading settles it, as does a date like 31/03/2027."""
    pairs = [(int(first), int(second)) for first, second in _NUMERIC.findall(text)]
    day_first = "dd/mm/yy" in text.casefold() or any(second <= 12 < first <= 31 for first, second in pairs)
    month_first = bool(_MONTH_FIRST.search(text)) or any(first <= 12 < second <= 31 for first, second in pairs)
    return [day_first] if day_first != month_first else [True, False]


def _end(found: re.Match[str], day_first: bool) -> date | None:
    groups = found.groupdict()
    end = _read(groups["date"] or groups["alone"], day_first)
    start = _read(groups["start"], day_first) if "start" in groups else None
    return None if start and end and end <= start else end


def _read(written: str, day_first: bool) -> date | None:
    """Read a date in the given order, or in the other if only that fits."""
    days = readings(re.sub(r"(?i)\sday\s", " ", " ".join(written.split()))).days
    return days.get(day_first) or days.get(not day_first)
