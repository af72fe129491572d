"""Conditions as people write them."""

import random

import pytest

from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.conditions import Condition, inputs_for
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.text.errors import SetupError


def book(*whens, **more):
    return Rulebook.model_validate({"rule": [{"policy": "P", "when": when, "then": "block"} for when in whens]} | more)


@pytest.mark.parametrize(
    ("plain", "cel"),
    [
        ("Always", "true"),
        ("Supplier_Total >= 50K AND NOT confidential", "supplier_total >= 50000 && !confidential"),
        ("annual_spend > $50,000 or annual_spend ≤ USD 1.5m", "annual_spend > 50000 || annual_spend <= 1500000"),
        ("not annual_spend > 5k and confidential = yes", "!(annual_spend > 5000) && confidential == true"),
        ("not (confidential or not term_months = 12)", "!((confidential || !(term_months == 12)))"),
        ("term_months is given and term_months > 36", '!("term_months" in missing) && term_months > 36'),
        ("country is missing or website is not given", '"country" in missing || "website" in missing'),
        ('country is not in ["DE", "FR"]', '!(country in ["DE", "FR"])'),
        ("kind is not “new”", 'kind != "new"'),
        ('purpose = "Not 5k AND x is given"', 'purpose == "Not 5k AND x is given"'),
        (
            "price_rise_percent > 7.5% and term_months in [100,200]",
            "price_rise_percent > 7.5 && term_months in [100,200]",
        ),
        ("annual_spend / 12 > 5k and term_months > 3", "annual_spend / 12.0 > 5000.0 && term_months > 3"),
    ],
)
def test_a_plain_form_becomes_cel(plain, cel):
    assert Gate(book(plain)).book.rules[0].when == cel


def test_a_field_and_auto_clear_take_plain_forms_in_the_companys_currency():
    field = {"name": "why", "type": "text", "when": "annual_spend > £5k"}
    read = book("always", field=[field], auto_clear={"when": "supplier_total_usd < $1k"}, currency="GBP")
    assert [each.when for each in read.fields if each.name == "why"] == ["annual_spend > 5000"]
    assert read.auto_clear.when == "supplier_total_usd < 1000"


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("annual_spend > £50k", "in the pack's currency"),
        ("annual_spend > 50k EUR", "in the pack's currency"),
        ("term_month is given", "Did you mean `term_months`"),
        ("annual_spend > 5k and", "write it like"),
        ("not", "write it like"),
    ],
)
def test_what_is_not_understood_is_refused(when, cause):
    with pytest.raises(SetupError, match=cause):
        Gate(book(when))


def grown(chance, atoms, depth=3):
    """Grows one condition, in CEL and in plain words, with how tightly it binds."""
    if not depth or chance.random() < 0.2:
        return (*chance.choice(atoms), 3)
    binds, sign, word = chance.choice([(0, "||", "or"), (1, "&&", "and"), (2, "!", "not")])
    parts = [grown(chance, atoms, depth - 1) for _ in range(2)]
    cel = [f"({part[0]})" for part in parts]
    plain = [part[1] if part[2] >= binds else f"({part[1]})" for part in parts]
    word = chance.choice([word, word.upper()])
    return (f"!{cel[0]}", f"{word} {plain[0]}", 2) if binds == 2 else (sign.join(cel), f" {word} ".join(plain), binds)


def test_old_rules_stay_as_they_are_even_with_fields_named_like_plain_words():
    words = ["always", "and", "or", "not", "given", "is", "yes", "includes"]
    atoms = [*words, 'purpose == "5k and not = x"', "term_months in [100,200]", "annual_spend > 7 / 2"]
    atoms += ["size(purpose) * 2 > 5", "annual_spend * 2.0 > 1e3", "missing.exists(no, no == 'OR')"]
    chance = random.Random(16)
    old = [grown(chance, [(atom, atom) for atom in atoms])[0] for _ in range(100)]
    assert [rule.when for rule in book(*old, field=[{"name": w, "type": "yesno"} for w in words]).rules] == old


def test_plain_words_mean_what_the_same_rule_means_in_cel():
    atoms = [("confidential", "Confidential"), ("annual_spend >= 50000", "annual_spend >= $50,000")]
    atoms += [('!("country" in missing)', "country is given"), ('purpose == "a or b"', 'purpose = "a or b"')]
    chance = random.Random(16)
    cel, plain, _ = zip(*(grown(chance, atoms) for _ in range(60)), strict=True)
    read = book(*plain)
    choices = {"confidential": [True, False], "annual_spend": ["49999.99", "50000"], "purpose": ["a or b", "a || b"]}
    for old, rule in zip(cel, read.rules, strict=True):
        pair = Condition(old, read.facts), Condition(rule.when, read.facts)
        for _ in range(6):
            values = {name: chance.choice(each) for name, each in choices.items()} | chance.choice(
                [{}, {"country": "DE"}]
            )
            inputs = inputs_for(values, read.facts, Context())
            assert pair[0].holds(inputs) == pair[1].holds(inputs), rule.when
