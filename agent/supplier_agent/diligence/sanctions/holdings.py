"""What is kept of each list, and how new files change it. No I/O."""

import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from supplier_agent.diligence.sanctions.identifiers import identifiers_in
from supplier_agent.diligence.sanctions.parties import OFAC_NON_SDN, OFAC_SDN, ListFile, Party, SideFile, distinct
from supplier_agent.diligence.sanctions.read_csv import aliases_in, whole_remarks
from supplier_agent.text.errors import InputError

OFAC = (OFAC_NON_SDN, OFAC_SDN)
UNCLAIMED = "OFAC aliases and comments"  # Those that arrived before their list.
MAX_SHRINK = 0.1
Texts = dict[str, list[str]]


@dataclass(frozen=True)
class Holding:
    parties: list[Party] = field(default_factory=list)
    aliases: Texts = field(default_factory=dict)
    comments: Texts = field(default_factory=dict)
    stated_date: str = ""
    has_identifiers: bool = False  # An earlier release kept only the names.

    def whole(self) -> list[Party]:
        """Returns each party with the names and numbers that the side files add."""
        return [self._whole(party) for party in self.parties]

    def _whole(self, party: Party) -> Party:
        remarks = party.remarks + "".join(self.comments.get(party.list_id, ()))
        return party._replace(
            aliases=distinct(*party.aliases, *self.aliases.get(party.list_id, ())),
            weak_aliases=distinct(*party.weak_aliases, *aliases_in(remarks)),
            remarks="",
            identifiers=distinct(*party.identifiers, *identifiers_in(whole_remarks(remarks))),
        )

    def pack(self) -> bytes:
        return zlib.compress(json.dumps(vars(self)).encode())

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        kept = json.loads(zlib.decompress(data))
        kept["parties"] = [Party(*map(_as_stored, row)) for row in kept["parties"]]
        return cls(**kept)


def _as_stored(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def take_in(held: Mapping[str, Holding], files: Mapping[str, ListFile | SideFile], force: bool) -> dict[str, Holding]:
    """Returns the holdings that the files touch, as they would be afterwards."""
    new: dict[str, Holding] = {}
    mains = {name: file for name, file in files.items() if isinstance(file, ListFile)}
    for source in sorted({file.source for file in mains.values()}):
        own = {name: file for name, file in mains.items() if file.source == source}
        old = held.get(source, Holding())
        parties = _merged(party for file in own.values() for party in file.parties)
        stated_date = max(file.list_date for file in own.values())
        new[source] = replace(old, parties=parties, stated_date=stated_date, has_identifiers=True)
        if not force:
            cut = any(file.may_be_cut for file in own.values())
            _refuse_shrink(", ".join(own), f"{source} entries", len(old.parties), len(parties), cut)
            _refuse_older(", ".join(own), old, new[source])
    _claim(held, new)
    for name, file in files.items():
        if isinstance(file, SideFile) and file.texts:
            now = {**held, **new}
            source = _owner(file, now)
            old = now.get(source, Holding())
            if file.part == "comments":  # Never dropped: one counts only while its entry's remarks run on into it.
                new[source] = replace(old, comments=old.comments | file.texts)
            elif source == UNCLAIMED:
                new[source] = replace(old, aliases=old.aliases | file.texts)
            else:
                if not force:
                    before = held.get(source, Holding()).aliases
                    _refuse_shrink(name, f"{source} aliases", _count(before), _count(file.texts), file.may_be_cut)
                new[source] = replace(old, aliases=file.texts)
    return new


def _merged(parties: Iterable[Party]) -> list[Party]:
    """Makes one party for each id, with every name and programme that its rows give."""
    merged: dict[str, Party] = {}
    for party in parties:
        if (first := merged.setdefault(party.list_id, party)) != party:
            merged[party.list_id] = first._replace(
                programs=distinct(*first.programs, *party.programs),
                aliases=distinct(first.name, *first.aliases, party.name, *party.aliases)[1:],
                weak_aliases=distinct(*first.weak_aliases, *party.weak_aliases),
                identifiers=distinct(*first.identifiers, *party.identifiers),
            )
    return list(merged.values())


def _ids(holding: Holding) -> set[str]:
    return {party.list_id for party in holding.parties}


def _owner(file: SideFile, held: Mapping[str, Holding]) -> str:
    """Names the list that holds most of the file's ids. A few ids are on both lists."""
    shared = {source: len(file.texts.keys() & _ids(held[source])) for source in OFAC if source in held}
    best = max(shared, key=shared.__getitem__, default=UNCLAIMED)
    enough = 0 if len(shared) == len(OFAC) else len(file.texts) / 2
    return best if shared.get(best, 0) > enough else UNCLAIMED


def _claim(held: Mapping[str, Holding], new: dict[str, Holding]) -> None:
    """Give a list what arrived before it. An id that is on both lists keeps waiting for the other."""
    if (waiting := held.get(UNCLAIMED)) is None or not new.keys() & set(OFAC):
        return
    for source in new.keys() & set(OFAC):
        holding, ids = new[source], _ids(new[source])
        aliases, comments = (
            {k: v for k, v in each.items() if k in ids} for each in (waiting.aliases, waiting.comments)
        )
        new[source] = replace(holding, aliases=aliases | holding.aliases, comments=comments | holding.comments)
    if {*held, *new}.issuperset(OFAC):
        new[UNCLAIMED] = Holding()


def _count(texts: Texts) -> int:
    return sum(map(len, texts.values()))


def _refuse_shrink(name: str, what: str, before: int, after: int, may_be_cut: bool) -> None:
    if after < before * (1 if may_be_cut else 1 - MAX_SHRINK):
        raise InputError(
            f"{name} has {after:,} {what} where {before:,} are stored, so it may be cut short. "
            "Download it again, or add --force if the list really shrank."
        )


def _refuse_older(name: str, old: Holding, new: Holding) -> None:
    if new.stated_date and new.stated_date < old.stated_date:
        raise InputError(
            f"{name} is dated {new.stated_date}, and the stored list {old.stated_date}. "
            "Download it again, or add --force to go back to the older list."
        )
