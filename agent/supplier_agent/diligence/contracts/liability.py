"""Whether liability is limited, and to how many dollars or months of fees.

Any limit counts, for either party: a ceiling, an exclusion of indirect loss, or a time limit on claims.
A sole remedy for one kind of breach is none.
"""

from collections.abc import Iterator

from supplier_agent.diligence.contracts.candidates import PLAIN, WEAK, Candidate
from supplier_agent.diligence.contracts.clauses import Clause, Contract, Phrases, pattern
from supplier_agent.diligence.contracts.durations import durations
from supplier_agent.text.figures import as_number
from supplier_agent.text.sums import dollar_in, sums_in

_CAPPED = "liability_capped"
_LIMIT_OF_ANOTHER_KIND = WEAK - 1  # It gives way to a statement that liability is unlimited.

_LIABILITY = r"(?<!limited\s)liability|liabilities|damages|recoverable|recovery"
_EXCEED = r"(?:exceeds?|be\s(?:(?:more|greater)\sthan|in\sexcess\sof))(?!\s[\w\s()-]{1,25}?\s(?:days|hours)\b)"
_INDIRECT = r"""consequential|indirect|incidental(?!\sto)|punitive|exemplary|special\sdamages
    |(?:lost|loss\sof)\s(?:profits?|revenues?|business)"""
_MORE_THAN = r"""(?:amounts?|damages|sums?)\s(?:in\sexcess|exceeding|greater|(?:that|which)(?:,[^,]{1,80},)?\sexceeds?)
    |for\smore\sthan"""
_CLAIM = r"(?:action|claim|suit|proceeding)s?"
_BROUGHT = r"brought|commenced|instituted|filed|asserted"
_AT_MOST = Phrases(
    _LIABILITY, rf"(?:not|never|won't|no\s(?:event|case|circumstances?)),?\s(?:[\w,]+\s){{0,5}}?(?:{_EXCEED})", gap=600
)  # "liability shall not exceed $500"
_LIMITED_TO = Phrases(
    _LIABILITY,
    r"(?P<affirmed>(?:is|are|be)\s(?:\w+\s)?)(?:limited|capped|restricted),?(?:\s[\w,]+){0,8}?\s(?:to|at)",
    gap=600,
)  # "liability is limited to $500"
# "in no event shall liability exceed"
_IN_NO_EVENT = Phrases(r"no\s(?:event|case|circumstances?)|neither\s\w+'s", _LIABILITY, _EXCEED, gap=450)
# "is not liable for more than $500"
_NO_MORE = Phrases(r"liable|(?:required|obliged|obligated)\sto\spay(?=\sdamages)", _MORE_THAN, gap=700, denied=True)
_ONLY_UP_TO = Phrases(r"liable\sonly", r"up\sto", gap=80)  # "is liable only up to $500"
# "has no liability exceeding $500"
_NONE_ABOVE = Phrases(r"(?:no|any)\sliability", r"in\sexcess\sof|exceeding|greater\sthan", gap=30)
# "agrees to limit its liability to $500"
_TO_LIMIT = Phrases(r"to\slimit\s(?:[\w']+\s){1,2}liability\sto(?=\s(?:the|an)\s(?:sum|amount|fees|total)|\s\$)", gap=0)
_MAXIMUM_IS = Phrases(
    r"(?:maximum|total|aggregate|entire)\s(?:\w+\s)?liability",
    r"(?:is|(?:shall|will)\sbe)(?=\s(?:\$|us|the\s|an\samount|equal|no\s(?:more|greater)))",
    gap=200,
)  # "its total liability is $500"
_CEILINGS = (_AT_MOST, _LIMITED_TO, _IN_NO_EVENT, _NO_MORE, _ONLY_UP_TO, _NONE_ABOVE, _TO_LIMIT, _MAXIMUM_IS)

