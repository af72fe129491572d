"""Three published approval matrices, each as a pack."""

from functools import cache
from itertools import groupby
from pathlib import Path

import pytest

from supplier_agent.domain.form.request import parse_request
from supplier_agent.domain.rules.assessment import Confirmation, Context
from supplier_agent.domain.rules.facts import facts_of
from supplier_agent.policy.check import check_pack
from supplier_agent.policy.pack import load_pack

BASICS = {
    "supplier_name": "Example Lanterns",
    "handles_customer_data": False,
    "security_review_complete": False,
    "sanctions_screening": "clear",
}
PROCUREMENT, SIGNATURES, COLLEGE = "gitlab_procurement", "gitlab_signatures", "kalamazoo"
ORDINARY = {
    PROCUREMENT: {"category": "goods", "data_class": "green", "new_spend": True, "bids": 5}
    | dict.fromkeys(("has_contract", "one_time", "free_trial", "high_risk_country", "corruption_concern"), False),
    SIGNATURES: {"in_plan": True, "standard_terms": True},
    COLLEGE: {"category": "other", "data_access": False, "term_months": 12},
}
PACKS = Path(__file__).parent / "matrices"
ORDER = "buyer executive finance functional"


@cache
def gate_for(matrix):
    return load_pack(PACKS / matrix).checked().gate


def assess(matrix, spend, context=None, **answers):
    gate = gate_for(matrix)
    raw = BASICS | ORDINARY[matrix] | {"annual_spend_usd": spend} | answers
    request = parse_request({name: value for name, value in raw.items() if value is not None}, gate.book.fields)
    return gate.assess(facts_of(gate.book, request.answers), context or Context())


def route(assessment):
    """Stages in order, each with its parallel reviewers."""
    stages = groupby(assessment.steps, lambda step: step.stage)
    return " > ".join(" ".join(sorted(group for step in steps for group in step.groups)) for _, steps in stages)


@pytest.mark.parametrize("matrix", ORDINARY)
def test_the_pack_has_no_faults_and_passes_its_cases(cli, matrix):
    assert check_pack(PACKS / matrix, gate_for(matrix).book.groups) == []
    scored = cli("eval", POLICY_DIR=PACKS / matrix)
    assert scored.code == 0, scored.out + scored.err


def test_procurement_stays_short():
    pack = load_pack(PACKS / PROCUREMENT)
    assert len(pack.sheet.rows) <= 25
    assert len(pack.rules_text.splitlines()) <= 30


@pytest.mark.parametrize(
    ("spend", "answers", "expected"),
    [
        (4999.99, {}, "buyer > finance"),
        (5000, {}, f"buyer > finance > {ORDER}"),
        (250_000, {}, f"buyer > finance > {ORDER}"),
        (250_000.01, {}, f"buyer procurement > finance > {ORDER}"),
        (100, {"sanctions_screening": "hit"}, "trade_counsel > buyer > finance"),
        (100, {"high_risk_country": True}, "trade_counsel > buyer > finance"),
        (100, {"has_contract": True}, "buyer > finance > legal > signer"),
        (100, {"category": "contractor"}, "buyer > finance it"),
        (100, {"category": "software", "new_spend": False}, "buyer > finance > security"),
        (100, {"category": "consultant"}, "buyer > finance > people security"),
        (100, {"corruption_concern": True}, "buyer > finance > ethics"),
        (100, {"data_class": "yellow"}, "buyer > finance"),
        (100, {"data_class": "orange"}, "buyer > finance > privacy security"),
        (100, {"data_class": "red", "category": "field marketing event"}, "buyer > finance > privacy"),
        (0, {"free_trial": True}, "buyer > finance > legal security"),
        (25_000, {"category": "saas"}, f"buyer > finance it > privacy security > {ORDER}"),
        (25_000.01, {"category": "saas"}, f"buyer > finance it > negotiator privacy security > {ORDER}"),
        (100_000, {"one_time": True}, f"buyer > finance > {ORDER}"),
        (100_000.01, {"one_time": True}, f"buyer > finance > negotiator > {ORDER}"),
        (1_000_000, {"category": "internal event"}, f"buyer procurement > finance > {ORDER}"),
        (1_000_000.01, {"category": "internal event"}, f"buyer procurement > finance > {ORDER} > cfo > board"),
    ],
)
def test_procurement_adds_parallel_reviewers_in_ordered_stages(spend, answers, expected):
    assert route(assess(PROCUREMENT, spend, **answers)) == expected


