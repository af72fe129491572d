"""When an invoice is due, and by how much the price may rise."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from supplier_agent.diligence.contracts.candidates import LABELLED, PLAIN, Candidate
from supplier_agent.diligence.contracts.clauses import Contract, pattern
from supplier_agent.diligence.contracts.durations import durations
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.text.figures import as_number
from supplier_agent.text.sums import figure
from supplier_agent.text.values import the_only

_NET = pattern(r"\bnet[\s-]?(\d{1,3})\b(?![.,]\d|\s?[%€]|\s\d{3})")  # "net 30"
_LABEL = pattern(r"\b(?:payment\s(?:terms?|due|period)|terms\sof\spayment|payment(?=:))[\s:|]+")  # "payment terms: "
_DUE = pattern(r"""
    \b(?:payable|due|paid|pay|payment|settled)\b [^.;]{0,70}?
    \b(?:within|in|net|due|payable|later\sthan)\s(?:[a-z-]+\s\()?$
    | \b(?:payable|due)\s$
""")  # "payable within "
# "due on receipt"
_ON_RECEIPT = pattern(r"\b(?:due|payable)\s(?:immediately|(?:up)?on\sreceipt)|terms\W+(?:up)?on\sreceipt")
# "refund"
_NOT_AN_INVOICE = pattern(r"refund|terminat|disput|overdue|\blate\b|past\sdue|\bfails?\b|\bnot\spaid|credit|\bif\b")
_PERCENT = pattern(r"(?<![\d.,])(\d{1,2}(?:[.,]\d{1,2})?)\s?(?:%|per\s?cent)")  # "7%"
# "uplift"
_RISES = pattern(
    r"increas|uplift|\brises?\b|\braise|escalat|\bgo(?:es)?\sup|\b(?:above|higher|more\sthan\sthe)\b|\bcap\b"
)
_OF_THE_PRICE = pattern(r"\bfees?\b|pric|charges|rates|uplift|renewal\s(?:increase|cap)|escalat")  # "fees"
_AN_INDEX = pattern(r"\b(?:cpi|rpi|index|inflation)\b")  # "cpi"
# "each year"
_EVERY_YEAR = pattern(r"anniversary|(?:each|every|per)\s(?:contract\s)?(?:year|annum)|annual(?:ly|\s(?:up|inc|esc))")


def payment_candidates(contract: Contract, lines: Sequence[Line]) -> Iterator[Candidate]:
    for line in lines:
        text = line.text
        if ("pay" in text or "due" in text or "net" in text) and (days := _days(text)) is not None:
            yield Candidate("payment_days", line.term(contract, days), LABELLED if _LABEL.search(text) else PLAIN)
        if "renew" in text and (percent := _rise(text)) is not None:
            value = as_number(percent)
            yield Candidate("renewal_rise_percent", line.term(contract, value))


def yearly_rise(lines: Sequence[Line]) -> Decimal | None:
    """Finds a fixed rise that comes each year within the term."""
    texts = (line.text for line in lines if _EVERY_YEAR.search(line.text))
    rises = {_rise(text) for text in texts if not re.search(r"renew|\bmay\b|up to|more than|exceed|cap", text)} - {None}
    return the_only(rises)


def _days(text: str) -> int | None:
    label = _LABEL.search(text)
    if not label and _NOT_AN_INVOICE.search(text):
        return None
    if (net := _NET.search(text)) and (label or re.search(r"pay|invoic|terms|billed|due", text)):
        return int(net[1])
    for length in durations(text):
        is_labelled = label and 0 <= length.start - label.end() < 12
        is_due = re.search(r"invoic|\bfees\b|payment|days\snet\b", text) and _DUE.search(text[: length.start][-120:])
        if (is_labelled or is_due) and text[: length.end].endswith("days"):
            return length.days
    return 0 if _ON_RECEIPT.search(text) else None


def _rise(text: str) -> Decimal | None:
    """Reads a rise in percent. One that an index adds to, or may exceed, has no figure."""
    percents = set(_PERCENT.findall(text))
    if len(percents) != 1 or not _RISES.search(text) or not _OF_THE_PRICE.search(text) or "discount" in text:
        return None
    if _AN_INDEX.search(text) and not re.search(r"lesser|lower|capped|maximum|not exceed", text):
        return None
    return figure(percents.pop())
