"""Which party to an order is the supplier."""

import re
from collections.abc import Iterator, Sequence

from supplier_agent.diligence.contracts.candidates import LABELLED, PLAIN, WEAK, Candidate
from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.text.company_names import name_key

_FORM = (
    r"(?:GmbH & Co\. KG|Pty\.? Ltd|Pte\.? Ltd|(?:Inc|INC|Corp|Co)\b\.?|B\.V\.|N\.V\."
    r"|S\.A\.S\.|S\.A\.|S\.L\.|S\.r\.l\.|S\.p\.A\."
    r"|L\.L\.C\.|A/S|(?:Ltd|LTD|Limited|LIMITED|Corporation|Incorporated|LLC|LLP|PLC|plc|GmbH|AG|BV|SAS|SARL|SA|AB|AS"
    r"|ApS|Oy|OÜ|SE|KG|UG)\b)"
)
_WORD = r"[A-ZÀ-Þ][\w'’&-]*(?:\.\w+)?"
_NOT_A_NAME = (
    r"(?!(?:Order|Form|Quote|Quotation|Proposal|This|Between|Customer|Client|Vendor|Supplier|Provider|From|To|For)\b)"
)
_PART = rf"{_NOT_A_NAME}{_WORD}(?:,(?= {_FORM}))? (?:& |and (?=Sons|Partners))?"
_COMPANY = rf"(?P<name>(?<![\w-])(?:{_PART}){{1,5}}?{_FORM}(?:,? {_FORM})?)"
_SELLER = r"(?:service )?(?:supplier|vendor|seller|provider|contractor|consultant|licensor|agency)"
_BUYER = r"(?:customer|client|buyer|purchaser|licensee|subscriber)"
_COMPANIES = re.compile(_COMPANY)  # "Alder Tools, Inc."
_SELLER_LABEL = re.compile(
    rf"(?i)(?:\b{_SELLER}(?: legal)?(?: name| entity)?|\b(?:issued|prepared|provided|submitted|sold) by|^\W*from"
    r"|\b(?:quot\w+|proposal|estimate) from)[\s:|,]*$"
)  # "Vendor: "
_BUYER_LABEL = re.compile(
    rf"(?i)\b(?:{_BUYER}(?: legal)?(?: name)?|to|for|attn|attention|company(?: name)?|account(?: name)?)[\s:|,]*$"
)  # "Bill to: "
_A_DESCRIPTION = re.compile(r"\b[Aa]n? $")  # "a " in "a Delaware Corporation"
_DEFINED = re.compile(
    rf"(?i)[^()]{{0,140}}?\((?:the |hereinafter )?[\"“'‘]?(?:(?P<seller>{_SELLER}|we)|{_BUYER}|you)\b"
)  # ' (the "Supplier")'
_PLAIN_NAME = re.compile(
    rf"^[| ]*(?i:{_SELLER}(?: name)?) ?[:|][| ]*(?P<name>{_WORD}(?: (?:& )?{_WORD}){{0,4}})(?:[| ]*$|,| \()"
)  # "Supplier: Alder"
_OPENING = 80  # The parties are named within this many lines of the start, or of the end.
_LETTERHEAD = 6


def supplier_candidates(contract: Contract, lines: Sequence[Line], *, is_priced: bool) -> Iterator[Candidate]:
    """Finds the supplier by its label or its definition. In a priced order, the letterhead will do."""
    lines = [*lines[:_OPENING], *lines[_OPENING:][-15:]]
    sellers, buyers, others = [], set(), []
    for number, line in enumerate(lines):
        above = lines[number - 1] if number else None
        names = [
            each
            for each in _COMPANIES.finditer(line.written)
            if not _A_DESCRIPTION.search(line.written[: each.start()])
        ]
        for place, found in enumerate(names):
            lead = _lead(line, found, above, place)
            limit = names[place + 1].start() if place + 1 < len(names) else len(line.written)
            defined = _DEFINED.match(line.written, found.end(), limit)
            if defined["seller"] if defined else _SELLER_LABEL.search(lead):
                sellers.append((found["name"], line))
            elif defined or _BUYER_LABEL.search(lead):
                buyers.add(name_key(found["name"]))
            else:
                others.append(
                    (found["name"], line, number < _LETTERHEAD and not line.written[: found.start()].strip("| "))
                )
        if not names and (plain := _PLAIN_NAME.match(line.written)) and not re.search(_BUYER, plain["name"].lower()):
            sellers.append((plain["name"], line))
    for name, line in sellers:
        spelling = next(first for first, _ in sellers if name_key(first) == name_key(name))
        yield Candidate("supplier", line.term(contract, spelling), LABELLED if _COMPANIES.match(spelling) else PLAIN)
    others = [each for each in others if name_key(each[0]) not in buyers]
    heads = [each for each in others if each[2]]
    if not heads and buyers and len({name_key(name) for name, _, _ in others}) == 1:
        heads = others
    if is_priced and heads:
        yield Candidate("supplier", heads[0][1].term(contract, heads[0][0]), WEAK)


def _lead(line: Line, found: re.Match[str], above: Line | None, place: int) -> str:
    """Gives the words that may label a name: those before it, or those above it."""
    lead = line.written[max(0, found.start() - 40) : found.start()]
    if above is None or len(above.written) > 60:
        return lead
    if len(above.cells) == len(line.cells) > 1 and not _COMPANIES.search(above.written):
        is_labelled = _SELLER_LABEL.search(lead) or _BUYER_LABEL.search(lead)
        return lead if is_labelled else above.cells[line.written.count("|", 1, found.start())]
    sides = re.findall(rf"(?i)\b(?:{_SELLER}|{_BUYER}|from|to|for)\b", above.written)
    if len(sides) == 2 and len(above.written.split()) <= 4 and place < 2:
        return str(sides[place])
    return lead or ("" if _COMPANIES.search(above.written) else above.written)