_NO_INDIRECT = Phrases(
    r"liable|liability|responsible|answerable|recover|entitled\sto|awarded|seek", _INDIRECT, gap=350, denied=True
)  # "is not liable for indirect loss"
_WAIVES = Phrases(r"waives?|disclaims?|excludes?", _INDIRECT, gap=200)  # "waives punitive damages"
# "lost profits are excluded"
_EXCLUDED = Phrases(_INDIRECT, r"(?:are|is)\s(?:hereby\s|expressly\s)?(?:excluded|waived)", gap=200)
# "no claim may be brought after two years"
_NO_LATE_CLAIM = Phrases(rf"no\s(?:\w+\s)?{_CLAIM}", _BROUGHT, r"(?:more|later)\sthan|after", r"years?|months", gap=200)
# "neither party may bring a claim later than"
_NO_LATE_SUIT = Phrases(r"(?:neither|no)\sparty", r"bring|commence|institute", _CLAIM, r"(?:more|later)\sthan", gap=150)
# "claims must be filed within a year"
_IN_TIME = Phrases(_CLAIM, rf"(?:must|shall)\sbe\s(?:{_BROUGHT})\swithin", gap=150)
_BARRED = Phrases(_CLAIM, "within", r"barred", gap=200)  # "a claim not made within a year is barred"
# "in no event shall indemnity obligations exceed"
_INDEMNITY = Phrases(r"neither|no\sevent", r"indemni\w+\sobligations?", r"exceed", gap=100)
# "is not liable for any damages from use of the service"
_NO_LOSS_AT_ALL = Phrases(
    r"liable(?:\sto\s\w+)?\sfor\sany\s(?:loss\sor\s)?damages?",
    r"(?:use\sof|to\suse)\s(?:the|our)",
    gap=250,
    denied=True,
)
_EXCLUDES_ALL = Phrases(r"(?:excludes?|disclaims?)\s(?:any\sand\s)?all\sliability", gap=0)  # "excludes all liability"
_EXCLUSIONS = (_NO_LOSS_AT_ALL, _EXCLUDES_ALL, _NO_INDIRECT, _WAIVES, _EXCLUDED)
_TIME_LIMITS = (_NO_LATE_CLAIM, _NO_LATE_SUIT, _IN_TIME, _BARRED)
_OTHER_LIMITS = (*_EXCLUSIONS, *_TIME_LIMITS, _INDEMNITY)

