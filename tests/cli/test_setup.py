import json
import os
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from supplier_bot.sandbox import Sandbox
from tests.harness import a_request, copy_pack, set_threshold, write_rules
from tests.standins.gemini import error


def faults(result):
    return "\n".join(check["message"] for check in result.json["checks"] if check["level"] == "FAIL")


def test_init_writes_a_folder_that_works_and_overwrites_nothing(cli, tmp_path):
    assert cli("init", ".").code == 0
    rules = set_threshold(tmp_path / "policies", 80000) / "approvals.csv"
    assert cli("check", a_request(), "--json").json["gate_status"] == "HUMAN_REVIEW_REQUIRED"
    assert cli("init", ".").code == 2
    assert "Spend,80000" in rules.read_text()


@pytest.mark.parametrize("pack", ["starter", "full"])
def test_init_in_pounds_writes_prose_rules_and_cases_that_agree(cli, tmp_path, pack):
    assert cli("init", ".", "--pack", pack, "--currency", "gbp", "--json").json["currency"] == "GBP"
    groups = {"GROUP_FINANCE": "UFELIX", "GROUP_LEGAL": "ULENA", "GROUP_SECURITY": "USAM"} if pack == "full" else {}
    assert cli("policies", "check", "--json", **groups).json == {"ok": True, "findings": []}
    assert "USD 50,000" not in (tmp_path / "policies" / "approvals.csv").read_text()
    scored = cli("eval", **groups)
    assert scored.code == 0, scored.out


def test_init_asks_its_questions_in_a_terminal_and_writes_nothing_for_an_unknown_currency(cli, tmp_path, monkeypatch):
    refused = cli("init", "new", "--currency", "quid")
    assert (refused.code, "such as GBP" in refused.err, (tmp_path / "new").exists()) == (2, True, False)
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal) as typed:
        keys.write(b"eur\ndana@example.com, dev@example.com\n#buying\n")
        monkeypatch.setattr("sys.stdin", typed)
        told = cli("init", "new")
    assert (told.code, "Your company's currency" in told.out) == (0, True)
    assert "FAIL Settings: SLACK_BOT_TOKEN is not set" in told.out
    saved = (tmp_path / "new" / ".env").read_text()
    assert "\nGROUP_DIRECTORS='dana@example.com, dev@example.com'\n" in saved
    assert "\nAPPROVAL_CHANNEL='buying'\n" in saved
    assert (tmp_path / "new" / ".env").stat().st_mode & 0o777 == 0o600
    assert 'currency = "EUR"' in (tmp_path / "new" / "policies" / "rules.toml").read_text()


def test_init_links_to_slack_with_the_manifest_and_checks_the_folder_without_making_a_store(cli, tmp_path, gemini):
    told = cli("init", "new", "--json", GROUP_DIRECTORS="", **gemini.env())
    [manifest] = parse_qs(urlsplit(told.json["create_app_url"]).query)["manifest_json"]
    assert json.loads(manifest) == yaml.safe_load((tmp_path / "new" / "manifest.yml").read_text())
    assert (told.code, faults(told).split(".")[0]) == (0, "GROUP_DIRECTORS is not set")
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == [".env", "manifest.yml", "policies"]
    assert cli("init", "other", PORT="many").code == 0


def test_init_names_the_other_pack_and_asks_for_no_group_that_the_starter_can_do_without(cli, tmp_path):
    assert "--pack full" in cli("init", ".").out
    assert "\nGROUP_SECURITY=" not in (tmp_path / ".env").read_text()


def test_init_with_the_full_pack_asks_for_its_groups_and_passes_its_own_checks(cli, tmp_path):
    assert "--pack starter" in cli("init", ".", "--pack", "full").out
    assert "GROUP_DIRECTORS=\nGROUP_FINANCE=\nGROUP_LEGAL=\nGROUP_SECURITY=\n" in (tmp_path / ".env").read_text()
    groups = {"GROUP_FINANCE": "UFELIX", "GROUP_LEGAL": "ULENA", "GROUP_SECURITY": "USAM"}
    assert cli("policies", "check", "--json", **groups).json == {"ok": True, "findings": []}
    assert cli("eval", **groups).out.splitlines()[-1] == "EVALUATION: 42/42 passed"


def test_init_with_an_unknown_pack_writes_nothing(cli, tmp_path):
    assert cli("init", "new", "--pack", "huge").code == 2
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("mode", ["socket", "http"])
def test_doctor_passes_a_sound_installation(cli, office, gemini):
    result = cli("doctor", "--json", **office.env, **gemini.env())
    assert (result.code, faults(result)) == (0, "")


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, "Copy a current token"),
        ({"SLACK_APP_TOKEN": "xapp-wrong"}, "Copy a current token"),
        ({"APPROVAL_CHANNEL": "nowhere"}, "Check APPROVAL_CHANNEL"),
        ({"GROUP_DIRECTORS": "@nobody"}, "Check the user group"),
        ({"GROUP_DIRECTORS": "UDANA,UGONE"}, "UGONE is not a full, active member"),
        ({"GROUP_DIRECTORS": ""}, "GROUP_DIRECTORS is not set"),
        ({"POLICY_DIR": "absent"}, "Correct POLICY_DIR"),
    ],
)
def test_doctor_gives_the_remedy_for_a_wrong_setting(cli, office, settings, remedy):
    result = cli("doctor", "--json", **office.env | settings)
    office.slack.violations.clear()
    assert (result.code, remedy in faults(result)) == (1, True)


def test_doctor_finds_faults_in_slack_and_the_model(cli, gemini):
    gemini.answer = lambda _: error(401, "authentication")
    with Sandbox(mode="http", scopes=["commands", "chat:write", "channels:history"]) as slack:
        slack.set_bot_in_channel(False)
        found = faults(cli("doctor", "--json", **slack.env(), **gemini.env()))
    assert all(remedy in found for remedy in ("users:read", "/invite @approvals", "GEMINI_API_KEY"))


def test_eval_passes_the_starter_pack_and_fails_a_wrong_rule(cli, tmp_path):
    passed = cli("eval")
    assert (passed.code, passed.out.splitlines()[-1]) == (0, "EVALUATION: 43/43 passed")
    set_threshold(copy_pack(tmp_path / "pack"), "over 50000")
    failed = cli("eval", POLICY_DIR="pack")
    assert (failed.code, failed.out.splitlines()[-1]) == (1, "EVALUATION: 41/43 passed")
    assert "FAIL exactly at the threshold: expected DIRECTOR_REVIEW_REQUIRED" in failed.out


def test_prose_alone_can_be_searched_but_takes_no_requests(cli, tmp_path):
    (write_rules(copy_pack(tmp_path / "pack"), "") / "rules.toml").unlink()
    [found] = cli("policies", "search", "sanctions lists", "--limit", "1", "--json", POLICY_DIR="pack").json
    assert (found["policy_id"], found["file"]) == ("POL-CMP-003", "policies.json")
    (tmp_path / "queries.txt").write_text("sanctions\r\n\r\ncustomer data\r\n")
    batch = cli("policies", "search", "--file", "queries.txt", "--rebuild", "--json", POLICY_DIR="pack").json
    assert [passages[0]["policy_id"] for passages in batch] == ["POL-CMP-003", "POL-SEC-001"]
    assert "takes no requests" in cli("check", a_request(), POLICY_DIR="pack").err
