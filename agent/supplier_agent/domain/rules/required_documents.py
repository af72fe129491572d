"""Whether the attached documents meet a rule that requires one."""

import re
from collections.abc import Sequence
from decimal import Decimal

from supplier_agent.domain.rules.findings import DocumentKind, Reading
from supplier_agent.text.company_names import name_key
from supplier_agent.text.money import show_amount
from supplier_agent.text.values import shorten

ATTACHMENTS = "attachments"  # What such a rule asks for, in place of a field.
KINDS: dict[DocumentKind, str] = {
    "contract": "contract",
    "insurance_certificate": "insurance certificate",
    "tax_registration": "tax registration",
    "soc2_report": "SOC 2 report",
    "dpa": "data processing agreement",
    "other": "document of no known kind",
}
_EXPIRING = ("insurance_certificate", "soc2_report")
_TRADING_AS = re.compile(r"\b(?:d/?b/?a|t/a|trading as|doing business as)\b", re.IGNORECASE)


def question_for(kind: DocumentKind, coverage: Decimal, papers: Sequence[Reading], supplier: str, today: str) -> str:
    """Return what to ask the requester, or "" if one of the documents will do."""
    faults = [_fault(paper, coverage, supplier, today) for paper in papers if paper.kind == kind]
    if not all(faults):
        return ""
    wanted = f"{supplier}'s {KINDS[kind]}" + (f", covering at least {show_amount(coverage)}" if coverage else "")
    return f"{faults[-1]} Can you attach a valid copy of {wanted}?" if faults else f"Can you attach {wanted}?"


def _fault(paper: Reading, coverage: Decimal, supplier: str, today: str) -> str:
    found = {name: term.value for name, term in paper.terms.items()}
    it = f"The {KINDS[paper.kind]} {paper.name}"
    if paper.kind == "contract":
        return ""
    if "company" not in found:
        return f"{it} names no company that I could find; it must name {supplier}."
    if name_key(supplier) not in map(
        name_key, (part.strip(" ,()") for part in _TRADING_AS.split(str(found["company"])))
    ):
        return f"{it} names {shorten(str(found['company']), 80)}, not {supplier}."
    if "expires" not in found and paper.kind in _EXPIRING:
        return f"{it} shows no expiry date that I could read."
    if str(found.get("expires", today)) < today:
        return f"{it} expired on {found['expires']}."
    if (covered := Decimal(str(found.get("coverage_usd", 0)))) < coverage:
        shows = f"covers {show_amount(covered)}" if covered else "shows no coverage in US dollars"
        return f"{it} {shows}, and policy asks for {show_amount(coverage)}."
    return ""
