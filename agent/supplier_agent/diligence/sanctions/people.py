"""Listed people as they call themselves: by first name and surname, with no middle name or patronymic."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from supplier_agent.diligence.sanctions.parties import Party
from supplier_agent.diligence.sanctions.words import parse

LIKENESS = 0.75


class EverydayNames:
    def __init__(self, lists: Mapping[str, Sequence[Party]]) -> None:
        self._people: dict[tuple[str, ...], list[tuple[str, Party, str]]] = defaultdict(list)
        for source, parties in lists.items():
            for person in (party for party in parties if party.kind == "person"):
                for text in (person.name, *person.aliases):
                    self._people[_key(_shortened(text))].append((source, person, text))

    def meant_by(self, name: str) -> list[tuple[str, Party, str]]:
        """Gives the list, the person and the listed name for each one who goes by this name."""
        key = _key(name)
        return self._people.get(key, []) if len(key) > 1 else []


def _shortened(listed: str) -> str:
    """Keeps the first given name and the whole surname. Without a comma, only three words show which is which."""
    surname, comma, given = listed.partition(",")
    if comma:
        return " ".join([*given.split()[:1], surname])
    words = listed.split()
    return f"{words[0]} {words[2]}" if len(words) == 3 else ""


def _key(name: str) -> tuple[str, ...]:
    return tuple(sorted(parse(name).words))
