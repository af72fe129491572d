"""Governing law, liability, uptime and the place of the data, as suppliers of software word them."""

import csv

import pytest

from supplier_agent.diligence.contracts.choice import choose
from supplier_agent.diligence.contracts.clauses import Contract
from supplier_agent.diligence.contracts.reader import contract_candidates
from supplier_agent.files.pages import read_pages
from tests.shared_data import SHARED

SAAS = SHARED / "contracts" / "saas"
OHIO = "This Agreement is governed by the laws of Ohio. "
CAP = "Quill's total liability will not exceed "


def read(text):
    """A term that depends is the set of its values."""
    terms, unsettled = choose(contract_candidates(Contract([text])))
    values = {name: term.value for name, term in terms.items()}
    return values | {name: {term.value for term in each.mentions} for name, each in unsettled.items()}


def check(name, answers):
    assert {text: read(text).get(name) for text in answers} == answers


def test_the_law_is_read_in_many_wordings():
    check(
        "governing_law",
        {
            "You agree that California law governs these Terms.": "California",
            "These Terms are governed by U.S. federal and Texas state law.": "Texas",
            "The laws of Estonia apply.": "Estonia",
            "German law shall apply exclusively, excluding the CISG.": "Germany",
            "Dutch law exclusively applies to the Agreement.": "Netherlands",
            "The Federal Arbitration Act, federal law and the laws of the state of Utah govern these Terms.": "Utah",
            "“Governing Law” means the laws of New South Wales, Australia.": "New South Wales",
            "Any dispute about these Terms will be resolved under the laws of Singapore.": "Singapore",
            "These Terms, and any arbitration, are governed by the laws of Maine.": "Maine",
        },
    )


def test_exceptions_for_public_bodies_stay_out_of_the_law():
    exceptions = (
        "If Customer is a U.S. federal government entity, this Agreement is governed by the laws of the United States.",
        "For public universities in Texas, this Agreement is governed by the laws of Texas.",
        "If you are a consumer living in France, these Terms are governed by French law.",
        "\n# Government Customers\nThis Agreement is governed by the laws of Virginia.\n# Law\n",
    )
    check("governing_law", {f"{each} {OHIO}": "Ohio" for each in exceptions})
    check(
        "governing_law",
        {
            "Unless you are a government entity, these Terms are governed by the laws of Ohio.": "Ohio",
            "If you are not a public body, these Terms are governed by the laws of Ohio.": "Ohio",
            "Ohio law governs these Terms, but if you are a state agency, Iowa law governs.": "Ohio",
            "If you are a state agency, Iowa law governs; otherwise Ohio law governs.": "Ohio",
        },
    )


def test_arbitration_venues_and_standard_clauses_choose_no_law():
    others = (
        "This arbitration agreement is governed by the Federal Arbitration Act and the laws of New York.",
        "The courts of Paris, France decide disputes, whichever law governs.",
        "In Clause 17, the EU SCCs will be governed by Irish law.",
        "The Standard Contractual Clauses shall be governed by the laws of Germany.",
        "The software is governed by the export laws of the United States.",
    )
    check("governing_law", dict.fromkeys(others) | {f"{each} {OHIO}": "Ohio" for each in others})


def test_a_law_by_the_customers_seat_depends():
    texts = (
        f"{OHIO}If you are located in Europe, Irish law applies instead.",
        "These Terms are governed by (a) Irish law if Customer is domiciled in Europe, or (b) otherwise Ohio law.",
        "These Terms are governed by:\n- the laws of Ireland, for customers in Europe\n- the laws of Ohio, elsewhere",
        "| Seat | Governing law | Courts |\n|-|-|-|\n| Canada | Ohio | Akron |\n| Spain | Ireland | Cork |",
        f"{OHIO}This Agreement is governed by the laws of Ireland.",
    )
    check("governing_law", {text: {"Ohio", "Ireland"} for text in texts})


