"""`policies explain`: the rules in plain sentences."""

import pytest

from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.files.assets import asset
from supplier_bot.wording.rules import sentence, who_approves

REGIONS = {"name": "regions", "type": "multiple choice", "choices": ["EU", "US"]}


def book(*rules):
    usual = {"policy": "P", "when": "always", "then": "approve", "by": "finance"}
    return Rulebook.model_validate({"currency": "GBP", "field": [REGIONS], "rule": [usual | rule for rule in rules]})


@pytest.mark.parametrize(
    ("when", "words"),
    [
        ("5k <= annual_spend and annual_spend < 1.5m", "the annual spend is at least £5,000 and is below £1,500,000"),
        ("term_months is given and term_months > 36", "the contract term is over 36 months"),
        (
            "not (confidential or annual_spend_usd > 5k)",
            "“Confidential” is no and the annual spend is at most USD 5,000",
        ),
        ("!confidential == false", "`!confidential == false` holds"),
        (
            'confidential = no and (country = "DE" or country is missing)',
            "“Confidential” is no and (the country is “DE” or is not given)",
        ),
        ('country not in ["DE", "FR"]', "the country is not “DE” or “FR”"),
        ('not regions includes "EU"', "the answer to “Regions” does not include “EU”"),
        ("starts_on < today", "the start is before today"),
        ("annual_spend / 12 > 5k", "`annual_spend / 12.0 > 5000.0` holds"),
    ],
)
def test_a_condition_is_said_with_labels_and_money(when, words):
    rules = book({"when": when})
    assert sentence(rules.rules[0], rules) == f"When {words}, finance must approve."


def test_who_approves_is_in_the_order_of_signing():
    large = {"when": "annual_spend > 50k", "by": "directors", "stage": 2}
    assert who_approves(book(large, {"by": "manager"}, large | {"when": 'risk = "red"'}, {"then": "block"})) == [
        "Stage 1: the manager must always approve.",
        "Stage 2: a director must approve when the annual spend is over £50,000; and when the risk is “red”.",
    ]


def test_the_command_explains_the_pack_in_force_or_a_folder(cli):
    assert {
        "policy": "POL-FIN-002",
        "sentence": "When the 12-month total with this supplier is at least USD 50,000, a director must approve.",
    } in cli("policies", "explain", "--json").json
    full = cli("policies", "explain", asset("policies") / "full")
    assert "Who approves what\nStage 1: the manager must approve when" in full.out
    assert "`" not in full.out
    assert cli("policies", "explain", "nowhere").code == 2
