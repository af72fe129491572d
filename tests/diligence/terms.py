"""What the local reader makes of a contract's pages."""

from supplier_agent.diligence.contracts.choice import choose
from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.contracts.reader import contract_candidates


def contract_terms(pages):
    """Reads the terms whose value is settled."""
    return choose(contract_candidates(Contract(pages)))[0]
