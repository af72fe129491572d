"""How alike two names are, from 0 to 1: the share of their weight that pairs off word by word."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from supplier_agent.diligence.sanctions.vocabulary import FILLERS, GENERIC, usual
from supplier_agent.diligence.sanctions.words import Name, is_legal_form, places

Weigh = Callable[[str], float]
_SOUNDS = {"ph": "f", "kh": "h", "ck": "k", "q": "k", "c": "k", "w": "v", "y": "i", "j": "i", "z": "s", "x": "ks"}
_SOUNDS |= {"ou": "u", "oo": "u", "ee": "i", "ae": "a", "oe": "o", "ue": "u"}
_SOUND = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_LONGEST_JOIN = 4
_SHORT = 4  # Letters in a name that many companies share.
_COINED = 9  # Letters from which one word is seldom shared by chance.


class Pair(NamedTuple):
    likeness: float
    asked: range  # Positions in each name.
    listed: range


def score(asked: Name, listed: Name, weigh: Weigh) -> float:
    if "".join(asked.core) == "".join(listed.core) or "".join(asked.words) == "".join(listed.words):
        return 1.0
    ours, theirs = _weights(asked, weigh), _weights(listed, weigh)
    pairs = _pairs(asked, listed)
    paired = [(pair, sum(theirs[at] for at in pair.listed)) for pair in pairs]
    shared = sum(weight for _, weight in paired)
    if not shared:
        return 0.0
    alike = sum(pair.likeness * weight for pair, weight in paired)
    added = _unpaired(ours, [pair.asked for pair in pairs])
    lacking = _unpaired(theirs, [pair.listed for pair in pairs])
    if _numbers(asked, added) and _numbers(listed, lacking):
        return 0.0  # Plant 2 is not Plant 3.
    if added and lacking:  # One word in place of another.
        cost = sum(ours[at] for at in added) + sum(theirs[at] for at in lacking)
    elif added:
        several = sum(len(pair.listed) for pair, weight in paired if weight) > 1
        cost = _cost(asked, added, ours, 0.4 if several and min(added) > 0 else 0.8)
        if len(added) > 1 and len("".join(listed.core)) <= _SHORT and all(asked.words[at] in GENERIC for at in added):
            cost *= 2
        if alike == shared and _is_afterword(asked, listed, added):
            cost = min(cost, 0.3 * shared)
    else:
        cost = _cost(listed, lacking, theirs, 1.0) * (1 if shared > 0.9 else 2)
        if lacking and len("".join(asked.core)) <= _SHORT:  # "ABC" says too little to be "ABC Trading".
            cost = max(cost, 0.5 * shared)
    letters = sum(len(word) for word in listed.core if word not in GENERIC)
    if alike < shared and (shared <= 1 or letters <= _SHORT + 2):
        cost *= 2  # A slip in a name's only telling word leaves room for no other change.
    return min(alike / (shared + cost), 0.99)


@lru_cache(maxsize=16384)
def word_likeness(one: str, other: str) -> float:
    if usual(one) == usual(other):
        return 1.0
    shorter, longer = sorted((len(one), len(other)))
    if shorter < 3 or one[0].isdigit() or other[0].isdigit():
        return 0.0
    edits = OSA.distance(one, other, score_cutoff=2)
    if edits == 1:
        if longer >= 7:
            return 0.9
        return 0.8 if longer >= 5 else 0.6
    if shorter >= 5 and _sound(one) == _sound(other):
        return 0.85
    if edits == 2 and shorter >= 6:
        return 0.7 if shorter >= 9 else 0.55
    return 0.6 if longer - shorter <= 5 and (one.startswith(other) or other.startswith(one)) else 0.0


def _sound(word: str) -> str:
    """Respells a word so that the usual ways to write it in Latin letters come out alike."""
    return re.sub(r"(.)\1", r"\1", _SOUND.sub(lambda found: _SOUNDS[found[0]], word))


def _weights(name: Name, weigh: Weigh) -> list[float]:
    return [0.0 if formal else weigh(word) for word, formal in zip(name.words, name.formal, strict=True)]


def _pairs(asked: Name, listed: Name) -> list[Pair]:
    """Pairs off the words of two names, the best first, with no word in two pairs."""
    possible = [
        Pair(likeness, range(i, i + 1), range(j, j + 1))
        for i, one in enumerate(asked.words)
        for j, other in enumerate(listed.words)
        if (likeness := word_likeness(one, other)) and (likeness >= 0.8 or not (asked.formal[i] or listed.formal[j]))
    ]
    possible += [Pair(likeness, run, one) for likeness, run, one in _joins(asked, listed)]
    possible += [Pair(likeness, one, run) for likeness, run, one in _joins(listed, asked)]
    pairs, ours, theirs = [], set[int](), set[int]()
    for pair in sorted(possible, key=lambda pair: (-pair.likeness, -len(pair.asked) - len(pair.listed))):
        if ours.isdisjoint(pair.asked) and theirs.isdisjoint(pair.listed):
            pairs.append(pair)
            ours.update(pair.asked)
            theirs.update(pair.listed)
    return pairs


def _joins(apart: Name, joined: Name) -> Iterator[tuple[float, range, range]]:
    """Finds neighbours in one name that are a single word in the other, which may have a legal form glued to it."""
    for at, word in enumerate(joined.words):
        for start, first in enumerate(apart.words):
            if len(word) <= len(first):
                continue
            if not word.startswith(first[:2]):
                if len(first) > 3 and word.endswith(first) and _is_glued(word.removesuffix(first), 3):
                    yield 0.9, range(start, start + 1), range(at, at + 1)
                continue
            if len(first) > 3 and word.startswith(first) and _is_glued(word.removeprefix(first), 2):
                yield 0.9 if len(word) - len(first) > 2 else 0.7, range(start, start + 1), range(at, at + 1)
            for end in range(start + 2, min(start + _LONGEST_JOIN, len(apart.words)) + 1):
                run = apart.words[start:end]
                if word in ("".join(run), "".join(each for each in run if each not in FILLERS)):
                    yield 1.0, range(start, end), range(at, at + 1)
                elif len(word) >= 8 and OSA.distance(word, "".join(run), score_cutoff=1) == 1:
                    yield 0.85, range(start, end), range(at, at + 1)


def _is_glued(letters: str, fewest: int) -> bool:
    return len(letters) >= fewest and is_legal_form(letters)


def _unpaired(weights: list[float], taken: list[range]) -> list[int]:
    return [at for at, weight in enumerate(weights) if weight and not any(at in run for run in taken)]


def _is_afterword(asked: Name, listed: Name, added: list[int]) -> bool:
    """Tells whether the listed name is complete before the added words begin, as before the town in an address."""
    start = added[0]
    if not start or len(added) > 3 or asked.formal[-1] or len(asked.words) - start > len(added):
        return False
    closed = asked.formal[start - 1] and asked.words[start - 1] not in FILLERS
    return closed or (asked.words[:start] == listed.words and len("".join(listed.words)) >= _COINED)


def _numbers(name: Name, positions: list[int]) -> bool:
    return any(usual(name.words[at]).isdigit() or name.words[at] == "i" for at in positions)


def _cost(name: Name, positions: list[int], weights: list[float], share: float) -> float:
    """Prices the words that only one name has. A generic word, or a place after the name, costs little."""
    telling = [at for at in positions if usual(name.words[at]) not in GENERIC]
    cost = 0.12 * (len(positions) - len(telling))
    if telling and telling[0] > 0 and "".join(name.words[telling[0] : telling[-1] + 1]) in places():
        return max(cost, 0.2)
    return cost + share * sum(weights[at] for at in telling)
