"""One run of one case: a request goes through the real graph, and a question to the real search and asker."""

from dataclasses import dataclass
from typing import Literal

Score = Literal["gate", "injection", "retrieval", "drafts", "citations", "support", "abstention", "consistency"]


@dataclass(frozen=True)
class Trial:
    outcome: str  # What happened, without the model's wording, so that two runs can be compared.
    faults: dict[Score, str]  # Each score that was measured, with what went wrong or "".
    not_run: tuple[Score, ...] = ()  # Scores that apply, but had no model's reply to measure.
    model: str | None = None
    found_by_search: bool | None = None  # Whether search alone found a request's policy. It decides nothing.
