"""How long the contract first runs."""

from collections.abc import Iterator

from supplier_agent.diligence.contracts.candidates import WEAK, Candidate, score
from supplier_agent.diligence.contracts.clauses import Contract, pattern
from supplier_agent.diligence.contracts.durations import Mention, mentions

# Each ends where the length of time begins.
_LEADS_TO_TERM = pattern(r"""
    (?: \b(?:initial|original|minimum|primary|subscription)\s(?:\w+\s)?(?:term|period)
        (?:\sof\sth(?:is|e)\s(?:\w+\s){0,2}(?:agreement|contract|order|form))?
        \s(?:of|is|means|(?:shall|will)\sbe)
      | \bterm\sof\sth(?:is|e)\s(?:\w+\s){0,2}(?:agreement|contract)(?:\s\([^()]{1,40}\))?\s(?:is|(?:shall|will)\sbe)
      | \b(?:agreement|contract)
        \s(?:has|(?:shall|will)\shave|(?:is|(?:shall|will)\sbe)\sfor)\san?\s(?:initial\s)?(?:term|period)\sof
      | (?: \b(?:this|the)\s(?:\w+\s){0,2}(?:agreement|contract|order\sform) | \b(?:initial|subscription|the)\sterm )
        \b[^;]{0,220}?
        \b(?: (?:continu\w+|remains?|lasts?|runs?|extends?|valid|effective|in\s(?:force|effect))\b[^;]{0,70}?\sfor
            | (?:expir\w+|ends?|ending|terminates?|until)(?:\son)?(?:\sthe\sdate(?:\s(?:that|which)\sis)?)?
              (?=\s[^;]{3,40}\s(?:after|from|following|thereafter)\b) ) )
    (?:\s(?:for|an?|the|initial|original|fixed|minimum|period|term|of)){0,6} \s\(?$
""")  # "the initial term is "
_ANNIVERSARIES = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_UNTIL_ANNIVERSARY = pattern(rf"""
    \b(?:this\sagreement|initial\sterm)\b[^;]{{0,200}}?
    \b(?:until|through|(?:expir\w+|ends?|ending|terminates?)\s(?:up)?on)\sthe\s
    (?P<nth>{"|".join(_ANNIVERSARIES)})\s(?:\(\w{{1,4}}\)\s)?anniversary\sof\sthe\s(?:effective|commencement|start)
""")  # "this agreement runs until the third anniversary of the start"
_ANOTHER_PERIOD = pattern(r"""
    renew | surviv | warrant | confidential | insurance | records | notice | force\smajeure | default | trial
    | successive | additional | extension | \bextended | \b(?:after|following|upon)\s(?:the\s)?(?:terminat|expir)
""")  # "the warranty lasts"
_ANOTHER_START = pattern(r"'?\s(?:[\w']+\s){0,3}(?:notice|terminat|expir)")  # " after termination"
_NAMES_THE_TERM = pattern(r"""
    \b(?:initial|original|minimum|committed|subscription|contract|licen[cs]e)\s(?:\w+\s)?(?:term|period|commitment)["”]?
    \s(?:of|is|means|lasts|(?:shall|will)\sbe)\s(?:(?:for|an?|the|period|of)\s){0,4}$
""")  # "a minimum commitment of "
_NAMED_THE_TERM = pattern(r"""
    \s(?:initial|minimum)\s(?:\w+\s)?(?:term|period|commitment)
    | [^,;()]{0,60}\((?:the\s)?["“]?(?:initial|minimum)\s(?:\w+\s)?(?:term|period)
""")  # " initial term"
_THE_FIRST = pattern(r"\b(?:initial|original|minimum)\b")  # "the initial term"


def term_candidates(contract: Contract) -> Iterator[Candidate]:
    for clause in contract.mentioning("month", "year", "anniversary"):
        text = clause.text
        if not any(word in text for word in ("term", "agreement", "contract", "order", "period", "commitment")):
            continue
        for number, mention in enumerate(mentions(clause)):
            if (months := mention.length.months) and (points := _score(mention, opens=number == 0)) > WEAK:
                yield Candidate("term_months", clause.term(months, mention.length.start), points)
        match = _UNTIL_ANNIVERSARY.search(text) if "anniversary" in text else None
        if match and not _ANOTHER_PERIOD.search(text, 0, match.end()):
            yield Candidate("term_months", clause.term(12 * (_ANNIVERSARIES.index(match["nth"]) + 1), match.end()))


def _score(mention: Mention, *, opens: bool) -> int:
    """Scores a length of time. It `opens` its sentence if no other stands before it."""
    lead, tail = mention.lead, mention.tail
    if _ANOTHER_PERIOD.search(mention.clause.text, 0, mention.length.end) or _ANOTHER_START.match(tail):
        return 0
    named = _NAMES_THE_TERM.search(lead[-90:]) or _NAMED_THE_TERM.match(tail)
    return score(
        {
            "is how long the contract runs": (9, opens and _LEADS_TO_TERM.search(lead)),
            "is named as the term": (
                9,
                named or (lead.endswith("an initial ") and tail.startswith((" term", " period"))),
            ),
            "is the first term": (3, _THE_FIRST.search(mention.part)),
        }
    )
