"""Insurance certificates, SOC 2 reports and ISO 27001 certificates, from the file to the gate."""

import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    TextStringObject,
)

from supplier_agent.diligence.documents.reader import read_document
from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.contracts import differences
from supplier_agent.domain.rules.facts import facts_of
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import parse_rules
from tests.diligence.test_documents import answering, values
from tests.diligence.test_requests import certificate, submit
from tests.files.test_documents import pdf
from tests.shared_data import SHARED, needs_shared

HALDEN = "Halden Metrics"
ORDERS = SHARED / "contracts" / "orders"
# The form's labels, as x, y and words. Like the real form, it draws them in no order.
BLANK = [
    (428, 483, "EACH OCCURRENCE"),
    (428, 337, "EACH OCCURRENCE"),
    (428, 471, "DAMAGE TO RENTED"),
    (428, 435, "GENERAL AGGREGATE"),
    (428, 277, "E.L. DISEASE - POLICY LIMIT"),
    *((513, y, "$") for y in (483, 471, 435, 337, 277)),
    (53, 337, "UMBRELLA LIAB"),
    (40, 399, "AUTOMOBILE LIABILITY"),
    (53, 483, "COMMERCIAL GENERAL LIABILITY"),
    (335, 500, "POLICY EFF"),
    (383, 500, "POLICY EXP"),
    (378, 493, "(MM/DD/YYYY)"),
    (21, 140, "CERTIFICATE HOLDER"),
    (21, 228, "DESCRIPTION OF OPERATIONS / LOCATIONS / VEHICLES"),
    (21, 545, "COVERAGES"),
    (21, 604, "INSURED"),
    (308, 604, "INSURER B :"),
    (308, 616, "INSURER A :"),
    (21, 664, "PRODUCER"),
    (21, 740, "THIS CERTIFICATE DOES NOT CONSTITUTE A CONTRACT"),
    (170, 760, "CERTIFICATE OF LIABILITY INSURANCE"),
]
ENTRIES = {
    "Form_CompletionDate_A": (530, 752, "02/03/2026"),
    "Producer_FullName_A": (21, 654, "Harbor Brokers LLC"),
    "Insurer_FullName_B": (350, 604, "Granite Mutual Insurance Company"),
    "CertificateHolder_FullName_A": (60, 110, "Example Buyer LLC"),
    "NamedInsured_FullName_A": (70, 593, "Halden Metrics, Inc."),
    "NamedInsured_MailingAddress_LineOne_A": (70, 582, "12 Pier Road"),
    "Policy_GeneralLiability_EffectiveDate_A": (333, 447, "04/01/2026"),
    "Policy_GeneralLiability_ExpirationDate_A": (380, 447, "04/01/2027"),
    "ExcessUmbrella_Umbrella_EachOccurrenceAmount_A": (555, 337, "5,000,000"),
    "GeneralLiability_FireDamageRentedPremises_EachOccurrenceLimitAmount_A": (560, 471, "100,000"),
    "GeneralLiability_GeneralAggregate_LimitAmount_A": (555, 435, "2,000,000"),
    "GeneralLiability_EachOccurrence_LimitAmount_A": (555, 482, "1,000,000"),
    "OtherPolicy_OtherPolicyDescription_A": (40, 262, "Professional Liability"),
    "OtherPolicy_PolicyEffectiveDate_A": (333, 262, "03/01/2026"),
    "OtherPolicy_PolicyExpirationDate_A": (380, 262, "03/01/2027"),
    "OtherPolicy_CoverageCode_A": (428, 262, "Each Claim"),
    "OtherPolicy_CoverageLimitAmount_A": (555, 262, "3,000,000"),
}
INSURED = {"company": "Halden Metrics, Inc.", "expires": "2027-03-01", "currency": "USD"}


