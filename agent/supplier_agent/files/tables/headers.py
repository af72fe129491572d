"""Which cell of a header row names which column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from anyascii import anyascii

from supplier_agent.text.errors import InputError

# `Supplier postcode` is not the supplier, and `VAT amount` is not the amount.
_OTHER_THING = re.compile(
    r"\b(?:id|no|nr|num|number|ref|reference|code|postcode|post|type|site|address|category|group|class|status|account"
    r"|country|contact|email|tab|size|description|currency|balance|budget|(?<!ex )(?<!excl )(?<!inc )"
    r"(?<!incl )(?<!excluding )(?<!including )(?<!net of )(?<!recoverable )(?:vat|tax))\b"
)
# `Promised uptime` is not the uptime.
_NOT_MEASURED = re.compile(r"\b(?:target|promised?|guaranteed?|committed|agreed|contracted|required|expected)\b")
_LAST_RESORT = re.compile(r"\b(?:due|sla)\b")
_TOO_COMMON = ("name", "contact", "expenditure", "cost", "sum", "posted")


@dataclass(frozen=True)
class Column:
    """`names` are the headers that mean it, best first. Case, punctuation and a unit such as `(£)` do not count.

    A `loose` column that has none of them takes a header that holds one among other words. Of the headers in one
    group of `rivals` none is better than another, so a file that has two of them raises a question.
    """

    key: str
    names: tuple[str, ...]
    required: bool = True
    loose: bool = False
    rivals: tuple[tuple[str, ...], ...] = ()


@dataclass
class Places:
    """Where a header row has each column, and the other places that could as well hold it."""

    taken: dict[str, int] = field(default_factory=dict)
    rivals: dict[str, list[int]] = field(default_factory=dict)


class PlacedHeader(list[str]):
    """A header row that was rewritten, and that says itself where its columns are."""

    def __init__(self, cells: Sequence[str], taken: dict[str, int]) -> None:
        super().__init__(cells)
        self.places = Places(taken)


def letter_of(place: int) -> str:
    """Name a place as a spreadsheet does: A, B, and after Z, AA."""
    return (letter_of(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


@lru_cache(maxsize=1024)
def _words(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub("[£$€]", " ", header[:120])).replace("#", " number ")
    return " ".join(re.findall(r"[a-z0-9]+", anyascii(spaced).lower())) or header[:120]


@lru_cache(maxsize=1024)
def _bare(header: str) -> str:
    words = _words(re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", header[:120]))
    return re.sub(r" (?:in )?(?:gbp|usd|eur|chf|cad|aud|sterling)$", "", words).replace(" ", "")


@lru_cache(maxsize=1024)
def _joined(header: str) -> str:
    return _words(header).replace(" ", "")


class Headers:
    """Finds columns in header rows. `choices` are a person's, each as FIELD=HEADER, and outrank the usual names."""

    def __init__(self, columns: Sequence[Column], choices: Sequence[str] = ()) -> None:
        self._columns = columns
        self.required = {column.key for column in columns if column.required}
        self.chosen = dict(map(self._choice, choices))

    def _choice(self, typed: str) -> tuple[str, str]:
        name, equals, header = typed.partition("=")
        by_key = [column for column in self._columns if _joined(column.key) == _joined(name)]
        by_name = [column for column in self._columns if _joined(name) in map(_joined, column.names)]
        if not equals or not (meant := by_key or by_name):
            fields = ", ".join(column.key for column in self._columns)
            raise InputError(f"“{typed}” names no column. Write --column FIELD=HEADER, with one of: {fields}.")
        if meant[0].required and not header.strip():
            raise InputError(f"The column `{meant[0].key}` is needed. Write its header after the = sign.")
        return meant[0].key, " ".join(header.split())

    def is_chosen(self, key: str, cells: Sequence[str], place: int) -> bool:
        return place in _chosen(self.chosen.get(key, ""), dict(enumerate(cells)))

    def places(self, cells: Sequence[str]) -> Places:
        """Find where each column is. No cell serves two."""
        free, found = {at: cell for at, cell in enumerate(cells) if cell}, Places()
        wanted = [column for column in self._columns if self.chosen.get(column.key) != ""]
        for find in (self._as_chosen, _exact, _among):
            for column in wanted:
                if column.key not in found.taken and (fitting := find(column, free)):
                    found.taken[column.key], *found.rivals[column.key] = fitting
                    del free[fitting[0]]
        return found

    def _as_chosen(self, column: Column, free: Mapping[int, str]) -> list[int]:
        return _chosen(self.chosen.get(column.key, ""), free)


def _chosen(header: str, free: Mapping[int, str]) -> list[int]:
    """Find the header that a person named: as it is written, by its words, or by its column's letter."""
    if not header:
        return []
    as_written = [at for at, cell in free.items() if cell == header]
    by_words = [at for at, cell in free.items() if _joined(cell) == _joined(header)]
    return as_written or by_words or [at for at in free if letter_of(at) == header]


def _exact(column: Column, free: Mapping[int, str]) -> list[int]:
    whole: dict[str, list[int]] = {}
    bare: dict[str, list[int]] = {}
    for at, cell in free.items():
        whole.setdefault(_joined(cell), []).append(at)
        if not (column.loose and _NOT_MEASURED.search(_words(cell))):
            bare.setdefault(_bare(cell), []).append(at)
    known = bare | whole
    best = next((name for name in column.names if _joined(name) in known), None)
    if best is None:
        return []
    equals = [name for group in column.rivals if best in group for name in group]
    return list(dict.fromkeys(at for name in (best, *equals) for at in known.get(_joined(name), ())))


def _among(column: Column, free: Mapping[int, str]) -> list[int]:
    if not column.loose:
        return []
    phrases = {at: f" {_words(cell)} " for at, cell in free.items() if _words(cell).count(" ") < 7}
    together = "|".join(phrases.values())
    for name in map(_words, column.names):
        if name in _TOO_COMMON or f" {name} " not in together:
            continue
        if fitting := [at for at, phrase in phrases.items() if f" {name} " in phrase and not _is_other(phrase)]:
            return [at for at in fitting if not _LAST_RESORT.search(phrases[at])] or fitting
    return []


def _is_other(phrase: str) -> bool:
    return bool(_OTHER_THING.search(phrase) or _NOT_MEASURED.search(phrase))
