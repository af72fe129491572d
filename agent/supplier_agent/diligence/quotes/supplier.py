"""The supplier that a sentence or a quote names, and what it is wanted for."""

import re
from collections.abc import Iterator

from supplier_agent.diligence.quotes.price import names_an_amount
from supplier_agent.text.company_names import name_key
from supplier_agent.text.currencies import current_codes

_MAX_BARE_WORDS = 6
_FORM = r"(?:(?:Inc|Corp|Co)\b\.?|B\.V\.|N\.V\.|S\.A\.|(?:Ltd|Limited|LLC|LLP|PLC|plc|GmbH|AG|BV|SAS|AB|Oy|Pty)\b)"
_WORD = r"[A-ZÀ-Þ]\w*(?:[-'’&.]\w+)*"
_NAME = (
    rf"(?P<name>(?>{_WORD}(?:,? {_FORM}| (?:& |and (?=Sons|Co\b|Partners))?{_WORD}| \d+(?= for | [-–] |, |$)){{0,5}}))"
    r"(?! (?:or|and|vs\.?|of|de|van|von) [A-Z]|/|: ?[^\s$£€\d])"
)
_LABELLED = (
    rf"^[#*|> -]*(?i:(?:new )?(?:supplier|vendor|seller|provider)(?: name)?|(?:issued|prepared) by)"
    rf"[* ]*[:|][*| \t]*{_NAME}"
)
# Each names the supplier more surely than the next: in "buy Sketchwell from Northmere", it is Northmere.
_CUES = (
    _LABELLED,
    rf"(?i:\b(?:quot(?:e|ation)|proposal|estimate|order form|buy\w*|purchas\w+|order\w*|licen[cs]es?|seats)\b)"
    rf"[^.,\n]{{0,40}}? (?:from|through|via) {_NAME}",
    rf"(?i:\b(?:(?:sign\w*(?: up)?|go|going|contract|deal|renew\w*|engage) with|subscri\w+ to"
    rf"|(?:switch|mov|migrat)\w*(?: from \w+)? to"
    rf"|replac\w+ \w+ with|(?:cleaning|catering|provided|supplied|done|audit|training|hosting) by)) {_NAME}",
    rf"(?i:\b(?:needs?|wants?|buy(?:ing)?|use|add|approve|renew(?:ing)?|hir(?:e|ing)|get|onboard(?:ing)?"
    rf"|engage|purchase|try|renewal of|approval for)) {_NAME}",
)
_SIGNATURE = rf"^(?:[A-Z]\w+ ){{0,3}}(?:Executive|Manager|Director|Representative|Sales), {_NAME}\s*\Z"
_OPENING = (
    rf"\A{_NAME}(?=,| [-–—(]| for | will | at | is | costs | quoted |: (?=[$£€\d])"
    r"| [$£€\d]| (?:renewal|subscription|licen[cs]es?|pen test)\b)"
)
_A_SENTENCE = re.compile(
    r"(?i)[?!:\n]|\b(?:i|we|is|are|needs?|wants?|please|buy|for|would|can|hi|hello|thanks|renew|new|free|months?|years?)\b"
)
_MORE_THAN_A_NAME = re.compile(
    r"[A-Z]\w*(?: [a-z]+){2}|, [a-z\d]{4}|, \d| \d[\d,]{3}"
)  # "Alder pen test", "Alder 5000"
_ORDINARY = frozenset(
    """
    a an the i we you they he she it this that these our my your their some new another more hi hello hey dear thanks
    here there attached enclosed below above what which who where when how
    please yes no ok okay also so just can could would need want buy renew hire hiring buying looking urgent asap fyi
    re quote quotation proposal estimate order invoice request approval budget price cost total annual monthly
    about around approx roughly one two three confidential private legal finance engineering marketing sales operations
    security design product support hr office team software hardware laptops laptop monitors desks chairs furniture
    licences licenses licence license subscription renewal contract consulting consultancy consultant contractor
    catering cleaning training hosting insurance travel lunch dinner venue audit recruitment payroll phones equipment
    crm erp vpn sso api ai saas seo pr soc iso gdpr vat eu uk us tbc tbd unknown none
    monday tuesday wednesday thursday friday today tomorrow january february march april may june july august
    september october november december q1 q2 q3 q4
    """.split()  # noqa: SIM905
)
_A_COMMON_NOUN = re.compile(r"[A-Z][a-z]+(?:ing|ment|tion|ance|ware|ship|ery|[^s]s)")  # "Printing", "Tickets"
_PURPOSE_LABEL = re.compile(r"(?im)^[*| -]*(?:purpose|service|description|project)[* ]*:[* ]*(\S.{2,199})$")


def is_bare_name(text: str) -> bool:
    """Say whether the text is only a name: a few words, with no sentence or price among them."""
    if not 0 < len(text.split()) <= _MAX_BARE_WORDS or names_an_amount(text):
        return False
    return not _A_SENTENCE.search(text) and not _MORE_THAN_A_NAME.search(text)


def is_a_document(text: str) -> bool:
    """Tell a quote, attached or pasted, from what a requester types."""
    return text.count("\n") > 1


def supplier_in(text: str) -> str | None:
    for names in _candidates(text):
        if names:
            return names[0] if len({name_key(name) for name in names}) == 1 else None
    return None


def _candidates(text: str) -> Iterator[list[str]]:
    """Yield the names that each kind of wording gives, the surest first."""
    is_quote = is_a_document(text)
    for cue in _CUES[:2] if is_quote else _CUES:
        yield _names(cue, text)
    if is_quote:
        yield _names(_SIGNATURE, text)
    elif not re.search(r"\b(?:from|by|with|using) [A-Z]|\A\w+, (?:can|could|please|we|I)\b", text):
        yield [name for name in _names(_OPENING, text) if not _A_COMMON_NOUN.fullmatch(name)]


def _names(pattern: str, text: str) -> list[str]:
    names = []
    for found in re.finditer(pattern, text, re.MULTILINE):
        words = found["name"].split()
        if words[-1] in current_codes():  # "Quillpad USD 500"
            words.pop()
        name = " ".join(words)
        is_named = bool(words) and (words[0].lower() not in _ORDINARY or re.search(rf" {_FORM}$", name))
        if is_named and not re.search(r"['’]\w{1,2}$", name):
            names.append(name)
    return names


def purpose_in(text: str, supplier: str | None) -> str | None:
    """Find a labelled purpose, or the "for …" that follows the supplier's name."""
    if labelled := _PURPOSE_LABEL.search(text):
        return labelled[1].strip()
    if supplier is None:
        return None
    found = re.search(rf"{re.escape(supplier)} for ([A-Za-z][A-Za-z' -]{{2,80}}?)(?:[,.;(]| [-–—] | at |$)", text)
    return found[1].strip() if found and not re.search(r"\b(?:months?|years?|free)\b", found[1]) else None
