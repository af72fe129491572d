"""Order passages for both casual questions and exact wording.

Fusing the two searches by rank lets weak word matches push good passages down. So meaning decides, and words count
only as far as a passage repeats the query itself.
"""

import re
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher

_WORD_MATCH_WEIGHT = 0.02  # Enough to break near ties, and to order everything when there are no vectors.
_COMPARED_WORDS = 60


def rank(
    query: str, similarity: Mapping[str, float], bm25: Mapping[str, float], text_of: Callable[[str], str]
) -> list[str]:
    """Order the keys of the candidates from both searches, best first."""
    words = _words(query)[:_COMPARED_WORDS]
    floor = min(similarity.values(), default=0.0)
    best = max(bm25.values(), default=0.0) or 1.0
    scores = dict(similarity)
    for key, score in bm25.items():
        repeated = _share_repeated(words, _words(text_of(key)))
        scores[key] = similarity.get(key, floor) + _WORD_MATCH_WEIGHT * score / best + repeated
    return sorted(scores, key=lambda key: (-scores[key], key))


def _share_repeated(query: list[str], passage: list[str]) -> float:
    """Score 1 if the passage holds the query word for word, falling steeply so that a stock phrase earns little."""
    run = SequenceMatcher(None, passage, query, autojunk=False).find_longest_match().size
    return (run / len(query)) ** 4 if query else 0.0


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
