"""A piece of policy prose that can be searched, fetched by id and quoted."""

from dataclasses import dataclass

MAX_PASSAGE_CHARS = 1500


@dataclass(frozen=True)
class Passage:
    policy_id: str
    title: str
    text: str
    file: str  # Relative to the pack, with forward slashes.
