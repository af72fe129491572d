from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supplier_agent.domain.form.fields import BUILT_IN
from supplier_agent.domain.form.request import parse_request
from supplier_agent.domain.form.words import inline_facts
from supplier_agent.text.errors import FieldErrors, InputError
from supplier_agent.text.money import parse_amount
from supplier_bot.settings import parse_settings
from supplier_bot.slack.command_text import Subcommand, subcommand, unescape
from tests.harness import a_request


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "75k",
            "75 K",
            "$75,000",
            "75000",
            "USD 75,000.00",
            "75,000 usd",
            "US$75k",
            "75 000",
            "75\u202f000",
            "75'000",
        ),
        *("75.000,00", "75000,00", "0.075M", "75 thousand", "$75k/yr", "75k per year", "７５０００", 75000, 75000.0),
    ],
)
def test_an_amount_is_read_as_people_type_it(typed):
    assert parse_amount(typed) == 75000


@pytest.mark.parametrize(
    ("typed", "amount"),
    [("1.2M", "1200000"), ("1,2m", "1200000"), ("1.234M", "1234000"), ("1,00,000", "100000"), ("1.000.000", "1000000"),
     ("49,999.99", "49999.99"), ("0", "0"), (".5k", "500")],
)  # fmt: skip
def test_other_notations(typed, amount):
    assert parse_amount(typed) == Decimal(amount)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        *((typed, "ambiguous") for typed in ("75.000", "7,5", "75,00", "1,234M", "1.200k", "50 60")),
        *((typed, "negative") for typed in ("-5", "$-5", "-$5", "(500)", "−5", -1)),
        *((typed, "finite") for typed in (float("nan"), float("inf"))),
        *((typed, "US dollars") for typed in ("NaN", "Infinity", "1e5", "€75k", "50-60k", "5k/month", "lots", ".")),
        (True, "not an amount"),
        ("9" * 20, "limit"),
    ],
)
def test_a_doubtful_amount_is_refused_with_its_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_amount(typed)


@given(st.text("0123456789.,' $km-e", max_size=14))
def test_any_text_is_an_amount_or_a_clear_error(typed):
    try:
        assert 0 <= parse_amount(typed) <= 10**12
    except InputError as error:
        assert str(error).endswith(".")


def test_keys_and_answers_may_be_spelt_loosely():
    loose = {"Supplier Name": " Northstar\tAnalytics ", "annualSpendUsd": "$75k", "DATA": "Yes", "purpose": None}
    loose |= {"security-review-complete": "TRUE", "sanctions_screening": "Clear "}
    assert parse_request(loose, BUILT_IN) == parse_request(a_request(), BUILT_IN)


def test_the_text_false_is_false():
    answers = parse_request(a_request(security_review_complete="false", term_months="1.5 years"), BUILT_IN).answers
    assert (answers["security_review_complete"], answers["term_months"]) == (False, 18)


def test_every_fault_is_reported_and_nothing_has_a_default():
    with pytest.raises(FieldErrors) as caught:
        parse_request({"supplier_name": "\u200b", "anual_spend_usd": 5, "data": "maybe", "id": "a b"}, BUILT_IN)
    assert caught.value.errors == {
        "anual_spend_usd": "Unknown key. Did you mean annual_spend_usd?",
        "supplier_name": "This is required.",
        "annual_spend_usd": "This is required.",
        "handles_customer_data": "Answer yes or no.",
        "security_review_complete": "This is required.",
        "sanctions_screening": "This is required.",
        "request_id": "Use up to 64 letters, digits, dots, dashes or underscores, or leave it out.",
    }


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Acme Ltd", {"supplier_name": "Acme Ltd"}),
        ("O'Brien &amp; Sons spend=5k", {"supplier_name": "O'Brien & Sons", "annual_spend_usd": "5k"}),
        ("Supplier=“A = B”, spend = $75,000", {"supplier_name": "A = B", "annual_spend_usd": "$75,000"}),
        ("supplier=Acme Ltd;data=no", {"supplier_name": "Acme Ltd", "handles_customer_data": "no"}),
        (
            'purpose="say spend=1, the "best" one" term=2y',
            {"purpose": 'say spend=1, the "best" one', "term_months": "2y"},
        ),
        ("purpose=we set x=1 data=no", {"purpose": "we set x=1", "handles_customer_data": "no"}),
        ("purpose=tests where id=42", {"purpose": "tests where id=42"}),
        ("<http://acme.example|acme.example>", {"supplier_name": "acme.example"}),
    ],
)
def test_inline_facts(text, facts):
    assert inline_facts(unescape(text), BUILT_IN) == (facts, {})


def test_a_fact_given_two_ways_is_a_fault():
    assert list(inline_facts("spend=1k spend=90k", BUILT_IN)[1]) == ["annual_spend_usd"]


@pytest.mark.parametrize(
    "text", ["Help Scout", "Status Page", "Status 360", "status hero inc", "Evalua", "eval partners"]
)
def test_text_that_only_begins_like_a_subcommand_is_not_one(text):
    assert subcommand(text) is None


def test_subcommands_in_any_case():
    assert subcommand(" STATUS `sup-2026-001` ") == Subcommand("status", "sup-2026-001")
    assert subcommand("Help") == Subcommand("help", "")


def test_an_id_in_lower_case_is_still_an_id():
    assert parse_settings({"group_Legal": "u012ab3cd; legal"}).groups == {"legal": ("U012AB3CD", "legal")}
