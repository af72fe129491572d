"""What stands above an order's line: its heading, and the names of its columns."""

import re
from dataclasses import dataclass
from decimal import Decimal

from supplier_agent.diligence.contracts.clauses import folded, pattern
from supplier_agent.diligence.quotes.labels import FEE, PROSE, YEAR
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.text.sums import Sum, figure

_HEADER = pattern(r"""
    \b(?:description|item|product|service|qty|quantity|price|amount|total|fee|cost|rate|milestone|deliverable|role
        |days|hours|seats|users|term|plan|year|period|sku|phase|date|charge|annual|monthly|unit|net|billing)s?\b
""")  # "qty"
# "fee"
_MONEY_COLUMN = pattern(rf"{FEE}|\bnet\b|annual|monthly|yearly|\byear\s\d|one-|recurring|[$£€]|\b(?:usd|eur|gbp)\b")
_LAST_COLUMN = pattern(rf"""
    (?:(?:total|net|annual|yearly|monthly|quarterly|one-time|one-off|unit|line)\s){{0,3}}(?:(?:subscription|licen[cs]e|service)\s)?(?:{FEE}\s?)?
    (?:(?:per\s|/\s?)\w+\s?){{0,2}}(?:\([^()]{{1,20}}\)|usd|eur|gbp)?$
""")  # "annual fee (usd)"
NUMBER = re.compile(r"(?<![\w.,/-])\d[\d,]{0,6}(?:\.\d\d?)?(?![\w/%-])")  # "120"


@dataclass(frozen=True)
class Place:
    """What stands above a line."""

    heading: str = ""
    header: Line | None = None


def is_header(line: Line) -> bool:
    text = line.text
    if len(text) > 200 or ":" in text or text.endswith(".") or PROSE.search(text) or not _MONEY_COLUMN.search(text):
        return False
    if re.search(r"\d", YEAR.sub("", text)):
        return False
    return len(_HEADER.findall(text)) >= (2 if "|" in text or len(text.split()) < 4 else 3) and not _is_heading(text)


def _is_heading(text: str) -> bool:
    return (
        re.fullmatch(rf"(?:annual|monthly|one-time|one-off|recurring|service|total)(?: \w+)? {FEE}", text) is not None
    )


def place_after(place: Place, line: Line) -> Place:
    """Notes a heading, and the end of a table."""
    if len(line.text) > 200:
        return Place(place.heading)
    is_short = len(line.text.split()) <= 5 and not re.search(r"[|]|: |\.$", line.text)
    if is_short or re.match(r"year \d\b[^.]{0,50}$", line.text):
        is_in_table = place.header and "|" not in place.header.text
        return Place(line.text, place.header if is_in_table else None)
    return Place(place.heading) if place.header and "|" not in line.text and PROSE.search(line.text) else place


def columns_of(line: Line, sums: list[Sum], header: Line | None) -> list[tuple[Sum, str]]:
    """Pairs each sum with the name of its column, as far as that can be told."""
    names = [""] * len(sums)
    if header and "|" in line.text and len(header.cells) == len(line.cells):
        cells = [folded(cell) for cell in header.cells]
        names = [cells[line.text.count("|", 1, each.start)] for each in sums]
    elif header and "|" not in header.text and ":" not in line.text:
        years = [found[0] for found in YEAR.finditer(header.text)]
        if 1 < len(years) <= len(sums):
            names[: len(years)] = years
        elif last := _LAST_COLUMN.search(header.text):
            names[-1] = last[0]
    return list(zip(sums, names, strict=True))


def quantity_in(line: Line, header: Line | None) -> Decimal | None:
    if header and len(header.cells) == len(line.cells) > 1:
        for name, cell in zip(header.cells, line.cells, strict=True):
            if re.search(r"(?i)qty|quantity|(?:seat|user|day|hour|licen[cs]e)s", name) and NUMBER.fullmatch(cell):
                return figure(cell.rstrip(","))
    return None
