import json

import pytest

from supplier_agent.evals.cases import load_cases
from supplier_agent.text.errors import InputError
from tests.evals.samples import QUESTION, REQUEST, UNANSWERABLE
from tests.harness import copy_pack, write_rules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "There are no cases"),
        ('{"name": "a",\n oops}', "mine.json, line 2, column 2: this is not valid JSON"),
        ("[1]", 'case 1: a case is an object with either a "request" or a "question"'),
        (json.dumps(REQUEST | QUESTION), 'either a "request" or a "question"'),
        (json.dumps([REQUEST, QUESTION | {"must_sai": "x"}]), "case 2: unknown key must_sai. Did you mean must_say?"),
        (json.dumps(REQUEST | {"gate_status": "FINE"}), "gate_status"),
        (json.dumps(QUESTION | {"policy_ids": []}), "give the policy_ids that hold the answer"),
        (json.dumps(QUESTION | {"must_say": [" "]}), "must_say"),
        (json.dumps(QUESTION | {"question": "\u200b"}), "question: String should have at least 1 character"),
        (json.dumps(UNANSWERABLE | {"must_say": "x"}), "an unanswerable question takes no"),
        (json.dumps([QUESTION, QUESTION]), "case 2: another case is named “threshold”"),
    ],
)
def test_a_bad_case_file_is_refused_with_its_place_and_cause(tmp_path, text, message):
    (tmp_path / "mine.json").write_text(text)
    with pytest.raises(InputError) as refusal:
        load_cases(tmp_path)
    assert message in str(refusal.value)


def test_cases_are_read_from_nested_folders_as_windows_saves_them(tmp_path):
    (tmp_path / "team").mkdir()
    lines = f"{json.dumps(REQUEST)}\r\n\r\n{json.dumps(QUESTION)}\r\n"
    (tmp_path / "team" / "MINE.JSONL").write_bytes(lines.encode("utf-16"))
    (tmp_path / "README.md").write_text("Ours.")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert [case.name for case in load_cases(tmp_path)] == ["at the threshold", "threshold"]


def test_an_accent_saved_as_its_own_character_is_joined_as_it_is_in_answers(tmp_path):
    (tmp_path / "mine.json").write_text(json.dumps(QUESTION | {"must_say": "cafe\u0301"}))
    assert load_cases(tmp_path)[0].must_say == ("caf\u00e9",)


def test_a_file_that_cannot_hold_cases_is_named_and_stops_the_run(cli, tmp_path):
    (copy_pack(tmp_path / "pack") / "evals" / "more.csv").write_text("name,question\n")
    ran = cli("eval", POLICY_DIR="pack")
    assert (ran.code, ran.out) == (2, "")
    assert "more.csv is not a .json or .jsonl file" in ran.err


def test_a_mistake_inside_one_case_fails_that_case_and_the_rest_run(evaluate):
    cases = [
        REQUEST | {"name": "incomplete", "request": {"supplier": "Example Kites"}},
        QUESTION | {"name": "misspelt", "policy_ids": "POL-FIN-02"},
        REQUEST,
    ]
    lines = evaluate(cases).out.splitlines()
    assert lines[0].startswith("FAIL incomplete: the request was refused:")
    assert lines[1] == "FAIL misspelt: the pack does not hold POL-FIN-02 (did you mean POL-FIN-002?) [retrieval]"
    assert lines[-1] == "EVALUATION: 1/3 passed"


def test_cases_copied_from_one_request_may_keep_its_id(evaluate):
    large = REQUEST["request"] | {"request_id": "SUP-1"}
    small = {"name": "small", "request": large | {"spend": 10}, "gate_status": "human_review_required"}
    assert evaluate([REQUEST | {"request": large}, small]).out.splitlines()[-1] == "EVALUATION: 2/2 passed"


def test_questions_need_no_rules_but_requests_do(evaluate, tmp_path):
    (write_rules(copy_pack(tmp_path / "pack"), "") / "rules.toml").unlink()
    assert evaluate([QUESTION], POLICY_DIR="pack").code == 0
    assert "has no rules.toml" in evaluate([REQUEST], POLICY_DIR="pack").err
