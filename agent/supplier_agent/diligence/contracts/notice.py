"""The notice that the customer must give to stop a renewal, or to end a contract that runs on."""

from collections.abc import Iterator

from supplier_agent.diligence.contracts.candidates import WEAK, Candidate, score
from supplier_agent.diligence.contracts.clauses import Contract, pattern
from supplier_agent.diligence.contracts.durations import Mention, mentions
from supplier_agent.diligence.contracts.renewal import REDACTED, Kind, Renewal

_WORDS = ("noti", "terminat", "cancel", "renew", "opt out", "opt-out", "in writing", " end")
_NOTICE_FOLLOWS = pattern(r"""
    ['‘`]?s?\)?\s(?:\(\d+\)\s)?(?:(?:of|prior|advanced?|written|previous|e-?mail|cancellation|termination),?\s){0,4}
    (?:notice|notification|warning)
""")  # "' prior written notice"
_NOTICE_PRECEDES = pattern(r"""
    \bnotice\s(?:[\w'-]+,?\s){0,8}?(?:of|least|than|is|be)\s$ | \bnotice(?:\speriod)?(?::\s|\s\()$
""")  # "notice of at least "
_AHEAD = pattern(
    r"'?\)?,?\s(?:period\s|immediately\s)?(?:prior|before|in\sadvance|ahead|preceding|earlier)"
)  # " ahead"
# " after we receive the notice"
_AFTER_THE_NOTICE = pattern(r"\s(?:after|from|following)\s(?:[\w']+\s){0,7}?(?:notice|notif|request)")
_TAKES_EFFECT = pattern(r"(?:effective|effect|terminates?|ends?)\s$")  # "takes effect "
_OF_THE_END = pattern(r"""
    (?: [^.;]{0,60}?\b(?:prior\sto|before|in\sadvance\sof|ahead\sof|preceding) | \sof )\s(?:[\w'-]+\s){0,5}?
    (?:ends?|expir\w+|conclusion|anniversary|(?:auto-?)?renew\w*|then[\s-]current|next|last\sday)\b
""")  # " before the end of the term"
_STOPS_RENEWAL = pattern(r"""
    non-?\s?renew | (?:\bnot|n't)\s(?:\w+\s){0,2}to\s(?:be\s)?(?:auto-?)?(?:renew|extend) | \bnot\s(?:be\s)?renew
    | \b(?:prevent|avoid|stop|cancel|disabl|declin|turn\w*\soff|switch\w*\soff)\w*
      \s(?:(?!before|prior)[\w-]+\s){0,3}(?:auto-?)?renew
    | \bopt\w*[\s-]out\b(?!\sof\s(?![^.;]{0,30}renew))
    | \b(?:terminat|cancel)\w*\b[^;]{0,200}
      \b(?:at|of|upon|on|to)\sthe\s(?:end|expir\w+)\s(?:date\s)?of\s[^;]{0,40}\bterm\b
""")  # "notice of non-renewal"
_ENDS = pattern(r"""
    terminat | cancel | \b(?:end|close|discontinue)\s(?:this|the|these|your|its|it)\b | \bended\b
    | \bnotice\s(?:must|period)
""")  # "may cancel"
_AT_WILL = pattern(r"""
    convenience | without\s(?:cause|reason|giving) | \b(?:any|no)\sreason | \bat\sany\stime
""")  # "for convenience"
_FOR_CAUSE = pattern(r"""
    (?<!other\sthan\s)(?<!other\sthan\sfor\s)(?:breach|default) | \bcur(?:e|ed)\b | uncured | \bremed(?:y|ied)
    | \bfor\scause | \bfail(?:s|ure)?\sto\s(?:pay|perform|comply|meet) | unpaid
    | insolven | bankrupt | force\smajeure | violat | non-?payment | overdue | past\sdue | infring
    | change\s(?:of|in)\scontrol
""")  # "on a material breach"
_ON_AN_EVENT = pattern(r"""
    \b(?:if|in\sthe\sevent|in\scase|where|should|upon\sthe\soccurrence|time\s(?:that|when))\b
    (?!\s(?:applicable|any\))|[^,;]{0,40}\b(?:wish|want|decide|choose|elect|like|desire|intend|cancel|plan|subscription))
""")  # "if the service is withdrawn"
_ANOTHER_NOTICE = pattern(r"""
    \b(?:increas|pric(?:e|ing)|chang(?:e|ing)|modif|amend|adjust|revis|remind|reduc|decreas|downgrad|refund|invoic)
""")  # "notice of a price increase"
_DONE_TO_THE_CUSTOMER = pattern(r"""
    \b(?:be|is|are)\s(?:\w+ly\s)?(?:notified|reminded|informed|processed|charged|billed|invoiced|due|payable)\b
    (?![^;]*\b(?:unless|cancel|terminat|must))
    | \b(?:invoices?|reminders?)\s(?:is|are|will\sbe)\s(?:sent|issued)\b
""")  # "you will be notified "
_OF_SOMETHING_ELSE = pattern(r"""
    \binsur | sub-?processor | \baudit | \btrial | \bbeta\b | arbitrat | \binactiv | \bdelet | \bexport | \bretriev
    | \bpurchase\sorders?\b | \b(?:training|appointment|session|shipment|delivery)\b | \bdomain\s
""")  # "may cancel a training session"
# "during any renewal term"
_OF_A_LATER_TERM = pattern(r"(?:during|after)\s(?:the|any|a)\s(?:renewal|extended|extension)\s(?:term|period)")
_START_OF_A_WINDOW = pattern(r"(?:(?:more|earlier|sooner)\sthan|between)\s$")  # "no more than "
_ACTOR = pattern(r"""
    (?P<who>[\w.]+)\s(?:(?:also|each)\s)?
      (?: (?:may|can|must)(?!\sreceive) | reserves? | gives? | provides? | notif(?:y|ies) | cancels? | terminates?
        | (?:will|shall)\s(?:\w+\s){0,5}?(?:give|provide|notify|send|email|inform|entitled|right) )\b
    | \bby\s(?:the\s)?(?P<by>[\w.]+)\s(?=on|upon|with|giving)
""")  # "we may"
_SUPPLIER = pattern(r"we|us|provider|supplier|vendor|licensor|contractor")  # "we"
_NOT_THE_SUPPLIER = pattern(r"""
    (?: you | customer | client | subscriber | licensee | buyer | user | member | partner | merchant | party
      | parties | either | each | both | agreement | contract | term | subscription | order | form | plan | service
      | notice | cancellation | termination | renewal | it | this | they | please )s?
""")  # "customer"
_SIDES_TOGETHER = pattern(r"\beither\b | \b(?:you|customer|client)\s(?:or|and)\s")  # "you or we may"
_OF_A_SUBSCRIPTION = ("subscription", "you may", "your account", "auto-renew", "saas", "cloud service")
_NEARBY = 2


