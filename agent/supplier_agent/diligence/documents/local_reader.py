"""Read a document's terms without a model."""

from supplier_agent.diligence.contracts.reader import contract_terms
from supplier_agent.diligence.documents.companies import company
from supplier_agent.diligence.documents.coverage import coverage
from supplier_agent.diligence.documents.expiry import expires
from supplier_agent.domain.rules.findings import DocumentKind, Term
from supplier_agent.files.pages import Pages


def local_terms(kind: DocumentKind, pages: Pages, supplier_name: str) -> dict[str, Term]:
    terms: dict[str, Term | None] = {}
    if kind in ("contract", "dpa"):
        for name, term in contract_terms(pages.texts).items():
            terms[name] = term if pages.numbered else term.model_copy(update={"page": None})
    if kind not in ("contract", "other"):
        terms |= {"company": company(kind, pages, supplier_name), "expires": expires(kind, pages)}
    if kind == "insurance_certificate":
        terms["coverage_usd"] = coverage(pages)
    return {name: term for name, term in terms.items() if term}
