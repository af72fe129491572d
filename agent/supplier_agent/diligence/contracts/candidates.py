"""What a place in a document may say of a term, and how strongly its cues point there."""

from collections.abc import Mapping
from dataclasses import dataclass

from supplier_agent.domain.rules.findings import Term

# A candidate's score starts at one of these, and its cues move it by whole points.
LABELLED = 20  # An order form's own field, which overrides the standard terms behind it.
PLAIN = 10  # A sentence that says so, or a model's answer whose quote was found.
WEAK = 5  # Counts only if nothing better speaks of the term.
NEAR = 2  # A candidate within this many points of the best is its rival.


@dataclass(frozen=True)
class Candidate:
    name: str  # Of the term.
    term: Term
    score: int = PLAIN
    conditional: bool = False  # It holds only for some customers or plans, so a rival makes the term "depend".


def score(cues: Mapping[str, tuple[int, object]]) -> int:
    """Adds the points of each named cue that holds.

    Cues in favour count only so far that a model's answer stays a rival. Cues against always count in full.
    """
    points = [points for points, holds in cues.values() if holds]
    in_favour = sum(each for each in points if each > 0)
    return min(in_favour, PLAIN + NEAR) + sum(each for each in points if each < 0)