def notice_candidates(contract: Contract, found: list[Renewal], *, has_a_term: bool) -> Iterator[Candidate]:
    """Yields each notice. The right to leave a fixed term early is none, unless the contract goes on after it."""
    kinds = {renewal.clause.offset: renewal.kind for renewal in found}
    going_on = {offset for offset, kind in kinds.items() if kind not in (Kind.BY_CHOICE, Kind.NEVER)}
    if found and not going_on:
        return
    # A hidden period is the one that counts, so any other would be wrong.
    if any(each.automatic and _is_hidden(each.clause.text) for each in found):
        return
    has_no_end = any(kind in (Kind.OPEN_ENDED, Kind.ROLLS_ON) for kind in kinds.values())
    is_a_subscription = any(contract.mentioning(*_OF_A_SUBSCRIPTION))
    runs_on = has_no_end or (is_a_subscription and (bool(going_on) or not has_a_term))
    for number, clause in enumerate(contract.clauses):
        inside = clause.offset in going_on
        if not inside and not any(word in clause.text for word in _WORDS):
            continue
        nearby = any(each.offset in going_on for each in contract.clauses[max(0, number - _NEARBY) : number + 2])
        for mention in filter(_is_a_notice, mentions(clause)):
            points = _score(mention, inside=inside, nearby=nearby, runs_on=runs_on)
            if points > WEAK:
                yield Candidate("renewal_notice_days", clause.term(mention.length.days, mention.length.start), points)


