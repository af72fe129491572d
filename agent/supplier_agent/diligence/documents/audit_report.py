"""A SOC 2 report's type, and its auditor's opinion."""

import re
from collections.abc import Iterator
from itertools import islice

from supplier_agent.diligence.contracts.candidates import LABELLED, PLAIN, WEAK, Candidate
from supplier_agent.files.pages import Pages

_MAX_MENTIONS = 50
_COVER_CHARS = 1_000
_OPINION_CHARS = 1_500
# The worse opinion counts wherever a report gives two.
_SCORES = {"unqualified": PLAIN, "qualified": LABELLED, "disclaimer": LABELLED + 3, "adverse": LABELLED + 6}

# "SOC 2 Type II"
_TYPE = re.compile(r"(?i)\btype[\s-]?(?:(?P<two>2|ii|two)|1|i|one)\b")
# "the operating effectiveness of controls throughout the period"
_OVER_A_PERIOD = re.compile(
    r"(?i)operat\w+\seffective\w+[^.]{0,200}\bperiod\b|\bperiod\b[^.]{0,200}operat\w+\seffective"
)
# "the design of controls as of June 30, 2026"
_ON_ONE_DAY = re.compile(r"(?i)\bdesign(?:ed)?\b[^.]{0,200}\bas\s(?:of|at)\s")
# "our previous Type 1 report"
_ANOTHER_REPORT = re.compile(r"(?i)\b(?:previous|prior|earlier|last\syear|subservice|not\san?)\b[^.\n]{0,60}$")

_WORD = r"(?P<word>unqualified|unmodified|qualified|adverse|disclaimer)"
_NAMED = (
    # "Basis for Qualified Opinion", as a heading
    re.compile(
        rf"(?im)(?:^|(?<=\. ))[#*\dIVX.) ]{{0,8}}(?:basis\sfor\s)?{_WORD}\s(?:of\s)?opinion\b(?=[*.:]| ?$| (?-i:[A-Z]))"
    ),
    # "Auditor's opinion: Qualified"
    re.compile(rf"(?i)\bopinion(?:\stype)?[* ]{{0,3}}[:|–-][\s*|]{{0,4}}{_WORD}\b"),
    # "a basis for our adverse opinion", "we have issued a qualified opinion"
    re.compile(
        rf"(?i)\b(?:our|(?:we|auditor)\s(?:have\s|has\s)?(?:express|issue|give)\w*\san?)\s{_WORD}\s(?:of\s)?opinion"
    ),
    # "our opinion is qualified"
    re.compile(rf"(?i)\bour\sopinion\s(?:is|was)\s{_WORD}\b"),
)
# "we were unable to obtain sufficient evidence, and do not express an opinion". A clean report also declines to
# give one, on its appendix, but never for want of evidence.
_DECLINED = re.compile(
    r"(?i)\bwe\sdisclaim\san\sopinion|\b(?:unable|not\s(?:been\s)?able)\sto\s(?:express|form)\san\sopinion|"
    r"\b(?:unable|not\s(?:been\s)?able|not\ssufficient)\b[^.]{0,150}(?:basis\sfor\s(?:an|our)\s(?:\w+\s)?opinion|"
    r"(?:not\sexpress\san|express\sno)\sopinion)|\bbecause\sof\sthe\ssignificance[^.]{0,200}not\sexpress\san\sopinion"
)
_IN_OUR_OPINION = re.compile(r"(?i)\bin\sour\sopinion\b")
_NEXT_SECTION = re.compile(
    r"(?i)restricted\suse|intended\s(?:solely|only)|description\sof\stests|inherent\slimitations|"
    r"other\s(?:matter|information)|emphasis\sof|we\sdid\snot\sperform|\n[#* ]{0,4}section\s"
)
# "except for the matter described above"
_EXCEPT = re.compile(
    r"(?i)\bexcept\b|\bwith\sthe\sexception\b|\b(?:other\sthan|apart\sfrom|save\sfor|subject\sto)\sthe\s(?:matter|effect)"
)
# "the controls did not operate effectively"
_FAILED = re.compile(
    r"(?i)\bnot\s(?:\w+\s)?(?:suitably|operat|present|fairly|effective|provide\sreasonable)|\bineffective"
)
# "the controls were suitably designed"
_PASSED = re.compile(r"(?i)\bsuitably\sdesigned|\boperat\w+\seffectively|\bfairly\b|\bdescription\spresents\b")
# "however, ...", which leaves the opinion unread
_RESERVED = re.compile(r"(?i)\b(?:not|however|but|because|although|fail\w*|deficien\w+|weakness\w*)\b")


def report_candidates(pages: Pages) -> Iterator[Candidate]:
    yield from _types(pages)
    for opinion, start, end in _opinions(pages.text):
        yield Candidate("opinion", pages.term(opinion, start, end), _SCORES[opinion])


def is_stated(name: str, value: object, quote: str) -> bool:
    """Checks a model's answer. A clean opinion must be in the usual words, and any other needs only its quote."""
    if name == "opinion" and value in _SCORES and value != "unqualified":
        return "opinion" in quote.casefold()
    return {each.term.value for each in report_candidates(Pages((quote,))) if each.name == name} == {value}


def _types(pages: Pages) -> Iterator[Candidate]:
    for found in islice(_TYPE.finditer(pages.text), _MAX_MENTIONS):
        if not _ANOTHER_REPORT.search(pages.text, max(found.start() - 80, 0), found.start()):
            score = LABELLED if found.start() < _COVER_CHARS else PLAIN
            yield Candidate("report_type", pages.term(2 if found["two"] else 1, *found.span()), score)
    for number, wording in ((2, _OVER_A_PERIOD), (1, _ON_ONE_DAY)):
        if implied := wording.search(pages.text):
            yield Candidate("report_type", pages.term(number, *implied.span()), WEAK)


def _opinions(text: str) -> Iterator[tuple[str, int, int]]:
    for pattern in _NAMED:
        for found in islice(pattern.finditer(text), _MAX_MENTIONS):
            yield found["word"].casefold().replace("unmodified", "unqualified"), *found.span()
    if declined := _DECLINED.search(text):
        yield "disclaimer", *declined.span()
    for found in islice(_IN_OUR_OPINION.finditer(text), _MAX_MENTIONS):
        paragraph = _NEXT_SECTION.split(text[found.start() : found.start() + _OPINION_CHARS])[0]
        if cue := _EXCEPT.search(paragraph):
            yield "qualified", found.start(), found.start() + cue.end()
        elif cue := _FAILED.search(paragraph):
            yield "adverse", found.start(), found.start() + cue.end()
        elif (cue := _PASSED.search(paragraph)) and not _RESERVED.search(paragraph):
            yield "unqualified", found.start(), found.start() + cue.end()
