"""A SOC 2 report's opinion and type, as facts and as a warning."""

from collections.abc import Iterator, Sequence

from supplier_agent.domain.form.fields import SOC2_OPINION, SOC2_TYPE, Field
from supplier_agent.domain.rules.assessment import Fact, Flag
from supplier_agent.domain.rules.findings import Reading, Term
from supplier_agent.text.values import Value

OPINIONS = {
    "qualified": "has a qualified opinion: the auditor found that some controls fell short",
    "adverse": "has an adverse opinion: the auditor found that the controls failed",
    "disclaimer": "has a disclaimer of opinion: the auditor could not judge the controls",
    "unread": "has no opinion that I could read, so look for it in the auditor's letter",
}


def opinion_of(report: Reading) -> str:
    stated = str(report.terms["opinion"].value).casefold() if "opinion" in report.terms else ""
    return stated if stated in ("unqualified", *OPINIONS) else "unread"


def opinion_flags(papers: Sequence[Reading]) -> Iterator[Flag]:
    for report in (paper for paper in papers if paper.kind == "soc2_report"):
        if words := OPINIONS.get(opinion_of(report)):
            yield Flag(kind="opinion", text=f"The SOC 2 report {report.name} {words}.")


def report_facts(readings: Sequence[Reading], fields: Sequence[Field]) -> Iterator[Fact]:
    """Gives each report's facts, unless the pack has a field of its own by that name."""
    for report in (reading for reading in readings if reading.kind == "soc2_report"):
        if SOC2_OPINION in fields:
            yield _fact(SOC2_OPINION, opinion_of(report), report, report.terms.get("opinion"))
        if SOC2_TYPE in fields and (term := report.terms.get("report_type")):
            yield _fact(SOC2_TYPE, str(term.value), report, term)


def _fact(field: Field, value: Value, report: Reading, term: Term | None) -> Fact:
    return Fact(
        name=field.name,
        value=value,
        label=field.label,
        shown=field.show(value),
        source="scan" if term and not term.checked else "document",
        quote=term.quote if term else "",
        place=f"{report.name}, page {term.page}" if term and term.page else report.name,
    )
