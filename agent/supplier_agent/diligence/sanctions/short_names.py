"""Listed names as people shorten them: to their first word, or by a bookkeeper's abbreviations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from supplier_agent.diligence.sanctions.vocabulary import COMMON_WORDS, GENERIC, TRADES, usual
from supplier_agent.diligence.sanctions.words import Name, places

LIKENESS = 0.75
_FEWEST_LETTERS = 5  # A shorter word leads the names of many unrelated companies.


class ShortNames:
    def __init__(self, companies: Sequence[Name], everyone: Sequence[Name]) -> None:
        self._led_by: dict[str, list[Name]] = defaultdict(list)
        self._with_initials: dict[str, list[Name]] = defaultdict(list)
        self._uses = Counter(word for name in everyone for word in set(name.core))
        for name in companies:
            self._led_by[_leading_word(name)].append(name)
            for initials in {_initials(name.core), _initials(_without_generic_end(name.core))}:
                self._with_initials[initials].append(name)

    def meant_by(self, asked: Name) -> Iterator[Name]:
        """Yields each listed company's name that the asked one may be short for."""
        words = asked.core
        if len(words) == 1 and self._is_rare(words[0]):
            yield from self._led_by[words[0]]
        elif len(words) > 1:
            yield from (name for name in self._with_initials.get(_initials(words), ()) if _abbreviates(words, name))

    def _is_rare(self, word: str) -> bool:
        """Tells a company's own word from a common one, which stands anywhere in a name and in people's names too."""
        if len(word) < _FEWEST_LETTERS or word in COMMON_WORDS or _describes(word):
            return False
        leads = self._led_by.get(word, [])
        before_a_trade = any(_describes(after) for name in leads for after in _after(word, name)[:2])
        return before_a_trade and len(leads) * 2 > self._uses[word]


def _describes(word: str) -> bool:
    return usual(word) in GENERIC or usual(word) in TRADES or word in places()


def _leading_word(name: Name) -> str:
    """Finds the first word that is not a place, since many names begin with their town."""
    return next((word for word in name.core if word not in places()), "")


def _after(word: str, name: Name) -> list[str]:
    return name.core[name.core.index(word) + 1 :]


def _initials(words: Sequence[str]) -> str:
    return "".join(word[0] for word in words)


def _without_generic_end(words: list[str]) -> list[str]:
    return words[:-1] if words and usual(words[-1]) in GENERIC else words


def _abbreviates(words: list[str], listed: Name) -> bool:
    """Tells whether each word is the listed one or short for it. Of only two, the first must be whole and telling."""
    pairs = list(zip(words, listed.core, strict=False))
    whole = [word for word, full in pairs if usual(word) == usual(full)]
    if len(words) == 2 and (words[0] not in whole or len(words[0]) < _FEWEST_LETTERS or _describes(words[0])):
        return False
    return 0 < len(whole) < len(words) and all(word in whole or _is_short_for(word, full) for word, full in pairs)


def _is_short_for(word: str, full: str) -> bool:
    """Tells whether the word is the full one's beginning, as `constr` is, or a beginning and consonants, as `bldg`."""
    if not (word.isalpha() and 2 < len(word) < len(full)):
        return False
    start = re.sub("(?<=.)[^aeiou]+$", "", word)
    return bool(re.match(".*".join([start, *word[len(start) :]]), full))
