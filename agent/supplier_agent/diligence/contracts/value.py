"""What the contract is worth, where it says so outright. Nothing is added up or converted."""

from supplier_agent.diligence.contracts.clauses import Contract, pattern
from supplier_agent.diligence.contracts.dollars import amounts
from supplier_agent.domain.rules.findings import Term

_PRICE = r"(?:(?:contract|subscription|licen[cs]e|services?|order|recurring)\s){0,2}(?:fees?|value|price|charges?)"
_IS = r"""
    (?:\s(?:payable|due))?
    (?:\s(?:under|for|of)\sth(?:is|e)\s(?:[\w-]+\s){0,2}?(?:agreement|contract|form|term|services?))?
    \s(?:is|are|of|(?:shall|will)\sbe|(?:shall|will)\snot\sexceed) \s? (?:(?:[a-z-]+\s){1,9}dollars\s\()? $
"""
_ANNUAL = pattern(rf"\bannual\s{_PRICE}{_IS}")
_TOTAL = pattern(rf"\b(?:(?:total|aggregate)\s{_PRICE}|contract\s(?:price|value|sum)){_IS}")
_PAYS = pattern(rf"(?:\b(?:the|an?)\s{_PRICE}{_IS}) | \b(?:shall|will|agrees\sto)\spay\s(?:[\w]+\s){{0,2}}\s?$")
PER_YEAR = pattern(r"\)?\s?(?:usd\s)?(?:(?:per|a|each)\s(?:year|annum)|/\s?(?:year|yr)|annually)\b")
PER_UNIT = pattern(r"(?:\bper\s|/\s?|\beach\s)(?!year|annum|yr)[a-z]|\bmonthly\b|\ba\smonth")
_NOT_THE_VALUE = pattern(r"liab|insur|penalt|liquidated|terminat|\bif\b|example|additional|renewal|increase")


def contract_values(contract: Contract, *, sign_is_us: bool) -> dict[str, Term]:
    found: dict[str, dict[float, Term]] = {}
    for clause in contract.mentioning("$", "usd", "dollars"):
        text = clause.text
        if _NOT_THE_VALUE.search(text):
            continue
        for amount in amounts(text, sign_is_us=sign_is_us):
            key = _key(text[max(0, amount.start - 150) : amount.start], text[amount.end : amount.end + 25])
            if key and len(terms := found.setdefault(key, {})) < 2 and amount.value not in terms:
                terms[amount.value] = clause.term(amount.value, amount.start)
    # Of two different annual fees, neither is plainly the contract's value.
    return {key: term for key, terms in found.items() if len(terms) == 1 for term in terms.values()}


def _key(lead: str, tail: str) -> str | None:
    if PER_UNIT.search(tail):
        return None
    if _ANNUAL.search(lead) or (PER_YEAR.match(tail) and (_PAYS.search(lead) or _TOTAL.search(lead))):
        return "annual_value_usd"
    return "total_value_usd" if _TOTAL.search(lead) else None
