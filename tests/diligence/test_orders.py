"""Order forms, quotes and statements of work: the supplier, the price and the dates."""

import pytest

from supplier_agent.diligence.documents.reader import read_document
from tests.diligence.orders import ORDERS
from tests.diligence.test_contracts import read
from tests.shared_data import SHARED, needs_shared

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