def drawn(words):
    escaped = ((x, y, text.replace("(", r"\(").replace(")", r"\)")) for x, y, text in words)
    return "\n".join(f"BT /F 7 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in escaped)


def entries_of(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def acord(how, entries):
    """Fills the form by printing on it, or in fields that have its own names or mere numbers."""
    writer, out = (
        PdfWriter(io.BytesIO(pdf(f"/Blank Do\n{drawn(entries.values() if how == 'print' else ())}"))),
        io.BytesIO(),
    )
    page, blank = writer.pages[0], DecodedStreamObject()
    blank.set_data(drawn(BLANK).encode())
    fonts = entries_of(Font=page["/Resources"]["/Font"])
    blank.update(entries_of(Subtype=NameObject("/Form"), BBox=page.mediabox, Resources=fonts))
    page["/Resources"].update(entries_of(XObject=entries_of(Blank=writer._add_object(blank))))
    if how != "print":
        fields = [
            entries_of(
                T=TextStringObject(f"{name}[0]" if how == "named" else f"Text{number}"),
                V=TextStringObject(text),
                Rect=ArrayObject(map(FloatObject, (x, y - 3, x + 40, y + 9))),
            )
            for number, (name, (x, y, text)) in enumerate(entries.items())
        ]
        page.update(entries_of(Annots=ArrayObject(fields)))
        writer.root_object.update(entries_of(AcroForm=DictionaryObject()))
    writer.write(out)
    return out.getvalue()


def read(content, supplier=HALDEN):
    return read_document("file", content.encode() if isinstance(content, str) else content, supplier, None)


def assess(rule, *readings, supplier=HALDEN):
    book = parse_rules(f'[[rule]]\npolicy = "P"\n{rule}')
    answers = {"supplier_name": supplier, "annual_spend_usd": "900"}
    context = Context(today="2026-12-31", currency=book.currency, rates=book.rates, papers=readings)
    return Gate(book).assess(facts_of(book, answers, readings=readings), context)


def requiring(kind):
    return f'when = "true"\nthen = "ask"\ndocument = "{kind}"\n'


def asked(assessment):
    return " ".join(check.message for check in assessment.fired("ask"))


@pytest.mark.parametrize("how", ["print", "named", "numbered"])
def test_an_acord_25_is_read_however_it_was_filled(how):
    reading = read(acord(how, ENTRIES))
    assert values(reading) == INSURED | {"coverage": 1_000_000, "coverage_usd": 1_000_000}
    assert asked(assess(requiring("insurance_certificate") + "min_coverage_usd = 1000000", reading)) == ""


@pytest.mark.parametrize("how", ["print", "named"])
def test_without_general_liability_the_professional_limit_counts_and_never_the_umbrella(how):
    entries = {name: entry for name, entry in ENTRIES.items() if not name.startswith("GeneralLiability_Each")}
    assert values(read(acord(how, entries))) == INSURED | {"coverage": 3_000_000, "coverage_usd": 3_000_000}


@pytest.mark.parametrize(
    ("limit", "terms"),
    [
        ("£2m", (2_000_000, "GBP")),
        ("EUR 1.500.000,00", (1_500_000, "EUR")),
        ("5 000 000 SEK", (5_000_000, "SEK")),
        ("A$20,000,000", (20_000_000, "AUD")),
        ("$2,000,000\nAll sums are in Canadian dollars.", (2_000_000, "CAD")),
        ("£2,000,000\nGeneral liability each claim: €900,000", (None, None)),
    ],
)
def test_cover_is_read_in_its_own_currency(limit, terms):
    found = values(read(certificate(limit=limit)))
    assert (found.get("coverage"), found.get("currency"), found.get("coverage_usd")) == (*terms, None)


RATE = '\n[[rate]]\ncurrency = "GBP"\nusd = 1.25\ndate = 2026-01-01'


@pytest.mark.parametrize(
    ("limit", "least", "words"),
    [
        ("£800,000", "min_coverage_usd", ""),
        ("£700,000", "min_coverage", "covers £700,000, which is USD 875,000, and policy asks for USD 1,000,000."),
        ("€9,000,000", "min_coverage", "There is no rate from EUR to USD"),
        ("as agreed", "min_coverage", "shows no limit for each claim"),
    ],
)
def test_cover_is_judged_at_the_packs_rate_and_fails_without_one(limit, least, words):
    reading = read(certificate(HALDEN, "2027-06-30", limit))
    question = asked(assess(f"{requiring('insurance_certificate')}{least} = 1000000{RATE}", reading))
    assert words in question and bool(words) == bool(question)


def test_the_rate_is_stored_so_that_cover_in_pounds_is_recorded(office):
    run = office.rules(f"[[rule]]\n{requiring('insurance_certificate')}min_coverage = 1000000{RATE}").open()
    case = submit(run, ("cover.txt", certificate(limit="£800,000")))
    assert [rate.currency for rate in case.context.rates] == ["GBP"]
    run.service.execute(case.id, Approve(None), Caller("UDANA", "terminal"))
    run.finish(case.id)
    assert run.service.queries.case(case.id).status == "APPROVED_AND_RECORDED"


def test_two_insured_companies_are_a_question():
    reading = read(certificate(f"{HALDEN}\nInsured: Other Haulage LLC"))
    assert "could not tell whose it is" in asked(assess(requiring("insurance_certificate"), reading))


def report(opinion):
    return read(f"""SOC 2 Type II Report
For the period October 1, 2025 through September 30, 2026
Independent Service Auditor's Report
To the Management of Halden Metrics, Inc.
The information in Section V has not been examined, and accordingly we express no opinion on it.
Because of their nature, controls may not always operate effectively.
{opinion}
Restricted Use
This report is not intended for others, except for regulators.""")


CLEAN = """Opinion
In our opinion, in all material respects,
a. the description presents the system that was designed and implemented.
b. the controls were suitably designed, if its controls operated effectively throughout that period."""


@pytest.mark.parametrize(
    ("words", "opinion", "satisfies"),
    [
        (CLEAN, "unqualified", True),
        (f"Our host received a qualified opinion in 2024.\n{CLEAN}", "unqualified", True),
        (CLEAN.replace("opinion,", "opinion, except for the matter above,"), "qualified", True),
        (f"Basis for Qualified Opinion\nAccess was not reviewed.\n{CLEAN}", "qualified", True),
        ("In our opinion, because of the matter above, the controls did not operate effectively.", "adverse", False),
        ("We were unable to obtain sufficient evidence, so we do not express an opinion.", "disclaimer", False),
        ("In our opinion the controls were suitably designed, but several failed.", None, True),
        ("", None, True),
    ],
)
def test_any_opinion_but_a_clean_one_is_a_warning_and_a_fact(words, opinion, satisfies):
    reading = report(words)
    assert (values(reading).get("opinion"), values(reading)["report_type"]) == (opinion, 2)
    assert (asked(assess(requiring("soc2_report"), reading)) == "") == satisfies
    tested = assess('when = \'soc2_opinion != "unqualified" || soc2_type < 2\'\nthen = "block"', reading)
    warned = [flag for flag in tested.flags if flag.kind == "opinion"]
    assert bool(tested.blocks) == bool(warned) == (opinion != "unqualified")


def test_a_signed_contract_is_not_missing_the_reports_facts():
    book, readings = parse_rules(f'[[rule]]\npolicy = "P"\n{requiring("soc2_report")}'), [report(CLEAN)]
    facts = facts_of(book, {"annual_spend_usd": "900"}, readings=readings)
    assert "soc2_opinion" in [fact.name for fact in facts]
    assert differences(facts, readings, read("Services Agreement")) == ()


@pytest.mark.parametrize(("value", "opinion"), [("adverse", "adverse"), ("unqualified", None)])
def test_a_model_can_raise_a_doubt_about_an_opinion_and_never_settle_one(gemini, value, opinion):
    words = "Our opinion of the controls is a poor one."
    model = answering(gemini, "soc2_report", ("opinion", value, words))
    assert (
        values(read_document("file", f"SOC 2 Report\nService auditor\n{words}".encode(), HALDEN, model)).get("opinion")
        == opinion
    )


def test_a_rule_on_the_opinion_needs_no_report():
    assert assess('when = \'soc2_opinion == "adverse"\'\nthen = "block"').gate_status == "HUMAN_REVIEW_REQUIRED"
    assert assess('when = "soc2_type < 2"\nthen = "block"').gate_status == "BLOCKED"


ISO = """CERTIFICATE OF REGISTRATION
Information Security Management System - ISO/IEC 27001:2022
This is to certify that:
Halden Metrics, Inc.
holds Certificate No: IS 1234, and operates a system which complies with the standard.
Previous certificate expiry date: 2025-05-01
Expiry date: 2028-05-01"""


def test_an_iso_27001_certificate_can_be_required():
    assert values(read(ISO)) == {"company": "Halden Metrics, Inc.", "expires": "2028-05-01"}
    rule = requiring("ISO27001 certificate")
    assert asked(assess(rule, read(ISO))) == ""
    assert "expired on 2026-05-01" in asked(assess(rule, read(ISO.replace("2028", "2026"))))


@pytest.mark.parametrize(
    "text",
    [ISO.replace("IEC 27001", "9001"), "Statement of Applicability\nISO 27001\nScope: the ISMS", "We hold ISO 27001."],
)
def test_other_papers_are_no_iso_27001_certificate(text):
    assert read(text).kind == "other"


@needs_shared
def test_the_adverse_report_does_not_satisfy_a_rule():
    reading = read((ORDERS / "soc2-adverse.pdf").read_bytes())
    assert (reading.kind, values(reading)["report_type"], values(reading)["opinion"]) == ("soc2_report", 2, "adverse")
    assert "has an adverse opinion" in asked(assess(requiring("soc2_report"), reading))


@needs_shared
def test_the_iso_certificate_is_no_tax_registration():
    reading = read((ORDERS / "iso27001.pdf").read_bytes())
    assert reading.kind == "iso27001_certificate"
    assert values(reading) == {"company": "Brackenfield Software Ltd", "expires": "2028-06-02"}
