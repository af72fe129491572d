"""The sums that are no charge: discounts, caps and limits of cover."""

import re
from collections.abc import Iterator

from supplier_agent.diligence.contracts.clauses import pattern
from supplier_agent.diligence.net.figures import A_CHARGE, EACH, UNITS, Figure

_PAID_FEES = pattern(r"""
    \b(?:fees?|amounts?|charges|sums)\s(?:\w+\s){0,3}?(?:paid|payable)\b(?=.{0,140}(?:\bor|\band|\(\w{1,2}\))\s?\W{0,4}$)
    | \b(?:greater|lesser|higher|lower)\sof\b[^;$]{0,160}\b(?:or|and)\b
""")  # "the fees paid, or "
_LIMIT = pattern(r"""
    \b(?:liab(?!le\sfor\sup\sto)|indemn|damages(?!\srecovery))(?:(?!,\sand\sthe\s\w+\s(?:is|are)\b)[^;]){0,300}?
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
_PER_PERIOD = pattern(rf"\s?{EACH}(?:year|annum|month|quarter|{UNITS})")  # " per year"
_TAKEN_OFF = pattern(
    r"\b(?:discount|rebate|savings?)(?:\s\(?[\d.]+%\)?)?(?:\sof)?[\s:|(−-]{1,9}\D{0,4}$"
)  # "discount: -$"


def without_limits(figures: list[Figure], is_certificate: bool) -> Iterator[Figure]:
    """Leaves out discounts, caps and limits of cover. Each sum is judged by the words since the sum before it."""
    is_limit = False
    for figure in (figure for figure in figures if figure.currency is not None):
        lead = _PAID_FEES.sub(" ", figure.lead)
        limit = _LIMIT.search(lead)
        charged = A_CHARGE.search(lead, limit.start() if limit else 0) or A_CHARGE.search(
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
        taken_off = _TAKEN_OFF.search(lead[-40:]) and not A_CHARGE.search(lead[-40:]) and "after" not in lead[-40:]
        if not (is_limit or taken_off):
            yield figure
