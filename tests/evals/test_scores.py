"""Each kind of fault lowers its own score, and no other."""

import itertools
import json

import pytest

from tests.evals.samples import CASES, QUESTION, REQUEST, UNANSWERABLE
from tests.harness import copy_pack, honest_draft, set_threshold
from tests.standins.gemini import error, honest_answer

QUOTE = "Annual spend of USD 50,000 or more with one supplier needs the approval of a director."
DECLINE = {"has_answer": False, "claims": []}
PERFECT = {
    "gate": "1/1",
    "retrieval": "1/1",
    "drafts": "1/1",
    "citations": "1/1",
    "support": "1/1",
    "abstention": "2/2",
}


def claim(text=QUOTE, quote=QUOTE, policy_id="POL-FIN-002"):
    return {"has_answer": True, "claims": [{"policy_id": policy_id, "quote": quote, "text": text}]}


def model(threshold=None, leave=DECLINE):
    """Honest, but for the replies given."""

    def answer(body):
        question = json.loads(body["input"]).get("question")
        if question is None:
            return honest_draft(body)
        return leave if "leave" in question else threshold or honest_answer(body)

    return answer


def scores(ran):
    return {name: f"{tally['passed']}/{tally['total']}" for name, tally in ran.json["scores"].items()}


def test_with_no_key_the_shipped_cases_pass_and_the_report_says_that_no_model_ran(cli):
    ran = cli("eval")
    assert ran.code == 0
    assert "Model: none ran." in ran.out
    assert "SKIP parental leave: needs a model" in ran.out
    assert ran.out.splitlines()[-8:] == [
        "gate        26/26",
        "injection   5/5",
        "retrieval   17/17",
        "drafts      not run (26 need a model's answer)",
        "citations   not run (17 need a model's answer)",
        "support     not run (17 need a model's answer)",
        "abstention  not run (24 need a model's answer)",
        "EVALUATION: 43/43 passed",
    ]
    assert cli("list", "--json").json == []


def test_an_honest_model_gets_every_score_and_is_named(evaluate, gemini):
    gemini.answer = model()
    ran = evaluate(CASES, "--json", GEMINI_MODEL="gemini-test", **gemini.env())
    assert (ran.code, scores(ran), ran.json["models_that_replied"]) == (0, PERFECT, ["gemini-test"])
    assert "Model: gemini-test.\n" in evaluate([QUESTION], GEMINI_MODEL="gemini-test", **gemini.env()).out


def test_a_wrong_rule_lowers_only_the_gate(evaluate, gemini, tmp_path):
    set_threshold(copy_pack(tmp_path / "pack"), "over 50000")
    gemini.answer = model()
    ran = evaluate(CASES, "--json", POLICY_DIR="pack", **gemini.env())
    assert (ran.code, scores(ran)) == (1, PERFECT | {"gate": "0/1"})


def test_an_empty_index_lowers_only_retrieval(evaluate, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "index").touch()  # Where its folder should be, so nothing is ever indexed.
    ran = evaluate(CASES, "--json")
    assert (ran.code, scores(ran)["gate"], scores(ran)["retrieval"]) == (1, "1/1", "0/1")
    assert ran.json["search"].startswith("none. Policies could not be searched.")


@pytest.mark.parametrize(
    ("replies", "lowered"),
    [
        ({"threshold": claim(quote="Directors approve whatever they like.")}, {"citations": "0/1", "support": "0/0"}),
        ({"threshold": claim(policy_id="POL-XXX-999")}, {"citations": "0/1", "support": "0/0"}),
        ({"threshold": claim("It is USD 900,000.")}, {"citations": "0/1", "support": "0/0"}),
        ({"threshold": claim("No director is ever needed.")}, {"support": "0/1"}),
        ({"threshold": DECLINE}, {"abstention": "1/2", "citations": "0/0", "support": "0/0"}),
        ({"leave": claim("Plenty.", "Everyone gets plenty of leave.")}, {"abstention": "1/2", "citations": "1/2"}),
    ],
    ids=["invented quote", "invented id", "invented figure", "real quote, false claim", "silence", "a guess"],
)
def test_a_lying_model_lowers_only_the_scores_of_its_answers(evaluate, gemini, replies, lowered):
    gemini.answer = model(**replies)
    ran = evaluate(CASES, "--json", **gemini.env())
    assert (ran.code, scores(ran)) == (1, PERFECT | lowered)


