"""The terms of a contract, each with its quote and page."""

from collections.abc import Sequence

from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.contracts.law import governing_law
from supplier_agent.diligence.contracts.liability import liability_terms
from supplier_agent.diligence.contracts.notice import notice_period
from supplier_agent.diligence.contracts.order_form import order_form_terms
from supplier_agent.diligence.contracts.renewal import Kind, renewal_length, renewals
from supplier_agent.diligence.contracts.service import data_location, uptime
from supplier_agent.diligence.contracts.term import first_term
from supplier_agent.diligence.contracts.value import contract_values, names_other_dollars
from supplier_agent.domain.form.term import ENDS, term_by_dates
from supplier_agent.domain.rules.findings import Term


def contract_terms(pages: Sequence[str]) -> dict[str, Term]:
    """Reads every term that can be found. Pages count from 1. An order form overrides the standard terms behind it."""
    contract = Contract(pages)
    sign_is_us = not any(names_other_dollars(clause.text) for clause in contract.clauses)
    form = order_form_terms(contract, sign_is_us=sign_is_us)
    term = form.get("term_months") or _term_by_dates(form) or first_term(contract)
    found = {
        "term_months": term,
        "governing_law": governing_law(contract),
        "uptime_percent": uptime(contract),
        "data_location": data_location(contract),
        **contract_values(contract, sign_is_us=sign_is_us),
    }
    if "auto_renews" not in form or form["auto_renews"].value:
        found |= _renewal_terms(contract, term)
    if "liability_capped" not in form:
        found |= liability_terms(contract, sign_is_us=sign_is_us)
    return {key: each for key, each in found.items() if each} | form


def _term_by_dates(form: dict[str, Term]) -> Term | None:
    months = term_by_dates({name: term.value for name, term in form.items()})
    return form[ENDS].model_copy(update={"value": months}) if months else None


def _renewal_terms(contract: Contract, term: Term | None) -> dict[str, Term | None]:
    found = renewals(contract)
    if not found:
        return {}
    first = found[0]
    return {
        "auto_renews": None if first.kind is Kind.OPEN_ENDED else first.clause.term(first.automatic, first.at),
        "renewal_term_months": renewal_length(contract, found, term),
        "renewal_notice_days": notice_period(contract, found),
    }
