"""Whether the contract renews when nobody acts, and for how long."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from supplier_agent.diligence.contracts.candidates import PLAIN, WEAK, Candidate, score
from supplier_agent.diligence.contracts.choice import choose
from supplier_agent.diligence.contracts.clauses import Clause, Contract, pattern
from supplier_agent.diligence.contracts.durations import Mention, durations, mentions
from supplier_agent.domain.rules.findings import Term


class Kind(Enum):
    AUTOMATIC = auto()
    ROLLS_ON = auto()  # A fixed term, and then no end.
    BY_CHOICE = auto()
    NEVER = auto()
    OPEN_ENDED = auto()  # No fixed term, so nothing to renew.


@dataclass(frozen=True)
class Renewal:
    kind: Kind
    clause: Clause
    at: int

    @property
    def automatic(self) -> bool:
        return self.kind in (Kind.AUTOMATIC, Kind.ROLLS_ON)


_WORDS = (
    *("renew", "exten", "prolong", "continu", "remain", "automatic", "until", "thereafter", "roll", "evergreen"),
    *("recurring", "indefinite", "last day", "deadline", "to-month", "to month", "fixed term"),
)
_FURTHER = r"(?:successive|consecutive|additional|subsequent|further|succeeding|renewal|like|another)"
_NEVER = pattern(r"""
    \b(?:(?:shall|will|does|do|is|are)\snot|won't|doesn't|don't|never)\s(?:be\s)?
      (?: (?:auto[\s-]?|automatically\s(?:be\s)?)(?:renew|extend) | (?:renew|extend)(?:ed)?\sautomatically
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
    | \bauto[\s-]?renew(?:s|ed|ing)?\b | \bautomatically-renew | \bsubject\sto\sauto[\s-]?renewal
    | \bauto(?:matic)?[\s-]?renewal\sis\s(?:enabled|on|turned\son)\sby\sdefault
    | \bself-renew | \bdeemed\s(?:so\s)?(?:renewed|extended)\sunless
    | \bautomatically\srenewable | \b(?:is|be)\severgreen\b | \bon\san\severgreen\sbasis
""")  # "shall automatically renew"
_IMPLIED = pattern(rf"""
    \b(?:shall|will)(?:,[^,;]{{1,80}},)?\s(?:then\s|thereafter\s)?(?:be\s)?(?:deemed\s(?:to\s(?:be|have\sbeen)\s)?)?
      (?: renew(?:ed)?\b(?!\s(?:the|its|any|such|all)\b) | extend(?:ed)?\s(?:for|by)\s[^;]{{0,40}}?{_FURTHER}
        | extend(?:ed)?\s(?:on|for|by)\s(?=[^;]{{0,80}}\b(?:unless|(?:if|that)\sneither)\s[^;]{{0,60}}\bnoti) )
    | \ba\snew\s(?=[^;]{{0,30}}\b(?:term|period)\s(?:will\s)?(?:begin|start|commence)s?\sautomatically)
    | \b(?:turn\soff|disable)\s(?:the\s)?auto(?:matic)?[\s-]?renew
    | \bfollowed\sby\s(?:successive|consecutive)\b
    | \b(?:renews|renewing|(?<=s\s)renew|(?:they|and|set\sto)\srenew|(?:is|are)\srenewed|rolls?\s(?:over|on|forward))
      \s(?:for|on|each|every|annually|monthly|quarterly|yearly|unless|until|at|into|itself|month|from)\b
    | \b(?:is|are)\s(?:then\s)?(?:extended|prolonged)\s(?:by|for)\b(?=[^;]{{0,60}}\b(?:unless|if\s[\w\s]{{0,20}}not?)\b)
    | \b(?:continues?|runs?|provided|offered)\s(?:\w+\s){{0,3}}on\sa\s(?:rolling|month[\s-]to[\s-]month)\s
    | \b(?:is|are|runs?)\smonth[\s-]to[\s-]month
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
_BILLED_ON = pattern(r"""
    \b(?:automatically\s(?:be\s)?(?:charge|bill)|(?:charged?|billed)\sautomatically|recurring)
    [^;]{0,160}?\b(?:until|unless)\s[^;]{0,40}?(?:cancel|terminat)
""")  # "billed automatically until you cancel"
_OPT_OUT_DEADLINE = pattern(r"""
    \b(?:last\sday|deadline)\s(?:to|for)\s(?:opt(?:ing)?[\s-]out|non-?renewal) [^;]{0,60}? \b(?:before|prior\sto)\b
    | \bnon-?renewal\snotice\s(?:date|deadline)(?::|\sis) [^;]{0,40}? \b(?:days|months?)\s(?:before|prior\sto)\b
""")  # "last day to opt out: 45 days before"
_BY_CHOICE = pattern(r"""
    \b(?<!as\s)(?:may|can)(?:,[^,;]{1,80},)?\s(?:only\s|thereafter\s|optionally\s|(?:elect|choose)\sto\s)?
      (?: be\s(?:further\s)?(?:renewed|extended) | renew\b | extend\s(?:the\s(?:\w+\s)?term|this)
        | request\s(?:an?\s)?(?:renewal|extension)\sof\s(?:the\sterm|this) )
    | \b(?:option|right|entitled|agree)s?(?:,[^,;]{1,80},|\s\([^()]{1,60}\))?
      \sto\s(?:renew|extend\s(?:the\s(?:\w+\s)?term|this))
    | \b(?:renewable|subject\sto\s(?:renewal|extension))\b[^;]{0,100}?\b(?:mutual|agree|consent|option|request)
    | \b(?:the|both)\sparties\s(?:\w+\s)?agree\b[^;]{0,120}?\bthat\b[^;]{0,80}?\bbe\s(?:renewed|extended)\sfor\b
""")  # "may be renewed"
_NEEDS_AN_ACT = pattern(r"""
    \b(?:upon|by|with|on|subject\sto)\s(?:the\s)?(?:mutual|written\s(?:agreement|consent))
    | \bat\s[\w'\s]{1,30}\s(?:option|election|request)\b | \bexercis\w+\s[\w\s]{0,20}(?:option|right)
    | \bif\s(?:the|both)\sparties\s(?:\w+\s)?agree
    | \bif\s(?P<affirmed>[^;]{0,120}?)\b(?:wish|elect|desire|intend)e?s?\sto\s(?:renew|extend)
""")  # "if customer wishes to renew"
_RUNS_ON = pattern(r"""
    \b(?:continu\w+|remains?|in\s(?:force|effect)|is\seffective)\b[^;]{0,90}?
    \b(?:until|unless)\s(?:and\suntil\s)?
    (?: (?:(?:it|they|is|are|otherwise|earlier|either|party|you|or|we|customer)\s){0,4}(?:terminate|cancel|ended)
      | (?:either|one|a)\sparty\s(?:gives|serves) )
    | \bcontinue\w*\s(?:in\s[\w\s]{1,25}\s)?(?:indefinitely|for\san\sindefinite)\s
      (?:(?:period|term)\s)?(?:thereafter|after\sthe\sinitial\s(?:term|period))
""")  # "continues until terminated"
_NO_END = pattern(r"""
    \b(?:continues?|remains?)\b[^;]{0,40}?\b(?:(?:as|so)\slong\sas\syou|until\sall\s(?:\w+\s){1,3}have\sexpired) |
    \b(?:for|of)\san\s(?:indefinite|unlimited)\s(?:period|term|duration|time) | \bcontinues?\sindefinitely
    | \bhas\sno\sfixed\sterm | \b(?:effective|valid|appl(?:y|ies)|runs?|lasts?)\suntil\s(?:terminated|cancell?ed)
""")  # "for an indefinite period"
_AFTER_A_TERM = pattern(
    r"(?<!years\s)(?<!year\s)(?<!months\s)thereafter | \b(?:after|following)\s[\w\s]{0,30}initial\s(?:term|period)"
)  # "and thereafter"
_THIS_CONTRACT = pattern(
    r"\b(?:agreement|contract|terms?|it|subscriptions?|services?|account|plan)\b"
)  # "this agreement"
_OF_THE_CONTRACT = pattern(r"""
    \b(?:agreement|contract|term|subscription|order|licen[cs]e|service|it|plan|seat|membership|account|period|renewal)s?\b
    | \brenew\w*\sautomatic | \bauto\w*[\s-]?renew | \byou\scancel
""")  # "each subscription"
_OF_SOMETHING_ELSE = pattern(r"""
    \binsurance\s(?:polic|cover) | letters?\sof\scredit | force\smajeure | \b(?:cure|warranty|delivery)\s(?:period|date)
    | \btime\sfor\s | \b(?:permits|registrations?|deadline)\b | \bof\s(?:the|such)\sdelay | \bdomain\snames\s
    | \b(?:to|such)\scure\b | \blaws\b[^;]{0,40}\brelating\sto
""")  # "the warranty period"
_UNLESS = pattern(r"\b(?:unless|until|provided|except)\b")  # "unless cancelled"
REDACTED = pattern(r"\[[\s*_.●•x]{0,20}\] | \*\s?\*\s?\* | _{3} | \[redacted")  # "[***] days"
_UNBILLED = r"(?<!billed\s)(?<!invoiced\s)(?<!payable\s)(?<!paid\s)\b"
_UNPRICED = r"\b(?!\s(?:\w+\s)?(?:fee|rate|price|increase|uplift|instal))"
# "renews annually"
_YEARLY = pattern(
    rf"year[\s-]to[\s-]year | {_UNBILLED}(?:annual(?:ly)?|yearly){_UNPRICED} | (?:each|every)\s(?:year|anniversary)"
)
_QUARTERLY = pattern(r"\bquarterly\s(?:period|term|basis) | renews?\squarterly")  # "on a quarterly basis"
# "from month to month"
_MONTHLY = pattern(rf"month[\s-]to[\s-]month | {_UNBILLED}monthly{_UNPRICED} | (?:each|every)\smonth")
_PERIODIC = {12: _YEARLY, 3: _QUARTERLY, 1: _MONTHLY}
_SAME_AGAIN = pattern(r"""
    \b(?:same|equal|like|equivalent|identical)\s(?:(?:subscription\s)?length|duration|(?:subscription\s)?periods?|terms?\b(?!\sand))
    | \b(?:equal|equivalent)\s(?:in\s\w+\s)?to\sthe\s | \bsuccessive\s(?:periods|terms)(?=\sunless|[.,])
""")  # "for the same period"
_NOT_A_LENGTH = pattern(r"""
    '?s?\)?\s(?:(?:of|prior|advanced?|written),?\s){0,3}(?:notice|notification)
    | '?\)?\s(?:prior|before|in\sadvance|ahead|after(?!\s(?:that|which|the\s(?:initial|first|end|expir)))
      |of\s(?:the|such|any|receipt)|(?:free\s)?trial|grace)\b
""")  # "' written notice"
_OF_A_NOTICE = pattern(r"(?:notice\s(?:period\s)?of|at\sleast|(?:less|later|fewer)\sthan)\s$")  # "on notice of "
_A_LIMIT = pattern(r"""
    (?:maximum|total|aggregate|within|initial\s(?:\w+\s)?(?:term|period))(?:\sof)?\s(?:(?:term|period|of|is|an?)\s){0,3}$
    | (?:end|expir\w+)\sof\s(?:the|such|said)\s(?:initial\s|first\s)?$ | \b(?:initial|first|preceding|previous|prior)\s$
""")  # "up to a maximum of "
_THE_FIRST_TERM = pattern(r"""
    [^,;()]{0,40}\((?:the\s)?["“]?initial | \sinitial | [^,;]{0,40},?\sand,?\s(?:thereafter|then|from|for\ssuccessive)\b
""")  # " and thereafter from year to year"
_AN_EXAMPLE = pattern(r"(?:for\sexample|for\sinstance|e\.g\.|such\sas)[^;)]*$")  # "for example, "
_A_RATE = pattern(r"(?:[0-9%]|\bonce|\bper)\s$")  # "rises by 5% "
# "for successive periods of one year"
_FURTHER_PERIOD = pattern(rf"\b{_FURTHER}\s(?:(?!unless|notice|until)[\w()-]+\s){{0,5}}?[\w()~\s-]{{0,28}}$")
_RENEWS_FOR = pattern(r"""
    \b(?: for | by | every | each | or | equal\sto | up\sto
        | (?:terms?|periods?|increments?|renewals?|extensions?|shorter|lesser|longer|greater)\sof )
    \s(?:an?\s|\([a-z]{1,3}\)\s)?$
""")  # "renews for "
_NAMES_THE_LENGTH = pattern(r"""
    (?: \b(?:renewal|renewed|extension|extended)\s(?:\w+\s)?(?:term|period)s?["”)]{0,2}
      | \beach\s(?:such\s)?(?:renewal|extension) )
    \s(?:of|is|are|means|lasts|runs|(?:shall|will)\s(?:be|last|run|have))\s
    (?:(?:for|an?|each|the|successive|additional|further|periods?|terms?|length|duration|of|equal|to)\s){0,5}$
""")  # "each renewal term is "
_NAMED_A_RENEWAL = pattern(r"\srenewal(?:s\b|\s(?:term|period))")  # " renewal terms"
_EITHER_PLAN = pattern(r"""
    \bmonth(?:ly)?,?\s(?:(?:quarterly,?|basis|plans?)\s)?(?:or\s|and\s)?(?:(?:an?|one|each|every)\s)?(?:annual|year)
    | \b(?:annual(?:ly)?|year(?:ly)?)\s(?:or|and)\s(?:(?:an?|each|every)\s)?month | \bmonthly/(?:annual|year)
""")  # "a monthly or annual plan"
_BY_PLAN = pattern(rf"""
    {_EITHER_PLAN.pattern} | \bdepending\s(?:up)?on\b | \bif\syou\s(?:pay|are|choose|select)\b
    | \b(?:monthly|month-to-month|quarterly|annual|yearly)\s(?:\w+\s)?
      (?:plan|subscription|membership|customer)s?\b(?!\sfee)
""")  # "monthly plans renew"


def renewals(contract: Contract) -> list[Renewal]:
    """Finds every sentence that says how the contract goes on."""
    return [renewal for clause in contract.mentioning(*_WORDS) if (renewal := _classify(clause))]


def renewal_candidates(contract: Contract, found: list[Renewal], first_term: Term | None) -> Iterator[Candidate]:
    for renewal in found:
        if renewal.kind is not Kind.OPEN_ENDED:
            yield Candidate("auto_renews", renewal.clause.term(renewal.automatic, renewal.at))
    kinds = {renewal.kind for renewal in found}
    # The length of an optional renewal says nothing of one that comes by itself.
    kind = Kind.AUTOMATIC if kinds & {Kind.AUTOMATIC, Kind.ROLLS_ON} else Kind.BY_CHOICE
    if kind not in kinds:
        return
    places = {renewal.clause.offset: renewal.at for renewal in found if renewal.kind is kind}
    lengths: list[Candidate] = []
    for clause in contract.mentioning(*_WORDS):
        at = places.get(clause.offset)
        if at is not None or "renew" in clause.text or "exten" in clause.text:
            lengths += _lengths(clause, at, first_term)
    yield from lengths
    if lengths and all(length.conditional for length in lengths):
        yield from _plans(contract)


def _plans(contract: Contract) -> Iterator[Candidate]:
    """Yields the lengths of the plans on offer, for a contract that gives the renewal of only one of them."""
    for clause in contract.mentioning("plan", "subscription"):
        if match := _EITHER_PLAN.search(clause.text):
            for months in (1, 12):
                yield Candidate("renewal_term_months", clause.term(months, match.start()), conditional=True)


def _lengths(clause: Clause, at: int | None, first_term: Term | None) -> Iterator[Candidate]:
    """Yields each length that a renewal may have. `at` is where the sentence says that it renews, if it does."""
    text = clause.text
    by_plan = bool(_BY_PLAN.search(text))
    scored = [(each.length.months, each.length.start, _score(each, at)) for each in mentions(clause)]
    if at is not None and not REDACTED.search(text, at):
        scored += _unnumbered(text, at, first_term, by_plan=by_plan)
    for months, place, points in scored:
        if months and points > WEAK:
            # Where the plan decides, no length is better founded than another.
            yield Candidate("renewal_term_months", clause.term(months, place), PLAIN if by_plan else points, by_plan)


def _score(mention: Mention, at: int | None) -> int:
    lead, tail, start = mention.lead[-90:], mention.tail, mention.length.start
    since = mention.clause.text[at:start] if at is not None and at <= start else None
    return score(
        {
            "in a sentence that renews": (3, at is not None),
            "follows the verb": (2, since is not None and len(since) < 220 and not _UNLESS.search(since, 30)),
            "is a further period": (5, _FURTHER_PERIOD.search(lead + mention.clause.text[start : mention.length.end])),
            "is what it renews for": (5, since is not None and _RENEWS_FOR.search(lead)),
            "is called a period": (3, since is not None and tail.startswith((" period", " term", " increment"))),
            "is named as the renewal": (9, _NAMES_THE_LENGTH.search(lead) or _NAMED_A_RENEWAL.match(tail)),
            "is a notice or a deadline": (-9, _NOT_A_LENGTH.match(tail) or _OF_A_NOTICE.search(lead)),
            "is a limit or the first term": (-9, _A_LIMIT.search(lead) or _THE_FIRST_TERM.match(tail)),
            "is only an example": (-9, _AN_EXAMPLE.search(lead)),
            "is a price's unit": (-9, _A_RATE.search(lead)),
            "is of something else": (-9, at is None and _OF_SOMETHING_ELSE.search(mention.part)),
        }
    )


def _unnumbered(text: str, at: int, first_term: Term | None, *, by_plan: bool) -> Iterator[tuple[int, int, int]]:
    """Yields the months, place and score of lengths such as "yearly" and "the same again"."""
    condition = _UNLESS.search(text, at + 30)
    start, end = max(0, at - 20), min(at + 260, condition.start() if condition else len(text))
    for months, words in _PERIODIC.items():
        match = words.search(text, start, end)
        if match and not _AN_EXAMPLE.search(text, 0, match.start()):
            yield months, match.start(), WEAK + 2
    if _EITHER_PLAN.search(text):
        yield from ((months, at, PLAIN) for months in (1, 12))
    elif first_term and not by_plan and (same := _SAME_AGAIN.search(text, at)):
        yield int(first_term.value), same.start(), WEAK + 2


def months_in(text: str) -> int | None:
    """Reads the length of one renewal from the value of an order form's field."""
    field = "renews for " + text.replace(", ", " or ")  # Any item of a list may be the length.
    found = choose(_lengths(Clause(field, 0, [], field, field), 0, None))[0]
    return int(found["renewal_term_months"].value) if found else None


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
    if match := _BILLED_ON.search(text) or _OPT_OUT_DEADLINE.search(text):
        yield Kind.AUTOMATIC, match.start()
    if choice:
        yield Kind.BY_CHOICE, choice.start()
    if never:
        yield Kind.NEVER, never.start()
    if (match := _RUNS_ON.search(text) or _NO_END.search(text)) and _THIS_CONTRACT.search(text, 0, match.start()):
        if _AFTER_A_TERM.search(text, 0, match.end()):
            yield Kind.ROLLS_ON, match.start()
        elif not durations(text[: match.end()]):
            yield Kind.OPEN_ENDED, match.start()
