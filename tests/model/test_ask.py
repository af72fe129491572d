"""The question loop, through the real SDK."""

import json

import pytest

from supplier_agent.policy.questions import Turn
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.standins.gemini import brief, error, honest_answer, tool_calls

SPEND = "Annual spend of USD 50,000 or more with one supplier needs the approval of a director."
SCREENING = "Every new supplier must be screened against sanctions lists"
QUESTION = "director spend"  # By words alone, this does not find the sanctions policy.
NO_ANSWER = {"has_answer": False, "claims": []}


@pytest.fixture
def env(tmp_path, gemini):
    return gemini.env() | {"DATA_DIR": str(tmp_path), "EMBEDDINGS": "off"}


@pytest.fixture
def run(env):
    with Runtime(parse_settings(env)) as run:
        yield run


def claim(text="A director approves from USD 50,000.", quote=SPEND, policy_id="POL-FIN-002"):
    return {"policy_id": policy_id, "quote": quote, "text": text}


def says(*claims):
    return {"has_answer": True, "claims": list(claims)}


def script(gemini, *replies):
    remaining = iter(replies)
    gemini.answer = lambda body: next(remaining)


def results(body):
    return [json.loads(step["result"][0]["text"]) for step in body["input"] if step["type"] == "function_result"]


@pytest.mark.parametrize("call", [("search", {"query": "sanctions"}), ("fetch", {"policy_id": "POL-CMP-003"})])
def test_a_tool_brings_in_a_second_policy(run, gemini, call):
    script(gemini, tool_calls(call), says(claim(), claim("It must be screened.", SCREENING, "POL-CMP-003")))
    answer = run.asker.ask(QUESTION)
    first, second = gemini.requests
    assert [tool["name"] for tool in first["tools"]] == ["search", "fetch"]
    assert "POL-CMP-003" not in first["input"]
    assert results(second)[0][0]["policy_id"] == "POL-CMP-003"
    assert {"type": "thought", "signature": "c2ln"} in second["input"]
    assert answer.answer == "A director approves from USD 50,000. It must be screened."
    assert [(c.policy_id, c.quote) for c in answer.citations] == [("POL-FIN-002", SPEND), ("POL-CMP-003", SCREENING)]


def test_a_model_that_never_stops_searching_gets_four_steps(run, gemini):
    gemini.answer = lambda body: tool_calls(("search", {"query": "more"}))
    answer = run.asker.ask(QUESTION)
    assert [body["generation_config"].get("tool_choice") for body in gemini.requests] == [None, None, None, "none"]
    assert (answer.has_answer, answer.note) == (False, "Gemini had no answer after 4 steps.")
    assert answer.passages[0].policy_id == "POL-FIN-002"


def test_a_bad_call_is_answered_with_its_fault(run, gemini):
    calls = [("approve", {}), ("fetch", {"policy_id": "rules.toml"}), ("search", {"query": 7}), ("search", {})]
    script(gemini, tool_calls(*calls), NO_ANSWER)
    run.asker.ask(QUESTION)
    assert [result["error"] for result in results(gemini.requests[1])] == [
        "There is no such tool. Use search or fetch.",
        "No passage has that id. Use search.",
        "Give query as text of at most 500 characters.",
        "Not run. Make at most 3 calls at a time.",
    ]


@pytest.mark.parametrize(
    ("claims", "why"),
    [
        ([claim(quote="Any manager may approve any spend.")], "gave a quote that is not in POL-FIN-002"),
        ([claim(quote=SPEND.replace("50,000", "90,000"))], "gave a quote that is not in POL-FIN-002"),
        ([claim("The limit is 50.", "Annual spend of USD 50")], "gave a quote that is not in POL-FIN-002"),
        ([claim(), claim("A director approves from 90k.")], "stated a figure that is not in its quote"),
        ([claim("It starts at ninety thousand.")], "stated a figure that is not in its quote"),
        ([claim("Screen it.", SCREENING, "POL-CMP-003")], "cited a passage that was not retrieved"),
        ([claim("Go ahead.", "a director")], "gave a quote too short"),
        ([claim("Apply at https://forms.example/approve")], "gave an address that is not in POL-FIN-002"),
        ([], "gave no claim with a quote"),
    ],
)
def test_an_unsupported_answer_is_discarded_whole(run, gemini, claims, why):
    script(gemini, says(*claims))
    answer = run.asker.ask(QUESTION)
    assert (answer.has_answer, answer.answer, answer.citations, answer.rejected) == (False, "", (), True)
    assert why in answer.note


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("From 50k a director approves.", True),
        ("The limit was 50k and is now 60k.", False),
        ("It is EUR 50,000.", False),
    ],
)
def test_neither_the_askers_figure_nor_another_currency_is_evidence(run, gemini, text, accepted):
    script(gemini, says(claim(text)))
    assert run.asker.ask("Does a spend of $60,000 need a director?").has_answer is accepted


def test_without_evidence_it_says_so(run, gemini):
    script(gemini, NO_ANSWER)
    answer = run.asker.ask("May a director bring a dog?")
    assert (answer.has_answer, answer.rejected, answer.note) == (False, False, "No policy that was found answers this.")


def test_a_failed_call_leaves_the_passages(run, gemini):
    gemini.answer = lambda body: error(400, "invalid_request")
    answer = run.asker.ask(QUESTION)
    assert (answer.has_answer, answer.model, answer.passages[0].policy_id) == (False, None, "POL-FIN-002")


def test_the_last_ten_turns_are_remembered_but_cannot_be_quoted(run, gemini):
    history = [Turn("user", f"turn {number}") for number in range(11)] + [Turn("bot", "Anyone may approve it.")]
    script(gemini, says(claim("Anyone may.", "Anyone may approve it.")))
    assert run.asker.ask(QUESTION, history).rejected
    sent = brief(gemini.requests[0])["history"]
    assert (sent[0]["text"], sent[-1]) == ("turn 2", {"role": "bot", "text": "Anyone may approve it."})


def test_the_askers_own_request_can_be_cited(run, gemini):
    own = "SUP-2026-001: Northstar Analytics, $75,000 a year, PENDING"
    script(gemini, says(claim("SUP-2026-001 is pending.", own, "your-request-1")))
    assert run.asker.ask("Where is my request?", own_requests=[own]).answer == "SUP-2026-001 is pending."


def test_the_daily_cap_is_shared_through_the_store(env, gemini):
    gemini.answer = honest_answer
    settings = parse_settings(env | {"GEMINI_PRICES": "gemini-3.8-flash=100000/200000", "GEMINI_DAILY_CAP_USD": "2"})
    with Runtime(settings) as one, Runtime(settings) as other:
        assert one.asker.ask(QUESTION).has_answer
        answer = other.asker.ask(QUESTION)
        assert other.usage.today() == 2.5
    assert answer.note == "The daily cap of $2 for Gemini is used up until midnight UTC."
    assert (len(gemini.requests), answer.passages[0].policy_id) == (1, "POL-FIN-002")


def test_the_cap_stops_a_loop_between_steps(env, gemini):
    gemini.answer = lambda body: tool_calls(("search", {"query": "more"}))
    with Runtime(parse_settings(env | {"GEMINI_DAILY_CAP_USD": "0.000001"})) as run:
        assert "daily cap" in run.asker.ask(QUESTION).note
    assert len(gemini.requests) == 1
