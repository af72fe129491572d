"""Add to a reading what its terms do not account for."""

from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.net.sentences import stray_sentences
from supplier_agent.diligence.net.sums import is_a_fee, stray_sums
from supplier_agent.domain.rules.findings import Mention, Reading, Term, Unsettled
from supplier_agent.domain.rules.unexplained import FEE, PRICES

MAX_SENTENCES = 3  # For each term. One is enough to bring in a person.


def with_unexplained(reading: Reading, contract: Contract, *, numbered: bool) -> Reading:
    """Makes a term that was only mentioned "not understood". All else that was caught is listed as unexplained."""
    is_certificate = reading.kind not in ("contract", "dpa", "other")
    by_term: dict[str, list[Mention]] = {}
    for mention in stray_sentences(contract, reading.values(), is_certificate=is_certificate):
        by_term.setdefault(mention.about, []).append(mention)
    sums = stray_sums(contract, reading.terms, is_certificate=is_certificate)
    known = reading.terms.keys() | reading.unsettled.keys()
    if reading.kind == "contract" and known.isdisjoint(PRICES) and (fees := list(filter(is_a_fee, sums))):
        by_term[FEE] = fees
    unsettled, unexplained = dict(reading.unsettled), sums
    for name, mentions in by_term.items():
        if name in known:
            unexplained += mentions[:MAX_SENTENCES]
            continue
        quotes = [Term(value="", quote=each.quote, page=each.page if numbered else None) for each in mentions]
        unsettled[name] = Unsettled(why="not_understood", mentions=tuple(quotes[:MAX_SENTENCES]))
    if not numbered:
        unexplained = [each.model_copy(update={"page": None}) for each in unexplained]
    return reading.model_copy(update={"unsettled": unsettled, "unexplained": tuple(unexplained)})
