"""Whose law governs the contract."""

import re
from collections.abc import Iterator

from supplier_agent.diligence.contracts.clauses import Clause, Contract, pattern
from supplier_agent.diligence.contracts.places import is_part_of, jurisdiction
from supplier_agent.domain.rules.findings import Term

# "is governed by"
_GOVERNS = pattern(r"\bgovern(?:s|ed)?\b | \bconstrued\b | \binterpreted\b | (?:governing|choice\sof)\slaw")
_APPLIES = pattern(r"""
    \b(?:subject\sto|(?:determined|enforced|decided|resolved|settled|controlled|made)
      \s(?:in\saccordance\swith|according\sto|by|under))\s(?:the\s)?(?:\w+\s){0,2}laws?\b
    | \blaws?\b[^;]{0,80}\b(?:(?:shall|will)\s(?:apply|control)|applies) | applicable\slaw(?:\s(?:is|shall\sbe)|[.:])
    | \blaw\sof\sthis\s\w+\s(?:is|shall\sbe) | \b(?:choose|select)\sthe\slaws?\b
""")  # "is subject to the laws of ohio"
# "ohio law shall apply"
_CONTROLS = pattern(r"^(?:\S+\s){0,5}laws?(?:\sof\b[^;]{0,120})?\s(?:(?:shall|will)\s(?:apply|control)|applies)\b")
_THE_CONTRACT = pattern(r"agreement|contract|\bterms\b|hereof|hereunder|order\sform")  # "this agreement"
_LAW_OF = pattern(r"""
    \blaws?\b (?:\s?\([^()]{1,120}\),?|,[^,]{1,100},)? (?:\s(?:and|&)(?:\s\w+){1,2})?
    \s(?:of|for(?=\sthe\sstate)|in\s(?:force|effect)\sin|(?:applicable\s|prevailing\s|as\sapplied\s)?in
      |is|shall\sbe|applicable\sto[\w\s]{1,70}?\s(?:with)?in)
    ,?\s
""")  # "the laws of ohio"
# "under english law"
_PLACE_LAW = pattern(r"\b(?:by|with|under|to|is|^)\s?(?:the\s)?(?P<place>(?:[\w.]+\s){1,4}?)laws?\b(?!\sof)")
_NOT_A_CHOICE = pattern(r"""
    (?:organi[sz]ed|incorporated|existing|formed|registered|established|standing|compl(?:y|ies|iance))
    \s(?:\w+\s){0,3}$ | (?:export|securities|tax|protection|privacy|copyright|bankruptcy)\s(?:control\s)?$
    | \ban?\s(?:[\w-]+\s){0,2}(?:company|corporation|partnership|entity),?\sgoverned\sby\s(?:the\s)?$
    | \b(?:regard|reference|effect)\sto\s[\w\s]{0,20}(?:conflicts?|choice)[\s-]of[\s-]$
""")  # "organized under the "
_OF_A_PART = pattern(
    r"^(?:\w+\s){0,2}(?:arbitra|mediat) | \b(?:arbitration|clauses)\s(?:is|are|(?:shall|will)\sbe)\sgov"
)  # "the arbitration is governed by"
# "the laws of that state"
_THAT_PLACE = pattern(r"\blaws?\s(?:thereof|of\s(?:that|said|such)\s(?:state|province|country|commonwealth))")
_MADE_IN = pattern(r"\b(?:made|executed|entered\sinto|delivered|accepted)\sin\s")  # "is made in ohio"
# "governed by the state of ohio"
_BY_THE_STATE = pattern(r"\bgoverned\sby\s(?=the\s(?:state|commonwealth|province)\sof)")
_PAST_THE_NAME = re.compile(r"[*_;]|\b(?:courts?|arbitra\w+|without)\b", re.IGNORECASE)  # "Ohio, and its courts"
# "the Republic of Freedonia"
_UNLISTED = re.compile(r"(?:the )?(?:State|Province|Republic|Kingdom|Canton) of ([A-Z][a-z]+(?: [A-Z][a-z]+){0,2})")


def governing_law(contract: Contract) -> Term | None:
    best: tuple[int, Clause, str, int] | None = None
    for clause in contract.mentioning("law", "governed"):
        governs = _GOVERNS.search(clause.text) is not None
        of_the_contract = _THE_CONTRACT.search(clause.text) is not None
        if not (governs or _CONTROLS.search(clause.text) or (of_the_contract and _APPLIES.search(clause.text))):
            continue
        weight = 0 if _OF_A_PART.search(clause.text) else 2 * governs + of_the_contract
        if (best is None or weight > best[0]) and (named := _chosen(clause)):
            best = (weight, clause, *named)
    return best[1].term(best[2], best[3]) if best else None


def _chosen(clause: Clause) -> tuple[str, int] | None:
    """Picks the first law named, unless a state's follows that of its federation."""
    laws = list(_laws(clause))
    return laws[1] if laws[1:] and is_part_of(laws[1][0], laws[0][0]) else next(iter(laws), None)


def _laws(clause: Clause) -> Iterator[tuple[str, int]]:
    for match in _LAW_OF.finditer(clause.text):
        if _NOT_A_CHOICE.search(clause.text, max(0, match.start() - 60), match.start()):
            continue
        rest = _PAST_THE_NAME.split(clause.written[match.end() : match.end() + 90])[0]
        if place := jurisdiction(rest, within=36):
            yield place, match.end()
        elif unlisted := _UNLISTED.match(rest):
            yield unlisted[1], match.end()
    for match in _PLACE_LAW.finditer(clause.text):
        if not _NOT_A_CHOICE.search(match["place"]) and (place := jurisdiction(match["place"], within=20)):
            yield place, match.start()
    lead = (_MADE_IN if _THAT_PLACE.search(clause.text) else _BY_THE_STATE).search(clause.text)
    if lead and (place := jurisdiction(clause.written[lead.end() : lead.end() + 60], within=20)):
        yield place, lead.end()
