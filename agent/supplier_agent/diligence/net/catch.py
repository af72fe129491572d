"""Add to a reading what its terms do not account for."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from supplier_agent.diligence.contracts.clauses import Clause, Contract
from supplier_agent.diligence.net.qualifiers import qualifiers
from supplier_agent.diligence.net.sentences import stray_sentences
from supplier_agent.diligence.net.sums import is_a_fee, stray_sums
from supplier_agent.diligence.quotes.fees import Fees
from supplier_agent.diligence.quotes.order import order_in
from supplier_agent.domain.rules.findings import Mention, Reading, Term, Unsettled
from supplier_agent.domain.rules.unexplained import FEE, PRICES

_NEW_PARAGRAPH = re.compile(r"(?:\n\n(?<!:\n\n)|: (?:No|None|[$£€][\d,.]{1,15})\n)(?=\s{0,9}[A-Z][a-z ])")
_PLAINEST = re.compile(r"renew|until (?:terminat|cancel)", re.IGNORECASE)  # Such a sentence is quoted first.
_MAX_CAUGHT = 12
MAX_SENTENCES = 3  # For each term. One is enough to bring in a person.


def with_unexplained(reading: Reading, contract: Contract, *, numbered: bool) -> Reading:
    """Makes a term that was only mentioned "not understood". All else that was caught is listed as unexplained."""
    is_certificate = reading.kind not in ("contract", "dpa", "other")
    clauses = [*_paragraphs(contract), *contract.unanswered]
    binding = reading.values() if reading.kind == "contract" else []  # No rule is told how any other kind renews.
    strays = stray_sentences(clauses, binding, is_side_paper=is_certificate or reading.kind == "dpa")
    by_term: dict[str, list[Mention]] = {}
    for mention in sorted(islice(strays, _MAX_CAUGHT), key=lambda each: not _PLAINEST.search(each.quote)):
        by_term.setdefault(mention.about, []).append(mention)
    fees = order_in(contract).fees if reading.kind == "contract" else Fees()
    sums = stray_sums(clauses, reading.terms, fees, is_certificate=is_certificate)
    known = reading.terms.keys() | reading.unsettled.keys()
    if reading.kind == "contract" and known.isdisjoint(PRICES) and any(map(is_a_fee, sums)):
        by_term[FEE] = list(filter(is_a_fee, sums))
    unsettled, unexplained = dict(reading.unsettled), sums
    for name, mentions in by_term.items():
        if name in known:
            unexplained += mentions[:MAX_SENTENCES]
            continue
        quotes = [Term(value="", quote=each.quote, page=each.page if numbered else None) for each in mentions]
        unsettled[name] = Unsettled(why="not_understood", mentions=tuple(quotes[:MAX_SENTENCES]))
    if reading.kind == "contract":
        unexplained += islice(qualifiers(clauses, reading.terms), MAX_SENTENCES)
    if not numbered:
        unexplained = [each.model_copy(update={"page": None}) for each in unexplained]
    return reading.model_copy(update={"unsettled": unsettled, "unexplained": tuple(unexplained)})


def _paragraphs(contract: Contract) -> Iterator[Clause]:
    """Cuts the clauses again after blank lines and short answers, so that no line explains the next one."""
    ends = [*(clause.offset for clause in contract.clauses[1:]), len(contract.text)]
    for clause, end in zip(contract.clauses, ends, strict=False):
        cuts = [found.end() for found in _NEW_PARAGRAPH.finditer(contract.text, clause.offset + 4, end)]
        parts = [contract.clause(*span) for span in pairwise([clause.offset, *cuts, end])] if cuts else [clause]
        yield from (part for part in parts if part.text)
