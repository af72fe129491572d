"""`check_pack` on packs with planted faults, and on real approval matrices."""

import json

import pytest

from supplier_agent.policy.check import check_pack
from tests.harness import copy_pack

GROUPS = ("managers", "cfo")
SPEND = "annual_spend_usd"


def rule(when, by="directors", policy="P", then="approve", **more):
    keys = {"policy": policy, "when": when.replace("SPEND", SPEND), "then": then, "by": [by]} | more
    return "[[rule]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def field(name, kind="yesno"):
    return f'[[field]]\nname = "{name}"\nlabel = "{name}"\ntype = "{kind}"\n'


@pytest.fixture
def check(tmp_path):
    def run(*entries, prose="A director approves.", groups=GROUPS, files=None):
        policies = json.dumps([{"policy_id": "P", "title": "Spend", "text": prose}], indent=1)
        for name, text in ({"policies.json": policies, "rules.toml": "".join(entries)} | (files or {})).items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return [f"{f.file}:{f.line}: {f.level}: {f.message}" for f in check_pack(tmp_path, groups)]

    return run


def assert_found(findings, *expected):
    """Each expectation is a line of rules.toml and some words of its message."""
    assert [found.split(":")[1] for found in findings] == [str(line) for line, _ in expected], findings
    for found, (_, words) in zip(findings, expected, strict=True):
        assert words in found


def test_the_starter_pack_is_clean_before_any_group_is_set(tmp_path):
    assert check_pack(copy_pack(tmp_path / "pack"), ()) == []


def test_every_fault_is_reported_at_once_with_its_line(check):
    findings = check(
        rule("anual_spend_usd > 0"),
        rule("handles_customer_data > 0"),
        rule("true", by="director"),
        rule("true", policy="Q"),
        rule("SPEND >= 50000", stagee=2),
        rule("true", then="aprove"),
        rule('"term_month" in missing && "Legal Team" in groups'),
    )
    assert_found(
        findings,
        (3, "Did you mean `annual_spend_usd`?"),
        (8, "not a valid condition"),
        (15, "Did you mean `directors`? Set GROUP_DIRECTOR,"),
        (17, "no policy Q"),
        (23, "compares with 50,000"),
        (26, "`stagee` is not a known key"),
        (30, "`then`"),
        (34, "Did you mean `term_months`?"),
        (34, 'Write it as "legal_team"'),
    )


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "has no rule"),
        ("[[rule]]\nwhen = spend", 2, "not valid TOML"),
        ('[rule]\npolicy = "P"', 1, "under [[rule]]"),
        ('[[rule]]\npolicy = "P"\nthen = "block"', 1, "`when` is missing"),
        (rule("true") + '[[rule]]\npolicy = "P"\nwhen = "true"\nthen = "approve"', 6, "who decides"),
        (rule("true", stage="first"), 6, "`stage`"),
        (rule('SPEND > "5000"'), 3, "is a number"),
        (rule("SPEND > 9 && SPEND < 0"), 3, "never applies"),
        ('default_policy = "Q"\n' + rule("true"), 1, "no policy Q"),
        (field("saas", "colour") + rule("saas"), 4, "`type`"),
        (field("saas") * 2 + rule("saas"), 1, "twice"),
    ],
)
def test_one_mistake_gives_one_finding(check, text, line, words):
    assert_found(check(text, prose="9"), (line, words))


def test_a_rule_may_depend_on_a_group_that_is_not_set(check):
    assert check(rule('"legal" in groups && handles_customer_data', by="legal")) == []