def test_a_cap_in_months_of_fees():
    check(
        "liability_cap_months",
        {
            f"{CAP}the fees paid in the twelve (12) months before the claim.": 12,
            f"{CAP}six months' fees.": 6,
            f"{CAP}two times (2x) the amounts payable in the preceding year.": 24,
            f"{CAP}150% of the annual fees.": 18,
            f"{CAP}the greater of $100 and what you paid in the 3-month period before.": 3,
            f"{CAP}the General Cap. “General Cap” means the fees paid in the last 12 months.": 12,
            f"Except for free trials, {CAP}the fees paid in the prior month.": 1,
            "Our liability won't exceed what you paid us in the past 12 months.": 12,
            f"For breach of confidentiality, {CAP}36 months' fees. Liability is limited to 12 months' fees.": 12,
            "Liability in any 12-month period is limited to the fees paid in that period.": 12,
            f"{CAP}the fees paid.": None,
            f"{CAP}$500, and claims lapse after 12 months.": None,
        },
    )


def test_only_the_general_cap_gives_the_sum():
    check(
        "liability_cap_usd",
        {
            f"{CAP}12 months' fees. For services that are free of charge, {CAP}$100.": None,
            f"For a data breach, {CAP}$5,000,000. {CAP}12 months' fees.": None,
            f"{CAP}the lesser of $900 and 12 months' fees.": 900,
            f"Customer's total liability will not exceed $10. {CAP}$900.": 900,
        },
    )


def test_a_sole_remedy_or_a_subprocessors_clause_is_no_cap():
    texts = (
        "Customer's sole and exclusive remedy is a refund of prepaid fees.",
        "Quill's entire liability and your exclusive remedy is limited to repair.",
        "The liability of the subprocessor shall be limited to its own processing operations.",
    )
    check("liability_capped", dict.fromkeys(texts) | {"We won't be liable for lost profits.": True})


def test_uptime_is_the_lowest_promise_and_never_a_band_of_credits():
    check(
        "uptime_percent",
        {
            "Uptime is 99.99% on the large plan and 99.5% on the small one.": 99.5,
            "Uptime 95% to 99% | 25% credit\nThe Service will be 99.9% available.": 99.9,
            "We do not guarantee 100% uptime.": None,
            "If uptime is lower than 98%, we refund 100% of the monthly fees.": None,
        },
    )


def test_the_place_of_the_data_is_never_taken_from_a_rule_for_transfers():
    check(
        "data_location",
        {
            "We store your data on servers located in Canada.": "Canada",
            "The Service is hosted by AWS in the United States. Data is stored in the US.": "United States",
            "Data will be transferred to and processed in the United States.": "United States",
            "Data is stored in Ireland. Backup data is kept in Japan.": {"Ireland", "Japan"},
            "Data may go to a third party located in the EEA.": None,
            "The data importer keeps the data in the EEA.": None,
            "Quill processes personal data of people in the EEA.": None,
            "Quill processes personal data originating in the EEA.": None,
            "Where data is processed in the EEA, the GDPR applies.": None,
            "This DPA applies to data that is processed in the EEA.": None,
            "Customer may choose to store data in the EU.": None,
            "Data may be stored in Ireland or any other country.": None,
        },
    )


@pytest.mark.skipif(not SAAS.is_dir(), reason="the SaaS agreements are absent")
def test_real_agreements_have_no_wrong_law_cap_or_place():
    labels = list(csv.DictReader((SAAS / "labels.csv").read_text(encoding="utf-8").splitlines()))
    found = {row["file"]: read(read_pages("terms", (SAAS / row["file"]).read_bytes()).text) for row in labels}
    for row in labels:
        terms = found[row["file"]]
        assert not row["governing_law"] or terms.get("governing_law", "none") == row["governing_law"], row["file"]
        assert terms.get("liability_capped") == (True if row["liability_capped"] else None), row["file"]
        assert "liability_cap_usd" not in terms, row["file"]
    for name in ("github-corporate-terms.md", "github-enterprise-subscription.md"):
        assert (found[name]["governing_law"], found[name]["liability_cap_months"]) == ({"California", "Ireland"}, 12)
    assert not {"data_location", "governing_law"} & set(found["github-dpa.md"])
