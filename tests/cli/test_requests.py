import csv
import io
import json
import subprocess
import sys

import pytest

from tests.harness import a_request

NORTHSTAR = a_request(request_id="SUP-2026-001")


def test_a_request_from_file_to_record_with_no_server(cli):
    submitted = cli("submit", NORTHSTAR, "--as", "URITA", "--json").json
    assert [submitted[key] for key in ("request_id", "status", "gate_status", "cited_policy_ids")] == [
        "SUP-2026-001", "PENDING", "DIRECTOR_REVIEW_REQUIRED", ["POL-FIN-002"],
    ]  # fmt: skip
    hidden = cli("decide", "SUP-2026-001", "approve", "--as", "UOMAR", "--json")
    assert (hidden.code, hidden.json) == (1, cli("decide", "SUP-9", "approve", "--as", "UOMAR", "--json").json)
    refused = cli("decide", "SUP-2026-001", "approve", "--as", "UADA", "--json", GROUP_ADMINS="UADA")
    assert (refused.code, refused.json["status"], refused.json["refused"]) == (1, "PENDING", "not_entitled")
    assert cli("decide", "sup-2026-001", "Approve", "--as", "UDANA", "--json").json["status"] == "APPROVED_AND_RECORDED"
    assert cli("submit", NORTHSTAR, "--as", "URITA", "--json").json["status"] == "APPROVED_ALREADY_RECORDED"
    assert "Approved by UDANA from a terminal" in cli("show", "SUP-2026-001").out
    assert [json.loads(line)["request_id"] for line in cli("export", "records").out.splitlines()] == ["SUP-2026-001"]

    changed = cli("submit", NORTHSTAR | {"annual_spend_usd": 900000}, "--as", "URITA")
    assert (changed.code, "other content" in changed.err) == (1, True)


def test_ids_count_up_past_those_chosen_by_hand_and_list_is_newest_first(cli):
    first = cli("submit", a_request(), "--as", "URITA", "--json").json["request_id"]
    cli("submit", a_request(request_id=first[:-1] + "2"), "--as", "URITA")
    cli("submit", a_request(sanctions_screening="hit"), "--as", "URITA")
    assert [row["request_id"][-3:] for row in cli("list", "--json").json] == ["003", "002", "001"]
    assert len(cli("list", "--status", "blocked", "--json").json) == 1


def test_check_stores_nothing(cli, tmp_path):
    found = cli("check", a_request(security_review_complete=False, annual_spend_usd="10k"), "--json")
    assert (found.code, found.json["gate_status"], found.json["cited_policy_ids"]) == (0, "BLOCKED", ["POL-SEC-001"])
    assert [path.name for path in tmp_path.iterdir()] == ["request.json"]


def test_a_taken_id_shows_its_request_only_to_someone_who_may_read_it(cli):
    cli("submit", NORTHSTAR, "--as", "URITA")
    other = NORTHSTAR | {"supplier_name": "Birch Print"}
    taken = cli("submit", other, "--as", "UOMAR", "--json")
    assert (taken.code, sorted(taken.json)) == (1, ["error", "refused", "request_id"])
    assert (taken.json["refused"], "Northstar" in taken.out) == ("id_taken", False)
    repeated = cli("submit", NORTHSTAR, "--as", "UOMAR", "--json")
    assert (repeated.code, repeated.json) == (0, {"request_id": "SUP-2026-001", "status": "PENDING"})
    assert "Northstar" in cli("submit", other, "--as", "URITA", "--json").out


def test_a_user_group_decides_nothing_without_slack(cli):
    cli("submit", NORTHSTAR, "--as", "URITA")
    for name in ("UDANA", "SDIRECTORS"):
        refused = cli("decide", "SUP-2026-001", "approve", "--as", name, "--json", GROUP_DIRECTORS="SDIRECTORS")
        assert (refused.code, refused.json["refused"]) == (1, "unchecked")


def test_no_exported_cell_is_a_formula(cli):
    cli("submit", NORTHSTAR | {"supplier_name": '=HYPERLINK("x"), Müller'}, "--as", "URITA")
    cli("decide", "SUP-2026-001", "approve", "--as", "UDANA")
    [row] = csv.DictReader(io.StringIO(cli("export", "records", "--format", "csv").out))
    assert row["supplier_name"] == '\'=HYPERLINK("x"), Müller'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(cli, tmp_path, encoding):
    text = json.dumps(a_request(supplier_name="Müller & Søn"), ensure_ascii=False, indent=1).replace("\n", "\r\n")
    (tmp_path / "r.json").write_bytes(text.encode(encoding))
    assert cli("submit", "r.json", "--as", "URITA", "--json").json["supplier_name"] == "Müller & Søn"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "must hold one request"),
        ('{"a": 1 "b": 2}', "line 1, column"),
        ('{"spend": 1, "spend": 2}', "gives spend twice"),
        ("[" * 100_000, "nested too deeply"),
        (" " * 1_000_001, "larger than the limit"),
        (json.dumps(a_request(annual_spend_usd=float("nan"))), "finite"),
        (json.dumps(a_request()).replace("75000", "1e999999"), "above the limit"),
        (json.dumps(a_request(suplier="x")), "Did you mean supplier_name"),
    ],
    ids=range(8),
)
def test_a_bad_file_exits_2_with_its_cause(cli, tmp_path, content, cause):
    (tmp_path / "r.json").write_text(content)
    result = cli("check", "r.json")
    assert (result.code, cause in result.err) == (2, True)


def test_other_faults_are_named(cli, tmp_path):
    assert "No such file" in cli("check", "absent.json").err
    assert (cli("show", "NOPE-1").code, cli("list", PORT="many").code, cli("serve", GROUP_DIRECTORS="").code) == (
        1,
        2,
        2,
    )
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "ledger.db").write_text("not a database" * 100)
    assert "The database cannot be used" in cli("list", DATA_DIR="broken").err


def test_help_imports_nothing_heavy():
    script = "import sys, supplier_bot.cli; supplier_bot.cli.program(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert loaded.isdisjoint({"pydantic", "sqlalchemy", "langgraph", "lancedb", "slack_sdk", "fastapi", "google"})
