"""Which cell of a header row names which column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from anyascii import anyascii

# `Supplier postcode` is not the supplier, and `VAT amount` is not the amount.
_OTHER_THING = re.compile(
    r"\b(?:id|no|nr|num|number|ref|reference|code|postcode|post|type|site|address|category|group|class|status|account"
    r"|country|contact|email|tab|size|description|currency|balance|budget|target|(?<!ex )(?<!excl )(?<!inc )"
    r"(?<!incl )(?<!excluding )(?<!including )(?<!net of )(?<!recoverable )(?:vat|tax))\b"
)
_TOO_COMMON = ("name", "contact", "expenditure", "cost", "sum", "posted")


@dataclass(frozen=True)
class Column:
    """`names` are the headers that mean it, best first. Case, punctuation and a unit such as `(£)` do not count.

    A `loose` column that has none of them takes a header that holds one among other words.
    """

    key: str
    names: tuple[str, ...]
    required: bool = True
    loose: bool = False


@lru_cache(maxsize=1024)
def _words(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub("[£$€]", " ", header[:120])).replace("#", " number ")
    return " ".join(re.findall(r"[a-z0-9]+", anyascii(spaced).lower())) or header[:120]


@lru_cache(maxsize=1024)
def _bare(header: str) -> str:
    words = _words(re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", header[:120]))
    return re.sub(r" (?:in )?(?:gbp|usd|eur|chf|cad|aud|sterling)$", "", words).replace(" ", "")


class Headers:
    def __init__(self, columns: Sequence[Column]) -> None:
        self._names = [(column, [_words(name) for name in column.names]) for column in columns]
        self.required = {column.key for column in columns if column.required}

    def places(self, cells: Sequence[str]) -> dict[str, int]:
        """Find where each column is. No cell serves two."""
        free = {at: (_words(cell), _bare(cell)) for at, cell in enumerate(cells) if cell}
        found: dict[str, int] = {}
        for exact in (True, False):
            for column, names in self._names:
                if column.key not in found and (exact or column.loose):
                    at = _exact(names, free) if exact else _among(names, free)
                    if at is not None:
                        found[column.key] = at
                        del free[at]
        return found


def _exact(names: list[str], free: dict[int, tuple[str, str]]) -> int | None:
    whole = {words.replace(" ", ""): at for at, (words, _) in reversed(free.items())}
    known = {bare: at for at, (_, bare) in reversed(free.items())} | whole
    return next((known[joined] for name in names if (joined := name.replace(" ", "")) in known), None)


def _among(names: list[str], free: dict[int, tuple[str, str]]) -> int | None:
    phrases = {at: f" {words} " for at, (words, _) in free.items() if words.count(" ") < 7}
    together = "|".join(phrases.values())
    for name in names:
        if name not in _TOO_COMMON and f" {name} " in together:
            for at, phrase in phrases.items():
                if f" {name} " in phrase and not _OTHER_THING.search(phrase):
                    return at
    return None
