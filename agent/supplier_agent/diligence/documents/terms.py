"""The terms that each kind of document has."""

from typing import Literal, NamedTuple

from supplier_agent.domain.rules.findings import DocumentKind


class Meaning(NamedTuple):
    form: Literal["flag", "months", "days", "dollars", "percent", "words", "date", "sum", "currency", "type", "opinion"]
    description: str
    cautious: Literal["higher", "lower", ""] = ""  # Which of two values asks for more review.


CONTRACT_TERMS = {
    "auto_renews": Meaning("flag", "The contract renews unless a party gives notice.", "higher"),
    "renewal_term_months": Meaning("months", "The length of each renewal.", "higher"),
    "renewal_notice_days": Meaning("days", "The customer's notice to stop a renewal or end an open term.", "higher"),
    "governing_law": Meaning("words", "The state or country whose law governs."),
    "liability_capped": Meaning("flag", "The supplier's liability has an upper limit."),
    "liability_cap_usd": Meaning("dollars", "That limit, if it is a fixed amount.", "lower"),
    "liability_cap_months": Meaning("months", "That limit, if it is the fees of so many months.", "lower"),
    "term_months": Meaning("months", "The length of the first term.", "higher"),
    "starts_on": Meaning("date", "The first day of the first term. Not the day of signing.", "lower"),
    "ends_on": Meaning("date", "The last day of the first term. Not the day on which a quote expires.", "lower"),
    "annual_value": Meaning("sum", "The recurring fees for a year, before tax, in any currency.", "higher"),
    "total_value": Meaning("sum", "All fees for the whole term, before tax, in any currency.", "higher"),
    "currency": Meaning("currency", "The ISO code of the document's currency."),
    "annual_value_usd": Meaning("dollars", "The fees for a year.", "higher"),
    "total_value_usd": Meaning("dollars", "The fees for the whole term.", "higher"),
    "payment_days": Meaning("days", "The time allowed for paying an invoice.", "lower"),
    "renewal_rise_percent": Meaning("percent", "The most by which the price may rise at a renewal.", "higher"),
    "uptime_percent": Meaning("percent", "The promised availability.", "lower"),
    "data_location": Meaning("words", "Where the customer's data is kept."),
}
_IDENTITY = {
    "company": Meaning(
        "words",
        "The insured, taxpayer, audited company or processor. Not a broker, insurer, auditor or certificate holder.",
    ),
    "expires": Meaning(
        "date",
        "The earliest day on which a policy or the document expires. For a SOC 2 report, its period's end.",
        "lower",
    ),
}
_REPORT = {
    "report_type": Meaning("type", "A SOC 2 report's type: 1 or 2.", "lower"),
    "opinion": Meaning("opinion", "The auditor's opinion: unqualified, qualified, adverse or disclaimer."),
}
_COVERAGE = {
    "coverage_usd": Meaning(
        "dollars", "The each-occurrence limit of general liability, or else of professional liability.", "lower"
    ),
    "coverage": Meaning("sum", "That limit in whatever currency it is stated.", "lower"),
    "currency": CONTRACT_TERMS["currency"],
}
TERMS: dict[DocumentKind, dict[str, Meaning]] = {
    "contract": CONTRACT_TERMS,
    "dpa": _IDENTITY | CONTRACT_TERMS,
    "insurance_certificate": _IDENTITY | _COVERAGE,
    "tax_registration": _IDENTITY,
    "soc2_report": _IDENTITY | _REPORT,
    "iso27001_certificate": _IDENTITY,
    "other": {},
}
MEANINGS = CONTRACT_TERMS | _IDENTITY | _COVERAGE | _REPORT
