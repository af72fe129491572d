"""Whether liability is limited, and to how many dollars.

Any limit counts, for either party: a ceiling, an exclusion of indirect loss, or a time limit on claims.
"""

from supplier_agent.diligence.contracts.clauses import Clause, Contract, Phrases, pattern
from supplier_agent.diligence.contracts.value import amounts
from supplier_agent.domain.rules.findings import Term

_LIABILITY = r"(?<!limited\s)liability|damages|recoverable|recovery"
_EXCEED = r"(?:exceeds?|be\s(?:(?:more|greater)\sthan|in\sexcess\sof))(?!\s[\w\s()-]{1,25}?\s(?:days|hours)\b)"
_INDIRECT = r"""consequential|indirect|incidental(?!\sto)|punitive|exemplary|special\sdamages
    |(?:lost|loss\sof)\s(?:profits?|revenues?|business)"""
_MORE_THAN = r"(?:amounts?|damages|sums?)\s(?:in\sexcess|exceeding|greater)|for\smore\sthan"
_SOLE_REMEDY = r"(?:sole|entire|only|exclusive)\s(?:liability|remedy)"
_MAKING_GOOD = r"refund|repair|replace\w*|re-?perform\w*"
_CLAIM = r"(?:action|claim|suit|proceeding)s?"
_BROUGHT = r"brought|commenced|instituted|filed|asserted"
_AT_MOST = Phrases(
    _LIABILITY, rf"(?:not|never|no\s(?:event|case|circumstances?)),?\s(?:[\w,]+\s){{0,5}}?(?:{_EXCEED})", gap=600
)  # "liability shall not exceed $500"
_LIMITED_TO = Phrases(
    _LIABILITY,
    r"(?P<affirmed>(?:is|are|be)\s(?:\w+\s)?)(?:limited|capped|restricted),?(?:\s[\w,]+){0,8}?\s(?:to|at)",
    gap=600,
)  # "liability is limited to $500"
# "in no event shall liability exceed"
_IN_NO_EVENT = Phrases(r"no\s(?:event|case|circumstances?)|neither\s\w+'s", _LIABILITY, _EXCEED, gap=450)
# "is not liable for more than $500"
_NO_MORE = Phrases(r"liable|(?:required|obliged|obligated)\sto\spay(?=\sdamages)", _MORE_THAN, gap=250, denied=True)
_ONLY_UP_TO = Phrases(r"liable\sonly", r"up\sto", gap=80)  # "is liable only up to $500"
# "has no liability exceeding $500"
_NONE_ABOVE = Phrases(r"(?:no|any)\sliability", r"in\sexcess\sof|exceeding|greater\sthan", gap=30)
# "agrees to limit its liability to $500"
_TO_LIMIT = Phrases(r"to\slimit\s(?:[\w']+\s){1,2}liability\sto(?=\s(?:the|an)\s(?:sum|amount|fees|total)|\s\$)", gap=0)
_MAXIMUM_IS = Phrases(
    r"(?:maximum|total|aggregate)\s(?:\w+\s)?liability",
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
_REMEDY_IS = Phrases(_SOLE_REMEDY, _MAKING_GOOD, gap=250)  # "the sole remedy is a refund"
_IS_THE_REMEDY = Phrases(_MAKING_GOOD, _SOLE_REMEDY, gap=100)  # "repair is the sole remedy"
# "remedies are limited to repair"
_REMEDY_LIMITED = Phrases(r"obligations?|remed(?:y|ies)", r"(?:is|are|be)\slimited\sto", _MAKING_GOOD, gap=100)
# "in no event shall indemnity obligations exceed"
_INDEMNITY = Phrases(r"neither|no\sevent", r"indemni\w+\sobligations?", r"exceed", gap=100)
_EXCLUSIONS = (_NO_INDIRECT, _WAIVES, _EXCLUDED)
_TIME_LIMITS = (_NO_LATE_CLAIM, _NO_LATE_SUIT, _IN_TIME, _BARRED)
_OTHER_LIMITS = (*_EXCLUSIONS, *_TIME_LIMITS, _REMEDY_IS, _IS_THE_REMEDY, _REMEDY_LIMITED, _INDEMNITY)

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
    | per\soccurrence | liquidated\sdamages | \bnothing\sin\b(?![^;]*;\s(?:otherwise|but|subject))
""")  # "shall maintain insurance"
_WORDS = "liab damages recover action claim suit remed consequen responsible limited exceed"
_OWED = pattern(r"liab|recover|pay\sdamages|damages\spayable")  # "may recover"
_A_TRIAL = pattern(r"\b(?:trials?|betas?|free\sservices?|evaluation)\b")  # "during a trial"
_A_PART_ONLY = pattern(rf"""
    {_A_TRIAL.pattern} | \b(?:enhanced|increased|super-?cap|cancellation|forecasts?)\b
    | liability\s(?:to\s\w+\s)?for\s(?:any\s)?(?:{_INDIRECT})
""")  # "liability for indirect loss"
_LEADS_TO_AMOUNT = pattern(r"""
    [\s,:(]* (?:(?:in|the|an?|aggregate|total|sum|amount|maximum|of|equal|to|than),?\s){0,9}
    (?:(?:[a-z.-]+\s){1,9}dollars\s)? \(?\s?
""")  # " the sum of "
# "the greater of"
_A_FORMULA = pattern(r"\b(?:greater|lesser|higher|lower|larger)\sof\b|whichever|\b(?:paid|payable|times|plus)\b")


def liability_terms(contract: Contract, *, sign_is_us: bool) -> dict[str, Term]:
    clauses = [clause for clause in contract.mentioning(*_WORDS.split()) if not _NOT_A_LIMIT.search(clause.text[:300])]
    ceilings = [(clause, at) for clause in clauses for ceiling in _CEILINGS if (at := ceiling.end_in(clause))]
    ceilings = [(clause, at) for clause, at in ceilings if _OWED.search(clause.text)]
    if general := [(clause, at) for clause, at in ceilings if not _A_PART_ONLY.search(clause.text, 0, at)]:
        clause, at = max(general, key=lambda each: _is_overall(each[0]))
        return {"liability_capped": clause.term(True, at), **_amount(clause, at, sign_is_us)}
    for clause in clauses:
        if (match := _UNLIMITED.search(clause.text)) and not _A_CARVE_OUT.search(clause.text):
            return {"liability_capped": clause.term(False, match.start())}
    for limit in _OTHER_LIMITS:
        for clause in clauses:
            if end := limit.end_in(clause):
                return {"liability_capped": clause.term(True, end - 100)}
    for clause, at in ceilings:
        if not _A_TRIAL.search(clause.text):
            return {"liability_capped": clause.term(True, at)}
    return {}


def is_a_formula(text: str) -> bool:
    """Tells whether the cap is worked out, as in "the greater of $50,000 and the fees paid"."""
    return _A_FORMULA.search(text) is not None


def _is_overall(clause: Clause) -> bool:
    return any(word in clause.text for word in ("aggregate", "total", "entire", "cumulative", "maximum", "no event"))


def _amount(clause: Clause, at: int, sign_is_us: bool) -> dict[str, Term]:
    rest = clause.text[at:]
    found = amounts(rest, sign_is_us=sign_is_us)
    if len(found) != 1 or is_a_formula(rest) or not _LEADS_TO_AMOUNT.fullmatch(rest[: found[0].start][:120]):
        return {}
    return {"liability_cap_usd": clause.term(found[0].value, at + found[0].start)}
