"""Which suppliers a line's payee may be. A name is spelt as banks spell it, but never matched by likeness."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from anyascii import anyascii

from supplier_agent.domain.details.account import Account
from supplier_agent.text.company_names import name_key

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_PUNCTUATION = re.compile(r"[^\w\s]")
_NO_LETTER = re.compile("[^a-z0-9]+")
_ACCENTS = re.compile("[\\u0300-\\u036f]")


@dataclass(eq=False, repr=False)
class Payee:
    """A supplier, as a payment run is compared with it."""

    name: str
    names: set[str]  # The register's.
    account: Account | None = None  # In force.
    cooling: Account | None = None
    former: list[Account] = field(default_factory=list)
    suspended: bool = False
    not_payable: str = ""  # The reason.
    declared: set[str] = field(default_factory=set)  # The legal name and the holder that came with its account.


class Payees:
    def __init__(self, payees: Sequence[Payee]) -> None:
        self._registered = _Names([(payee, payee.names) for payee in payees])
        self._declared = _Names([(payee, payee.declared - payee.names) for payee in payees])

    def named(self, name: str, cut_at: int = 0) -> list[Payee]:
        """Find who has this name. A supplier may declare any name, so one in the register always comes first."""
        return self._registered.find(name, cut_at) or self._declared.find(name, cut_at)


class _Names:
    def __init__(self, payees: Sequence[tuple[Payee, set[str]]]) -> None:
        self._payees = payees
        self._whole = self._index(lambda name: map(_letters, _spellings(name)))
        self._cut: dict[int, dict[str, list[Payee]]] = {}
        self._bare: dict[str, list[Payee]] | None = None

    def find(self, name: str, cut_at: int) -> list[Payee]:
        """Finds the suppliers that a payee may be.

        With `cut_at`, the name fills a field of that width and may have been longer.
        The legal form is set aside, as the register does it, only where nobody has the name as it stands.
        """
        if not (letters := _letters(name)):
            return []
        found = self._whole.get(letters, [])
        if cut_at:
            if cut_at not in self._cut:
                self._cut[cut_at] = self._index(lambda each: _cuts(each, cut_at))
            found = list(dict.fromkeys([*found, *self._cut[cut_at].get(letters, [])]))
        if found:
            return found
        if self._bare is None:
            self._bare = self._index(_bare_keys)
        return self._bare.get(name_key(name), [])

    def _index(self, keys_of: Callable[[str], Iterable[str]]) -> dict[str, list[Payee]]:
        index: dict[str, list[Payee]] = {}
        for payee, names in self._payees:
            for key in {key for name in names for key in keys_of(name)}:
                index.setdefault(key, []).append(payee)
        return index


def _letters(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).casefold()
    if plain.isascii():
        return _NO_LETTER.sub("", plain)
    return "".join(each for each in plain if unicodedata.category(each)[0] in "LNM")


def _spellings(name: str) -> set[str]:
    """Spell a name with and without its accents and its `&`."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    spelt = {plain} if plain.isascii() else {plain, anyascii(plain), anyascii(plain.translate(_UMLAUTS))}
    return spelt | {each.replace("&", "and") for each in spelt}


def _bare_keys(name: str) -> set[str]:
    """Reduce each spelling as the register does. That is slow and drops accents too, so they go first."""
    spellings = {_ACCENTS.sub("", unicodedata.normalize("NFKD", each)) for each in _spellings(name)}
    return set(map(name_key, spellings))


def _cuts(name: str, width: int) -> set[str]:
    """Cut a name to a field's width, before and after it has lost its punctuation."""
    forms = {
        " ".join(form.split())
        for each in _spellings(name)
        for form in (each, _PUNCTUATION.sub("", each), _PUNCTUATION.sub(" ", each))
    }
    return {_letters(form[:width]) for form in forms if len(form) > width}
