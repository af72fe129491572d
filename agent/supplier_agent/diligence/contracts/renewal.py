"""Whether the contract renews when nobody acts, and for how long."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from supplier_agent.diligence.contracts.clauses import Clause, Contract, pattern
from supplier_agent.diligence.contracts.durations import durations
from supplier_agent.domain.rules.findings import Term


class Kind(IntEnum):
    """Where a contract has several, the lowest counts."""

    AUTOMATIC = 1
    ROLLS_ON = 2  # A fixed term, and then no end.
    BY_CHOICE = 3
    NEVER = 4
    OPEN_ENDED = 5  # No fixed term, so nothing to renew.


@dataclass(frozen=True)
class Renewal:
    kind: Kind
    clause: Clause
    at: int

    @property
    def automatic(self) -> bool:
        return self.kind in (Kind.AUTOMATIC, Kind.ROLLS_ON)


_WORDS = ("renew", "exten", "prolong", "continu", "remain", "automatic", "until", "thereafter", "roll", "evergreen")
_FURTHER = r"(?:successive|consecutive|additional|subsequent|further|succeeding|renewal|like|another)"
_NEVER = pattern(r"""
    \b(?:shall|will|does|do)\snot\s(?:be\s)?
      (?: (?:auto-?|automatically\s(?:be\s)?)(?:renew|extend) | (?:renew|extend)(?:ed)?\sautomatically
        | subject\sto\sautomatic\srenewal )
    | \bno\s(?:automatic|tacit|auto)[\s-]renewal | \bwithout\sautomatic\srenewal
    | \b(?:agreement|contract|subscription|order)\s(?:is\snot\srenewable|(?:does|will|shall)\snot\srenew(?=\.|\sunless))
    | \b(?:nothing\sin|no\sevent|no\scircumstances)\b[^;,]{0,70}?\b(?:automatically\s(?:be\s)?renew|renew\w*\sautomatic)
    | \b(?:expire|terminate|end)s?\b[^;]{0,80}?\bunless\s
      (?: (?:renewed|extended)\s(?:in\swriting|by\s(?:the\sparties|both|mutual|written|agreement))
        | (?:the|both)\sparties\s(?:\w+\s)?agree\s(?:in\swriting\s)?to\s(?:renew|extend) )
""")  # "does not automatically renew"
_AUTOMATIC = pattern(r"""
    \b(?:automatically|tacitly),?\s(?:(?!terminat|expir|unless)[\w,]+\s){0,4}?
      (?:re-?new|prolong|roll|extend(?!\w*\sto\s(?![^;]{0,40}(?:year|month|term\b))))
    | \bautomatically\s(?:continue|remain|stay)s?\s(?:in|for|on|from|there|until|unless)
    | \b(?:renew|extend|prolong|continue)\w{0,2},?\s(?:[\w,]+\s){0,2}?automatically
    | \b(?:with|to|be|by)\s(?:an\s)?(?:automatic|tacit)\s(?:[\w()-]+\s){0,4}?(?:renewal|extension)
    | \bauto-?renews?\b | \bself-renew | \bdeemed\s(?:so\s)?(?:renewed|extended)\sunless
    | \bautomatically\srenewable | \b(?:is|be)\severgreen\b | \bon\san\severgreen\sbasis
""")  # "shall automatically renew"
_IMPLIED = pattern(rf"""
    \b(?:shall|will)(?:,[^,;]{{1,80}},)?\s(?:then\s|thereafter\s)?(?:be\s)?(?:deemed\s(?:to\s(?:be|have\sbeen)\s)?)?
      (?: renew(?:ed)?\b(?!\s(?:the|its|any|such|all)\b) | extend(?:ed)?\s(?:for|by)\s[^;]{{0,40}}?{_FURTHER}
        | extend(?:ed)?\s(?:on|for|by)\s(?=[^;]{{0,80}}\b(?:unless|(?:if|that)\sneither)\s[^;]{{0,60}}\bnoti) )
    | \bfollowed\sby\s(?:successive|consecutive)\b
    | \b(?:renews|renewing|rolls?\sover)\s(?:for|on|each|every|annually|monthly|yearly|unless|at)\b
    | \b(?:continu\w+(?!\w|\sto\s(?!be\b))|remains?|extend\w*|renewable)\b[^;]{{0,70}}?
      \b(?: (?:year|month)[\s-]to[\s-](?:year|month) | for\s(?:successive|consecutive|succeeding)\b
          | for\s(?:an?\s)?{_FURTHER}\b(?=[^;]{{0,150}}\bunless) )
    | \b(?:year|month)[\s-]to[\s-](?:year|month)\sthereafter
    | \brenew(?:able|ed|ing)\b(?=[^;]{{0,120}}\bunless\b[^;]{{0,100}}(?:notice|terminat|cancel))
