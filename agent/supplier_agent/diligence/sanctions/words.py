"""Turn a name into words that can be compared."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from anyascii import anyascii
from rapidfuzz import process
from rapidfuzz.distance import OSA

from supplier_agent.diligence.sanctions.vocabulary import FILLERS, GENERIC, PHRASES, legal_forms, place_names

MAX_WORDS = 60
_WORD = re.compile(r"[a-z]+|\d+(?:st|nd|rd|th)\b|\d+")
_DOTTED = re.compile(r"\b[a-z](?:\.[a-z]\b)+")
_INITIALS = re.compile(r"\b[a-z](?: [a-z]\b)+")
_PHRASE = re.compile(rf"\b(?:{'|'.join(PHRASES)})\b")
_LOOKALIKES = str.maketrans("АВЕКМНОРСТХУІЈЅаеорсухіјѕΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEKMHOPCTXYIJSaeopcyxijsABEZHIKMNOPTYXo")
_LONG_FORM = 7  # Letters from which a legal form is known in spite of a slip.


class Name(NamedTuple):
    words: tuple[str, ...]
    formal: tuple[bool, ...]  # For each word: it is a legal form or a filler.

    @property
    def core(self) -> list[str]:
        return [word for word, formal in zip(self.words, self.formal, strict=True) if not formal]


def split(text: str) -> tuple[str, ...]:
    """Splits a name into words without case, accents, script or punctuation. Initials make one, so `S.A.` is `sa`."""
    if not text.isascii():
        text = anyascii(" ".join(map(_one_script, unicodedata.normalize("NFKC", text).split())))
    text = re.sub(r"['`]", "", text.lower()).replace("&", " and ")
    text = _DOTTED.sub(lambda run: run[0].replace(".", ""), text)
    spaced = _INITIALS.sub(lambda run: run[0].replace(" ", ""), " ".join(_WORD.findall(text)))
    spaced = _PHRASE.sub(lambda found: PHRASES[found[0]], spaced)
    return tuple(spaced.split()[:MAX_WORDS])


def parse(text: str) -> Name:
    words = split(text)
    forms, openings, _ = _forms()
    spelt = [_as_in_a_form(word) for word in words]
    formal = [word in FILLERS for word in words]
    for start in range(len(words)):
        run = ""
        for end in range(start, len(words)):
            if (run := run + spelt[end]) not in openings:
                break
            if run in forms:
                formal[start : end + 1] = [True] * (end + 1 - start)
    if words and all(is_formal or word in GENERIC for word, is_formal in zip(words, formal, strict=True)):
        # Such as "SAS Group Ltd": the first word must be the name.
        formal[next((at for at, word in enumerate(words) if word not in GENERIC and word != "the"), 0)] = False
    return Name(words, tuple(formal))


def is_legal_form(letters: str) -> bool:
    return letters in _forms()[0]


@cache
def places() -> frozenset[str]:
    """Returns the known places, each written without spaces."""
    return frozenset("".join(split(re.split(r"[,(\[]", place)[0])) for place in place_names())


def _one_script(word: str) -> str:
    """Replaces a Cyrillic or Greek letter in a Latin word with the letter that it looks like."""
    return word.translate(_LOOKALIKES) if re.search("[A-Za-z]", word) else word


@cache
def _forms() -> tuple[frozenset[str], frozenset[str], list[str]]:
    """Returns the legal forms without spaces, all their beginnings, and their long words."""
    each = [split(form) for form in legal_forms()]
    forms = frozenset(letters for letters in map("".join, each) if len(letters) > 1)
    openings = frozenset(form[:end] for form in forms for end in range(1, len(form) + 1))
    return forms, openings, sorted({word for words in each for word in words if len(word) >= _LONG_FORM})


@lru_cache(maxsize=4096)
def _as_in_a_form(word: str) -> str:
    if len(word) < _LONG_FORM - 1:
        return word
    near = process.extractOne(word, _forms()[2], scorer=OSA.distance, score_cutoff=1)
    return near[0] if near else word
