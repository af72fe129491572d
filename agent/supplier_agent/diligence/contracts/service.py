"""The promised uptime, and where the data is kept."""

import re

from supplier_agent.diligence.contracts.clauses import Contract, pattern
from supplier_agent.diligence.contracts.places import names_a_place
from supplier_agent.domain.rules.findings import Term

_PERCENT = pattern(r"(?<![\d.,])(100|9[0-9](?:[.,][0-9]{1,4})?)\s?(?:%|percent|per\scent)")  # "99.9%"
_UPTIME = pattern(r"""
    \bup-?\s?time\b | \b(?:available|accessible|operational)\b.{0,80}\bof\s(?:the\stime|each|every|any)
    | \b(?:services?|system|platform|site|network|software|monthly|application)\b.{0,60}
      \b(?:availability|available\s(?:at\sleast|9|no\sless|not\sless))
    | %\)?\savailability
""")  # "an uptime of 99.9%"
_A_SHORTFALL = pattern(r"\b(?P<affirmed>below|less\sthan|between)\b|<|\bcredits?\b|\bexample")  # "falls below"
_KEPT_IN = pattern(r"""
    (?: \bdata\b[^;]{0,100}?\b(?:stored|hosted|kept|held|located|resides?|remains?|processed)
      | \b(?:store|host|keep|process)s?\b[^;]{0,50}?\bdata )
    \b[^;]{0,60}?\s(?:in|within)\s(?:the\s)?
""")  # "data is stored in germany"
_NOT_A_PROMISE = pattern(r"\b(?:if|outside|subjects?|individuals|residents|laws?)\b")  # "if data is kept in"
_NAME = r"[A-Z][\w.-]*(?: (?:of )?[A-Z][\w.-]*){0,3}"
_PLACES = re.compile(rf"{_NAME}(?:(?:,| and| or) (?:the )?{_NAME}){{0,3}}")  # "Ireland and Germany"
_IN = re.compile(r"\b(?:in|within) (?:the )?")  # "within the EU"
_INITIALS = re.compile(r"\.[A-Z]\.$")  # "the U.S."


def percent_in(text: str) -> float | None:
    match = _PERCENT.search(text)
    return float(match[1].replace(",", ".")) if match else None


def uptime(contract: Contract) -> Term | None:
    for clause in contract.mentioning("%", "percent", "per cent"):
        if match := _PERCENT.search(clause.text):
            start = max(0, match.start() - 200)
            promised = _UPTIME.search(clause.text[start : match.end() + 60])
            shortfalls = clause.affirmed(_A_SHORTFALL, start, match.start())
            if promised and not any(shortfalls) and (percent := percent_in(match[0])):
                return clause.term(percent, match.start())
    return None


def data_location(contract: Contract) -> Term | None:
    for clause in contract.mentioning("data"):
        match = _KEPT_IN.search(clause.text)
        if not match or clause.is_denied(0, match.end()) or _NOT_A_PROMISE.search(clause.text, 0, match.end()):
            continue
        for word in _IN.finditer(clause.text, match.end() - 12, match.end() + 80):
            if (places := _PLACES.match(clause.written, word.end())) and names_a_place(places[0]):
                return clause.term(without_full_stop(places[0]), word.end())
    return None


def without_full_stop(place: str) -> str:
    return place if _INITIALS.search(place) else place.rstrip(".")