""")  # "continues from year to year"
_IF_NOBODY_ACTS = pattern(rf"""
    \b(?:unless|absent|absence\sof|failing|if\s(?:neither|no))\b[^;]{{0,80}}?\bnoti[^;]{{0,250}}?
    \b(?P<verb>continue|remain|extend)\w*\b[^;]{{0,40}}?\sfor\s(?:an?\s|one\s(?:\(1\)\s)?)?{_FURTHER}
""")  # "absent notice, it continues for a further year"
_BY_CHOICE = pattern(r"""
    \b(?<!as\s)(?:may|can)(?:,[^,;]{1,80},)?\s(?:only\s|thereafter\s|elect\sto\s)?
      (?: be\s(?:further\s)?(?:renewed|extended) | renew\b | extend\s(?:the\s(?:\w+\s)?term|this)
        | request\s(?:an?\s)?(?:renewal|extension)\sof\s(?:the\sterm|this) )
    | \b(?:option|right|entitled|agree)s?(?:,[^,;]{1,80},|\s\([^()]{1,60}\))?
      \sto\s(?:renew|extend\s(?:the\s(?:\w+\s)?term|this))
    | \b(?:renewable|subject\sto\s(?:renewal|extension))\b[^;]{0,100}?\b(?:mutual|agree|consent|option|request)
""")  # "may be renewed"
_NEEDS_AN_ACT = pattern(r"""
    \b(?:upon|by|with|on|subject\sto)\s(?:the\s)?(?:mutual|written\s(?:agreement|consent))
    | \bat\s[\w'\s]{1,30}\s(?:option|election|request)\b | \bexercis\w+\s[\w\s]{0,20}(?:option|right)
    | \bif\s(?:the|both)\sparties\s(?:\w+\s)?agree
    | \bif\s(?P<affirmed>[^;]{0,120}?)\b(?:wish|elect|desire|intend)e?s?\sto\s(?:renew|extend)
""")  # "if customer wishes to renew"
_RUNS_ON = pattern(r"""
    \b(?:continu\w+|remains?|in\s(?:force|effect))\b[^;]{0,90}?
    \b(?:until|unless)\s(?:and\suntil\s)?
    (?: (?:it\sis\s|otherwise\s|either\sparty\s)?(?:terminate|cancel)
      | (?:either|one|a)\sparty\s(?:gives|serves) )
    | \bcontinue\w*\s(?:in\s[\w\s]{1,25}\s)?(?:indefinitely|for\san\sindefinite)\s
      (?:(?:period|term)\s)?(?:thereafter|after\sthe\sinitial\s(?:term|period))
""")  # "continues until terminated"
_AFTER_A_TERM = pattern(
    r"(?<!years\s)(?<!year\s)(?<!months\s)thereafter | \b(?:after|following)\s[\w\s]{0,30}initial\s(?:term|period)"
)  # "and thereafter"
_THIS_CONTRACT = pattern(r"\b(?:agreement|contract|term|it)\b")  # "this agreement"
# "each subscription"
_OF_THE_CONTRACT = pattern(r"\b(?:agreement|contract|terms?|subscriptions?|order|licen[cs]e|services?|it)\b")
_OF_SOMETHING_ELSE = pattern(r"""
    \binsurance\s(?:polic|cover) | letters?\sof\scredit | force\smajeure | \b(?:cure|warranty|delivery)\s(?:period|date)
    | \btime\sfor\s | \b(?:permits|registrations?|deadline)\b | \bof\s(?:the|such)\sdelay | \bdomain\snames\s
    | \b(?:to|such)\scure\b
""")  # "the warranty period"
_UNLESS = pattern(r"\b(?:unless|until|provided|except)\b")  # "unless cancelled"
REDACTED = pattern(r"\[[\s*_.●•x]{0,20}\] | \*\s?\*\s?\* | _{3} | \[redacted")  # "[***] days"
# "renews annually"
_YEARLY = pattern(r"year[\s-]to[\s-]year | \b(?:annual(?:ly)?|yearly)\b(?!\s(?:fee|rate|price)) | (?:each|every)\syear")
_QUARTERLY = pattern(r"\bquarterly\s(?:period|term|basis)")  # "on a quarterly basis"
# "from month to month"
_MONTHLY = pattern(r"month[\s-]to[\s-]month | \bmonthly\b(?!\s(?:fee|rate|price)) | (?:each|every)\smonth")
_PERIODIC = {12: _YEARLY, 3: _QUARTERLY, 1: _MONTHLY}
_SAME_AGAIN = pattern(r"""
    \b(?:same|equal|like|equivalent|identical)\s(?:length|duration|periods?|terms?\b(?!\sand))
    | \b(?:equal|equivalent)\s(?:in\s\w+\s)?to\sthe\s | \bsuccessive\s(?:periods|terms)(?=\sunless|[.,])
""")  # "for the same period"
_NOT_A_LENGTH = pattern(r"""
    '?\)?\s(?:(?:prior|advance|written)\s){0,3}(?:notice|notification) | '?\)?\s(?:prior|before|in\sadvance)