_UNLIMITED = pattern(r"""
    \bliability\s(?:(?:under|arising\s(?:out\sof|under))\sthis\s\w+\s|hereunder\s)?
      (?:is|(?:shall|will)\sbe)\s(?:unlimited|uncapped|not\s(?:limited|capped))(?=\.|\sin\samount|$)
    | \b(?:has|have|accepts?|bears?)\s(?:unlimited|uncapped)\sliability(?:\sunder\sthis\s\w+)?(?=\.|$)
    | \bthere\s(?:is|(?:shall|will)\sbe)\sno\s(?:cap|limit)\s(?:on|to)\s[\w'\s]{0,30}liability
      (?:\sunder\sthis\s\w+)?(?=\.|$)
""")  # "liability is unlimited."
_A_CARVE_OUT = pattern(r"\b(?:for|if|where|case|event|claims?|breach|respect)\b")  # "for fraud"
_NOT_A_LIMIT = pattern(r"""
    \b(?:maintain|keep|carr[yi]|obtain|procure)\w*\b[^;]{0,120}\binsurance | liability\sinsurance | \bdeductible
    | per\soccurrence | liquidated\sdamages | ^(?:\S+\s){0,12}nothing\sin\b(?!.*[;,]\s(?:otherwise|but|subject))
    | liability\sof\sthe\ssub-?processor | sub-?processor's\sliability | \bown\sprocessing\soperations
    | \bdata\s(?:ex|im)porter | \b(?:not|n't)\s(?:allow|permit)\s(?:the\s)?(?:exclusion|limitation)
    | ^indemni\w+\sunder\b
""")  # "shall maintain insurance"
_WORDS = "liab damages recover action claim suit consequen responsible limited exceed"
_OWED = pattern(r"liab|recover|pay\sdamages|damages\spayable")  # "may recover"
_A_TRIAL = pattern(r"""
    \b(?:trials?|betas?|previews?|evaluation|free\s(?:services?|software|of\scharge|plans?|tiers?|versions?|accounts?)
      |no-charge|(?:without|at\sno)\scharge|unpaid\sservices?|not\spaid\sany|no\sfees)\b
""")  # "during a trial"
_A_PART_ONLY = pattern(rf"""
    {_A_TRIAL.pattern} | \b(?:enhanced|increased|super-?\s?cap|cancellation|forecasts?|service\scredits)\b
    | liability\s(?:to\s\w+\s)?for\s(?:any\s)?(?:{_INDIRECT})
""")  # "liability for indirect loss"
# "except for trials,"
_AN_EXCEPTION = pattern(r"\b(?:except|excluding|other\sthan|save\sfor|including)\b[^,;)]{0,200}[,;)]")
_A_SIDE_CAP = pattern(r"""
    \b(?:for|from|of|under|to)\s(?:[\w']+\s){0,4}(?:confidentiality|data\s(?:protection|breach|security)|indemni\w+|dpa
      |security\s(?:incident|breach)|excluded\sclaims)
    | ^\W*(?:the\s)?(?:customer's|your)\s(?:\w+\s){0,2}liability
""")  # "liability for breach of confidentiality"
_A_SOLE_REMEDY = pattern(r"\b(?:sole|only|exclusive)\sremed")  # "its sole remedy"
_DEFINES_THE_CAP = pattern(
    r"(?:general|liability)\scap(?:\samount)?\W{0,3}\s(?:means|is|equals)\b"
)  # "general cap means"
_FEES = pattern(r"\b(?:fees?|paid|payable|charges|payments?|spent|owed)\b")  # "the fees paid"
_ONE_PERIOD = pattern(r"""
    \b(?:annual|yearly)\s(?:\w+\s)?(?:fees?|charges)
    | \b(?:in|during|for|over)\s(?:the|that|any)
      \s(?:(?:immediately|preceding|previous|prior|last|past|contract|calendar)\s){0,3}
      (?:year|(?P<month>month))\b
""")  # "in the preceding year"
_TIMES = pattern(r"""
    \b(?P<word>twice|double|half|two|three|four|five|ten)(?:(?<=twice)|(?<=double)|(?<=half)|(?:\s\(\w+\))?\stimes)
    | (?<![\d.,])(?P<figure>\d{1,3}(?:\.\d{1,2})?)\s?(?:\)?\s?(?:times|x\b|×)|(?P<percent>%|per\s?cent))
""")  # "two times"
_FACTORS = {"half": 0.5, "twice": 2, "double": 2, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
_THE_LESSER = pattern(
    r"\b(?:lesser|lower|smaller)\sof\b|whichever\s(?:\w+\s)?is\s(?:the\s)?(?:less|lower)"
)  # "lesser of"
_LEADS_TO_AMOUNT = pattern(r"""
    [\s,:(]* (?:(?:in|the|an?|aggregate|total|sum|amount|maximum|of|equal|to|than),?\s){0,9}
    (?:(?:[a-z.-]+\s){1,9}dollars\s)? \(?\s?
""")  # " the sum of "
# "the greater of"
_A_FORMULA = pattern(r"\b(?:greater|lesser|higher|lower|larger)\sof\b|whichever|\b(?:paid|payable|times|plus)\b")


def liability_candidates(contract: Contract) -> Iterator[Candidate]:
    clauses = [clause for clause in contract.mentioning(*_WORDS.split()) if not _NOT_A_LIMIT.search(clause.text[:300])]
    owed = [clause for clause in clauses if _OWED.search(clause.text)]
    ceilings = [(clause, min(ends)) for clause in owed if (ends := _ceilings_in(clause))]
    ceilings = [(clause, at) for clause, at in ceilings if _is_a_cap(clause, at)]
    general = [(clause, at) for clause, at in ceilings if not _A_PART_ONLY.search(_scope(clause, at))]
    for clause, at in general:
        yield Candidate(_CAPPED, clause.term(True, at), PLAIN - 2 + _rank(clause, at))
    for clause in clauses:
        if (match := _UNLIMITED.search(clause.text)) and not _A_CARVE_OUT.search(clause.text):
            yield Candidate(_CAPPED, clause.term(False, match.start()), PLAIN - 3)
    if general:
        yield from _sizes(contract, general)
        return
    others = [(clause, end - 100) for limit in _OTHER_LIMITS for clause in clauses if (end := limit.end_in(clause))]
    others += [(clause, at) for clause, at in ceilings if not _A_TRIAL.search(clause.text)]
    yield from (Candidate(_CAPPED, clause.term(True, at), _LIMIT_OF_ANOTHER_KIND) for clause, at in others)


def months_of_fees(text: str) -> int | float | None:
    """Reads "twice the fees paid in the last 12 months" as 24."""
    if not _FEES.search(text):
        return None
    lengths = [each for each in durations(text) if each.months]
    if lengths:
        months, end = lengths[0].months or 0, lengths[0].end
    elif period := _ONE_PERIOD.search(text):
        months, end = 1 if period["month"] else 12, period.end()
    else:
        return None
    if "multiplied" in text[end:]:
        return None
    total = round(months * _factor(text[:end]), 1)
    return (total if total % 1 else int(total)) or None


def is_a_formula(text: str) -> bool:
    """Tells whether the cap is worked out, as in "the greater of $50,000 and the fees paid"."""
    return _A_FORMULA.search(text) is not None


def _factor(text: str) -> float:
    times = _TIMES.search(text)
    if times is None:
        return 1
    if times["word"]:
        return _FACTORS[times["word"]]
    return float(times["figure"]) / (100 if times["percent"] else 1)


def _months(clause: Clause, at: int) -> int | float | None:
    """Reads the months after the ceiling, where "that period" is the last one named before it."""
    rest = clause.text[at : at + 400]
    if named := durations(clause.text[:at]):
        period = clause.text[named[-1].start : named[-1].end]
        rest = rest.replace("that period", period).replace("such period", period)
    return months_of_fees(rest)


def _ceilings_in(clause: Clause) -> list[int]:
    return [at for ceiling in _CEILINGS if (at := ceiling.end_in(clause))]


def _is_a_cap(clause: Clause, at: int) -> bool:
    """Tells a ceiling from a sole remedy that is "limited to" a repair or a refund."""
    return not _A_SOLE_REMEDY.search(clause.text) or _rank(clause, at) > 2 or "exceed" in clause.text


def _scope(clause: Clause, at: int) -> str:
    """Gives the words before the ceiling that say what it covers."""
    return _AN_EXCEPTION.sub("", clause.text[:at])


def _rank(clause: Clause, at: int) -> int:
    """Ranks a cap on everything above one that does not say so, and both above a cap for some claims."""
    if _A_SIDE_CAP.search(_scope(clause, at)):
        return 2
    overall = ("aggregate", "total", "cumulative", "maximum", "no event", "all claims")
    is_a_remedy = _A_SOLE_REMEDY.search(clause.text)
    if any(word in clause.text for word in overall) or ("entire" in clause.text and not is_a_remedy):
        return 4
    return 2 if is_a_remedy else 3


def _sizes(contract: Contract, ceilings: list[tuple[Clause, int]]) -> Iterator[Candidate]:
    """Reads the size of the widest caps only, so that a cap for some claims never passes for the general one."""
    best = max(_rank(*each) for each in ceilings)
    widest = [(clause, at) for clause, at in ceilings if _rank(clause, at) == best]
    defined = ((clause, _DEFINES_THE_CAP.search(clause.text)) for clause in contract.mentioning(" cap"))
    widest += [(clause, match.end()) for clause, match in defined if match]
    in_months = [(clause, at, months) for clause, at in widest if (months := _months(clause, at))]
    for clause, at, months in in_months:
        yield Candidate("liability_cap_months", clause.term(months, at))
    dollar = None
    for clause, at in [(clause, at) for clause, at, _ in in_months] or widest:
        rest = clause.text[at:]
        sums = sums_in(rest)
        if len(sums) != 1 or _A_TRIAL.search(rest):
            continue
        is_fixed = not is_a_formula(rest) and _LEADS_TO_AMOUNT.fullmatch(rest[: sums[0].start][:120])
        if is_fixed or (in_months and _THE_LESSER.search(rest)):
            dollar = dollar_in(contract.text) if dollar is None else dollar
            if sums_in(rest, dollar)[0].currency == "USD":
                yield Candidate("liability_cap_usd", clause.term(as_number(sums[0].amount), at + sums[0].start))
