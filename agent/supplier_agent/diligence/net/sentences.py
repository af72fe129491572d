"""The sentences on renewal or notice that the terms which were read do not account for."""

import re
from collections.abc import Iterator, Sequence

from supplier_agent.diligence.contracts.clauses import Clause, pattern
from supplier_agent.diligence.contracts.durations import Duration, durations
from supplier_agent.domain.rules.findings import Mention, Term

RENEWS, LENGTH, NOTICE = "auto_renews", "renewal_term_months", "renewal_notice_days"
EXCERPT_CHARS = 180
Values = dict[str, list[object]]  # Each term's value, or all of them if it depends.

_PERIOD = r"(?:term|period|year|month|cycle|quarter)s?\b"
_STOP = r"(?:cancel|terminat|notice|notif|opts?[\s-]out|object|tells?\b|told|says?\b|hear|stop|ended|ends\sit|declin"
_STOP += r"|you\send)"


class Cue:
    """A pattern that is tried only on a text which holds one of some stems, since most texts hold none."""

    def __init__(self, stems: str, source: str) -> None:
        self._stems, self._pattern = stems.split(), pattern(source)

    def places(self, text: str) -> list[int]:
        if not any(map(text.__contains__, self._stems)):
            return []
        return [found.start() for found in self._pattern.finditer(text)]