""")  # "' written notice"
_A_LIMIT = pattern(r"""
    (?:maximum|total|aggregate|within|initial\s(?:term|period))(?:\sof)?\s[\w\s-]{0,14}\(?$
    | (?:end|expir\w+)\sof\s(?:the|such|said)\s(?:initial\s|first\s)?(?:[a-z-]+\s\()?$
""")  # "up to a maximum of "
_AFTER_THE_FIRST_TERM = pattern(
    r"\band,?\s(?=(?:thereafter,?\s)?(?:(?:from\s)?(?:year|month)[\s-]to[\s-]|for\ssuccessive))"
)  # "and thereafter from year to year"
_NAMES_THE_LENGTH = pattern(r"""
    \b(?:renewal|extension|extended)\s(?:term|period)s?["”)]{0,2}\s(?:of|is|means|(?:shall|will)\s(?:be|last|run))\b
    | \beach\s(?:such\s)?(?:renewal|extension)\s(?:is|lasts|(?:shall|will)\s(?:be|last|run))\b
""")  # "each renewal term is"


def renewals(contract: Contract) -> list[Renewal]:
    """Finds the renewal clauses of the kind that counts, in order."""
    found = [renewal for clause in contract.mentioning(*_WORDS) if (renewal := _classify(clause))]
    kind = min((renewal.kind for renewal in found), default=None)
    return [renewal for renewal in found if renewal.kind == kind]


def _classify(clause: Clause) -> Renewal | None:
    text = clause.text
    if not _OF_THE_CONTRACT.search(text):
        return None
    for kind, at in _readings(clause):
        if not _OF_SOMETHING_ELSE.search(text, max(0, at - 150), at + 80):
            return Renewal(kind, clause, at)
    return None


def _readings(clause: Clause) -> Iterator[tuple[Kind, int]]:
    text = clause.text
    never, choice = _NEVER.search(text), _BY_CHOICE.search(text)
    denied = range(*never.span()) if never else range(0)
    if (match := _AUTOMATIC.search(text)) and match.start() not in denied:
        yield Kind.AUTOMATIC, match.start()
    if (match := _IMPLIED.search(text)) and match.start() not in denied:
        unless = _UNLESS.search(text, match.end())
        chosen = choice or any(clause.affirmed(_NEEDS_AN_ACT, 0, unless.start() if unless else len(text)))
        yield Kind.BY_CHOICE if chosen else Kind.AUTOMATIC, match.start()
    if not choice and (match := _IF_NOBODY_ACTS.search(text)):
        yield Kind.AUTOMATIC, match.start("verb")
    if choice:
        yield Kind.BY_CHOICE, choice.start()
    if never:
        yield Kind.NEVER, never.start()
    if (match := _RUNS_ON.search(text)) and _THIS_CONTRACT.search(text, 0, match.start()):
        if _AFTER_A_TERM.search(text, 0, match.end()):
            yield Kind.ROLLS_ON, match.start()
        elif not durations(text[: match.end()]):
            yield Kind.OPEN_ENDED, match.start()


def renewal_length(contract: Contract, found: list[Renewal], first_term: Term | None) -> Term | None:
    if not found or found[0].kind not in (Kind.AUTOMATIC, Kind.BY_CHOICE):
        return None
    for renewal in found:
        text = renewal.clause.text
        if months := months_in(text, renewal.at):
            return renewal.clause.term(months, renewal.at)
        if REDACTED.search(text, renewal.at):
            return None
        if first_term and _SAME_AGAIN.search(text, renewal.at):
            return renewal.clause.term(first_term.value, renewal.at)
    for renewal in found:
        choice = _BY_CHOICE.search(renewal.clause.text, 0, renewal.at)  # As in "may be renewed for a year, and is".
        if choice and (months := months_in(renewal.clause.text, choice.start())):
            return renewal.clause.term(months, renewal.at)
    for clause in contract.mentioning("renewal", "exten"):
        match = _NAMES_THE_LENGTH.search(clause.text)
        if match and (months := months_in(clause.text[: match.end() + 50], match.end())):
            return clause.term(months, match.end())
    return None


def months_in(text: str, start: int = 0) -> int | None:
    """Reads the length of one renewal, as stated between `start` and the condition that follows."""
    text = text[start : start + 260]
    if later := _AFTER_THE_FIRST_TERM.search(text):
        text = text[later.end() :]
    lengths = [
        length
        for length in durations(text)
        if not _NOT_A_LENGTH.match(text, length.end) and not _A_LIMIT.search(text, 0, length.start)
    ]
    end = min((match.start() for match in (_UNLESS.search(text, 30), REDACTED.search(text)) if match), default=260)
    if lengths and lengths[0].start < end:
        return lengths[0].months
    return next((months for months, words in _PERIODIC.items() if words.search(text, 0, end)), None)
