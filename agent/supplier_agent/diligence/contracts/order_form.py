"""The terms that an order form states as "Label: value", in lines and in tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from supplier_agent.diligence.contracts.candidates import LABELLED, Candidate
from supplier_agent.diligence.contracts.clauses import Contract, folded, pattern, without_markup
from supplier_agent.diligence.contracts.durations import durations
from supplier_agent.diligence.contracts.liability import is_a_formula, months_of_fees
from supplier_agent.diligence.contracts.places import jurisdiction, names_a_place
from supplier_agent.diligence.contracts.renewal import months_in
from supplier_agent.diligence.contracts.service import percent_in, without_full_stop
from supplier_agent.text.sums import dollar_in, sums_in

Values = dict[str, bool | int | float | str | None]

_LABELS = pattern(r"""
    (?: (?P<renews> auto(?:matic)?[\s-]?renew(?:als?|s)? | renewal(?:\stype)? | renews\sautomatically )
      | (?P<renewal> renewal\s(?:term|period|length)s? )
      | (?P<notice> (?:non-?\s?renewal|renewal|cancellation|opt-out)\snotice(?:\s(?:period|date|deadline))?
                  | notice\s(?:period|of\snon-?renewal|to\scancel) )
      | (?P<term> (?:(?:initial|subscription|contract|order|service|licen[cs]e|minimum)\s){0,2}term(?:\slength)?
                | (?:subscription|contract|initial)\s(?:period|length|duration) | duration )
      | (?P<law> (?:governing|applicable|choice\sof)\slaw(?:\s(?:and|&)\s[a-z\s]{1,20})? )
      | (?P<cap> (?:general\s)?liability\s(?:cap|limit) | (?:limit(?:ation)?\sof|cap\son)\sliability
               | general\scap(?:\samount)? )
      | (?P<uptime> (?:(?:target|monthly|service|guaranteed)\s)?(?:uptime|availability)
                    (?:\s(?:sla|commitment|target|guarantee))? | sla | service\slevel )
      | (?P<location> (?:data\s(?:hosting\s|storage\s|cent(?:er|re)\s)?|hosting\s)(?:location|region|residency) ) )
    \?? (?:\s\((?P<unit>[^()]{1,20})\))?
