"""What every reader of prose returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    """One policy, or the text under one heading, before it is cut into passages."""

    id: str
    title: str
    text: str
    place: str  # Where an admin finds it in its file.
