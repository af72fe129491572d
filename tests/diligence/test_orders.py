"""Order forms, quotes and statements of work: the supplier, the price and the dates."""

from datetime import date

import pytest

from supplier_agent.diligence.documents.reader import read_document
from supplier_agent.domain.approval.period import first_term
from supplier_agent.domain.rules.contracts import FACT_NAMES, differences
from supplier_agent.domain.rules.facts import facts_of
from supplier_agent.domain.rules.rulebook import Rulebook
from tests.diligence.orders import ORDERS
from tests.diligence.test_contracts import read
from tests.diligence.test_requests import submit
from tests.shared_data import SHARED, needs_shared

BOOK = Rulebook.model_validate({"default_policy": "P", "rule": [{"policy": "P", "when": "true", "then": "block"}]})
EURO = '[[rule]]\nwhen = "true"\nthen = "approve"\nby = "directors"\n'
EURO += '[[rate]]\ncurrency = "EUR"\nusd = 1.25\ndate = 2020-01-01\n'
SHARED_ORDERS = {
    "two-fees.md": {"annual_value": 96900, "annual_value_usd": 96900},
    "plural-renewal.md": {"auto_renews": True, "renewal_term_months": 36, "renewal_notice_days": 90},
    "tick-boxes.md": {"auto_renews": True, "renewal_notice_days": 45, "annual_value": 55000, "term_months": 24},
    "line-items.pdf": {"supplier": "Halden Metrics, Inc.", "currency": "USD", "total_value": 216000}
    | {"annual_value": 72000, "starts_on": "2027-02-01", "ends_on": "2030-01-31", "payment_days": 30}
    | {"auto_renews": True, "renewal_term_months": 12, "renewal_notice_days": 60},
    "quote.pdf": {"supplier": "Pinecrest Cloud, Inc.", "currency": "USD", "annual_value": 64800}
    | {"starts_on": "2027-02-01", "ends_on": "2028-01-31"},
    "rising-fees.pdf": {"supplier": "Tamarind Security Corp.", "total_value": 250000, "annual_value": 140000}
    | {"auto_renews": True},
}


@pytest.mark.parametrize("name", ORDERS)
def test_an_order_gives_its_terms_and_no_doubtful_one(name):
    text, expected = ORDERS[name]
    for saved in (text, text.replace("\n", " \r\n"), text.replace(" €", "\xa0€")):
        terms = read(saved)
        assert {term: terms.get(term) for term in expected} == expected


@needs_shared
@pytest.mark.parametrize("name", SHARED_ORDERS)
def test_the_shared_orders_are_read_right(name):
    reading = read_document(name, (SHARED / "contracts" / "orders" / name).read_bytes(), "", None)
    terms = {term: each.value for term, each in reading.terms.items()}
    assert {term: terms.get(term) for term in SHARED_ORDERS[name]} == SHARED_ORDERS[name]


def order(fee, more=""):
    return ("order.md", f"# Order Form\nSupplier: Northstar Analytics\nAnnual fee: {fee}\n{more}".encode())


def test_a_fee_in_another_currency_counts_at_the_packs_rate_and_blocks_without_one(office):
    run = office.rules(EURO).open()
    case = submit(run, order("€ 80.000,00", "Term: 24 months\nSet-up fee: € 4.000,00"), annual_spend_usd=900)
    assert (case.annual_spend, case.total_contract_value) == ("100000.00", "205000.00")
    case = submit(run, order("£80,000"), annual_spend_usd=900)
    assert case.gate_status == "BLOCKED"
    assert case.context.unpriced == ("GBP",)


def figures(reading, **answers):
    facts = facts_of(BOOK, {"annual_spend_usd": "900.00"} | answers, readings=[reading])
    return facts, {name: max(float(fact.value) for fact in facts if fact.name == name) for name in FACT_NAMES.values()}


def reading_of(*words):
    return read_document(*order(*words), "", None)


def test_a_ramp_counts_its_highest_year_and_its_own_total():
    ramp = reading_of("$20,000 in year 1 and $90,000 in year 2")
    assert figures(ramp, annual_spend_usd="90000.00")[1] == {
        "annual_spend_usd": 90000,
        "total_contract_value_usd": 110000,
    }


def test_a_large_one_off_fee_does_not_hide_behind_a_small_yearly_one():
    assert figures(reading_of("$900", "Set-up fee: $60,000\nTerm: 36 months"))[1]["annual_spend_usd"] == 60000


def test_the_approval_ends_with_the_contracts_longer_term():
    facts, _ = figures(reading_of("$900", "Term: 24 months"), term_months=3, starts_on="2027-02-01")
    assert first_term(facts, BOOK, date(2027, 1, 5)).ends_on == "2029-01-31"


def test_a_signed_copy_with_another_fee_in_euros_differs():
    approved = reading_of("€10,000")
    assert differences([], [approved], approved) == ()
    [found] = differences([], [approved], reading_of("€15,000"))
    assert found.startswith("Price: approved as €10,000 a year, signed as €15,000 a year.")
