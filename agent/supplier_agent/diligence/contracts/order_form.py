"""The terms that an order form states as "Label: value"."""

from collections.abc import Iterator

from supplier_agent.diligence.contracts.clauses import Contract, folded, pattern
from supplier_agent.diligence.contracts.dollars import amounts
from supplier_agent.diligence.contracts.durations import durations
from supplier_agent.diligence.contracts.fields import fields
from supplier_agent.diligence.contracts.liability import is_a_formula
from supplier_agent.diligence.contracts.places import jurisdiction, names_a_place
from supplier_agent.diligence.contracts.renewal import months_in
from supplier_agent.diligence.contracts.service import percent_in, without_full_stop
from supplier_agent.diligence.contracts.value import PER_UNIT, PER_YEAR
from supplier_agent.domain.rules.findings import Term

Values = dict[str, bool | int | float | str | None]

_PRICE = r"(?:(?:contract|subscription|licen[cs]e|services?|order|recurring)\s){0,2}(?:fees?|value|price|cost|amount)"
_LABELS = pattern(rf"""
    (?: (?P<renews> auto(?:matic)?[\s-]?renew(?:als?|s)? | renewal(?:\stype)? | renews\sautomatically )
      | (?P<renewal> renewal\s(?:term|period|length)s? )
      | (?P<notice> (?:non-?\s?renewal|renewal|cancellation|opt-out)\snotice(?:\s(?:period|date|deadline))?
                  | notice\s(?:period|of\snon-?renewal|to\scancel) )
      | (?P<term> (?:(?:initial|subscription|contract|order|service|licen[cs]e|minimum)\s){{0,2}}term(?:\slength)?
                | (?:subscription|contract|initial)\s(?:period|length|duration) | duration )
      | (?P<law> (?:governing|applicable|choice\sof)\slaw(?:\s(?:and|&)\s[a-z\s]{{1,20}})? )
      | (?P<cap> (?:general\s)?liability\s(?:cap|limit) | (?:limit(?:ation)?\sof|cap\son)\sliability
               | general\scap(?:\samount)? )
      | (?P<annual> (?:total\s)?(?:annual|yearly)\s(?:{_PRICE}|total) | acv )
      | (?P<total> total\s(?=contract|order|fees|value){_PRICE} | contract\s(?:value|price|total) | order\stotal | tcv )
      | (?P<price> {_PRICE} | total )
      | (?P<uptime> (?:(?:target|monthly|service|guaranteed)\s)?(?:uptime|availability)
                    (?:\s(?:sla|commitment|target|guarantee))? | sla | service\slevel )
      | (?P<location> (?:data\s(?:hosting\s|storage\s|cent(?:er|re)\s)?|hosting\s)(?:location|region|residency) ) )
    \?? (?:\s\((?P<unit>[^()]{{1,20}})\))?
""")
_NO = pattern(
    r"(?:no|none|off|false|disabled|manual|not\sautomatic|(?:does|will)\snot\s\S*renew\w*)(?:$|[.,;]|\s[-(—a])"
)
_YES = pattern(r"(?:yes|on$|true|enabled|automatic|auto-?renew|renews\sautomatically)")
_UNLIMITED = pattern(r"(?:none|unlimited|uncapped|no\s(?:cap|limit))\.?$")
_A_CAP = pattern(r"[$€£]\s?[0-9]|[0-9],[0-9]{3}|\bfees\b")
_A_SENTENCE = pattern(r"\b(?:shall|will|may|must|agreement|party|means)\b")
_NOTICE_FOLLOWS = pattern(r"'?\s(?:\w+\s){0,2}(?:notice|before|prior)")


def order_form_terms(contract: Contract, *, sign_is_us: bool) -> dict[str, Term]:
    """Sentences under a heading that looks like a label are left to the readers of sentences."""
    terms: dict[str, Term] = {}
    for field in fields(contract, _LABELS):
        label = _LABELS.fullmatch(field.label)
        if label is None or _A_SENTENCE.search(folded(field.value)):
            continue
        kind = next(name for name, words in label.groupdict().items() if words)
        text, unit = folded(field.value), label["unit"] or ""
        if text.replace(",", "").replace(".", "").isdigit():
            text = f"{text} {unit}"
        for key, value in _values(kind, text, field.value, sign_is_us).items():
            if value is not None and key not in terms:
                clause = contract.clause(field.start, field.end)
                terms[key] = clause.term(value, len(clause.text))
    return terms


def _values(kind: str, text: str, written: str, sign_is_us: bool) -> Values:
    lengths = durations(text)
    match kind:
        case "renews" | "renewal":
            return dict(_renewal(text))
        case "notice" if lengths:
            return {"renewal_notice_days": lengths[0].days}
        case "term" if lengths and lengths[0].start < 20:
            return {"term_months": lengths[0].months}
        case "law":
            return {"governing_law": jurisdiction(text, within=36)}
        case "cap" if _UNLIMITED.match(text):
            return {"liability_capped": False}
        case "cap" if _A_CAP.search(text):
            amount = None if is_a_formula(text) else _only_amount(text, sign_is_us)
            return {"liability_capped": True, "liability_cap_usd": amount}
        case "annual" | "total" | "price" if not PER_UNIT.search(text):
            if kind == "annual" or PER_YEAR.search(text):
                return {"annual_value_usd": _only_amount(text, sign_is_us)}
            return {"total_value_usd": _only_amount(text, sign_is_us)} if kind == "total" else {}
        case "uptime":
            return {"uptime_percent": percent_in(text)}
        case "location" if len(written) <= 80 and names_a_place(written):
            return {"data_location": without_full_stop(written)}
    return {}


def _renewal(text: str) -> Iterator[tuple[str, bool | int | None]]:
    if _NO.match(text):
        yield "auto_renews", False
        return
    if _YES.match(text):
        yield "auto_renews", True
    yield "renewal_term_months", months_in(text)
    yield (
        "renewal_notice_days",
        next((each.days for each in durations(text) if _NOTICE_FOLLOWS.match(text, each.end)), None),
    )


def _only_amount(text: str, sign_is_us: bool) -> int | float | None:
    found = amounts(text, sign_is_us=sign_is_us)
    return found[0].value if len(found) == 1 else None