_RENEWAL = (
    Cue(
        "new green prolong tacit resubs re-subs reenrol re-enrol recommit re-commit re-sign re-up",
        r"""re-?new(?!able\s(?:energy|power|sources)) | ever-?green
            | \b(?:prolong|tacit|re-?(?:subscri|enrol|commit)|re-(?:sign|up))""",
    ),  # "renews"
    Cue(
        "verl recond renou renov renuev rrog rinnov",
        r"verl[aä]e?nger | reconduc | renouvel | \brenova(?:r|ci|ç) | \brenuev | pr[oó]rrog | rinnov",
    ),  # "verlängert sich"
    Cue("roll", r"\broll(?:ing\b | s\b | (?:ed)?[\s-]?(?:\w+\s)?(?:over|on|forward|into)\b)"),  # "rolls over"
    Cue(
        "indefinite open-ended perpetuat silence nothing",
        r"\b(?:indefinite|open-ended|self-perpetuat|silence\b|(?:do|does)\snothing)",
    ),  # "if you do nothing"
    Cue(
        "end expir lapse term",
        r"\b(?:no\s(?:fixed\sterm|(?:fixed\s)?(?:end|expiry|expiration))|not\sterminate\s(?:at|on|upon)|"
        r"(?:not|never)\s(?:expire|lapse|end)s?)\b",
    ),  # "has no end date"
    Cue(
        "term period year month cycle quarter anniversary",
        rf"""\b(?: (?:year|month|term)[\s-](?:to|on|after|by)[\s-](?:year|month|term)\b
            | followed\sby\s(?:[\w()-]+\s){{0,3}}?(?:[\w-]*(?:year|month)|period|like\sterm)
            | (?:every|each)\s(?:year|month|anniversary)\s(?:after|thereafter|that\sfollows)
            | (?:successive|subsequent|succeeding|further|additional|another|new|next|fresh|second|like|follow-on
                |following|later|extra|more|identical|equal|consecutive(?=\s(?:terms|periods)))
              \s(?:[\w()-]+\s){{0,3}}?{_PERIOD} )""",
    ),  # "for another year"
    Cue(
        "unless til absen failing if",
        rf"\b(?:unless|until|till|absent|failing|absence\sof|if\s(?:no|neither|nobody))\b[^;]{{0,70}}?\b{_STOP}",
    ),  # "unless you cancel"
    Cue(
        "cancel opt-out opt notice hear",
        r"""(?:\bnot|n't|\bfail(?:s|ure)?\sto|\bforget\sto)\s(?:\w+\s){0,2}?(?:cancel|opt[\s-]out|give\snotice|hear\sfrom)
            | \bopt[\s-]out\s(?:by|before|deadline|date|window)""",
    ),  # "if you do not cancel"
    Cue(
        "keep goes go carr",
        r"\b(?:keeps?|go(?:es)?\son|carr(?:y|ies)\son)\s(?:on\s)?(?:bill|charg|runn|go|pay|invoic)\w*ing",
    ),  # "keeps running"
    Cue(
        "recurring ongoing on-going continuous",
        r"""\b(?:subscription|term|type|plan|billing|duration|contract|agreement|order|membership)(?:\sis|\s?[:|])
              \s(?:recurring|on-?going|continuous)\b(?!\s(?:fee|charge|total))
            | \b(?:an?|this)\srecurring\s(?:subscription|order|plan|contract|payment)""",
    ),  # "billing type: recurring"
    Cue(
        "date",
        r"\b(?:end|expiry|expiration)\sdate\s?[:|]\s(?:none|n/a|open|not\sapplicable)",
    ),  # "end date: none"
    Cue(
        "anniversary future coming card",
        r"""\b(?:each|every)\sanniversary | \b(?:future|coming|upcoming)\s(?:year|term)s?\b
            | \bcard\b[^;]{0,40}\b(?:every|each)\syear""",
    ),  # "on each anniversary"
    Cue(
        "avoid revoked stop then",
        r"""\bto\savoid\s(?:being\s(?:charged|billed)|(?:further|future)\s(?:charges|billing)) | \buntil\srevoked
            | \bnot\sstop\s(?:at|on|after|when)\b
            | \b(?:months?|years?),?\s(?:and\s)?then\s(?:month|quarter|year|annual)""",
    ),  # "12 months, then quarterly"
    Cue(
        "cancel kept co-term coterm",
        r"\bcancel\s(?:at\s)?any\s?time | \bkept\s(?:up|going|active)\b[^;]{0,20}\b(?:each|every)\syear | \bco-?term",
    ),  # "cancel any time"
    Cue(
        "auto next long",
        r"""\bauto-?\s?(?:bill|charg|pay)\w*\s(?:annual|year|each|every)
            | \bnext\s(?:billing\sdate|(?:payment|charge)\s(?:date|will\sbe\staken))
            | \b(?:collected|billed|charged|payable)\b[^;]{0,40}\bfor\sas\slong\sas""",
    ),  # "next billing date"
)
# These speak of renewal only if the sentence is about the contract or about time.
_GOES_ON = (
    Cue(
        "exten continu thereafter going perpetu persist",
        r"""\b(?: exten(?:d|ds|ded|ding|dable|dible|sions?) | continu(?:e|es|ed|ing|ation) | thereafter | in\sperpetuity
            | persists?
            | (?:on-?going|continuous|perpetual)\s(?:basis|subscription|term|contract|agreement|plan) )\b""",
    ),  # "continues"
    Cue(
        "remain stay",
        r"\b(?:remains?|stays?)\s(?:in\s(?:full\s)?(?:force|effect|place)|active|live|on\b|subscribed|bound)",
    ),  # "stays in force"
    Cue(
        "carr run go move start begin",
        r"""\b(?:(?:carr(?:y|ies|ied)|runs?|go(?:es)?|moves?|moved)\s(?:on|over|forward)|(?:start|begin)s?\sover)\b
            (?!\s(?:the|a|aws|servers?)\b)""",
    ),  # "carries on"
    Cue(
        "restart recommence repeat recur reset reactivate reinstate lengthen again anew afresh once",
        r"""\b(?: (?:restart|recommence|repeat|recur|reset|reactivate|reinstate|lengthen)(?:s|d|ed)?
            | again | anew | afresh | once\smore )\b""",
    ),  # "starts again"
    Cue(
        "beyond past outlast", r"\b(?:beyond|past|outlasts?)\s(?:the|its|that)\s(?:\w+\s)?(?:term|end|expir|year|date)"
    ),  # "beyond the end date"
    Cue(
        "convert move switch turn transition",
        r"""\b(?:converts?|moves?|switch(?:es)?|turns?|transitions?)\s(?:\w+\s)?(?:to|into)\san?\s(?:[\w-]+\s){0,3}?
            (?:plan|subscription|term|contract|commitment)""",
    ),  # "converts to a paid plan"
    Cue(
        "automatic",
        r"""\b(?:agreement|contract|subscription|order|term|plan|year)s?\s(?:(?:will|shall|is|are|be)\s){0,2}automatically
            (?!\s(?:be\s)?(?:terminat|expir|end|lapse|stop|cease))""",
    ),  # "the term is automatically"
    Cue(
        "expir end initial first trial pilot",
        rf"""^(?!.*\b(?:delet|destroy|return|export|retriev|stop|ceas|surviv|confiden|disabl|lose|refund|invoice\sdate))
            (?!.*\b(?:ends|expires|terminates|end|expire|terminate)\s(?:automatically\s)?(?:at|on|upon|after)\b)
            .*?\b(?: (?:after|upon|on|at|following)\s(?:the\s|its\s)?
                       (?:expir\w+(?!\sdate:)|end\sof\s(?:the|this|each)\s(?:\w+\s)?(?:term|order|trial|pilot)
                         |(?:initial|first)\s(?:[\w()-]+\s){{0,2}}{_PERIOD})
                   | (?:once|when|after)\s(?:the|this|your)\s(?:\w+\s)?\w+\s(?:ends|expires|is\s(?:up|over)) )""",
    ),  # "after the first year, it is monthly"
    Cue(
        "unless until long",
        r"\b(?:(?:unless|until)\s(?:you|customer|client)\b|as\slong\sas\s(?:nobody|neither|no\sone))",
    ),  # "until you leave"
    Cue("keep", r"\bkeeps?\s(?:\w+\s){1,2}(?:active|running|going|open|alive)\b"),  # "keeps your plan active"
)


