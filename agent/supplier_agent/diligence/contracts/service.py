"""The promised uptime, and where the data is kept."""

import re

from supplier_agent.diligence.contracts.clauses import Contract, pattern
from supplier_agent.diligence.contracts.places import names_a_place
from supplier_agent.domain.rules.findings import Term

_PERCENT = pattern(r"(?<![\d.,])(100|9[0-9](?:[.,][0-9]{1,4})?)\s?(?:%|percent|per\scent)")
_UPTIME = pattern(r"""
    \bup-?\s?time\b | \b(?:available|accessible|operational)\b.{0,80}\bof\s(?:the\stime|each|every|any)
    | \b(?:services?|system|platform|site|network|software|monthly|application)\b.{0,60}
      \b(?:availability|available\s(?:at\sleast|9|no\sless|not\sless))
    | %\)?\savailability
""")
_A_SHORTFALL = pattern(r"(?<!not\s)(?<!no\s)\b(?:below|less\sthan|between)\b|<|\bcredits?\b|\bexample")
_KEPT_IN = pattern(r"""
    (?: \bdata\b[^;]{0,100}?\b(?:stored|hosted|kept|held|located|resides?|remains?|processed)
      | \b(?:store|host|keep|process)s?\b[^;]{0,50}?\bdata )
    \b[^;]{0,60}?\s(?:in|within)\s(?:the\s)?
""")
_NOT_A_PROMISE = pattern(r"\b(?:not|never|no|if|outside|subjects?|individuals|residents|laws?)\b")
_NAME = r"[A-Z][\w.-]*(?: (?:of )?[A-Z][\w.-]*){0,3}"
_PLACES = re.compile(rf"{_NAME}(?:(?:,| and| or) (?:the )?{_NAME}){{0,3}}")
_IN = re.compile(r"\b(?:in|within) (?:the )?")


def percent_in(text: str) -> float | None:
    match = _PERCENT.search(text)
    return float(match[1].replace(",", ".")) if match else None


def uptime(contract: Contract) -> Term | None:
    for clause in contract.mentioning("%", "percent", "per cent"):
        if match := _PERCENT.search(clause.text):
            lead = clause.text[max(0, match.start() - 200) : match.start()]
            promised = _UPTIME.search(lead + clause.text[match.start() : match.end() + 60])
            if promised and not _A_SHORTFALL.search(lead) and (percent := percent_in(match[0])):
                return clause.term(percent, match.start())
    return None


def data_location(contract: Contract) -> Term | None:
    for clause in contract.mentioning("data"):
        match = _KEPT_IN.search(clause.text)
        if not match or _NOT_A_PROMISE.search(clause.text, 0, match.end()):
            continue
        for word in _IN.finditer(clause.text, match.end() - 12, match.end() + 80):
            if (places := _PLACES.match(clause.written, word.end())) and names_a_place(places[0]):
                return clause.term(without_full_stop(places[0]), word.end())
    return None


def without_full_stop(place: str) -> str:
    return place if re.search(r"\.[A-Z]\.$", place) else place.rstrip(".")
