"""Finds the vendors that a supplier may be. Only our key, or one vendor of the very same name, is certain."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from supplier_agent.domain.books.system import Vendor
from supplier_agent.text.company_names import name_key, tax_key

ALIKE = 88  # Of 100, by edit distance.
SHORTEST_START = 4  # Letters that a name must have to count as the start of a longer one.
_SHORT_FORMS = {"limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co", "and": "&"}


def key_for(supplier_id: str) -> str:
    return f"SB-{supplier_id}"


def plain_name(name: str) -> str:
    """Drops case and punctuation, but keeps the legal form: Acme Ltd and Acme GmbH are two companies."""
    words = re.split(r"[\s,()-]+", unicodedata.normalize("NFKC", name).casefold().replace(".", "").replace("’", "'"))
    return " ".join(_SHORT_FORMS.get(word, word) for word in words if word)


def is_certain(name: str, tax_id: str | None, vendor: Vendor) -> bool:
    """Says whether the only candidate is the supplier. A tax id that differs outweighs the name."""
    theirs = _whole_tax_id(vendor)
    if tax_id and theirs:
        return (tax_id.endswith(theirs) or theirs.endswith(tax_id)) and name_key(name) == name_key(vendor.name)
    return plain_name(name) == plain_name(vendor.name)


def _whole_tax_id(vendor: Vendor) -> str | None:
    return None if re.search(r"(?i)xx|\*", vendor.tax_id) else tax_key(vendor.tax_id)


class VendorIndex:
    def __init__(self, vendors: Iterable[Vendor]) -> None:
        self.by_id: dict[str, Vendor] = {}
        self.by_key: dict[str, Vendor] = {}
        self._by_name: dict[str, list[Vendor]] = defaultdict(list)
        self._by_tax_id: dict[str | None, list[Vendor]] = defaultdict(list)
        self._by_digits: dict[str, list[str]] = defaultdict(list)  # Depot 1 is no slip for Depot 2.
        for vendor in vendors:
            self.add(vendor)

    def add(self, vendor: Vendor) -> None:
        self.by_id[vendor.id] = self.by_key[vendor.key] = vendor
        if not vendor.merged_into:
            key = name_key(vendor.name)
            self._by_name[key].append(vendor)
            self._by_tax_id[_whole_tax_id(vendor)].append(vendor)
            self._by_digits[_digits(key)].append(key)

    def successor(self, vendor: Vendor | None) -> Vendor | None:
        """Follows merges to the vendor that is left."""
        seen = set()
        while vendor and vendor.merged_into:
            if vendor.id in seen:
                return None
            seen.add(vendor.id)
            vendor = self.by_id.get(vendor.merged_into)
        return vendor

    def namesakes(self, name: str, tax_id: str | None) -> list[Vendor]:
        """Lists those with the name, in any spelling or legal form, or with the tax id."""
        found = [*self._by_name.get(name_key(name), ()), *(self._by_tax_id.get(tax_id, ()) if tax_id else ())]
        return list({vendor.id: vendor for vendor in found}.values())

    def alike(self, name: str) -> list[Vendor]:
        """Lists those whose name is a slip away, or starts as this one does."""
        from rapidfuzz import fuzz, process

        key = name_key(name)
        keys = self._by_digits.get(_digits(key), [])
        close = [each for each, _, _ in process.extract(key, keys, scorer=fuzz.ratio, score_cutoff=ALIKE, limit=None)]
        longer = [each for each in keys if each.startswith(key)] if len(key) >= SHORTEST_START else []
        shorter = [key[:end] for end in range(SHORTEST_START, len(key)) if _digits(key[:end]) == _digits(key)]
        return [vendor for each in dict.fromkeys([*close, *longer, *shorter]) for vendor in self._by_name.get(each, ())]


def resembles(name: str, tax_id: str | None, vendor: Vendor) -> bool:
    index = VendorIndex([vendor])
    return bool(index.namesakes(name, tax_id) or index.alike(name))


def _digits(key: str) -> str:
    return re.sub(r"\D", "", key)