def _places(cues: Sequence[Cue], text: str) -> list[int]:
    return sorted(place for cue in cues for place in cue.places(text))


_CONTRACT = r"agreement|contract|subscription|order|licen[cs]e|plan|seats?|membership|engagement|commitment"
_OF_THE_DEAL = pattern(rf"""
    \b(?:{_CONTRACT}|services?|it|access|bill\w*|charged?|committed|account|arrangement|anniversary|annual\w*|automatic\w*|expir\w+|end|laps\w+)s?\b
    | \b{_PERIOD}
""")  # "the subscription"
_NAMES_THE_DEAL = pattern(rf"\b(?:{_CONTRACT}|fees?|services?)s?\b")  # "this order"
_OF_THE_PAPER = pattern(
    r"polic(?:y|ies)|certif|insur|\bcover|audit|control|regist|dpa|addendum|data|process"
)  # "policy"
# Words that are like those above and mean something else, or say that the contract just ends.
_HARMLESS = pattern(rf"""
    \b(?:unless|until)\s(?:it\sis\s)?(?:(?:earlier|sooner)\s(?:terminat|cancel|end)\w+
       |(?:terminat|cancel|end)\w+\s(?:earlier|sooner|early|for\s(?:cause|breach)))
    | \b(?:continues?|remains?\sin\s(?:full\s)?(?:force|effect)(?:\sand\seffect)?)
      (?:\sin\s(?:full\s)?(?:force|effect))?\s(?:(?:for|during|throughout)\sthe\s(?:initial\s|subscription\s|order\s)?term\b
        |(?:until|through)\s(?:the\s(?:\w+\s)?end\sdate|the\s\w+\s(?:is|are)\s(?:complete|delivered|accepted)))
    | \b(?:confidential\w*|(?:remaining|other)\s(?:terms|provisions)|surviv\w+)\s(?:\w+\s){{0,5}}?
      (?:continue|remain)s?\b(?:\sfor\s[\w\s()]{{1,25}}?\safter\s(?:the|this)\s\w+\s(?:ends|expires))?
    | \b(?:browser|chrome|file|phone|tel)\sextensions? | \bextended\s(?:support|price|amount|total|warranty|hours|cost)
    | \bcontinues?\sto\s(?:treat|take|protect|comply|meet|improve|monitor|hold|own|maintain)\b
    | \bnot\sextend\sto\b | \bcontinued\s(?:on|from|overleaf|use(?!\safter\sthe\send))\b | \(continued\)
    | \brolling\s(?:\S+\s){{0,2}}average
    | \bunused\s(?:\w+\s){{1,3}}?not\s(?:roll|carry)\s?(?:over|forward)(?:\s(?:in)?to\s(?:the|a)\s\w+\s{_PERIOD})?
    | \b(?:of|in|on|by)\sthe\s(?:following|next)\smonth | \bnext\smonth's | \bnew\syear's | \bmore\sthan\b
    | \b(?:additional|extra|new|more)\s(?:users?|seats?|licen[cs]es?|storage|usage|hours?)\b(?=[^;]{{0,40}}\bper\s)
    | \b(?:limits?|quotas?|allowances?|credits|usage)\s(?:\w+\s)?resets?\b
    | \binsurance\s(?:\w+\s){{0,3}}?renew\w* | \brenew\w*\s(?:\w+\s){{0,2}}?(?:insurance|certificat|domain)
""")  # "unless terminated earlier"
_RENEW = r"(?:auto(?:matic(?:ally)?)?[\s-]?)?(?:be\s)?(?:renew|extend|extension|roll[\s-]?over|evergreen)\w*"
_AGREED = r"""(?:(?:a|an|the|both|mutual|written|new|signed|separate|further|parties'?|of)\s){1,5}
    (?:agreement|consent|order|quote|amendment|contract|statement|sow|signature)"""
