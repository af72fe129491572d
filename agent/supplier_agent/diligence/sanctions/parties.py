"""What a list holds, in one shape for every publisher."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

OFAC_SDN, OFAC_NON_SDN, UN, US_CSL, EU, UK = "OFAC SDN", "OFAC non-SDN", "UN", "US CSL", "EU", "UK"
Kind = Literal["entity", "person", "craft"]


class Party(NamedTuple):
    list_id: str
    kind: Kind
    name: str
    programs: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    weak_aliases: tuple[str, ...] = ()  # The publisher calls them too broad to identify anyone.
    remarks: str = ""  # OFAC's, kept only where the comments file continues them.
    identifiers: tuple[str, ...] = ()  # Its BICs, and its tax and register numbers.


@dataclass
class ListFile:
    source: str
    parties: list[Party]
    list_date: str = ""  # Empty: the file states none.
    may_be_cut: bool = False  # The publisher's end mark is missing.


@dataclass
class SideFile:
    """An OFAC file that adds to entries by their id. It does not say which of the two lists it belongs to."""

    part: Literal["aliases", "comments", "addresses"]
    texts: dict[str, list[str]] = field(default_factory=dict)
    may_be_cut: bool = False


class Unreadable(Exception):
    """Completes the sentence "The file …"."""


def distinct(*texts: str | None) -> tuple[str, ...]:
    tidied = (" ".join(text.split()) for text in texts if text)
    return tuple(dict.fromkeys(filter(None, tidied)))
