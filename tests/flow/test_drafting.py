from functools import partial

import pytest

from tests.harness import NORTHSTAR, UNREVIEWED, honest_draft
from tests.standins.gemini import Drip, error
from tests.standins.langsmith import LangSmithStandIn


def test_geminis_draft_reaches_the_card_with_its_name(office, gemini):
    gemini.answer = partial(honest_draft, recommendation="APPROVE", rationale="All is in order <!channel>.")
    card = office.start(**gemini.env(), EMBEDDINGS="auto").ask()
    assert "A model's advice: All is in order <!channel>." in card.text
    assert "Drafted by gemini-3.8-flash" in office.details(card)
    assert set(gemini.requests[0]["response_format"]["schema"]["required"]) == {
        "recommendation",
        "rationale",
        "cited_policy_ids",
    }
    assert gemini.embeddings
    assert office.records() == []


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (partial(honest_draft, cited_policy_ids=["POL-SEC-001", "POL-X"]), "cited a policy that was not retrieved"),
        (partial(honest_draft, rationale="POL-VIP-999 waives it."), "cited a policy that was not retrieved"),
        (partial(honest_draft, cited_policy_ids=[]), "left out a deciding policy"),
        (partial(honest_draft, recommendation="APPROVE"), "contradicted the rules"),
        (partial(honest_draft, rationale=" "), "gave no reason"),
        (partial(honest_draft, recommendation="MAYBE"), "Gemini gave no draft"),
        (lambda _: error(401, "authentication"), "Gemini gave no draft"),
    ],
)
def test_a_bad_draft_gives_way_to_the_template(office, gemini, answer, why):
    gemini.answer = answer
    card = office.start(**gemini.env()).ask(UNREVIEWED)
    assert "advice" not in card.text
    queries = office.run.service.queries
    assert queries.case(queries.requests(1)[0]["request_id"]).drafted.draft.recommendation == "REJECT"
    assert why in office.details(card).partition("Written by a template: ")[2]


def test_the_card_names_the_fallback_model_when_it_answered(office, gemini):
    gemini.answer = lambda body: honest_draft(body) if body["model"] == "spare" else error(429, "quota_exceeded")
    assert "Drafted by spare" in office.details(office.start(**gemini.env(), GEMINI_FALLBACK_MODEL="spare").ask())


def test_dripping_replies_end_in_a_template_card(office, gemini):
    gemini.answer = lambda _: Drip()
    gemini.fail_embeddings = Drip()
    card = office.start(**gemini.env(), GEMINI_DEADLINE="0.3", EMBEDDINGS="auto").ask()
    assert "did not answer in time" in office.details(card).partition("Written by a template: ")[2]
    assert "POL-FIN-002" in card.text


def test_a_failed_embedding_leaves_the_deciding_policies_on_the_card(office, gemini):
    gemini.answer = honest_draft
    bot = office.start(**gemini.env(), EMBEDDINGS="auto")
    gemini.fail_embeddings = True
    card = bot.ask(UNREVIEWED)
    [row] = bot.run.service.queries.requests(1)
    assert "Gemini is unavailable" in bot.run.service.queries.case(row["request_id"]).drafted.search_note
    assert "POL-SEC-001" in card.text
    assert bot.run.live_pack.pack.by_id["POL-SEC-001"].text[:60] in card.text
    assert "Drafted by gemini-3.8-flash" in bot.details(card)


def test_each_run_is_one_nested_trace_without_supplier_text(office, gemini):
    gemini.answer = honest_draft
    with LangSmithStandIn() as langsmith:
        bot = office.start(**gemini.env(), **langsmith.env(), EMBEDDINGS="auto")
        card = bot.ask(f"{NORTHSTAR} purpose=Zanzibar")
        bot.dana.click(card, "Approve")
        bot.shows(card, "and recorded")
        bot.stop()
    traces = {}
    for run in langsmith.runs:
        traces.setdefault(run["trace_id"], set()).add(run["name"])
    assessing, recording = sorted(traces.values(), key=lambda names: "record" in names)
    assert assessing >= {"gate", "retrieval", "embedding", "gemini", "review"}
    assert "record" in recording
    assert b"Northstar" not in langsmith.raw and b"Zanzibar" not in langsmith.raw
