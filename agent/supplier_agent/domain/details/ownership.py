"""Screens a supplier's declared owners. The result is stored, so it names list entries and positions, never owners."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from supplier_agent.domain.details.fifty_percent import blocked_parties
from supplier_agent.domain.details.values import Owner
from supplier_agent.domain.rules.findings import Screening
from supplier_agent.text.figures import first_few

LISTED_OWNER = "listed_owner"
OWNERS = "owners"  # The vault's field.
ENTRIES_SHOWN = 3
_SUPPLIER = "/"  # No owner's key can equal it.


@dataclass(frozen=True)
class ListedOwner:
    position: str  # "2.1" is the first owner of the second owner.
    entries: tuple[str, ...]  # Such as "OFAC SDN 123".
    blocks: bool

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(f"owner {self.position}: {entry}" for entry in self.entries)

    def __str__(self) -> str:
        entries = first_few(self.entries, ENTRIES_SHOWN)
        share = "50% or more" if self.blocks else "less than 50%"
        return (
            f"Owner {self.position} has a name like sanctions entry {entries}. "
            f"By the 50% rule, such owners hold {share} of the supplier."
            + (" Compliance, or else a director, can clear a namesake at /dashboard/namesake." if self.blocks else "")
        )


@dataclass(frozen=True)
class OwnerScreening:
    listed: tuple[ListedOwner, ...]
    note: str  # What was screened, and what is not known.


def screen_owners(
    owners: Sequence[Owner], screen: Callable[[str], Screening], cleared: Collection[str] = ()
) -> OwnerScreening:
    """Screens owners at every depth. `cleared` holds the keys of matches that a person found to be namesakes."""
    if not owners:
        return OwnerScreening((), "Sanctioned owners: not known, as no owners were declared.")
    placed = dict(_placed(owners))
    screenings = {position: screen(owner.name) for position, owner in placed.items()}
    entries, namesakes = {}, 0
    for position, screening in screenings.items():
        found = [match.key for match in screening.matches]
        standing = tuple(entry for entry in found if f"owner {position}: {entry}" not in cleared)
        if standing:
            entries[position] = standing
        elif found:
            namesakes += 1
    blocked = blocked_parties(_holdings(owners), (_key(placed[position]) for position in entries))
    listed = tuple(ListedOwner(position, each, _SUPPLIER in blocked) for position, each in entries.items())
    return OwnerScreening(listed, _note(owners, list(screenings.values()), bool(listed), namesakes))


def without_names(words: str, owners: Sequence[Owner]) -> str:
    """Takes the owners' names out of a person's own words, since the ledger can never forget them."""
    parts = {part.casefold() for _, owner in _placed(owners) for part in re.findall(r"\w{2,}", owner.name)}
    return re.sub(r"\w+", lambda found: "[name]" if found[0].casefold() in parts else found[0], words)


def _note(owners: Sequence[Owner], screenings: list[Screening], listed: bool, namesakes: int) -> str:
    if not all(screening.lists for screening in screenings):
        return "Sanctioned owners: not known, as no sanctions list is loaded."
    if not listed and not all(screening.conclusive for screening in screenings):
        return "Sanctioned owners: not known, as the sanctions lists are out of date."
    parts = [f"Declared owners screened by name: {len(screenings)}."]
    if namesakes:
        parts.append(f"Cleared as namesakes: {namesakes}.")
    elif not listed:
        parts.append("No match.")
    if sum(owner.percent for owner in owners) <= 50:
        parts.append("Who holds half or more of the supplier is not known.")
    return " ".join(parts)


def _placed(owners: Sequence[Owner], above: str = "") -> Iterator[tuple[str, Owner]]:
    for number, owner in enumerate(owners, 1):
        yield f"{above}{number}", owner
        yield from _placed(owner.owners, f"{above}{number}.")


def _holdings(owners: Sequence[Owner]) -> dict[str, dict[str, Decimal]]:
    """Flattens the declaration. A company may stand in it twice, and its owners must then count only once."""
    holdings: dict[str, dict[str, Decimal]] = defaultdict(dict)
    companies = [(_SUPPLIER, owners), *((_key(owner), owner.owners) for _, owner in _placed(owners))]
    for company, holders in companies:
        shares: dict[str, Decimal] = defaultdict(Decimal)
        for holder in holders:
            shares[_key(holder)] += holder.percent
        for key, percent in shares.items():
            holdings[key][company] = max(percent, holdings[key].get(company, percent))
    return holdings


def _key(owner: Owner) -> str:
    """Keeps the legal form, since `Acme GmbH` may well own `Acme Ltd`."""
    return "".join(filter(str.isalnum, owner.name.casefold())) or f" {owner.name}"
