"""What an order form, a quote or a statement of work says is bought: from whom, for how long, and at what price."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from supplier_agent.diligence.contracts.candidates import LABELLED, NEAR, Candidate
from supplier_agent.diligence.contracts.choice import choose
from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.contracts.order_form import labelled_candidates
from supplier_agent.diligence.contracts.term import term_candidates
from supplier_agent.diligence.quotes.fees import Fees, fees_in
from supplier_agent.diligence.quotes.lines import lines_of
from supplier_agent.diligence.quotes.parties import supplier_candidates
from supplier_agent.diligence.quotes.payment import payment_candidates
from supplier_agent.diligence.quotes.period import term_in
from supplier_agent.diligence.quotes.term_dates import date_candidates
from supplier_agent.domain.form.term import ENDS, TERM, term_by_dates

_SHORT = 6000  # In an order of this many characters, any one length that is worded as a term is its term.


@dataclass(frozen=True)
class Order:
    candidates: tuple[Candidate, ...]
    fees: Fees
    months: int | None  # The term over which its fees were added up.


_read: WeakKeyDictionary[Contract, Order] = WeakKeyDictionary()


def order_in(contract: Contract) -> Order:
    """Reads a contract's commercial terms, once."""
    if contract not in _read:
        _read[contract] = _order(contract)
    return _read[contract]


def _order(contract: Contract) -> Order:
    lines = lines_of(contract)
    found = list(labelled_candidates(contract))
    found += date_candidates(contract, lines, has_a_term=any(each.name == TERM for each in found))
    labelled = choose(found)[0]
    if by_dates := term_by_dates({name: term.value for name, term in labelled.items()}):
        found.append(Candidate(TERM, labelled[ENDS].model_copy(update={"value": by_dates}), LABELLED - NEAR - 1))
    found += term_candidates(contract)
    term = choose(found)[0].get(TERM)
    months = int(term.value) if term else None
    if not months and len(contract.text) < _SHORT:
        months = term_in(contract.text)
    fees = fees_in(contract, lines, months)
    found += [*fees.candidates, *payment_candidates(contract, lines)]
    found += supplier_candidates(contract, lines, is_priced=bool(fees.candidates))
    return Order(tuple(found), fees, months)
