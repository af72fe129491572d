"""Whose law governs the contract."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from supplier_agent.diligence.contracts.candidates import PLAIN, Candidate
from supplier_agent.diligence.contracts.clauses import Clause, Contract, pattern
from supplier_agent.diligence.contracts.places import is_part_of, jurisdiction, place_ending

_LAW = "governing_law"
_STEP = 3  # A cue is worth enough to settle a choice.
_LONGEST_LIST = 30
_MOST_IN_A_CLAUSE = 8

# "is governed by"
_GOVERNS = pattern(r"\bgovern(?:s|ed)?\b | \bconstrued\b | \binterpreted\b | (?:governing|choice\sof)\slaw")
_APPLIES = pattern(r"""
    \b(?:subject\s(?:\w+ly\s)?to|(?:determined|enforced|decided|resolved|settled|controlled|made)
      \s(?:\w+ly\s)?(?:in\saccordance\swith|according\sto|by|under))\s(?:the\s)?(?:\w+\s){0,2}laws?\b
    | \blaws?\b[^;]{0,80}\b(?:(?:shall|will)\scontrol|apply|applies) | applicable\slaw(?:\s(?:is|shall\sbe)|[.:])
    | \blaw\sof\sthis\s\w+\s(?:is|shall\sbe) | \b(?:choose|select)\sthe\slaws?\b
""")  # "is subject to the laws of ohio"
# "ohio law shall apply"
_CONTROLS = pattern(r"""
    ^(?:\S+\s){0,7}laws?(?:\sof\b[^;]{0,120})?\s(?:(?:shall|will)\s)?(?:\w+ly\s)?(?:apply|control|applies)\b
""")
_THE_CONTRACT = pattern(
    r"agreement|contract|\bterms\b|hereof|hereunder|order\sform|\b(?:tos|msa|eula)\b"
)  # "the terms"
_THE_WHOLE = pattern(r"""
    \b(?:this|these|the)\s(?:(?:master|subscription|services?|customer|user)\s){0,2}
    (?:agreement|contract|terms|tos|msa|eula)\b
""")  # "these terms"
_LAW_OF = pattern(r"""
    \blaws?\b (?:\s?\([^()]{1,120}\),?|,[^,]{1,100},)? (?:\s(?:and|&)(?:\s\w+){1,2})?
    \s(?:of|for(?=\sthe\sstate)|in\s(?:force|effect)\sin|(?:applicable\s|prevailing\s|as\sapplied\s)?in
      |is|shall\sbe|applicable\sto[\w\s]{1,70}?\s(?:with)?in)
    ,?\s
""")  # "the laws of ohio"
# "under english law"
_PLACE_LAW = pattern(r"(?:\s(?:state|federal|substantive|internal|domestic|material)){0,2}\slaws?\b(?!\sof)")
_NOT_A_CHOICE = pattern(r"""
    (?:organi[sz]ed|incorporated|existing|formed|registered|established|standing|compl(?:y|ies|iance)|permitted
      |prohibited|required|protected|violat\w+|mandatory|consistent|copyright|treaties)
    \s(?:[\w.]+\s){0,3}$
    | (?:export|sanctions?|securities|tax|protection|privacy|copyright|property|bankruptcy)\s(?:controls?\s)?$
    | \ban?\s(?:[\w-]+\s){0,2}(?:company|corporation|partnership|entity),?\sgoverned\sby\s(?:the\s)?$
    | \b(?:regard|reference|effect)\sto\s[\w\s]{0,20}(?:conflicts?|choice)[\s-]of[\s-]$
""")  # "organized under the "
_OF_AN_ARBITRATION = pattern(r"""
    \b(?:arbitration|mediation|arbitrate|arbitrability)
    (?:\s(?:agreement|provisions?|clause|section|proceedings?|itself|hereunder|under\sthis\s\w+))?
    \s(?:is|are|(?:shall|will)\sbe)\s(?:governed|conducted|subject)
