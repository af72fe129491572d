"""The company that a certificate, report or DPA is about."""

import re
from collections.abc import Iterator
from itertools import islice

from supplier_agent.diligence.contracts.candidates import NEAR, PLAIN, WEAK, Candidate
from supplier_agent.domain.rules.findings import DocumentKind, Term
from supplier_agent.files.acord import BOX
from supplier_agent.files.pages import Pages
from supplier_agent.text.company_names import name_key

_HEAD_CHARS = 20_000
_MAX_MENTIONS = 20
_FORM = (
    r"(?i:inc|incorporated|llc|l\.l\.c|llp|lp|ltd|limited|plc|corp|corporation|company|co|gmbh|ag|b\.?v|n\.?v|s\.?a|"
    r"sas|sarl|s\.?r\.?l|ab|oy|pty|pte)\b\.?"
)
_LEGAL_NAME = rf"(?P<name>(?:(?:[^\W_a-z][\w'’&.-]{{0,30}}|&|and|of),?\s){{1,7}}{_FORM}(?: {_FORM})?)"
_VALUE = r"(?P<name>[^\s|*:][^\n|*]{1,150})"
_START = r"(?:^|(?<=\|))[#*>| -]{0,8}(?:\d\w?[.)]? |\(\w\) )?"
# After a colon, a table's bar or a line's end. A form's filled field has the letter of its row.
_THEN = r"(?: full name \w)?(?: ?\([^)\n]{0,60}\))?[* ]{0,4}[:|\n][\s*|:]{0,8}"


def _labelled(labels: str) -> str:
    return rf"{_START}(?i:(?:{labels}){_THEN}){_VALUE}"


# Each kind's patterns, from the surest down.
_PATTERNS: dict[DocumentKind, tuple[str, ...]] = {
    "insurance_certificate": (
        rf"(?:^{BOX} INSURED|\bNamed Insured Full Name(?: A)?): {_VALUE}",
        _labelled(r"(?:named |name of (?:the )?|the )?(?:insured|policy ?holder)(?:(?:['’]s)? name)?"),
        rf"^INSURED INSURER [A-F].*\n{_VALUE}",  # ACORD's two columns, read across.
        rf"^(?:NAMED )?(?:INSURED|Insured|Policyholder) {_LEGAL_NAME}",
        _labelled(r"(?:our )?client"),
        rf"(?i:certif(?:y|ies) that|confirm that|brokers? (?:to|for))\s{_LEGAL_NAME}",
    ),
    "tax_registration": (
        rf"{_START}(?i:name (?:\(as shown on|of entity/individual)[^:]{{0,330}}?(?:blank\.?|line 2\.\)))\s{_VALUE}",
        _labelled(
            r"(?:legal |registered |taxpayer |company |entity )?name"
            r"(?: of (?:entity(?:/individual)?|taxpayer|business))?|"
            r"taxpayer|registered (?:person|business)"
        ),
        _labelled(r"business name|trader"),
        rf"(?i:certify that|confirm that|issued to|assigned to)\s{_LEGAL_NAME}",
        rf"^{_LEGAL_NAME}$(?=(?:\n.{{1,60}}){{0,3}}\n.{{1,40}} [A-Z]{{2}} \d{{5}})",  # A letter's addressee.
    ),
    "soc2_report": (
        _labelled(r"service organi[sz]ation|company|audited company"),
        rf"(?i:we have examined|report on)\s{_LEGAL_NAME}(?:['’][sS]\b|\s\()",
        rf"(?i:management of|directors of|assertion of)\s{_LEGAL_NAME}",
        rf"(?i:controls (?:at|of))\s{_LEGAL_NAME}",
    ),
    "iso27001_certificate": (
        _labelled(r"(?:certified )?(?:organi[sz]ation|company|client)(?: name)?|certificate holder"),
        r"(?i:management system(?: \(isms\))? of|(?:awarded|issued|granted) to|certif(?:y|ies) that"
        rf"(?: the (?:company|organi[sz]ation))?):?[\s*#]{{1,6}}{_LEGAL_NAME}",
        r"(?i:management system of|(?:awarded|issued|granted) to|certif(?:y|ies) that):?"
        rf"\n[*# ]{{0,4}}(?![Tt]he ){_VALUE}",
    ),
    "dpa": (
        _labelled(r"(?:data )?processor(?: name)?|data importer"),
        rf"{_LEGAL_NAME}(?:(?!\b(?:and|AND)\s+[A-Z(](?!ales))[^()\"“]){{0,200}}"
        r"(?:\(|\bas )(?:the |hereinafter |as )?[\"“'‘*]{0,3}(?i:(?:data )?processor)\b",
        _labelled(r"provider|supplier|vendor"),
    ),
}
_NOT_A_NAME = re.compile(
    r"(?i)^(?:[\[_<(]|\d\w? business name|(?:insurer|insured|producer|coverages?|address|policy|name|means|the party|"
    r"certificate|revision|contact|phone|n/a)\b)|\b(?:shall|will|means|must)\b"
)
_OTHER_ROLE = re.compile(
    r"(?i)holder\b|producer|broker|insurer|underwrit|additional insured|interested part|requester|auditor|audited by|"
    r"prepared (?:by|for)|subservice|sub-?processor|controller|customer"
)
_AFTER_NAME = re.compile(r"(?i)\s(?:insurer [a-f]\b|d/?b/?a\b|t/a\b|trading as\b|and/or\b)|\s\(|, \d|;")


def company_candidates(kind: DocumentKind, pages: Pages, supplier_name: str) -> Iterator[Candidate]:
    """Yields each name in the role that counts. The supplier's own name is a last resort, and never overrules one."""
    head, seen = pages.text[:_HEAD_CHARS], set()
    for rank, pattern in enumerate(_PATTERNS[kind], start=1):
        score = PLAIN + (NEAR + 1) * (len(_PATTERNS[kind]) - rank)
        for found in islice(re.finditer(pattern, head, re.MULTILINE), _MAX_MENTIONS):
            name = _trimmed(found["name"])
            is_a_name = re.search(r"[^\W\d_]{2}", name) and not _NOT_A_NAME.search(name)
            if is_a_name and name_key(name) not in seen:  # One company, however it is spelt, is no rival to itself.
                seen.add(name_key(name))
                yield Candidate("company", pages.term(name, *found.span()), score)
    if supplier_name.strip() and (term := next(_on_its_own_line(head, pages, supplier_name), None)):
        yield Candidate("company", term, WEAK)


def _trimmed(value: str) -> str:
    name = _AFTER_NAME.split(" ".join(value.split()))[0]
    name = re.sub(rf"^(?:.*\b(?:BETWEEN|Between) |.*\b{_FORM},? (?:and|AND) |(?:and|AND|of) )", "", name)
    whole = re.match(rf".+?[ ,]{_FORM}(?:,? {_FORM})*(?=,? \d|, | [\w ]{{2,25}}:|$)", name)
    return (whole[0] if whole else name).strip(" ,")


def _on_its_own_line(head: str, pages: Pages, supplier_name: str) -> Iterator[Term]:
    """Find a name alone on a line, as on covers and on forms whose entries are stored apart from their labels."""
    wanted, above = name_key(supplier_name), ""
    for line in re.finditer(r".+", head):
        label, _, name = line[0].rpartition(": ")
        name = name.strip("#*| ")
        could_be = 0 < len(name) <= 3 * len(supplier_name) + 20 and not _OTHER_ROLE.search(label or above)
        if could_be and name_key(name) == wanted:
            yield pages.term(name, *line.span())
        above = line[0]
