"""Validate rules.toml piece by piece, so that one faulty entry does not hide the faults of the others."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.policy.check.lines import Place


class Salvage(NamedTuple):
    book: Rulebook | None  # What is valid.
    positions: list[int]  # Where each of its rules stands in the file.
    faults: list[tuple[Place, str]]


def salvage(data: Mapping[str, Any]) -> Salvage:
    """Keep what is valid. A faulty key is left out, and its entry too if that cannot do without it."""
    removed: set[Place] = set()
    faults: list[tuple[Place, str]] = []
    while True:
        rest, positions = _without(data, removed)
        try:
            return Salvage(Rulebook.model_validate(rest), positions.get("rule", []), faults)
        except ValidationError as error:
            earlier = frozenset(removed)
            with_faulty_entry = {fault["loc"][0] for fault in error.errors() if fault["loc"][1:]}
            for fault in error.errors():
                place = _place(fault["loc"], positions)
                if len(place) == 1 and place[0] in with_faulty_entry:
                    continue  # A list is short only because one of its entries is faulty.
                if not any(gone[: len(place)] == place for gone in earlier):
                    faults.append((place, _message(place, fault["type"], fault["msg"])))
                removed.add(place[:2] if place in earlier else place)
            if removed == earlier:
                return Salvage(None, [], faults)


def _without(data: Mapping[str, Any], removed: set[Place]) -> tuple[dict[str, Any], dict[str, list[int]]]:
    rest = {key: value for key, value in data.items() if (key,) not in removed}
    positions = {}
    for table, entries in rest.items():
        if isinstance(entries, list):
            positions[table] = [n for n in range(len(entries)) if (table, n) not in removed]
            rest[table] = [
                {key: value for key, value in entries[n].items() if (table, n, key) not in removed}
                if isinstance(entries[n], dict)
                else entries[n]
                for n in positions[table]
            ]
    return rest, positions


def _place(location: Place, positions: Mapping[str, list[int]]) -> Place:
    match location:
        case (str(table), int(number), *keys) if table in positions:
            return (table, positions[table][number], *keys[:1])
    return location[:1]


def _message(place: Place, kind: str, cause: str) -> str:
    key = next((part for part in reversed(place) if isinstance(part, str)), "")
    if kind == "missing":
        return f"`{key}` is missing. Add it; docs/rules.md has an example."
    if kind == "extra_forbidden":
        return f"`{key}` is not a known key. Check its spelling against docs/rules.md."
    cause = cause.removeprefix("Value error, ").rstrip(".")
    if kind == "tuple_type":
        cause = f"Write each entry under [[{key}]]" if len(place) == 1 else "This must be a list in square brackets"
    return f"`{key}`: {cause}." if key else f"{cause}."