@pytest.mark.parametrize(
    ("when", "prose"),
    [
        *(
            ("SPEND >= 25000", f"Spend of {amount} or more.")
            for amount in (
                "25,000",
                "$25k",
                "USD 25 000",
                "USD25,000.00",
                "25.000,00 $",
                "25'000",
                "twenty-five thousand dollars",
                "25 thousand",
                "25-100K",
            )
        ),
        ("SPEND >= 250000", "From 0.25 million."),
        ("SPEND >= 250000", "From a quarter of a million."),
        ("SPEND >= 250000", "From two hundred and fifty thousand."),
        ("SPEND > 24999.99", "From $25,000."),
        ("SPEND < 25000", "Up to $24,999."),
        ("term_months > 36", "Over three (3) years."),
        ("term_months > 12", "Longer than a year."),
        ("n > 14", "Two weeks' notice."),
        ("n > 45", "Forty-five days."),
        ("n > 7.5", "A rise above 7.5%."),
        ("n > 0.05", "A rise above five per cent."),
    ],
)
def test_a_figure_is_read_as_people_write_it(check, when, prose):
    assert check(field("n", "number"), rule(when), prose=prose) == []
    stale = f"{when.rpartition(' ')[0]} 50000"
    assert_found(check(field("n", "number"), rule(stale), prose=prose), (7, "compares with 50,000"))


def test_drift_names_the_line_of_the_prose_too(check):
    page = "# Buying\n\nUp to 50,000 is fine.\n\n## Limits\n\nRead this.\n\nOver $25k, ask a director.\n"
    findings = check(rule("SPEND > 50000", policy="buy.md#limits"), files={"buy.md": page})
    assert_found(findings, (3, "(buy.md:9) does not state. It has 25k."))


def test_a_stale_amount_in_a_message_is_a_warning(check):
    findings = check(rule("SPEND > 25000", message="Over USD 50,000 in 2026."), prose="Over 25k.")
    assert_found(findings, (6, "warning: This says 50,000"))


def test_a_band_may_end_where_the_next_policy_starts(check):
    rules = rule("SPEND >= 5000 && SPEND < 50000", "managers"), rule("SPEND >= 50000", policy="top.md")
    assert check(*rules, prose="From 5k.", files={"top.md": "From 50k."}) == []
    assert_found(check(*rules, prose="From 5k to 40k."), (3, "compares with 50,000"))


@pytest.mark.parametrize(
    ("when", "page"),
    [
        ("SPEND > 50000", "## Rule\nSpend over ~~$50,000~~ $25,000 needs a director."),
        ("term_months > 12", "## 12. Rule\nA term longer than 24 months needs a director."),
    ],
)
def test_neither_a_struck_out_figure_nor_a_section_number_hides_drift(check, when, page):
    assert_found(check(rule(when, policy="buy.md"), files={"buy.md": page}), (3, "does not state"))


def test_a_rule_may_not_convert_the_currency_of_its_policy_since_rates_move(check):
    rate = '[[rate]]\ncurrency = "EUR"\nusd = 1.08\ndate = 2020-01-01\n'
    [finding] = check(rule("SPEND >= 54000"), rate, prose="From €50,000 a director approves.")
    assert "error: The rule compares with USD 54,000, but P (policies.json:3) says EUR 50,000." in finding
    assert check(rule("SPEND >= 54000"), rate, prose="From €50,000 ($54,000) a director approves.") == []


def test_a_renamed_heading_is_a_passage_that_has_gone(check):
    findings = check(rule("true", policy="buy.md#limits"), files={"buy.md": "# Spend limits\n\nAsk first."})
    assert_found(findings, (2, "has gone from its file. Did you mean `buy.md#spend-limits`?"))


def test_unreadable_files_are_named_beside_faulty_rules(check):
    files = {"a.json": "[\n{:}]", "b.pdf": "not a PDF", "c.doc": "old"}
    places = [found.partition(": error")[0] for found in check(rule("nope"), files=files)]
    assert places == ["a.json:2", "b.pdf:1", "c.doc:1", "rules.toml:3"]


FIGURES = "5k, 10k, 25k, 40k, 50k, 100k, 250k, 500k, 1M, 12 or 24 months; 2 or 5 bids."