_DENIAL = pattern(rf"""
    (?: \b(?:not|never|no|non|without|neither|nor)|n't|cannot )[\s-](?:subject\sto\s|be\s|an?\s)?{_RENEW}
      (?:\s(?:automatically|itself))?(?:,?\s(?:or|nor)\s{_RENEW})?
      (?:\s(?:at\sthe\send\sof\s(?:the|its)\s(?:\w+\s)?term|(?:up)?on\sexpir\w+|after\sthe\s(?:initial\s)?term))?
      (?!\w|\s(?:automatically\s)?(?:must|for|at(?!\sthe\send)|on|with|notice|deadline|date|fee|window)\b)
    | {_RENEW}(?:\s(?:term|type|period|automatically|notice))?[\s:|?*=-]{{1,7}}(?:is\s)?(?:[☒☑✓✔]\s?|\[x\]\s?)?
      (?:no|none|n/a|off|false|disabled|manual|not\s(?:applicable|automatic))(?=\s?(?:[.|,;(☐—-]|\[\s?\]|$))
    | \b(?:may|can)\s(?:only\s)?(?:be\s)?{_RENEW}(?:\sor\s{_RENEW})?\s(?:[\w()-]+\s){{0,7}}?
      (?:by|upon|on|with|through)\s(?:signing\s)?{_AGREED}
    | {_RENEW}\s(?:[\w-]+\s){{0,4}}?(?:requires?|needs?|only\s(?:by|upon|on|with|under))\s{_AGREED}
    | \b{_RENEW}[\s:|]{{1,4}}(?:in\swriting\s)?by\s{_AGREED}
    | \bunless\s(?:renewed|extended)\s(?:in\swriting|by\s(?:the|both)\sparties|by\s{_AGREED})
    | \bto\s(?:continue|renew|extend)\b[\w\s,]{{0,40}}?\bsign\s{_AGREED}
    | \bunless\s(?:the|both)\sparties\s(?:\w+\s)?(?:agree|sign)\b[^;,.]{{0,50}}
""")  # "does not renew automatically"
_BUT = pattern(
    r"\b(?:if|but|except|unless|other\sthan|however|when|provided|save|apart|although|while|until|true)\b"
)  # "but"
_HEADING = pattern(r"""
    [#\d.\s]* (?:(?:term|and|&|renewals?|termination|notices?|subscription|extension|duration|cancellation),?\s?){1,5}
    [.:]?
""")  # "3. term and renewal"
_NOTICE_STEMS = ("notic", "notif", "cancel", "terminat", "opt out", "opt-out", "warning", "tell us", "let us know")
_TO_END = pattern(
    r"renew|cancel|terminat|\bend\b|expir|anniversary|leave|exit|stop|notice\speriod|^\W*notice\b"
)  # "to end"
_OF_A_CHANGE = pattern(
    r"chang|modif|updat|amend|assign|deemed|inspect|deliver|claim|\bpay|invoice|book"
)  # "may change"
_AHEAD = pattern(r"notic|notif|before|prior|ahead|advance|warning")  # "30 days ahead"
_A_DEADLINE = pattern(r"notice\s(?:period|deadline|date)|\bcancel\w*\s(?:by|before|deadline)")  # "cancel by 1 may"
_OTHER_NOTICE = pattern(r"""
    breach|default|\bcure|insolven|bankrupt|force\smajeure|maintenance|sub-?processor|incident|overdue|unpaid|suspend
    |non-?payment|\bdelet|\bexport|\bretriev|\baudit|reschedul|infring|dispute
    |\bdefect|non-?conform|\bbefore\sthe\s(?:workshop|event|course|session|visit|appointment)
""")  # "notice of a breach"
_RUNS_FOR = pattern(r"\b(?:continues?|remains?\sin\s[a-z\s]{1,25}?)\sfor\s(?:a\s(?:period|term)\sof\s)?(?:\w+\s\()?$")
_LATER = pattern(r"\b(?:after|then|expir|end\sof|following)")  # "after the initial term"
_FIXED = pattern(r"\b(?:start|effective|commence|begin|initial)")  # "begins on the start date and continues for "


