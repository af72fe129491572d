import pytest

from tests.evals.samples import CASES, QUESTION, REQUEST
from tests.standins.gemini import honest_answer


def test_nothing_goes_to_langsmith_unasked_even_with_tracing_on(evaluate, langsmith, gemini):
    gemini.answer = honest_answer
    assert evaluate([REQUEST], **langsmith.env()).code == 0
    assert evaluate([QUESTION], **langsmith.env(), **gemini.env()).code == 0
    assert langsmith.raw == b""


def test_upload_sends_the_scores_and_no_text_of_a_case(evaluate, langsmith):
    assert evaluate(CASES, "--upload", **langsmith.env()).code == 0
    outputs = {run["name"]: run["outputs"] for run in langsmith.runs}
    assert list(outputs) == ["evaluation", "at the threshold", "threshold", "leave"]
    assert (outputs["evaluation"]["passed"], outputs["evaluation"]["model"]) == (2, None)
    assert outputs["at the threshold"] == {"verdict": "PASS", "gate": True, "drafts": None}
    assert b"Kites" not in langsmith.raw
    assert b"parental" not in langsmith.raw


def test_a_refused_upload_fails_and_keeps_the_report(evaluate, langsmith):
    ran = evaluate([QUESTION], "--upload", "--json", **langsmith.env() | {"LANGSMITH_API_KEY": "wrong"})
    assert (ran.code, ran.json["passed"]) == (1, 1)
    assert "LangSmith did not take the results" in ran.err


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"LANGSMITH_API_KEY": ""}, "LANGSMITH_API_KEY is not set"), ({"LOCAL_ONLY": "true"}, "LOCAL_ONLY is on")],
)
def test_an_upload_that_cannot_be_made_is_refused_before_any_case_runs(evaluate, langsmith, setting, cause):
    ran = evaluate(CASES, "--upload", **langsmith.env() | setting)
    assert (ran.code, ran.out, langsmith.raw) == (2, "", b"")
    assert cause in ran.err
