"""Find the listed names that are like a given one."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from supplier_agent.diligence.sanctions import people
from supplier_agent.diligence.sanctions.likeness import score
from supplier_agent.diligence.sanctions.parties import Party
from supplier_agent.diligence.sanctions.short_names import LIKENESS, ShortNames
from supplier_agent.diligence.sanctions.vocabulary import GENERIC, usual
from supplier_agent.diligence.sanctions.words import Name, is_legal_form, parse, places

THRESHOLD = 0.72
MAX_NAME_CHARACTERS = 1000
_CANDIDATES = 25
_ACRONYM = 6  # An alias of so few letters is one slip away from many innocent names, so it allows none.
_USUAL_SIZE = 5000  # In a short list every word looks rare, so weights are reckoned for at least this many parties.
_BRACKETS = re.compile(r"\(([^()]*)\)")
_ALSO_KNOWN = re.compile(r"\b(?:d/?b/?a|[af]/?k/?a|[af]\.k\.a|t/a|trading as|doing business as|formerly)\b|;", re.I)


class Hit(NamedTuple):
    score: float
    source: str
    party: Party
    matched_name: str


class _Listing(NamedTuple):
    source: str
    party: Party
    text: str


class NameIndex:
    """Never changed once built, so threads may share it."""

    def __init__(self, lists: Mapping[str, Sequence[Party]]) -> None:
        self._everyday_names = people.EverydayNames(lists)
        self._listings: dict[Name, list[_Listing]] = defaultdict(list)
        self._exact_only: dict[str, list[_Listing]] = defaultdict(list)
        self._acronyms: dict[str, list[_Listing]] = defaultdict(list)
        parties_with = Counter[str]()
        for source, parties in lists.items():
            for party in parties:
                parties_with.update(self._add(source, party))
        most = math.log(max(sum(map(len, lists.values())), _USUAL_SIZE))
        self._weights = {word: max(1 - math.log(count) / most, 0.2) for word, count in parties_with.items()}
        self._names = list(self._listings)
        self._letters = ["".join(name.core) for name in self._names]
        self._totals = [sum(map(self._weigh, set(name.core))) for name in self._names]
        self._with_word: dict[str, list[int]] = defaultdict(list)
        self._spelt: dict[str, list[int]] = defaultdict(list)
        for number, name in enumerate(self._names):
            self._spelt["".join(name.words)].append(number)
            for word in {usual(word) for word in name.core}:
                self._with_word[word].append(number)
        self._of_length: dict[int, list[str]] = defaultdict(list)
        for word in self._with_word:
            self._of_length[len(word)].append(word)
        companies = [name for name in self._names if any(each.party.kind == "entity" for each in self._listings[name])]
        self._short_names = ShortNames(companies, self._names)
        places()

    def find(self, text: str) -> list[Hit]:
        """Finds one hit for each party with a like name, the best first. A person may leave out their middle names."""
        best: dict[tuple[str, str], Hit] = {}
        for reading in _readings(text[:MAX_NAME_CHARACTERS]):
            for likeness, (source, party, matched) in self._alike(parse(reading)):
                key = source, party.list_id
                if key not in best or likeness > best[key].score:
                    best[key] = Hit(likeness, source, party, matched)
            for source, party, matched in self._everyday_names.meant_by(reading):
                best.setdefault((source, party.list_id), Hit(people.LIKENESS, source, party, matched))
        return sorted(best.values(), key=lambda hit: (-hit.score, hit.source, hit.party.list_id))

    def _add(self, source: str, party: Party) -> set[str]:
        """Indexes a party and returns its words. Ships, nicknames and one-word parts are common, so must be exact."""
        words = set[str]()
        for text in (party.name, *party.aliases):
            listing = _Listing(source, party, text)
            for part, name in enumerate(dict.fromkeys(map(parse, _readings(text)))):
                if party.kind == "craft" or (len(name.core) < 2 and (party.kind == "person" or part)):
                    self._exact_only["".join(name.words)].append(listing)
                elif text != party.name and len(name.core) == 1 and len(name.core[0]) <= _ACRONYM:
                    self._acronyms[name.core[0]].append(listing)
                elif name.words:
                    self._listings[name].append(listing)
                    words.update(usual(word) for word in name.core)
        for text in party.weak_aliases:
            name, listing = parse(text), _Listing(source, party, text)
            if party.kind == "entity" and len(name.core) > 1:
                self._listings[name].append(listing)
            else:
                self._exact_only["".join(name.words)].append(listing)
        return words

    def _weigh(self, word: str) -> float:
        """Weighs a word, from 0.2 if many parties share it to 1 if at most one has it."""
        word = usual(word)
        return min(self._weights.get(word, 1.0), 0.4 if word in GENERIC or len(word) == 1 else 1.0)

    def _alike(self, asked: Name) -> Iterator[tuple[float, _Listing]]:
        if not asked.words:
            return
        for listing in self._exact_only.get("".join(asked.words), ()):
            yield 1.0, listing
        for listing in self._acronyms.get("".join(asked.core), ()):
            yield 1.0, listing
        for number in sorted(self._candidates(asked)):
            name = self._names[number]
            if (likeness := score(asked, name, self._weigh)) >= THRESHOLD:
                for listing in self._listings[name]:
                    yield likeness, listing
        for name in self._short_names.meant_by(asked):
            for listing in self._listings[name]:
                yield LIKENESS, listing

    def _candidates(self, asked: Name) -> set[int]:
        """Finds the names that share much of their weight with this one, or most of their letters."""
        words = {usual(word) for word in asked.core} | {a + b for a, b in pairwise(asked.words)}
        for word in asked.words:  # A legal form may be glued on.
            words.update(word[:end] for end in range(3, len(word) - 1) if is_legal_form(word[end:]))
        for word in asked.core:
            for length in range(max(len(word) - 1, 4), len(word) + 2):
                known = self._of_length.get(length, [])
                near = process.extract(word, known, scorer=OSA.distance, score_cutoff=1, limit=None)
                words.update(found[0] for found in near)
        shared: dict[int, float] = defaultdict(float)
        for word in sorted(words):
            weight = self._weigh(word)
            for number in self._with_word.get(word, ()):
                shared[number] += weight
        totals, own = self._totals, sum(map(self._weigh, asked.core))
        likely = [(weight / (totals[n] + own), n) for n, weight in shared.items() if weight > 0.4 * totals[n]]
        spelt = process.extract("".join(asked.core), self._letters, scorer=fuzz.ratio, score_cutoff=75, limit=10)
        same = self._spelt.get("".join(asked.words), ())
        return {*same, *(number for _, number in heapq.nlargest(_CANDIDATES, likely)), *(found[2] for found in spelt)}


def _readings(text: str) -> list[str]:
    """Returns the whole text, the text without its brackets, and each name in "A, trading as B"."""
    plain = _BRACKETS.sub(" ", text)
    return list(dict.fromkeys([text, plain, *_ALSO_KNOWN.split(text)[:8]]))