def excerpt(clause: Clause, at: int) -> Term:
    """Quotes the clause, or if a card has no room for that, the words around a place in it."""
    words = clause.written
    start = max(0, min(at - EXCERPT_CHARS // 2, len(words) - EXCERPT_CHARS))
    quote = words[start : start + EXCERPT_CHARS]
    if start:
        quote = f"…{quote.partition(' ')[2] or quote}"
    if start + EXCERPT_CHARS < len(words):
        quote = f"{quote.rpartition(' ')[0] or quote}…"
    return Term(value="", quote=quote.strip("#|-• "), page=clause.term("", at).page)


def stray_sentences(
    clauses: Sequence[Clause], read: Sequence[tuple[str, Term]], *, is_side_paper: bool
) -> Iterator[Mention]:
    """Yields each such sentence, under the name of the term that it may bear on.

    A side paper, such as a certificate, may speak freely of its own life.
    """
    terms: Values = {}
    for name, term in read:
        terms.setdefault(name, []).append(term.value)
    heading, denied = None, False
    for clause in clauses:
        if is_side_paper and (_OF_THE_PAPER.search(clause.text) or not _NAMES_THE_DEAL.search(clause.text)):
            continue
        if _HEADING.fullmatch(clause.text):
            heading = clause if "renew" in clause.text else heading
            continue
        denied = denied or ("renew" in clause.text and _DENIAL.search(clause.text) is not None)
        if stray := _stray(clause, terms):
            heading, denied = None, True
            yield mention(stray[0], clause, stray[1])
    if heading and not denied and RENEWS not in terms:  # Whatever stands under it was not understood.
        following = (clause for clause in clauses if clause.offset > heading.offset)
        yield mention(RENEWS, next(following, heading), 0)


def mention(about: str, clause: Clause, at: int) -> Mention:
    quoted = excerpt(clause, at)
    return Mention(about=about, quote=quoted.quote, page=quoted.page)


def _stray(clause: Clause, terms: Values) -> tuple[str, int] | None:
    renews = True in terms.get(RENEWS, ())
    if renews and not (
        "day" in clause.text or "month" in clause.text or "year" in clause.text or "noti" in clause.text
    ):
        return None  # It is known to renew, so only a length or a notice can be news.
    at = _renewal_at(clause.text, terms)
    if at is not None and not renews:
        return RENEWS, at
    on_notice = _is_on_notice(clause.text)
    if at is None and not on_notice:
        return None
    lengths = durations(clause.text)
    for length in lengths:
        is_notice = on_notice and _AHEAD.search(clause.text, max(0, length.start - 30), length.end + 30)
        if not _is_known(length, terms, (NOTICE, LENGTH, "term_months")) and (is_notice or at is not None):
            return NOTICE if is_notice else LENGTH, length.start
    if on_notice and not lengths and NOTICE not in terms and (deadline := _A_DEADLINE.search(clause.text)):
        return None if re.search(r"\b(?:none|n/a|not applicable)\W*$", clause.text) else (NOTICE, deadline.start())
    return None


def _renewal_at(text: str, terms: Values) -> int | None:
    """Finds where the text speaks of going on, leaving aside each phrase that only says that it does not."""
    if not _places(_RENEWAL + _GOES_ON, text):
        return None
    plain = _HARMLESS.sub(_blank, text)
    rest = _DENIAL.sub(_blank, plain)
    if rest != plain and (condition := _BUT.search(rest)) and not rest[condition.end() : condition.end() + 9].isspace():
        return condition.start()
    places = _places(_RENEWAL, rest)
    if not places and _OF_THE_DEAL.search(rest):
        places = [at for at in _places(_GOES_ON, rest) if not _states_the_first_term(rest, at, terms)]
    return next(iter(places), None)


def _states_the_first_term(text: str, at: int, terms: Values) -> bool:
    """Tells whether the words here are those of "begins on the start date and continues for 12 months"."""
    length = next(iter(durations(text, at)), None)
    if not length or not _RUNS_FOR.match(text[: length.start], at) or not _FIXED.search(text):
        return False
    return _is_known(length, terms, ("term_months",)) and not _LATER.search(text)


def _is_on_notice(text: str) -> bool:
    if not any(map(text.__contains__, _NOTICE_STEMS)) or _OTHER_NOTICE.search(text):
        return False
    return bool(_TO_END.search(text) or ("notice" in text and not _OF_A_CHANGE.search(text)))


def _is_known(length: Duration, terms: Values, names: tuple[str, ...]) -> bool:
    return any((length.days if name == NOTICE else length.months) in terms.get(name, ()) for name in names)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