def _is_hidden(text: str) -> bool:
    return any(_AHEAD.match(text, gap.end()) or text.startswith(" days", gap.end()) for gap in REDACTED.finditer(text))


def _is_a_notice(mention: Mention) -> bool:
    lead, tail = mention.lead[-100:], mention.tail
    if _NOTICE_FOLLOWS.match(tail) or _AHEAD.match(tail):
        return True
    if _AFTER_THE_NOTICE.match(tail):
        return bool(_TAKES_EFFECT.search(lead))
    if tail.startswith((" period", " term", " renewal", " extension", " after", " following", " from", " anniv")):
        return False
    if lead.endswith("within "):
        return "noti" in lead[-50:] and bool(_OF_THE_END.match(tail))
    return bool(_NOTICE_PRECEDES.search(lead))


def _score(mention: Mention, *, inside: bool, nearby: bool, runs_on: bool) -> int:
    """Scores a notice. It may be `inside` or `nearby` a sentence that says that the contract goes on."""
    part, lead, text = mention.part, mention.part_lead.lower(), mention.clause.text
    counts_back, stops, ends = _OF_THE_END.match(mention.tail), _STOPS_RENEWAL.search(part), _ENDS.search(part)
    at_will, suppliers = _AT_WILL.search(part), _is_the_suppliers(mention)
    to_leave = stops or ends or (inside and "unless" in part)
    gives_notice = stops or _ENDS.search(lead)
    of_the_renewal = stops or (counts_back and to_leave)
    so_far = text[: mention.length.start] + part  # A list's opening words govern each of its items.
    close = lead[-60:].rpartition("unless")[2] + mention.tail[:50].partition(",")[0]
    leaves = _ENDS.search(lead) and not suppliers and (counts_back or at_will)
    is_a_change = not leaves and _ANOTHER_NOTICE.search(close if to_leave else part)
    return score(
        {
            "in a sentence that renews or runs on": (7, inside),
            "beside one": (3, nearby and not inside),
            "ends a contract that runs on": (3, ends and runs_on and not nearby),
            "counts back from the term's end": (5, counts_back),
            "stops a renewal": (6, stops),
            "ends the contract": (3, ends),
            "is for a later term": (3, _OF_A_LATER_TERM.search(part)),
            "opens a window": (-3, _START_OF_A_WINDOW.search(mention.lead)),
            "is the supplier's to give": (-3, suppliers),
            "is the supplier's reminder": (-9, suppliers and not gives_notice),
            "is a reminder or a charge": (-9, not gives_notice and _DONE_TO_THE_CUSTOMER.search(lead)),
            "is for cause": (-9, not of_the_renewal and not at_will and _FOR_CAUSE.search(part if inside else so_far)),
            "needs an event": (-3, not of_the_renewal and not inside and _ON_AN_EVENT.search(part)),
            "announces a change": (-9, is_a_change and not stops),
            "is of something else": (-9, not inside and _OF_SOMETHING_ELSE.search(close if of_the_renewal else part)),
        }
    )


def _is_the_suppliers(mention: Mention) -> bool:
    """Tells whether the last party to act before the period is the supplier alone, by its role or by a name."""
    lead = mention.part_lead.lower()
    actors = list(_ACTOR.finditer(lead))
    if not actors:
        return False
    start, end = actors[-1].span("who" if actors[-1]["who"] else "by")
    if _SIDES_TOGETHER.search(lead, max(0, start - 40), end):
        return False
    who = lead[start:end]
    if who == "company":  # Either side may be called that.
        return "you" in lead[end:] or "customer" in lead[end:]
    is_a_name = mention.part_lead[start:end] != who and not mention.part_lead.isupper()
    return bool(_SUPPLIER.fullmatch(who)) or (is_a_name and not _NOT_THE_SUPPLIER.fullmatch(who))