@pytest.mark.parametrize(
    ("lower", "upper", "words"),
    [
        ("SPEND < 40000", "SPEND >= 50000", "Gap: neither this band nor the one on line 3 covers"),
        ("SPEND < 50000", "50000 < SPEND", "at exactly 50,000"),
        ("SPEND <= 49999", "SPEND >= 50000", "from 49,999.01 to 49,999.99"),
        ("SPEND < 50000", "SPEND >= 40000", "Overlap: this band and the one on line 3 both cover"),
        ("SPEND >= 25000 && SPEND <= 100000", "SPEND >= 100000 && SPEND <= 250000", "at exactly 100,000"),
        ("handles_customer_data && SPEND < 5000", "(SPEND > 10000) && handles_customer_data", "Gap"),
    ],
)
def test_bands_that_do_not_meet(check, lower, upper, words):
    assert_found(check(rule(lower, "managers"), rule(upper), prose=FIGURES), (8, words))


def test_a_faulty_band_does_not_also_leave_a_gap(check):
    rules = rule("SPEND < 5000"), rule("spend >= 5000 && spend < 50000"), rule("SPEND >= 50000")
    assert_found(check(*rules, prose=FIGURES), (8, "not a fact"))


def two_chains(stage, ceo_from=10000):
    return [
        field("in_plan"),
        rule("SPEND <= 5000", "team"),
        rule("SPEND > 5000 && SPEND <= 10000", "executives"),
        rule(f"SPEND > {ceo_from} && SPEND <= 100000", "ceo"),
        rule("SPEND > 100000 && in_plan", "ceo"),
        rule("SPEND > 100000 && !in_plan", "board"),
        rule("SPEND <= 5000 && in_plan", "controller", stage=stage),
        rule("SPEND <= 5000 && !in_plan", "cfo", stage=stage),
        rule("SPEND > 5000", "cfo", stage=stage),
    ]


MATRICES = {
    "nested thresholds": [rule("SPEND >= 50000"), rule("SPEND >= 250000", "cfo")],
    "a reviewer for one band": [
        rule("SPEND >= 10000"),
        rule("SPEND >= 10000 && SPEND < 50000", "team"),
        rule("SPEND >= 250000", "cfo"),
    ],
    "bands and parallel reviews": [
        *map(field, ("saas", "one_time", "event")),
        field("bids", "number"),
        rule("SPEND >= 25000 && SPEND < 100000 && bids < 2", then="block"),
        rule("SPEND >= 100000 && SPEND <= 250000 && bids < 2", then="block"),
        rule("SPEND > 250000 && bids < 5", "team"),
        rule("true", "team", stage=2),
        rule("SPEND >= 5000", "controller", stage=3),
        rule("(saas && SPEND > 25000) || (one_time && SPEND > 100000)", "team", stage=4),
        rule("(saas || handles_customer_data) && !event", "team", stage=4),
        rule("event && SPEND > 1000000", "cfo", stage=5),
        rule("event && SPEND > 1000000", "board", stage=6),
    ],
    "two chains side by side": two_chains(stage=1),
    "two chains in order": two_chains(stage=2),
    "total contract value": [
        field("software"),
        rule("total_contract_value_usd <= 10000", "team"),
        rule("total_contract_value_usd > 10000 && total_contract_value_usd <= 50000", "executives"),
        rule("total_contract_value_usd > 50000", "ceo"),
        rule("total_contract_value_usd > 25000", "cfo"),
        rule("software || handles_customer_data", "controller"),
    ],
}
APPROVERS = ("team", "executives", "ceo", "board", "controller", "cfo")


@pytest.mark.parametrize("name", MATRICES)
def test_real_matrices_raise_no_alarm(check, name):
    assert check(*MATRICES[name], prose=FIGURES, groups=APPROVERS) == []


def test_one_chain_does_not_hide_a_gap_in_the_other(check):
    findings = check(*two_chains(stage=2, ceo_from=25000), prose=FIGURES, groups=APPROVERS)
    assert_found(findings, (17, "from 10,000.01 to 25,000"))
