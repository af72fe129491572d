"""The terms of a contract, each with its quote and page."""

from supplier_agent.diligence.contracts.candidates import Candidate
from supplier_agent.diligence.contracts.choice import choose
from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.contracts.law import law_candidates
from supplier_agent.diligence.contracts.liability import liability_candidates
from supplier_agent.diligence.contracts.notice import notice_candidates
from supplier_agent.diligence.contracts.renewal import renewal_candidates, renewals
from supplier_agent.diligence.contracts.service import location_candidates, uptime_candidates
from supplier_agent.diligence.quotes.order import order_in


def contract_candidates(contract: Contract) -> list[Candidate]:
    """Gathers all that the contract may say of each term. Pages count from 1."""
    found = list(order_in(contract).candidates)
    ordered = choose(found)[0]
    if "auto_renews" not in ordered or ordered["auto_renews"].value:
        mentions, first_term = renewals(contract), ordered.get("term_months")
        found += renewal_candidates(contract, mentions, first_term)
        found += notice_candidates(contract, mentions, has_a_term=first_term is not None)
    for generator in (law_candidates, liability_candidates, uptime_candidates, location_candidates):
        found += generator(contract)
    return found
