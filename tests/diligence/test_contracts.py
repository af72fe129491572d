"""The local contract reader, on fictional clauses and on real contracts."""

from collections import Counter

import pytest

from supplier_agent.files.pages import read_pages
from tests.bench import contracts as bench
from tests.diligence.terms import contract_terms
from tests.shared_data import needs_shared

ORDER_FORM = {
    "Subscription Term": "24 months",
    "Auto-renewal": "Yes",
    "Renewal Term": "12 months",
    "Non-Renewal Notice": "60 days",
    "Annual Fee": "USD 48,000",
    "Total Contract Value": "$96,000.00",
    "Governing Law": "State of Delaware, USA",
    "Liability Cap": "$250,000",
    "Uptime SLA": "99.95%",
    "Data Location": "Frankfurt, Germany",
}
ORDER_FORM_TERMS = {
    "term_months": 24,
    "auto_renews": True,
    "renewal_term_months": 12,
    "renewal_notice_days": 60,
    "currency": "USD",
    "annual_value": 48000,
    "annual_value_usd": 48000,
    "total_value": 96000,
    "total_value_usd": 96000,
    "governing_law": "Delaware",
    "liability_capped": True,
    "liability_cap_usd": 250000,
    "uptime_percent": 99.95,
    "data_location": "Frankfurt, Germany",
}


def in_dollars(**prices):
    return {"currency": "USD", **prices, **{f"{name}_usd": value for name, value in prices.items()}}


def read(*pages):
    return {key: term.value for key, term in contract_terms(pages).items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "This Agreement renews automatically for successive two-year terms unless a party gives six weeks' notice.",
            (True, 24, 42),
        ),
        (
            "Unless either party gives notice at least one hundred and twenty days before the end of the Term, "
            "this Agreement shall be extended for an additional period of eighteen (18) months.",
            (True, 18, 120),
        ),
        (
            "This Agreement continues from year to year thereafter, until ended on three (3) months' written notice.",
            (True, 12, 90),
        ),
        (
            "The Term will renew for further 12-month periods. Notice of non-renewal must be given not more than "
            "120 days and not less than 45 days before the Term ends.",
            (True, 12, 45),
        ),
        (
            "The initial term is 36 months. This Agreement auto-renews for periods of the same length.",
            (True, 36, None),
        ),
        (
            "This Agreement shall automatically renew for one year. Either party may terminate for breach on "
            "ten days' notice.",
            (True, 12, None),
        ),
        (
            "This Agreement shall automatically renew for [***] unless notice is given 30 days prior to expiry.",
            (True, None, 30),
        ),
        (
            "Thereafter this Agreement shall be renewable for one-year terms unless cancelled on 60 days' notice.",
            (True, 12, 60),
        ),
        (
            "This Agreement shall automatically renew for an additional year (each a Renewal Term) unless, "
            "at least 90 days prior thereto, a party objects in writing.",
            (True, 12, 90),
        ),
        ("Buyer has the option to extend the Term for two (2) additional one-year periods.", (False, 12, None)),
        ("This Agreement will renew for one year only upon mutual agreement.", (False, 12, None)),
        ("This Agreement shall not automatically renew.", (False, None, None)),
        ("This Agreement shall not be automatically renewed.", (False, None, None)),
        ("Nothing in this Agreement shall be automatically extended by force majeure.", (None, None, None)),
        ("This Agreement remains in force until terminated on 30 days' notice.", (None, None, 30)),
        ("This Agreement continues for two years thereafter, unless terminated for cause.", (None, None, None)),
        ("The letter of credit under this Agreement shall renew automatically each year.", (None, None, None)),
    ],
)
def test_renewal_its_length_and_its_notice(text, expected):
    terms = read(text)
    assert (terms.get("auto_renews"), terms.get("renewal_term_months"), terms.get("renewal_notice_days")) == expected


@pytest.mark.parametrize(
    ("text", "law"),
    [
        ("THIS AGREEMENT IS GOVERNED BY THE LAWS OF THE STATE OF WEST VIRGINIA.", "West Virginia"),
        ("This Agreement is governed by the laws of England and Wales.", "England"),
        ("Swiss law governs this Agreement.", "Switzerland"),
        ("This Agreement is construed under New York law.", "New York"),
        ("The laws of Canada and the Province of Alberta govern this Agreement.", "Alberta"),
        ("This Agreement is governed by the laws of the Republic of Fiji.", "Fiji"),
        ("Quill, organized under the laws of Ohio, is governed by its board.", None),
        ("This Agreement is governed by the laws of [***], and the courts of Paris, France decide.", None),
    ],
)
def test_governing_law(text, law):
    assert read(text).get("governing_law") == law