@pytest.mark.parametrize(
    ("spend", "bids", "expected"),
    [
        (24_999.99, None, []),
        (25_000, None, ["ask"]),
        (25_000, 1, ["block"]),
        (25_000, 2, []),
        (100_000, 2, []),
        (250_000, 2, []),
        (250_000.01, 4, ["exception", "approve"]),
        (250_000.01, 5, ["approve"]),
    ],
)
def test_procurement_wants_more_bids_for_more_spend(spend, bids, expected):
    checks = assess(PROCUREMENT, spend, bids=bids).checks
    assert [check.effect for check in checks if check.fired and check.policy_id == "bids"] == expected


@pytest.mark.parametrize(
    ("today", "data_class", "expected"),
    [
        ("2027-06-30", "orange", "buyer > finance"),
        ("2027-07-01", "orange", "buyer > finance > security"),
        ("2028-07-01", "orange", "buyer > finance > privacy security"),
        ("2027-01-01", "red", "buyer > finance > privacy security"),
    ],
)
def test_an_earlier_review_serves_within_its_time_and_scope(today, data_class, expected):
    reviews = assess(PROCUREMENT, 100, data_class="orange").fired("confirm")
    assert [(check.policy_id, check.valid_months) for check in reviews] == [("security", 12), ("privacy", 24)]
    earlier = tuple(
        Confirmation(claim=check.claim, until=until, by=("USAM",), request_id="SUP-1")
        for check, until in zip(reviews, ("2027-06-30", "2028-06-30"), strict=True)
    )
    context = Context(today=today, confirmations=earlier)
    assert route(assess(PROCUREMENT, 100, context, data_class=data_class)) == expected


@pytest.mark.parametrize(
    ("spend", "answers", "expected"),
    [
        (5000, {}, "team > controller > executive"),
        (5000, {"in_plan": False}, "team > cfo > executive"),
        (5000.01, {}, "executive > cfo > executive"),
        (10_000, {}, "executive > cfo > executive"),
        (10_000.01, {}, "ceo > cfo > executive"),
        (100_000, {"in_plan": False}, "ceo > cfo > executive"),
        (100_000.01, {}, "ceo > cfo > executive"),
        (100_000.01, {"in_plan": False}, "board > cfo > executive"),
        (5000, {"standard_terms": False}, "team > controller > cfo"),
    ],
)
def test_signature_bands_replace_one_approver_with_another_in_two_chains(spend, answers, expected):
    assert route(assess(SIGNATURES, spend, **answers)) == expected


@pytest.mark.parametrize(
    ("spend", "answers", "expected"),
    [
        (5000, {}, "manager"),
        (5000.01, {}, "department_heads"),
        (25_000, {}, "department_heads"),
        (25_000.01, {}, "department_heads > finance_vp"),
        (15_000, {"term_months": 60}, "vice_presidents > finance_vp"),
        (100, {"category": "hardware"}, "manager > cio is_avp"),
        (30_000, {"data_access": True}, "department_heads > cio finance_vp is_avp"),
    ],
)
def test_the_college_routes_by_the_value_of_the_whole_contract(spend, answers, expected):
    assert route(assess(COLLEGE, spend, **answers)) == expected


def test_the_college_asks_for_the_term_before_it_routes():
    assessment = assess(COLLEGE, 15_000, term_months=None)
    assert (assessment.gate_status, {check.asks for check in assessment.fired("ask")}) == (
        "NEEDS_INFO",
        {"term_months"},
    )
