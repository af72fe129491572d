"""What kind of document a text is. Its title counts first, since a contract mentions every other kind."""

import re

from supplier_agent.domain.rules.findings import DocumentKind
from supplier_agent.files.acord import BOX

_TITLE_LINES = 15
_TITLE_CHARS = 120
_SIGNS_WITH_TITLE = 2
_SIGNS_ALONE = 4
_FORM_CHARS = 8_000

_CERTIFICATES: tuple[DocumentKind, ...] = (
    "insurance_certificate",
    "tax_registration",
    "soc2_report",
    "iso27001_certificate",
)
_SOC2 = r"\bsoc[ -]?(?:2|ii)\b"
_ATTESTS = r"certif(?:y|ies) that|has been (?:assessed|approved|found)|certificate is (?:awarded|issued|granted) to"
_TITLES: dict[DocumentKind, str] = {
    "dpa": r"data (?:processing|processor|protection) (?:agreement|addendum|terms|annex|schedule)|^dpa$",
    "other": r"\b(?:bridge|gap) letter|^(?:tax )?invoice\b|\b(?:questionnaire|checklist)$|^soc[ -]?[13]\b|"
    r"^(?:iso.{0,20})?statement of applicability$|"
    r"\bsecurity (?:policy|overview|white ?paper)$|\blead (?:auditor|implementer)$",
    "contract": r"\b(?:agreement|contract)\b(?! (?:no|number|ref)\b)|\bterms (?:of (?:service|use|business|sale)|"
    r"(?:and|&) conditions)|\b(?:order form|statement of work)\b|\b(?:cloud|service|subscription|standard) terms\b",
    "insurance_certificate": r"(?:certificate|evidence|verification|confirmation) of [\w'’ &]{0,50}(?:insurance|cover)|"
    r"(?:insurance|indemnity|liability) certificate|\bacord 25\b",
    "tax_registration": r"\bw-?9\b|request for taxpayer|internal revenue service|\b(?:vat|gst|tax) (?:registration|"
    r"certificate)|certificate of (?:vat )?registration|\bein (?:confirmation|verification|assignment)",
    "soc2_report": rf"{_SOC2}|(?:system and|service) organi[sz]ation controls?|service auditor['’]?s['’]? report",
    "iso27001_certificate": r"^(?:management system )?certificate(?: of \w+)?$|"
    r"^(?:iso\W{0,3}(?:iec )?27001\S* )(?:certificate|certification)$",
}
# A certificate of registration may be for anything, so these kinds must name their subject.
_SUBJECTS: dict[DocumentKind, str] = {
    "tax_registration": r"tax|\b(?:vat|gst|w-?9|ein|revenue|hmrc)\b",
    "iso27001_certificate": r"\b(?:iso|iec)\W{0,3}27001\b",
}
_SIGNS: dict[DocumentKind, tuple[str, ...]] = {
    "insurance_certificate": (
        r"\b(?:insured|policy ?holder)\b",
        r"\bpolicy (?:number|no\b|#|ref)",
        r"\b(?:insurer|underwriter|underwritten)",
        r"certificate holder|this (?:is to certify|certifies)|to whom it may concern",
        r"(?:each|per|any one) (?:occurrence|claim)|limit of (?:indemnity|liability)",
        r"policy (?:exp|period)|period of (?:insurance|cover)|renewal date|\bexpir|valid (?:until|to)",
    ),
    "tax_registration": (
        r"\bw-?9\b|\bcp ?575|\b147 ?c\b|\bvat ?4\b",
        r"(?:taxpayer|employer|tax) identification|(?:vat|gst|registration) (?:number|no\b)",
        r"internal revenue service|\bhmrc\b|revenue (?:&|and) customs|tax (?:office|authority)",
        r"backup withholding|assigned you|(?:is|are|been) registered|date of registration|effective date",
        r"federal tax classification|income tax return|value added tax|\bein\b",
        r"\b\d\d-\d{7}\b|\b(?:gb ?)?\d{3} ?\d{4} ?\d\d\b",
    ),
    "soc2_report": (
        _SOC2,
        r"service auditor|independent auditor",
        r"trust services? (?:criteria|principles)|controls relevant to",
        r"in our opinion|we have examined",
        r"operating effectiveness|suitability of the design",
        r"management['’]?s assertion|assertion of",
        r"\bperiod\b|\bas (?:of|at)\b",
    ),
    "iso27001_certificate": (
        r"\bisms\b|management system",
        _ATTESTS,
        r"(?:certificate|registration) (?:registration )?(?:number|no\b|#|id\b)",
        r"valid (?:until|to|from|through)|\bexpir|recertification",
        r"\bscope\b|statement of applicability",
        r"(?:complies|conforms?|conformity|compliance|accordance) (?:with|to)|meet(?:s|ing) the",
    ),
    "dpa": (
        r"\bprocessor\b",
        r"\bcontroller\b",
        r"\bpersonal (?:data|information)\b",
        r"\bsub-?processor",
        r"\bdata subject|\bgdpr\b",
    ),
}
# These titles make a contract only of a document with a price, such as "Sales Quote Q-17" or "Proposal for Acme".
_OFFER = re.compile(
    r"\b(?:quote|quotation|proposal|estimate|sow|scope of work|engagement letter|letter of engagement|"
    r"(?:sales|services?|subscription|purchase|work|change|renewal|licen[cs]e|software) order|"
    r"order (?:confirmation|summary|schedule))\b"
)
_OWN_OFFER = re.compile(r"\b(?:this|our|your) (?:quote|quotation|proposal|estimate|order form|sow|statement of work)\b")
_PRICE = re.compile(
    r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|cad|aud|nzd|chf|sek|nok|dkk|jpy|inr|sgd|pln)) ?\d|"
    r"\d ?(?:[$€£]|(?:usd|eur|gbp|cad|aud|nzd|chf|sek|nok|dkk|jpy|inr|sgd|pln|dollars|euros?|pounds)\b)|"
    r"\b(?:total|price|fees?|amount)\b[^\d.]{0,20}\d[\d,. ]{2}"
)
_ACORD = re.compile(rf"^{BOX} POLICY EXP: |General Liability Each Occurrence Limit Amount A: ", re.MULTILINE)
_SENTENCE = re.compile(
    r"\b(?:is|are|was|has|have|does|shall|will|must|not|please|under|per|your?|we)\b|^(?:re|contract):"
)
_OWN_NAME = re.compile(r"\bth(?:is|ese) (?:\w+ ){0,3}(?:agreement|contract|terms)\b|\b(?:either|each|neither) party\b")
_OWN_NAME_DPA = re.compile(r"\bthis (?:dpa|data (?:processing|protection) (?:agreement|addendum))\b")
_PROMISE = re.compile(
    r"\b(?:agreement|contract|term|subscription) (?:shall|will|(?:automatically )?renews|is governed)\b|\bgoverned by\b"
)


