"""The notice that stops a renewal, or ends a contract that runs on."""

from collections.abc import Iterator

from supplier_agent.diligence.contracts.clauses import Clause, Contract, pattern
from supplier_agent.diligence.contracts.durations import Duration, durations
from supplier_agent.diligence.contracts.renewal import REDACTED, Kind, Renewal
from supplier_agent.domain.rules.findings import Term

# "unless cancelled"
_NOTICE = pattern(r"notic|notif|terminat|cancel|in\swriting|not\sto\s(?:renew|extend)|non-?renew|opts?\sout")
# "' prior written notice"
_NOTICE_FOLLOWS = pattern(r"'?s?\)?\s(?:(?:of|prior|advanced?|written|previous),?\s){0,4}(?:notice|notification)")
# "notice of at least "
_NOTICE_PRECEDES = pattern(r"notice\s(?:[\w'-]+\s){0,8}?(?:of|least|than|is|be)\s(?:[a-z-]+\s){0,4}\(?$")
_AHEAD = pattern(r"'?\)?,?\s(?:immediately\s)?(?:prior|before|in\sadvance|ahead|preceding)")  # " before expiry"
_AHEAD_OF_THE_END = pattern(r"""
    [^.;]{0,40}?\b(?:prior\sto|before|in\sadvance\sof|preceding|of)\s(?:[\w'-]+\s){0,4}?
    (?:end|expir\w+|conclusion|anniversary|renewal|then[\s-]current)\b
""")  # " before the end of the term"
_START_OF_A_WINDOW = pattern(r"(?:(?:more|earlier|sooner)\sthan|between)\s(?:[a-z-]+\s){0,4}\(?$")  # "no more than "
_STOPS_RENEWAL = pattern(r"""
    non-?\s?renewal | \bnot\s(?:\w+\s){0,2}to\s(?:renew|extend) | \bto\snot\s(?:renew|extend)
    | \b(?:prevent|avoid|stop|cancel|opt\sout\sof)\s(?:\w+\s){0,2}renewal
    | \b(?:terminat|cancel)\w+\b[^;]{0,200}\b(?:end|expir\w+)\s(?:date\s)?of\s(?:the|any|a)\s[^;]{0,30}\bterm\b
""")  # "notice of non-renewal"
# "on a material breach"
_FOR_CAUSE = pattern(r"breach|default|\bcure|insolven|bankrupt|force\smajeure|\bfails?\b|insurance|\bincreas|\bpric")
_EXCEPT_FOR_CAUSE = pattern(r"other\sthan\s(?:a\s|for\s)?(?:breach|default)")  # "other than for breach"
_ENDS = pattern(r"terminat|cancel|\bend\b|notice\smust")  # "may cancel"
# "during any renewal term"
_OF_A_LATER_TERM = pattern(r"(?:during|after)\s(?:the|any|a)\s(?:renewal|extended|extension)\s(?:term|period)")
_NEARBY = 2


def notice_period(contract: Contract, found: list[Renewal]) -> Term | None:
    for clause, ahead_of_the_end in _candidates(contract, found):
        if length := _notice_in(clause.text, ahead_of_the_end):
            return clause.term(length.days, length.start)
        if REDACTED.search(clause.text) and "noti" in clause.text:
            return None  # Any other period would be the wrong one.
    return None


def _candidates(contract: Contract, found: list[Renewal]) -> Iterator[tuple[Clause, bool]]:
    """Yields the clauses to try, likeliest first, each with whether its period must count back from a term's end."""
    if not found or found[0].kind in (Kind.BY_CHOICE, Kind.NEVER):
        return
    yield from ((renewal.clause, False) for renewal in found)
    at = contract.clauses.index(found[0].clause)
    around = contract.clauses[at + 1 : at + 1 + _NEARBY] + contract.clauses[max(0, at - 1) : at]
    nearby = [clause for clause in around if not _is_for_cause(clause.text)]
    yield from ((clause, True) for clause in nearby)
    if not found[0].automatic:
        return
    others = [clause for clause in contract.mentioning("noti") if not _is_for_cause(clause.text)]
    stopping = [clause for clause in others if _STOPS_RENEWAL.search(clause.text)]
    yield from ((clause, False) for clause in stopping)
    yield from ((clause, False) for clause in nearby if _ENDS.search(clause.text))
    later = [clause for clause in others if _OF_A_LATER_TERM.search(clause.text)]
    yield from ((clause, False) for clause in later if "terminat" in clause.text)


def _is_for_cause(text: str) -> bool:
    return _FOR_CAUSE.search(_EXCEPT_FOR_CAUSE.sub("", text)) is not None


def _notice_in(text: str, ahead_of_the_end: bool) -> Duration | None:
    if not _NOTICE.search(text):
        return None
    found = [length for length in durations(text) if _is_notice(text, length, ahead_of_the_end)]
    deadlines = [length for length in found if not _START_OF_A_WINDOW.search(_lead(text, length))]
    counted_back = [length for length in deadlines if _is_notice(text, length, ahead_of_the_end=True)]
    return next(iter(counted_back or deadlines or found), None)


def _is_notice(text: str, length: Duration, ahead_of_the_end: bool) -> bool:
    tail = text[length.end : length.end + 150]
    if tail.startswith((" period prior", " period before", " period preceding")):
        tail = tail.removeprefix(" period")
    if tail.startswith((" period", " term", " renewal", " extension", " after", " following", " from", " anniv")):
        return False
    announced, lead = _AHEAD.match(tail) or _NOTICE_FOLLOWS.match(tail), _lead(text, length)
    if (announced or "within" in lead[-25:]) and _AHEAD_OF_THE_END.match(tail):
        return True
    return not ahead_of_the_end and bool(announced or _NOTICE_PRECEDES.search(lead))


def _lead(text: str, length: Duration) -> str:
    return text[max(0, length.start - 100) : length.start]
