"""All candidates for the terms of a certificate, a report or a DPA's cover."""

from collections.abc import Iterator

from supplier_agent.diligence.contracts.candidates import Candidate
from supplier_agent.diligence.documents.audit_report import report_candidates
from supplier_agent.diligence.documents.companies import company_candidates
from supplier_agent.diligence.documents.coverage import coverage_candidates
from supplier_agent.diligence.documents.expiry import expiry_candidates
from supplier_agent.domain.rules.findings import DocumentKind
from supplier_agent.files.pages import Pages


def certificate_candidates(kind: DocumentKind, pages: Pages, supplier_name: str) -> Iterator[Candidate]:
    if kind in ("contract", "other"):
        return
    yield from company_candidates(kind, pages, supplier_name)
    yield from expiry_candidates(kind, pages)
    if kind == "insurance_certificate":
        yield from coverage_candidates(pages)
    if kind == "soc2_report":
        yield from report_candidates(pages)