def kind_of(text: str) -> DocumentKind:
    if _ACORD.search(text, 0, _FORM_CHARS) and not _OWN_NAME.search(text[:_FORM_CHARS].casefold()):
        return "insurance_certificate"  # Its title may be drawn last, after words such as "contract".
    lines = [line.strip("#*_=|>- ") for line in text.casefold().splitlines()]
    flat = " ".join(filter(None, lines))
    signs = {kind: sum(bool(re.search(sign, flat)) for sign in each) for kind, each in _SIGNS.items()}
    signs |= {kind: 0 for kind, subject in _SUBJECTS.items() if not re.search(subject, flat)}
    # Many papers speak of ISO 27001, so one with no title must attest to it.
    untitled = [kind for kind in _CERTIFICATES if kind != "iso27001_certificate" or re.search(_ATTESTS, flat)]
    likeliest = max(untitled, key=signs.__getitem__)
    for line in list(filter(None, lines))[:_TITLE_LINES]:
        if _OWN_NAME.search(line):
            break  # The clauses have begun, and any heading from here on is a section's.
        if len(line) <= _TITLE_CHARS and not _SENTENCE.search(line):
            for kind, title in _TITLES.items():
                if re.search(title, line) and (kind not in _CERTIFICATES or signs[kind] >= _SIGNS_WITH_TITLE):
                    return kind
            if _OFFER.search(line) and _PRICE.search(flat) and signs[likeliest] < _SIGNS_ALONE:
                return "contract"
    clauses = len(_OWN_NAME.findall(flat))
    if len(_OWN_NAME_DPA.findall(flat)) >= max(clauses / 2, 1) and signs["dpa"] >= _SIGNS_WITH_TITLE:
        return "dpa"
    if clauses >= 2:
        return "contract"
    if signs[likeliest] >= _SIGNS_ALONE:
        return likeliest
    offers = _OWN_OFFER.search(flat) and _PRICE.search(flat)
    return "contract" if clauses or offers or _PROMISE.search(flat) else "other"