@pytest.mark.parametrize(
    ("text", "capped", "amount"),
    [
        ("Quill's total liability shall not exceed two million dollars ($2,000,000).", True, 2000000),
        ("In no event will either party's liability exceed US$1.5 million.", True, 1500000),
        ("Liability is limited to the greater of $50,000 and the fees paid.", True, None),
        ("Liability is capped at $50,000. All amounts are in Canadian dollars.", True, None),
        ("Liability shall not exceed €50,000.", True, None),
        ("Neither party is liable for indirect or consequential loss.", True, None),
        ("Quill's liability under this Agreement is unlimited.", False, None),
        ("For fraud, liability is unlimited.", None, None),
        ("Liability for free trials will not exceed $100.", None, None),
        ("Quill's liability includes, but is not limited to, recall costs.", None, None),
        ("Quill keeps liability insurance whose deductible shall not exceed $10,000.", None, None),
    ],
)
def test_limits_of_liability(text, capped, amount):
    terms = read(text)
    assert (terms.get("liability_capped"), terms.get("liability_cap_usd")) == (capped, amount)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("This Agreement starts on signing and continues for a period of three (3) years.", {"term_months": 36}),
        ("This Agreement expires on the fifth anniversary of the Effective Date.", {"term_months": 60}),
        ("The duties in this Agreement survive and continue for five years.", {}),
        ("The annual subscription fee is $48,000.", in_dollars(annual_value=48000)),
        ("Customer shall pay Quill $12,500.50 per year.", in_dollars(annual_value=12500.5)),
        ("The total contract price shall be USD 310,000.", in_dollars(total_value=310000)),
        ("The annual fee is $120 per user.", {}),
        ("The annual fee is $1,000. The annual licence fee is $9,000.", {"currency": "USD"}),
        ("Annual fee: EUR 48,000", {"annual_value": 48000, "currency": "EUR"}),
        ("Annual fee: $48,000 CAD", {"annual_value": 48000, "currency": "CAD"}),
        ("Quill commits to a monthly uptime of 99.9%.", {"uptime_percent": 99.9}),
        ("If uptime falls below 95%, Customer may leave.", {}),
        (
            "Customer Data is stored only in Ireland and the Netherlands.",
            {"data_location": "Ireland and the Netherlands"},
        ),
        ("Customer Data is not stored in Russia.", {}),
        ("Customer Data is stored in Encrypted Form.", {}),
        ("", {}),
    ],
)
def test_other_terms_are_found_only_where_plainly_stated(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize("layout", ["{}: {}", "| **{}** | {} |", "{} | {}", "{}\n{}", "{} {}", "- **{}:** {}"])
def test_an_order_form_in_lines_or_rows(layout):
    assert read("\n".join(layout.format(*field) for field in ORDER_FORM.items())) == ORDER_FORM_TERMS


def test_a_table_with_its_labels_on_top():
    table = "| Product | Term (months) | Annual fee (USD) |\n|---|---|---|\n| Quill Pro | 36 | 18,000 |"
    assert read(table) == {"term_months": 36} | in_dollars(annual_value=18000)


def test_several_line_items_are_added_up():
    table = "Product | Seats | Annual fee\nQuill Pro | 10 | $18,000\nQuill Sign | 10 | $4,000"
    assert read(table) == in_dollars(annual_value=22000)


def test_the_order_form_overrides_the_standard_terms():
    standard = "Unless the Order says otherwise, this Agreement renews automatically for one year."
    assert read("Auto-renewal: No", standard) == {"auto_renews": False}


def test_a_quote_may_cross_a_page_and_has_the_page_it_starts_on():
    term = contract_terms(["Cover.", "Hello.\nThis Agreement is governed by", "the laws of  Texas. Bye."])
    assert term["governing_law"].quote == "This Agreement is governed by the laws of Texas."
    assert term["governing_law"].page == 2


def test_a_long_sentence_is_quoted_around_the_term():
    filler = "and <b>whatever</b> else the parties have in mind, " * 15
    text = f"This Agreement, {filler}is governed by the laws of Texas, {filler}for good."
    quote = contract_terms([text])["governing_law"].quote
    assert "the laws of Texas" in quote
    assert quote in text
    assert len(quote) <= 600


@pytest.mark.parametrize("unit", bench.AWKWARD.values(), ids=list(bench.AWKWARD))
def test_awkward_text_gives_only_short_quotes(unit):
    assert all(len(term.quote) <= 600 for term in contract_terms([unit * 1000]).values())


@needs_shared
def test_real_contracts_are_read_right():
    counts = Counter(verdict for _, _, verdict in bench.outcomes())
    assert counts.total() == 177
    assert counts["right"] >= 163
    assert counts["wrong"] <= 3


@needs_shared
@pytest.mark.parametrize("name", bench.STANDARD_ANSWERS)
def test_standard_terms_are_read_right_and_quoted_from_the_text(name):
    assert bench.standard_answer(name) == bench.STANDARD_ANSWERS[name]
    pages = read_pages(name, (bench.STANDARD / name).read_bytes()).texts
    for term in bench.terms(bench.STANDARD / name).values():
        assert term.quote in " ".join(" ".join(pages[(term.page or 1) - 1 :]).split())


@needs_shared
def test_a_pdf_reads_the_same_as_its_text():
    pdf = bench.CUAD / "centrackinternat-hosting.pdf"
    assert bench.values(pdf) == bench.values(pdf.with_suffix(".txt"))
