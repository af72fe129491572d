"""The promised uptime, and where the data is kept."""

import re
from collections.abc import Iterator
from itertools import islice

from supplier_agent.diligence.contracts.candidates import PLAIN, WEAK, Candidate
from supplier_agent.diligence.contracts.clauses import Clause, Contract, pattern
from supplier_agent.diligence.contracts.places import places_in

_MOST_IN_A_CLAUSE = 8

_PERCENT = pattern(r"(?<![\d.,])(100|9[0-9](?:[.,][0-9]{1,4})?)\s?(?:%|percent|per\scent)")  # "99.9%"
_UPTIME = pattern(r"""
    \bup-?\s?time\b | \b(?:available|accessible|operational)\b.{0,80}\bof\s(?:the\stime|each|every|any)
    | \b(?:services?|system|platform|site|network|software|monthly|application)\b.{0,60}
      \b(?:availability|available\s(?:at\sleast|9|no\sless|not\sless))
    | %\)?\s(?:\w+\s)?availab(?:ility|le) | \bavailability\s(?:target|commitment|level|of\s(?:at\sleast\s)?9)
""")  # "an uptime of 99.9%"
_A_SHORTFALL = pattern(r"""
    \b(?P<affirmed>below|(?:less|lower)\sthan|under(?=\s\d)|between)\b | < | \bcredits?\b | \bexample | \be\.g\b
""")  # "falls below"
_NO_PROMISE = pattern(r"""
    \b(?:not|cannot|no|n't)\s(?:\w+\s)?(?:guarantee|warrant|promise|commit)\w* | \b(?:historical\w*|last\syear)\b
""")  # "does not guarantee"
_A_BAND_OR_CREDIT = pattern(r"""
    \)?\s?(?:(?:-|to|and|but)\s?(?:<|less\sthan|below)?\s?\d\d[\d.]*\s?% | (?:service\s)?credit
      | of\s(?:the\s)?(?:\w+\s){0,2}(?:fees?|charges|requests|calls|tickets) | or\s(?:less|lower|below))
""")  # " to 99.5%"
_KEPT = r"(?:stored|hosted|kept|held|located|maintained|processed|operated)"
_KEPT_IN = pattern(rf"""
    (?: \b(?:data|content)\b[^;]{{0,80}}?
          \b(?:(?:is|are|be)\s(?:\w+ly\s)?(?:\w+\s(?:to,?\s)?and\s)?{_KEPT}|resides?|remains?|stays?)
      | \b(?:store|host|keep|process)(?:e?s)?\s(?:and\s\w+\s)?(?:[\w']+\s){{0,3}}(?:data|content)
      | \b(?:services?|platform)\s(?:is|are|(?:will|shall)\sbe)\shosted
      | \b(?:our|its)\s(?:servers|data\scent(?:er|re)s)\sare\s(?:all\s)?(?:located|hosted) )
    (?:\sand\s{_KEPT})? (?:\s(?:only|\w+ly|at\srest)){{0,2}}
    (?:\s(?:by|on|at|in|with|using)(?:\s[\w'()-]+){{1,6}}?)??
    \s(?:in|within)\s(?:the\s)?
""")  # "data is stored in germany"
_NOT_A_PROMISE = pattern(r"""
    \b(?:if|where|when|whether|extent|outside|subjects?|individuals|residents|originat\w+|establish\w+|laws?|means|applies
      |(?:that|which)\s(?:is|are)\sprocessed|choose|elect|accordance|compliance
      |(?:customers|users|employees)\s(?:located\s|based\s)?in)\b
""")  # "if data is kept in"
_A_TRANSFER = pattern(r"""
    \b(?:onward|sccs?|clauses|data\s(?:ex|im)porter|third\scountr\w+|adequa\w+|restricted\stransfers?
      |(?:other|any)\s(?:countr|jurisdiction|location)\w+|anywhere|elsewhere|worldwide|globally|around\sthe\sworld)\b
""")  # "an onward transfer"
_NAME = r"[A-Z][\w.-]*(?: (?:of )?[A-Z][\w.-]*){0,3}"
_PLACES = re.compile(rf"{_NAME}(?:(?:,| and| or) (?:the )?{_NAME}){{0,3}}")  # "Ireland and Germany"
_IN = re.compile(r"\b(?:in|within) (?:the )?")  # "within the EU"
_IN_A_NAME = re.compile(r"in (?:the )?[A-Z]")  # "in Germany"
_INITIALS = re.compile(r"\.[A-Z]\.$")  # "the U.S."


def percent_in(text: str) -> float | None:
    match = _PERCENT.search(text)
    return float(match[1].replace(",", ".")) if match else None


def uptime_candidates(contract: Contract) -> Iterator[Candidate]:
    """Finds each promised uptime. The bands of a table of service credits are no promise."""
    for clause in contract.mentioning("%", "percent", "per cent"):
        text = clause.text
        for match in islice(_PERCENT.finditer(text), _MOST_IN_A_CLAUSE):
            start = max(0, match.start() - 200)
            if not _UPTIME.search(text[start : match.end() + 60]):
                continue
            if _A_BAND_OR_CREDIT.match(text, match.end()) or _NO_PROMISE.search(text, start, match.start()):
                break
            if not any(clause.affirmed(_A_SHORTFALL, start, match.start())) and (percent := percent_in(match[0])):
                score = WEAK if "credit" in contract.heading_over(clause) else PLAIN
                yield Candidate("uptime_percent", clause.term(percent, match.start()), score)


def location_candidates(contract: Contract) -> Iterator[Candidate]:
    """Finds each place where the data is said to be kept. Rules for transfers name places too, and are left out."""
    seen = set()
    for clause in contract.mentioning("stor", "host", "kep", "keep", "held", "locat", "process", "resid", "remain"):
        for written, at in _kept_in(clause):
            places = places_in(written)
            if (
                places
                and places not in seen
                and not _A_TRANSFER.search(f"{contract.heading_over(clause)} {clause.text}")
            ):
                seen.add(places)
                yield Candidate("data_location", clause.term(without_full_stop(written), at))


def _kept_in(clause: Clause) -> Iterator[tuple[str, int]]:
    if not _IN_A_NAME.search(clause.written):
        return
    for match in _KEPT_IN.finditer(clause.text):
        if clause.is_denied(0, match.end()) or _NOT_A_PROMISE.search(clause.text, 0, match.end()):
            return
        for word in _IN.finditer(clause.text, match.end() - 12, match.end() + 50):
            if (places := _PLACES.match(clause.written, word.end())) and places_in(places[0]):
                if not _NOT_A_PROMISE.search(clause.text, match.end(), word.end()):
                    yield places[0], word.end()
                break


def without_full_stop(place: str) -> str:
    return place if _INITIALS.search(place) else place.rstrip(".")
