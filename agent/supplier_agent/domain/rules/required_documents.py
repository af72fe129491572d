"""Whether the attached documents meet a rule that requires one."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from supplier_agent.domain.form.currency import USD, Exchange
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.audit_reports import OPINIONS, opinion_of
from supplier_agent.domain.rules.findings import Reading
from supplier_agent.domain.rules.own_documents import kind_in_words, own_question
from supplier_agent.text.company_names import name_key, trading_names
from supplier_agent.text.money import show_amount, show_amounts
from supplier_agent.text.values import shorten

ATTACHMENTS = "attachments"  # What such a rule asks for, in place of a field.
KINDS: dict[str, str] = {
    "contract": "contract",
    "insurance_certificate": "insurance certificate",
    "tax_registration": "tax registration",
    "soc2_report": "SOC 2 report",
    "iso27001_certificate": "ISO 27001 certificate",
    "dpa": "data processing agreement",
    "other": "document of no known kind",
}
_EXPIRING = ("insurance_certificate", "soc2_report", "iso27001_certificate")


def document_in_words(kind: str, count: int) -> str:
    return f"the supplier's {KINDS[kind]}" if kind in KINDS else kind_in_words(kind, count)


def question_for(kind: str, count: int, least: Mapping[str, Decimal], supplier: str, context: Context) -> str:
    """Return what to ask the requester, or "" if the documents will do. `least` is the cover, by currency."""
    if kind not in KINDS:
        return own_question(kind, count, context.papers)
    faults = [_fault(paper, least, supplier, context) for paper in context.papers if paper.kind == kind]
    if not all(faults):
        return ""
    wanted = f"{supplier}'s {KINDS[kind]}" + (f", covering at least {show_amounts(least)}" if least else "")
    return f"{faults[-1]} Can you attach a valid copy of {wanted}?" if faults else f"Can you attach {wanted}?"


def currencies_of_cover(context: Context) -> set[str]:
    """Names the currencies whose rates must be stored with the assessment, so that cover can be judged again."""
    certificates = (paper for paper in context.papers if paper.kind == "insurance_certificate")
    return {currency for paper in certificates for _, currency in _covers(paper)}


def _fault(paper: Reading, least: Mapping[str, Decimal], supplier: str, context: Context) -> str:
    found = {name: term.value for name, term in paper.terms.items()}
    it = f"The {KINDS[paper.kind]} {paper.name}"
    if paper.kind == "contract":
        return ""
    if paper.kind == "soc2_report" and opinion_of(paper) in ("adverse", "disclaimer"):
        return f"{it} {OPINIONS[opinion_of(paper)]}."
    if "company" in paper.unsettled:
        names = " and ".join(shorten(str(term.value), 60) for term in paper.unsettled["company"].mentions[:2])
        return f"{it} names {names}, and I could not tell whose it is."
    if "company" not in found:
        return f"{it} names no company that I could find; it must name {supplier}."
    named = [name_key(part.strip(" ,()")) for part in trading_names(str(found["company"]))]
    if name_key(supplier) not in named:
        return f"{it} names {shorten(str(found['company']), 80)}, not {supplier}."
    if "expires" not in found and paper.kind in _EXPIRING:
        return f"{it} shows no expiry date that I could read."
    if str(found.get("expires", context.today)) < context.today:
        return f"{it} expired on {found['expires']}."
    exchange = Exchange(context.currency, context.rates)
    shortfalls = (_shortfall(paper, amount, currency, exchange) for currency, amount in least.items())
    return next((f"{it} {words}." for words in shortfalls if words), "")


def _covers(paper: Reading) -> Iterator[tuple[Decimal, str]]:
    if "coverage" in paper.terms and "currency" in paper.terms:
        yield Decimal(str(paper.terms["coverage"].value)), str(paper.terms["currency"].value)
    if "coverage_usd" in paper.terms:
        yield Decimal(str(paper.terms["coverage_usd"].value)), USD


def _shortfall(paper: Reading, least: Decimal, wanted_in: str, exchange: Exchange) -> str:
    asked, covers = f"policy asks for {show_amount(least, wanted_in)}", list(_covers(paper))
    for amount, currency in covers:
        shown, worth = show_amount(amount, currency), exchange.convert(amount, currency, wanted_in)
        if worth is None:
            return f"covers {shown}, and {asked}. There is no rate from {currency} to {wanted_in}; an admin can add one"
        if worth < least:
            converted = "" if currency == wanted_in else f", which is {show_amount(worth, wanted_in)}"
            return f"covers {shown}{converted}, and {asked}"
    return "" if covers else f"shows no limit for each claim that I could read with its currency, and {asked}"