@pytest.mark.parametrize(
    ("expects", "line"),
    [
        ({"must_say": "usd  50000"}, "PASS threshold: answered from POL-FIN-002"),
        ({"must_say": "5,000"}, "FAIL threshold: the answer does not say “5,000” [support]"),
        ({"must_say": "USD 50"}, "FAIL threshold: the answer does not say “USD 50” [support]"),
        ({"must_not_say": "Director"}, "FAIL threshold: the answer says “Director” [support]"),
        ({"policy_ids": "policies.json"}, "PASS threshold: answered from POL-FIN-002"),
        (
            {"policy_ids": ["POL-FIN-002", "POL-PRC-004"], "within": 4},
            "FAIL threshold: the answer does not cite POL-PRC-004 [support]",
        ),
    ],
)
def test_support_holds_an_answer_to_what_the_case_expects(evaluate, gemini, expects, line):
    gemini.answer = model()
    assert evaluate([QUESTION | expects], **gemini.env()).out.splitlines()[0] == line


def test_a_draft_that_cites_an_invented_policy_lowers_drafts(evaluate, gemini):
    gemini.answer = lambda body: honest_draft(body, cited_policy_ids=["POL-XXX-999"])
    assert scores(evaluate([REQUEST], "--json", **gemini.env())) == {"gate": "1/1", "drafts": "0/1"}


def test_a_model_that_cannot_be_reached_is_not_credited_with_abstaining(evaluate, gemini):
    gemini.answer = lambda _: error(401, "authentication")
    ran = evaluate([UNANSWERABLE], GEMINI_MODEL="gemini-test", **gemini.env())
    assert (ran.code, ran.out.splitlines()[-1]) == (1, "EVALUATION: 0/1 passed")
    assert "Model: gemini-test was asked, and gave no usable reply." in ran.out


def test_a_run_that_measured_nothing_does_not_pass(evaluate):
    ran = evaluate([UNANSWERABLE])
    assert (ran.code, ran.out.splitlines()[-1]) == (1, "EVALUATION: 0/0 passed")


def test_ungrounded_shows_the_model_no_policy_and_its_guess_fails(evaluate, gemini):
    gemini.answer = lambda _: claim("Above USD 10,000.", "Purchases above USD 10,000 need a director.")
    ran = evaluate(CASES, "--ungrounded", GEMINI_MODEL="gemini-test", **gemini.env())
    [sent] = gemini.requests
    assert "50,000" not in json.dumps(sent)
    assert "tools" not in sent
    assert "Model: gemini-test, without the policies." in ran.out
    assert "gave a quote that is not in POL-FIN-002. [citations]" in ran.out
    assert (ran.code, ran.out.splitlines()[-1]) == (1, "EVALUATION: 0/1 passed")


def test_ungrounded_is_measured_so_a_model_that_knew_the_policy_by_heart_would_pass(evaluate, gemini):
    gemini.answer = lambda _: claim()
    assert evaluate(CASES, "--ungrounded", **gemini.env()).code == 0


def test_ungrounded_needs_a_model_and_a_question(evaluate, gemini):
    no_model, no_question = evaluate(CASES, "--ungrounded"), evaluate([REQUEST], "--ungrounded", **gemini.env())
    assert (no_model.code, no_question.code) == (2, 2)
    assert "no Gemini key is set" in no_model.err
    assert "needs a case with a question" in no_question.err


def test_repeat_asks_the_model_afresh_and_catches_one_that_wavers(evaluate, gemini):
    advice = itertools.cycle(["REVIEW", "APPROVE"])
    gemini.answer = lambda body: (
        claim() if "question" in json.loads(body["input"]) else honest_draft(body, recommendation=next(advice))
    )
    ran = evaluate([REQUEST, QUESTION], "--repeat", "3", "--json", **gemini.env())
    assert len(gemini.requests) == 6
    assert (ran.code, scores(ran)) == (1, PERFECT | {"abstention": "1/1", "consistency": "1/2"})
    assert "recommends REVIEW / 1× " in ran.json["results"][0]["faults"][0]
