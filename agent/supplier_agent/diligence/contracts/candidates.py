"""What a place in a document may say of a term, and how strongly its cues point there."""

from dataclasses import dataclass

from supplier_agent.domain.rules.findings import Term

# A candidate's score starts at one of these, and its cues move it by whole points.
LABELLED = 20  # An order form's own field, which overrides the standard terms behind it.
PLAIN = 10  # A sentence that says so, or a model's answer whose quote was found.
WEAK = 5  # Counts only if nothing better speaks of the term.


@dataclass(frozen=True)
class Candidate:
    name: str  # Of the term.
    term: Term
    score: int = PLAIN
    conditional: bool = False  # It holds only for some customers or plans, so a rival makes the term "depend".