""")  # "term (months)"
_NO = pattern(
    r"(?:no|none|off|false|disabled|manual|not\sautomatic|(?:does|will)\snot\s\S*renew\w*)(?:$|[.,;]|\s[-(—a])"
)  # "does not renew"
_YES = pattern(r"(?:yes|on$|true|enabled|automatic|auto-?renew|renews\sautomatically)")  # "yes, yearly"
_UNLIMITED = pattern(r"(?:none|unlimited|uncapped|no\s(?:cap|limit))\.?$")  # "no cap"
_A_CAP = pattern(r"[$€£]\s?[0-9]|[0-9],[0-9]{3}|\bfees\b")  # "$250,000"
_A_SENTENCE = pattern(r"\b(?:shall|will|may|must|agreement|party|means)\b")  # "either party may cancel"
_NOTICE_FOLLOWS = pattern(r"'?\s(?:\w+\s){0,2}(?:notice|before|prior)")  # "' written notice"
_LINE_LIMIT = 400
_RULE = re.compile(r"[\s|:+-]+")  # ":--- + ---:"
_NUMBERING = re.compile(r"^(?:[-*•#]{1,6}|[0-9]{1,2}\.[0-9.]{0,6}(?= [A-Z][a-z]))\s+")  # "2.1 Renewal Term"
_SEPARATOR = re.compile(r":\s*|\t+| {2,}| [-–—] ")  # "Term: 12 months"
# A table in a PDF often leaves a single space between its cells.
_GAP = re.compile(r" (?=[A-Z0-9$])")  # "Term 12 months"


@dataclass(frozen=True)
class _Field:
    label: str  # Folded.
    value: str  # As written.
    start: int
    end: int


def labelled_candidates(contract: Contract) -> Iterator[Candidate]:
    """Reads the labelled terms. Sentences under a heading that looks like a label are left to the other readers."""
    for field in _fields(contract):
        label = _LABELS.fullmatch(field.label)
        if label is None or _A_SENTENCE.search(folded(field.value)):
            continue
        kind = next(name for name, words in label.groupdict().items() if words)
        text, unit = folded(field.value), label["unit"] or ""
        if text.replace(",", "").replace(".", "").isdigit():
            text = f"{text} {unit}"
        for key, value in _values(kind, text, field.value, contract).items():
            if value is not None:
                clause = contract.clause(field.start, field.end)
                yield Candidate(key, clause.term(value, len(clause.text)), LABELLED)


def _values(kind: str, text: str, written: str, contract: Contract) -> Values:
    lengths = durations(text)
    match kind:
        case "renews" | "renewal":
            return _renewal(text)
        case "notice" if lengths:
            return {"renewal_notice_days": lengths[0].days}
        case "term" if lengths and lengths[0].start < 20:
            return {"term_months": lengths[0].months}
        case "law":
            return {"governing_law": jurisdiction(text, within=36)}
        case "cap" if _UNLIMITED.match(text):
            return {"liability_capped": False}
        case "cap" if _A_CAP.search(text):
            amount = None if is_a_formula(text) else _only_dollars(written, contract)
            return {"liability_capped": True, "liability_cap_usd": amount, "liability_cap_months": months_of_fees(text)}
        case "uptime":
            return {"uptime_percent": percent_in(text)}
        case "location" if len(written) <= 80 and names_a_place(written):
            return {"data_location": without_full_stop(written)}
    return {}


def _renewal(text: str) -> Values:
    if _NO.match(text):
        return {"auto_renews": False}
    renews = True if _YES.match(text) else None
    notice = next((each.days for each in durations(text) if _NOTICE_FOLLOWS.match(text, each.end)), None)
    return {"auto_renews": renews, "renewal_term_months": months_in(text), "renewal_notice_days": notice}


def _only_dollars(written: str, contract: Contract) -> int | float | None:
    found = sums_in(written)
    if [each.currency for each in found] != ["USD"] or sums_in(written, dollar_in(contract.text)) != found:
        return None
    return float(found[0].amount) if found[0].amount % 1 else int(found[0].amount)


def _fields(contract: Contract) -> Iterator[_Field]:
    """Yields every value that stands beside or under a known label."""
    rows = [(start, end, _cells(line)) for start, end, line in _lines(contract.text)]
    for number, (start, end, cells) in enumerate(rows):
        names = [_label(cell) for cell in cells]
        known = [_LABELS.fullmatch(name) is not None for name in names]
        if all(known) or (len(cells) > 2 and any(known) and not any(map(str.isdigit, "".join(cells)))):
            below = [row for row in rows[number + 1 : number + 3] if len(row[2]) == len(cells)]
            # Of several line items, none is the contract's own value or term.
            if below and below[0] is rows[number + 1] and (len(cells) == 1 or len(below) == 1):
                _, end, values = below[0]
                yield from (_Field(name, value, start, end) for name, value in zip(names, values, strict=True))
        else:
            yield from (_Field(names[i], cells[i + 1], start, end) for i in range(0, len(cells) - 1, 2) if known[i])


def _lines(text: str) -> Iterator[tuple[int, int, str]]:
    end = -1
    for line in text.split("\n"):
        start, end = end + 1, end + 1 + len(line)
        if len(line) > _LINE_LIMIT:
            yield start, end, ""
        elif line and not _RULE.fullmatch(line):
            yield start, end, _NUMBERING.sub("", without_markup(line).strip())


def _cells(line: str) -> list[str]:
    cells = line.split("|") if "|" in line else _SEPARATOR.split(line, maxsplit=1)
    if len(cells) == 1 and not _LABELS.fullmatch(_label(line)):
        for gap in reversed(list(_GAP.finditer(line[:50]))):
            if _LABELS.fullmatch(_label(line[: gap.start()])) and len(line) - gap.end() < 40:
                cells = [line[: gap.start()], line[gap.end() :]]
                break
    return [" ".join(cell.split()) for cell in cells if cell.strip()]


def _label(cell: str) -> str:
    return folded(cell).strip(" :.")