""")  # "the arbitration is governed by"
_STANDARD_CLAUSES = pattern(r"""
    \b(?:sccs?|idta|(?:contractual|model|standard|these|the)\sclauses|clause\s(?:17|18)|(?:uk|swiss)\saddendum
      |data\s(?:ex|im)porter|restricted\stransfers?)\b
""")  # "the sccs are governed by"
# "this addendum"
_AN_ANNEX = pattern(r"\bthis\s(?:dpa|addendum|annex|appendix|exhibit|schedule|section|guarant\w+|note|policy)\b")
_A_SPECIAL_CUSTOMER = pattern(r"""
    \b(?:if|where|when|for|extent|case\sof|respect\sto|as\san?)\b[^;]{0,60}?
    \b(?:government(?:al|s)?|public\s(?:sector|bod(?:y|ies)|entit\w+|institutions?|authorit\w+|universit\w+|schools?
      |educational|agenc\w+)|(?:federal|state)\s(?:agenc|entit|customer|institution)\w*|municipal\w*|consumers?(?!\s(?:law|prot)))\b
    | ^\W*(?!unless|except|other|save)(?:[\w.]+\s){0,4}
      (?:government|public\ssector)\s(?:entit|customer|user|agenc|end)\w*
""")  # "if customer is a government entity"
_A_PUBLIC_HEADING = pattern(r"\bgovernment\b|public\s(?:sector|bod|entit)|\bfederal\b")  # "government customers"
# "all other customers"
_THE_REST = pattern(r"\botherwise\b|\b(?:all|any|every)\sother\b|\belsewhere\b|\banywhere\selse|\brest\sof\sthe\sworld")
_EXCEPT = pattern(r"\b(?:except|unless|other\sthan|save)\s(?:\w+\s){0,2}$")  # "except "
_BY_SEAT = pattern(r"""
    \b(?:if|unless|(?<!of\s)where|when|for)\b[^;]{0,40}?\b(?:you|your|customers?|clients?|subscribers?|licensees?|users?|entity|residents)\b
    [^;]{0,60}?\b(?:located|domiciled?|based|resid\w+|lives?|incorporated|established|headquarter\w+|registered|address
      |principal\s(?:office|place)|outside)\b
    | \b(?:if\s(?:you\sare|(?:the\s)?customer\sis)|for\s(?:customers|clients|users))\s(?:not\s)?(?:in|from)\b
    | \bif\b[^;]{0,30}\bcontracting\s(?:entity|party|with) | \bfor\s(?:[\w.-]+\s){1,3}(?:customers|residents)\b
""")  # "if customer is located in"
_A_LAW_COLUMN = pattern(r"\b(?:governing|applicable|choice\sof)\slaws?\b|^\W*laws?\W*$")  # "governing law is:"
# "the laws of that state"
_THAT_PLACE = pattern(r"\blaws?\s(?:thereof|of\s(?:that|said|such)\s(?:state|province|country|commonwealth))")
_MADE_IN = pattern(r"\b(?:made|executed|entered\sinto|delivered|accepted)\sin\s")  # "is made in ohio"
# "governed by the state of ohio"
_BY_THE_STATE = pattern(r"\bgoverned\sby\s(?=the\s(?:state|commonwealth|province)\sof)")
_PAST_THE_NAME = re.compile(r"[*_;]|\b(?:courts?|arbitra\w+|without)\b", re.IGNORECASE)  # "Ohio, and its courts"
# "the Republic of Freedonia"
_UNLISTED = re.compile(r"(?:the )?(?:State|Province|Republic|Kingdom|Canton) of ([A-Z][a-z]+(?: [A-Z][a-z]+){0,2})")


def law_candidates(contract: Contract) -> list[Candidate]:
    """Finds each law that is chosen. Where the customer's seat decides, all of those laws are rivals."""
    found = [*_in_sentences(contract), *_in_tables(contract)]
    best = max((candidate.score for candidate in found), default=0)
    return [replace(each, score=best) if each.conditional else each for each in found]


