"""Prices as a company in pounds types them reach the same figures and approvers through every door."""

import pytest

from tests.register.test_currency_change import POUNDS, RULE, pack, pound
from tests.web.test_dashboard import signed_in

RULES = POUNDS + RULE + pound(1.27) + '[[rate]]\ncurrency = "EUR"\nworth = 0.85\ndate = 2020-01-01\n'
# The price and the term, then the pounds a year and in total, and whether a director must decide.
DEALS = [
    ("50000", "12", "50000.00", "50000.00", True),
    ("£120,000 in total", "3", "120000.00", "120000.00", True),
    ("€90,000 prepaid for three years", "", "25500.00", "76500.00", False),
    ("5k/month", "12", "60000.00", "60000.00", True),
    ("free", "12", "0.00", "0.00", False),
    ("£12,000 + VAT", "12", "12000.00", "12000.00", False),
    ("20 seats x £15/month", "24", "3600.00", "7200.00", False),
    ("approx £12k", "12", "12000.00", "12000.00", False),
]
SUPPLIERS = ("Northstar", "Larkspur", "Pellucid", "Quillon", "Marlow", "Tarnside", "Brightwell", "Oakhurst")


@pytest.fixture
def store():
    return {}


def words(supplier, price, months):
    return [f"supplier={supplier}", f"spend={price}", "sanctions=clear", "data=no", "security=no"] + (
        [f"term={months}"] if months else []
    )


@pytest.mark.parametrize("door", ["slack", "dashboard", "terminal"])
def test_a_price_is_read_in_pounds_on_its_own_basis(office, cli, tmp_path, door):
    office.start(POLICY_DIR=str(pack(tmp_path / "pack", RULES)))
    queries, (rita, token) = office.run.service.queries, signed_in(office.run, office.url, "URITA")

    def post(supplier, price, months):
        typed = {"supplier_name": supplier, "annual_spend_usd": price, "term_months": months}
        typed |= {"handles_customer_data": "no", "security_review_complete": "no", "sanctions_screening": "clear"}
        return rita.post("/new", data=token | typed)

    def submit(supplier, price, months):
        if door == "slack":
            office.ask(" ".join(words(supplier, price, months)))
        elif door == "dashboard":
            assert post(supplier, price, months).status_code == 303
        else:
            assert cli("submit", *words(supplier, price, months), "--as", "URITA", **office.env).err == ""
        office.settle()
        case = queries.case(queries.requests(1)[0]["request_id"])
        assert (case.supplier_name, case.currency) == (supplier, "GBP")
        assert office.run.replayer.replay(case.id).ok
        return case.annual_spend, case.total_contract_value, case.gate_status == "DIRECTOR_REVIEW_REQUIRED"

    for supplier, (price, months, *expected) in zip(SUPPLIERS, DEALS, strict=True):
        assert submit(supplier, price, months) == tuple(expected), price

    if door == "dashboard":
        assert "Is that for the whole term, or a year?" in post("Fennick", "£120,000", "3").text
    else:
        assert submit("Fennick", "£120,000", "3") == ("120000.00", "120000.00", True)
