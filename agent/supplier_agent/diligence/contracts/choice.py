"""Choose each term's value among its candidates. Their order in the document decides nothing but the quote."""

from collections import defaultdict
from collections.abc import Iterable

from supplier_agent.diligence.contracts.candidates import NEAR, Candidate
from supplier_agent.diligence.documents.terms import MEANINGS
from supplier_agent.domain.rules.findings import Term, Unsettled

_MOST_SHOWN = 6


def choose(candidates: Iterable[Candidate]) -> tuple[dict[str, Term], dict[str, Unsettled]]:
    """Takes the best score for each term, and among rivals the value that asks for more review.

    The term "depends" where no value is the more cautious one, or where a rival is conditional.
    """
    by_name: defaultdict[str, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_name[candidate.name].append(candidate)
    terms, unsettled = {}, {}
    for name, found in by_name.items():
        best = max(candidate.score for candidate in found)
        rivals = [candidate for candidate in found if candidate.score >= best - NEAR]
        values = _distinct(rivals)
        cautious = MEANINGS[name].cautious if name in MEANINGS else ""
        if len(values) == 1:
            terms[name] = values[0]
        elif cautious and not any(rival.conditional for rival in rivals):
            terms[name] = (max if cautious == "higher" else min)(values, key=lambda term: term.value)
        else:
            unsettled[name] = Unsettled(why="depends", mentions=tuple(values[:_MOST_SHOWN]))
    return terms, unsettled


def _distinct(rivals: list[Candidate]) -> list[Term]:
    """Keeps the best-scored term of each value."""
    terms: dict[object, Term] = {}
    for rival in sorted(rivals, key=lambda rival: -rival.score):
        value = rival.term.value
        terms.setdefault(value.casefold() if isinstance(value, str) else value, rival.term)
    return list(terms.values())