def _in_sentences(contract: Contract) -> Iterator[Candidate]:
    listed_until = -1
    for number, clause in enumerate(contract.clauses):
        text = clause.text
        if "law" not in text and "governed" not in text:
            continue
        governs = _GOVERNS.search(text) is not None
        listed = number <= listed_until and bool(_BY_SEAT.search(text) or _THE_REST.search(text))
        if governs and text.endswith(":"):
            listed_until = number + _LONGEST_LIST
        if governs or listed or _CONTROLS.search(text) or (_THE_CONTRACT.search(text) and _APPLIES.search(text)):
            yield from _chosen(clause, contract.heading_over(clause), governs=governs, listed=listed)


def _chosen(clause: Clause, heading: str, *, governs: bool, listed: bool) -> Iterator[Candidate]:
    text = clause.text
    named = sorted(islice(_laws(clause), _MOST_IN_A_CLAUSE), key=lambda law: law[1])
    laws = [(place, at) for place, at in named if _is_for_us(clause, at)]
    if not laws or (_STANDARD_CLAUSES.search(heading) and not _THE_WHOLE.search(text)):
        return
    places = {place for place, _ in laws}
    laws = [(place, at) for place, at in laws if not any(is_part_of(other, place) for other in places)]
    by_seat = listed or _BY_SEAT.search(text) is not None
    aside = _AN_ANNEX.search(text[:80]) or _A_PUBLIC_HEADING.search(heading) or laws[0][0] == "United States"
    score = PLAIN + 1 - _STEP * sum((not governs, not _THE_WHOLE.search(text), bool(aside)))
    for number, (place, at) in enumerate(laws):
        yield Candidate(_LAW, clause.term(place, at), score - _STEP * bool(number), conditional=by_seat)


def _is_for_us(clause: Clause, at: int) -> bool:
    """Tells whether the law named here is the contract's own, for a customer that is an ordinary company."""
    text = clause.text
    start, end = text.rfind(";", 0, at) + 1, f"{text};".find(";", at)
    for part in (*_STANDARD_CLAUSES.finditer(text, 0, at), *_OF_AN_ARBITRATION.finditer(text, start, at)):
        if not _THE_WHOLE.search(text, part.end(), at):
            return False
    special = _A_SPECIAL_CUSTOMER.search(text[start:end])
    if special is None:
        return True
    first, last = start + special.start(), start + special.end()
    if at < first:
        return first - at > 40 or "," in text[at:first] or bool(_EXCEPT.search(text, at, first))
    excepted = _EXCEPT.search(text, max(0, first - 30), first) and "in which case" not in text[last:at]
    return bool(excepted or clause.is_denied(first, last) or _THE_REST.search(text, last, at))


def _in_tables(contract: Contract) -> Iterator[Candidate]:
    """Reads the column of laws in a table of the customer's regions."""
    column = width = 0
    for clause in contract.clauses:
        cells = clause.text.split("|")
        if column and len(cells) == width:
            is_public = _A_PUBLIC_HEADING.search("".join(cells[:column]))
            if not is_public and (place := jurisdiction(cells[column], within=40)):
                yield Candidate(_LAW, clause.term(place), conditional=True)
        elif len(cells) > 1:
            headed = [number for number, cell in enumerate(cells) if len(cell) < 60 and _A_LAW_COLUMN.search(cell)]
            column, width = (headed[0] if headed and "".join(cells[: headed[0]]).strip() else 0), len(cells)
        elif len(clause.text) > 200:
            column = 0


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
        before = clause.text[max(0, match.start() - 60) : match.start()]
        if (place := place_ending(before)) and not _NOT_A_CHOICE.search(f"{before} "):
            yield place, match.start()
    lead = (_MADE_IN if _THAT_PLACE.search(clause.text) else _BY_THE_STATE).search(clause.text)
    if lead and (place := jurisdiction(clause.written[lead.end() : lead.end() + 60], within=20)):
        yield place, lead.end()
