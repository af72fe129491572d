"""One deal has one yearly figure and one total, however it is stated."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supplier_agent.domain.form.request import parse_request, spell_out
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.facts import facts_of
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.text.errors import FieldErrors
from tests.harness import a_request

BANDS = {
    "manager": "annual_spend >= 6000",
    "directors": "annual_spend >= 60000",
    "board": "total_contract_value >= 120000",
}
RULES = "".join(
    f'[[rule]]\npolicy = "P"\nwhen = "{when}"\nthen = "approve"\nby = "{by}"\n' for by, when in BANDS.items()
)
RATES = '{currency = "EUR", worth = 0.8, date = 2026-01-01}, {currency = "GBP", usd = 1.25, date = 2026-01-01}'
GATE = Gate(parse_rules(f'currency = "GBP"\nrate = [{RATES}]\n{RULES}'))
EXCHANGE = GATE.book.exchange(date(2026, 12, 1))
FOR_A_POUND = {"GBP": 1, "EUR": Decimal("1.25"), "USD": Decimal("1.25")}


def facts_for(typed, term=None, ask=False):
    raw = spell_out(a_request(annual_spend_usd=typed, term_months=term), "GBP", ask=ask)
    request = parse_request(raw, GATE.book.fields, EXCHANGE)
    return facts_of(GATE.book, request.answers, request.conversions, exchange=EXCHANGE)


def figures(facts):
    found = {fact.name: Decimal(fact.value) for fact in facts if "spend" in fact.name or "value" in fact.name}
    return found["annual_spend"], found.get("total_contract_value"), found["annual_spend_usd"]


@pytest.mark.parametrize(
    ("typed", "term", "expected"),
    [
        ("50000", None, (50000, None, 62500)),
        ("120000", 3, (120000, 120000, 150000)),
        ("120k once", None, (120000, 120000, 150000)),
        ("€90k over 3 years", None, (24000, 72000, 30000)),
        ("5k/month", 3, (15000, 15000, 18750)),
        ("$1,250 a quarter", 24, (4000, 8000, 5000)),
    ],
)
def test_a_price_gives_its_yearly_figure_and_its_total(typed, term, expected):
    assert figures(facts_for(typed, term)) == expected


def test_a_form_asks_about_a_bare_amount_for_a_short_term():
    with pytest.raises(FieldErrors, match="GBP 120,000 in total"):
        facts_for("120000", 3, ask=True)


def test_a_number_in_json_stays_yearly_and_the_old_key_stays_dollars():
    for key, pounds in (("annual_spend_usd", 80000), ("spend", 100000)):
        raw = {name: value for name, value in a_request(term_months=3).items() if name != "annual_spend_usd"}
        request = parse_request(raw | {key: 100000}, GATE.book.fields, EXCHANGE)
        facts = facts_of(GATE.book, request.answers, request.conversions, exchange=EXCHANGE)
        assert figures(facts)[:2] == (pounds, pounds / 4)


@given(
    st.sampled_from([499, 500, 4999, 5000]) | st.integers(1, 20000), st.integers(1, 60), st.sampled_from([*FOR_A_POUND])
)
def test_one_deal_reaches_the_same_approvers_on_any_basis_and_in_any_currency(monthly, months, currency):
    def approvers(times, basis, money=currency):
        facts = facts_for(f"{money} {monthly * times * FOR_A_POUND[money]:.2f} {basis}", months)
        return {group for step in GATE.assess(facts, Context(currency="GBP")).steps for group in step.groups}

    ways = [(1, "a month"), (3, "a quarter"), (months, "in total"), (months, f"over {months} months")]
    ways += [(12, "a year")] if months >= 12 else [(months, "once")]
    assert [approvers(*way) for way in ways] == [approvers(1, "a month", "GBP")] * len(ways)


@pytest.mark.parametrize("currency", ["USD", "GBP"])
def test_a_short_term_that_is_renewed_counts_for_a_whole_year(cli, currency):
    def status(*more):
        words = ["spend=45k", "term=3", "data=no", "security=no", "sanctions=clear", *more]
        return cli("check", *words, "--json").json["gate_status"]

    cli("init", ".", "--currency", currency)
    assert (status(), status("kind=renewal")) == ("HUMAN_REVIEW_REQUIRED", "DIRECTOR_REVIEW_REQUIRED")
