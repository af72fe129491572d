import pytest

from supplier_agent.domain.form.request import parse_request
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.facts import facts_of
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.files.assets import asset
from supplier_agent.policy.pack import load_pack
from supplier_agent.text.errors import SetupError
from tests.harness import a_request

STARTER = load_pack(asset("policies") / "starter").checked().gate


def assess(gate, groups=(), **changes):
    answers = parse_request(a_request(**changes), gate.book.fields).answers
    return gate.assess(facts_of(gate.book, answers), Context(groups=groups))


def one_rule(when, rest='then = "block"'):
    return Gate(parse_rules(f"[[rule]]\npolicy = 'P'\nwhen = '{when}'\n{rest}"))


@pytest.mark.parametrize(
    ("changes", "status", "policy_ids"),
    [
        ({"annual_spend_usd": 50000}, "DIRECTOR_REVIEW_REQUIRED", ("POL-FIN-002",)),
        ({"annual_spend_usd": "49,999.99"}, "HUMAN_REVIEW_REQUIRED", ("POL-PRC-004",)),
        ({"security_review_complete": False}, "BLOCKED", ("POL-SEC-001", "POL-FIN-002")),
        ({"sanctions_screening": "pending"}, "BLOCKED", ("POL-CMP-003", "POL-FIN-002")),
        ({"sanctions_screening": "hit", "annual_spend_usd": 0}, "BLOCKED", ("POL-CMP-003",)),
    ],
)
def test_the_starter_pack(changes, status, policy_ids):
    found = assess(STARTER, **changes)
    assert (found.gate_status, found.policy_ids) == (status, policy_ids)


def test_reviewers_take_ordinary_requests_only():
    assert assess(STARTER, ("reviewers",), annual_spend_usd=5).steps[0].groups == ("reviewers", "directors")
    assert assess(STARTER, ("reviewers",)).steps[0].groups == ("directors",)


def test_a_rule_that_fails_on_a_request_blocks_it():
    gate = one_rule("purpose.matches(supplier_name)", 'then = "approve"\nby = "Legal Team"')
    assert assess(gate, purpose="x", supplier_name="(").gate_status == "BLOCKED"
    assert assess(gate, purpose="x", supplier_name="x").steps[0].groups == ("legal_team",)


@pytest.mark.parametrize(
    ("when", "rest", "message"),
    [
        ("anual_spend_usd > 5", 'then = "block"', "Did you mean `annual_spend_usd`"),
        ("supplier_name == 1", 'then = "block"', "not a valid condition"),
        ('annual_spend_usd > "5"', 'then = "block"', "is a number"),
        ("annual_spend_usd > supplier_name", 'then = "block"', "fails on sample facts"),
        (
            "annual_spend_usd > 9 && annual_spend_usd < 99 && annual_spend_usd > purpose",
            'then = "block"',
            "sample facts",
        ),
        ("annual_spend_usd", 'then = "block"', "true or false"),
        ('sanctions_screening == "Hit"', 'then = "block"', 'is never "Hit"'),
        ('sanctions_screening in ["hit", "pendng"]', 'then = "block"', 'is never "pendng"'),
        ("annual_spend_usd * 2.0 > size(purpose)", 'then = "block"', "give every number a decimal point"),
        ("true", 'then = "approve"', "who decides"),
        ("true", 'then = "allow"', "rule 1 then"),
        ("true", "then = block", "line 4"),
    ],
)
def test_a_faulty_rule_is_refused_when_it_loads(when, rest, message):
    with pytest.raises(SetupError, match=message):
        one_rule(when, rest)
