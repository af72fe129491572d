import pytest

from tests.harness import a_request, copy_pack, honest_draft
from tests.standins.gemini import honest_answer


def test_an_answer_comes_with_its_quote_and_its_author(cli, gemini):
    gemini.answer = honest_answer
    found = cli("policies", "ask", "sanctions", "--json", **gemini.env()).json
    assert (found["has_answer"], found["citations"][0]["policy_id"]) == (True, "POL-CMP-003")
    out = cli("policies", "ask", "sanctions", **gemini.env()).out
    assert 'POL-CMP-003: Sanctions screening\n  "Every new supplier must be screened' in out
    assert "Written by gemini-3.8-flash" in out


def test_without_a_key_passages_are_not_called_an_answer(cli):
    result = cli("policies", "ask", "sanctions")
    assert result.code == 0
    assert result.out.startswith(
        "No answer was written, because no Gemini key is set.\n"
        "These are the closest passages, not an answer.\n\nPOL-CMP-003"
    )


def test_a_file_of_questions_keeps_its_order(cli, tmp_path):
    (tmp_path / "q.txt").write_bytes("sanctions\r\n\r\nsecurity\r\n".encode("utf-8-sig"))
    found = cli("policies", "ask", "--file", "q.txt", "--json").json
    assert [(f["has_answer"], f["answer"], f["citations"], f["passages"][0]["policy_id"]) for f in found] == [
        (False, "", [], "POL-CMP-003"),
        (False, "", [], "POL-SEC-001"),
    ]


def test_a_bad_question_in_a_file_is_named_before_any_is_paid_for(cli, gemini, tmp_path):
    (tmp_path / "q.txt").write_text("sanctions\n" + "why " * 600)
    result = cli("policies", "ask", "--file", "q.txt", **gemini.env())
    assert (result.code, gemini.requests) == (2, [])
    assert "Question 2 in q.txt" in result.err


@pytest.mark.parametrize("command", ["search", "ask"])
def test_progress_and_skipped_files_go_to_standard_error(cli, gemini, tmp_path, command):
    gemini.answer = honest_answer
    pack = copy_pack(tmp_path / "pack")
    (pack / "travel.pdf").write_text("not a PDF")
    env = gemini.env() | {"POLICY_DIR": pack, "EMBEDDINGS": "auto"}
    assert cli("policies", command, "sanctions", "--json", **env).err.splitlines() == [
        "Skipped: travel.pdf is damaged or not a PDF; open it and save it again.",
        "Indexing: 0 of 4 passages",
        "Indexing: 4 of 4 passages",
    ]
    assert "Indexing" not in cli("policies", command, "sanctions", **env).err


def test_show_gives_tokens_and_cost(cli, gemini):
    gemini.answer = honest_draft
    env = gemini.env() | {"GEMINI_PRICES": "gemini-3.8-flash=100/200"}
    cli("submit", a_request(request_id="SUP-1"), "--as", "URITA", **env)
    assert "draft: gemini-3.8-flash, 9 tokens in, 8 out, $0.002500" in cli("show", "SUP-1").out
    assert [call["cost_usd"] for call in cli("show", "SUP-1", "--json").json["model_calls"]] == [0.0025]


def test_doctor_gives_todays_spend_and_skipped_files(cli, gemini, tmp_path):
    pack = copy_pack(tmp_path / "pack")
    (pack / "old.doc").write_text("")
    out = cli("doctor", POLICY_DIR=pack, GEMINI_PRICES="gemini-3.8-flash=100/200", **gemini.env()).out
    assert "$0.0025 today (UTC), of a daily cap of $5." in out
    assert "Skipped: old.doc is of a type that is not read" in out
