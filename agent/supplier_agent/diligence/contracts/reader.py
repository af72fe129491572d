"""The terms of a contract, each with its quote and page."""

from collections.abc import Iterator, Mapping, Sequence

from supplier_agent.diligence.contracts.candidates import LABELLED, NEAR, PLAIN, Candidate
from supplier_agent.diligence.contracts.choice import choose
from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.contracts.law import law_candidates
from supplier_agent.diligence.contracts.liability import liability_candidates
from supplier_agent.diligence.contracts.notice import notice_candidates
from supplier_agent.diligence.contracts.order_form import order_form_terms
from supplier_agent.diligence.contracts.renewal import renewal_candidates, renewals
from supplier_agent.diligence.contracts.service import location_candidates, uptime_candidates
from supplier_agent.diligence.contracts.term import term_candidates
from supplier_agent.diligence.contracts.value import contract_values, names_other_dollars
from supplier_agent.domain.form.term import ENDS, term_by_dates
from supplier_agent.domain.rules.findings import Term


def contract_terms(pages: Sequence[str]) -> dict[str, Term]:
    """Reads the terms whose value is settled."""
    return choose(contract_candidates(Contract(pages)))[0]


def contract_candidates(contract: Contract) -> list[Candidate]:
    """Gathers all that the contract may say of each term. Pages count from 1."""
    sign_is_us = not any(names_other_dollars(clause.text) for clause in contract.clauses)

    form = list(_scored(order_form_terms(contract, sign_is_us=sign_is_us), LABELLED))
    labelled = choose(form)[0]
    found = [*form, *_period_candidates(contract, labelled)]

    found += _scored(contract_values(contract, sign_is_us=sign_is_us))

    for generator in (law_candidates, liability_candidates, uptime_candidates, location_candidates):
        found += generator(contract)
    return found


def _scored(terms: Mapping[str, Term | None], score: int = PLAIN) -> Iterator[Candidate]:
    return (Candidate(name, term, score) for name, term in terms.items() if term)


def _period_candidates(contract: Contract, labelled: dict[str, Term]) -> Iterator[Candidate]:
    lengths = [*term_candidates(contract), *_scored({"term_months": _term_by_dates(labelled)}, LABELLED - NEAR - 1)]
    yield from lengths
    if "auto_renews" not in labelled or labelled["auto_renews"].value:
        found = renewals(contract)
        first_term = labelled.get("term_months") or choose(lengths)[0].get("term_months")
        yield from renewal_candidates(contract, found, first_term)
        yield from notice_candidates(contract, found, has_a_term=first_term is not None)


def _term_by_dates(form: dict[str, Term]) -> Term | None:
    months = term_by_dates({name: term.value for name, term in form.items()})
    return form[ENDS].model_copy(update={"value": months}) if months else None
