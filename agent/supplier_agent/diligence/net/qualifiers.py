"""The sentences that make an order dearer or longer than was read, although they name no larger sum."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from supplier_agent.diligence.contracts.clauses import Clause
from supplier_agent.diligence.contracts.durations import durations
from supplier_agent.diligence.net.sentences import Cue, mention
from supplier_agent.domain.form.term import ENDS, STARTS, TERM
from supplier_agent.domain.rules.findings import Mention, Term
from supplier_agent.domain.rules.unexplained import FEE, PRICES

_A_YEAR = 12
_LONGEST_MONTH = 31
_FEE = r"(?:fees?|prices?|pricing|amounts?|charges?|rates?|figures?)"
_FEE_STEMS = "fee pric amount charge rate figure"
_DEARER = (
    Cue(
        _FEE_STEMS,
        rf"""\b{_FEE}\s(?:(?:shown|above|below|quoted|listed|stated)\s){{0,2}}(?:is|are|appl(?:y|ies))\s
             (?:(?:payable|charged|due|quoted|shown|stated)\s)?
             (?:per\s(?!year|annum|the\b|this\b)|(?:for|to)\s(?:each|every)\s(?!year)|in\s(?:thousands|millions)
                |(?:month|quarter|week)ly\b)""",
    ),  # "the fee shown is per month"
    Cue(
        "doubl tripl",
        rf"\b{_FEE}\b[^;]{{0,60}}\b(?:doubl|tripl)e[sd]?\b(?!-) | \b(?:doubl|tripl)e\s(?:\S+\s){{1,2}}{_FEE}",
    ),  # "the fee doubles"
    Cue(
        "% percent",
        r"""(?:%|\bpercent)\)?\sof\s(?:[\w'-]+\s){0,5}?
            (?:volume|revenues?|sales|salary|spend|turnover|transactions?|savings|profits?|payroll)\b
            | \b(?:commission|royalty|success\sfee|revenue\sshare)\b[^;]{0,30}?\d\s?(?:%|percent)""",
    ),  # "3% of all sales"
    Cue(
        "cost material list extra addition separately uncapped",
        r"""\b(?:billed|charged|invoiced|reimbursed)\s
              (?:at\s(?:actual\s)?cost|at\s(?:\S+\s)?list|separately|in\saddition|extra)\b
            | \btime\s(?:and|&)\smaterials?\b | \buncapped\s(?:usage|fees|charges)""",
    ),  # "billed at cost"
    Cue(
        "discount introductory promotional",
        r"\b(?:discount|introductory|promotional)\b[^;]{0,60}?\b(?:first\s(?:\w+\s)?(?:year|months?)|year\s(?:1|one))\sonly",
    ),  # "the discount is for the first year only"
    Cue(
        "commit", r"\bcommits?\sto\s(?:\w+\s)?(?:a\sminimum\sof|at\sleast)\s\d[\d,]*\s(?:seat|user|licen|unit|hour)"
    ),  # "commits to at least 500 seats"
    Cue(
        "extra added quoted tbd tbc determined",
        rf"""\b(?:is|are|costs?)\sextra\b(?!\s\w) | %\sof\s(?:\w+\s){{1,3}}?{_FEE}\)?\s(?:is|will\sbe)\sadded
             | \b(?:{_FEE}|costs?)\W{{1,3}}(?:(?:is|are)\s)?(?:to\sbe\s(?:quoted|determined)|tb[dc]\b)""",
    ),  # "shipping is extra"
    Cue(
        "list standard then-current",
        r"""\b(?:increase|rise|revert|return|move|go)e?s?\s(?:up\s|back\s)?to\s(?:\w+\s)?
            (?:list|standard|then-current)\s(?:pric|rate)""",
    ),  # "reverts to list price"
    Cue(
        "purchase buy upgrade",
        r"\b(?:agrees\sto|must|shall)\s(?:purchase|buy|upgrade\sto)\b[^;]{0,50}\b(?:in|by|from|after)\s(?:month|year)\s",
    ),  # "agrees to buy it in year two"
    Cue(
        "volume",
        r"\d\sper\s(?P<unit>[a-z]{3,15})\b.{0,80}\bvolume\b.{0,20}\d\s(?P=unit)",
    ),  # "$1 per record; the volume is 9,000 records"
)
_BINDS_BEFORE = Cue(
    "term period commit lock bound",
    r"""\b(?:(?:term|commitment|minimum\speriod|contract\speriod|subscription\speriod)(?:\s(?:is|of|shall\sbe|will\sbe)|:)
        |(?:commits?|committed|locked\sin|bound)\s(?:for|to))\s$""",
)  # "the term is "
_BINDS_AFTER = Cue(
    "term commit contract agreement subscription deal",
    r"^\s(?:minimum\s|initial\s)?(?:term|commitment|contract|agreement|subscription|deal)\b",
)  # " commitment"


def qualifiers(clauses: Sequence[Clause], terms: Mapping[str, Term]) -> Iterator[Mention]:
    """Yields them only for a file with a price, since any other already brings in a person."""
    if terms.keys().isdisjoint(PRICES):
        return
    known = max(_A_YEAR, *(int(str(terms[name].value)) for name in (TERM, "renewal_term_months") if name in terms), 0)
    if STARTS in terms and ENDS in terms:
        first, last = (date.fromisoformat(str(terms[name].value)) for name in (STARTS, ENDS))
        if (last - first).days > known * _LONGEST_MONTH:
            yield Mention(about=TERM, quote=terms[ENDS].quote, page=terms[ENDS].page)
    for clause in clauses:
        if places := [place for cue in _DEARER for place in cue.places(clause.text)]:
            yield mention(FEE, clause, min(places))
        elif (at := _longer_term_at(clause.text, known)) is not None:
            yield mention(TERM, clause, at)


def _longer_term_at(text: str, months: int) -> int | None:
    for length in durations(text) if "year" in text or "month" in text else ():
        lead, tail = text[max(0, length.start - 40) : length.start], text[length.end : length.end + 30]
        if (length.months or 0) > months and (_BINDS_BEFORE.places(lead) or _BINDS_AFTER.places(tail)):
            return length.start
    return None
