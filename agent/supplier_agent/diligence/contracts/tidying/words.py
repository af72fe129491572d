"""Mend the words that an export to PDF joined, or broke at the end of a line."""

import re
from bisect import bisect_right
from collections.abc import Iterator

# Only a run of letters that holds one of these is split, so names and ordinary long words stay whole.
_TELLING = re.compile(
    r"renew|automatic|notice|days|month|year|annual|liab|govern|law|term|fee|exceed|uptime|cancel|stateof|shall|hosted"
)  # "willrenew"
_VOCABULARY = """a an and any are as at be before by each either end for from if in is it its least less no not of on
one or other per prior than that the then this to under unless until upon will with within shall may must does gives
give given two three four five six twelve thirty sixty ninety forty fifteen twenty additional advance aggregate
agreement amount annual annually auto automatic automatically availability cancel cancelled canceled cancellation
commence consecutive construed accordance continue continues contract current customer data date day days event exceed
expiration expiry expires extend extended extends fee fees further governed governing hosted initial law laws liability
liable limited month monthly months notice notices order paid parties party payable payment period periods preceding
price provides renew renewal renewals renewed renewing renews service services start state stored subscription
subscriptions subsequent successive term terms terminate terminated terminates termination thereafter total uptime
value written year yearly years"""
_WORDS = frozenset(_VOCABULARY.split())
_LONGEST = max(map(len, _WORDS))
_WHOLE = frozenset({"bylaw", "bylaws", "lawson", "noticeable", "termed"})
_AN_ADDRESS = re.compile(r"[/@_=]|\.[a-z]")  # "example.com/termsofservice"
_LETTERS = re.compile(r"[A-Za-z]{5,120}")  # "willrenew"
_A_NAME_FOLLOWS = re.compile(r"(?<=of)[A-Z][a-z]+(?:[A-Z][a-z]+)?$")  # "StateofOhio"
# "for12months"
_AT_A_FIGURE = re.compile(
    r"(?<=[\d)])(?=(?:day|month|year)s?(?![a-z]{1,2}\b))|(?<=[a-z]{2})(?=\(?\d+\)?(?:day|month|year))"
)
_BROKEN = re.compile(r"-[ \n](?<=[a-z]-[ \n])([a-z]{2,12})")  # "automati-\ncally"
_WORD_START = re.compile(r"[A-Za-z]+$")  # "automati"
_TOKEN = re.compile(r"\S+")  # "fees,"


class Mended:
    """The mended text, which can say where each of its places is in the text that it was made from."""

    def __init__(self, text: str) -> None:
        pieces, done = [], 0
        self._places, self._shifts = [0], [0]
        for start, end, filling in sorted([*_joined(text), *_broken(text)]):
            pieces += [text[done:start], filling]
            done = end
            self._places.append(start - self._shifts[-1] + len(filling))
            self._shifts.append(end - self._places[-1])
        self.text = "".join([*pieces, text[done:]])

    def in_source(self, place: int) -> int:
        return place + self._shifts[bisect_right(self._places, place) - 1]


def _broken(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _BROKEN.finditer(text):
        head = _WORD_START.search(text, max(0, match.start() - _LONGEST), match.start())
        if head and f"{head[0]}{match[1]}".lower() in _WORDS:
            yield match.start(), match.start(1), ""


def _joined(text: str) -> Iterator[tuple[int, int, str]]:
    telling = (token for token in set(text.split()) if _TELLING.search(token.lower()))
    gaps = {token: places for token in telling if (places := _gaps(token))}
    start = 0
    for line in text.split("\n") if gaps else ():
        if not gaps.keys().isdisjoint(line.split()):
            inside = (token.start() + gap for token in _TOKEN.finditer(line) for gap in gaps.get(token[0], ()))
            yield from ((start + place, start + place, " ") for place in inside)
        start += len(line) + 1


def _gaps(token: str) -> set[int]:
    if _AN_ADDRESS.search(token):
        return set()
    gaps = {match.start() for match in _AT_A_FIGURE.finditer(token)}
    for run in _LETTERS.finditer(token):
        letters = run[0].lower()
        if letters in _WORDS or letters in _WHOLE:
            continue
        cuts = _cuts(letters)
        if cuts is None and (name := _A_NAME_FOLLOWS.search(run[0])) and (cuts := _cuts(letters[: name.start()])):
            cuts += [at for at in range(name.start(), len(letters)) if run[0][at].isupper()]
        gaps.update(run.start() + cut for cut in cuts or () if cut)
    return gaps


def _cuts(letters: str) -> list[int] | None:
    """Splits the letters into the fewest known words, and returns where each starts."""
    best: dict[int, list[int]] = {0: []}
    for start in range(len(letters)):
        if start not in best:
            continue
        for end in range(start + 1, min(start + _LONGEST, len(letters)) + 1):
            if letters[start:end] in _WORDS and (end not in best or len(best[start]) + 1 < len(best[end])):
                best[end] = [*best[start], start]
    return best.get(len(letters))
