"""Amounts that are plainly in US dollars, and the contract's stated value. Nothing is added up or converted."""

from dataclasses import dataclass
from decimal import Decimal

from supplier_agent.diligence.contracts.clauses import Contract, pattern
from supplier_agent.domain.rules.findings import Term

_FIGURE = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{1,12}) (?:\.[0-9]{1,2})? (?![0-9]|[.,][0-9]|\s[0-9]{3}\b)"
_US = r"(?:usd|u\.?s\.?\s?dollars|united\sstates\sdollars)"
_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "mm": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}
_AMOUNT = pattern(rf"""
    (?<![\w.,$€£]) (?P<before> usd\s?\$? | u\.?s\.?\s?\$ | \$ )? \s?
    (?P<figure>{_FIGURE}) (?:\s?(?P<scale>{"|".join(_SCALES)})\b)? (?P<after>\s?\(?{_US})?
""")  # "usd 48,000"
_OTHER_DOLLARS = pattern(r"""
    \b(?:canadian|australian|singapore|hong\skong|zealand|taiwan)\sdollars? | \bpesos\b
    | \b(?:cad|cdn|aud|sgd|hkd|nzd|twd|mxn)\b | \b(?:ca|au|hk|nz|sg|nt|c|a)\$
""")  # "in canadian dollars"
PRICED = r"(?:(?:contract|subscription|licen[cs]e|services?|order|recurring)\s){0,2}"
_PRICE = rf"{PRICED}(?:fees?|value|price|charges?)"
_IS = r"""
    (?:\s(?:payable|due))?
    (?:\s(?:under|for|of)\sth(?:is|e)\s(?:[\w-]+\s){0,2}?(?:agreement|contract|form|term|services?))?
    \s(?:is|are|of|(?:shall|will)\sbe|(?:shall|will)\snot\sexceed) \s? (?:(?:[a-z-]+\s){1,9}dollars\s\()? $
"""
_ANNUAL = pattern(rf"\bannual\s{_PRICE}{_IS}")  # "the annual fee is "
_TOTAL = pattern(rf"\b(?:(?:total|aggregate)\s{_PRICE}|contract\s(?:price|value|sum)){_IS}")  # "the total price is "
# "customer shall pay "
_PAYS = pattern(rf"(?:\b(?:the|an?)\s{_PRICE}{_IS}) | \b(?:shall|will|agrees\sto)\spay\s(?:[\w]+\s){{0,2}}\s?$")
PER_YEAR = pattern(r"\)?\s?(?:usd\s)?(?:(?:per|a|each)\s(?:year|annum)|/\s?(?:year|yr)|annually)\b")  # " per annum"
PER_UNIT = pattern(r"(?:\bper\s|/\s?|\beach\s)(?!year|annum|yr)[a-z]|\bmonthly\b|\ba\smonth")  # " per user"
# "a penalty of"
_NOT_THE_VALUE = pattern(r"liab|insur|penalt|liquidated|terminat|\bif\b|example|additional|renewal|increase")


@dataclass(frozen=True)
class Amount:
    value: int | float
    start: int
    end: int


def names_other_dollars(text: str) -> bool:
    return _OTHER_DOLLARS.search(text) is not None


def amounts(text: str, *, sign_is_us: bool) -> list[Amount]:
    """Finds the amounts in US dollars. A bare "$" counts only if `sign_is_us`."""
    found = []
    for match in _AMOUNT.finditer(text):
        if match["after"] or (match["before"] and (sign_is_us or match["before"] != "$")):
            value = Decimal(match["figure"].replace(",", "")) * _SCALES.get(match["scale"], 1)
            found.append(Amount(float(value) if value % 1 else int(value), match.start(), match.end()))
    return found


def contract_values(contract: Contract, *, sign_is_us: bool) -> dict[str, Term]:
    found: dict[str, dict[float, Term]] = {}
    for clause in contract.mentioning("$", "usd", "dollars"):
        text = clause.text
        if _NOT_THE_VALUE.search(text):
            continue
        for amount in amounts(text, sign_is_us=sign_is_us):
            key = _key(text[max(0, amount.start - 150) : amount.start], text[amount.end : amount.end + 25])
            if key is None:
                continue
            terms = found.setdefault(key, {})
            if len(terms) < 2 and amount.value not in terms:
                terms[amount.value] = clause.term(amount.value, amount.start)
    # Of two different annual fees, neither is plainly the contract's value.
    return {key: term for key, terms in found.items() if len(terms) == 1 for term in terms.values()}


def _key(lead: str, tail: str) -> str | None:
    if PER_UNIT.search(tail):
        return None
    if _ANNUAL.search(lead) or (PER_YEAR.match(tail) and (_PAYS.search(lead) or _TOTAL.search(lead))):
        return "annual_value_usd"
    return "total_value_usd" if _TOTAL.search(lead) else None
