"""How long the contract first runs."""

from supplier_agent.diligence.contracts.clauses import Contract, pattern
from supplier_agent.diligence.contracts.durations import durations
from supplier_agent.domain.rules.findings import Term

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
    (?:\s(?:for|an?|the|initial|original|fixed|minimum|period|term|of)){0,6} \s\(?(?:[a-z-]{3,14}\s){0,2}\(?$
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


def first_term(contract: Contract) -> Term | None:
    for clause in contract.mentioning("month", "year", "anniversary"):
        text = clause.text
        other = _ANOTHER_PERIOD.search(text)
        limit = other.start() if other else len(text)
        for length in durations(text[:limit])[:1]:
            lead = text[max(0, length.start - 350) : length.start]
            if length.months and _LEADS_TO_TERM.search(lead) and not _ANOTHER_START.match(text, length.end):
                return clause.term(length.months, length.start)
        if "anniversary" in text and (match := _UNTIL_ANNIVERSARY.search(text, 0, limit)):
            return clause.term(12 * (_ANNIVERSARIES.index(match["nth"]) + 1), match.end())
    return None
