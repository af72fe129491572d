from pathlib import Path

from tests.diligence.test_requests import listing
from tests.files.test_table import workbook
from tests.harness import a_request, copy_pack, in_days


def test_a_dry_run_reports_and_stores_nothing(cli):
    cli("submit", a_request(request_id="R-1", uptime_percent=99.9), "--as", "URITA")
    cli("decide", "R-1", "approve", "--as", "UDANA")
    Path("a.csv").write_text(f"Date,Supplier,Amount (£000s),Uptime,Memo\n{in_days(0)},Northstar Analytics,2,97,x")
    shown = cli("import", "spend", "a.csv", "--dry-run").out
    for words in ("Read 1 row.", "amount: “Amount (£000s)” (thousands, GBP)", "“Uptime”, “Memo”", "nothing was stored"):
        assert words in shown
    spend = cli("import", "spend", "a.csv", "--json").json
    assert spend["outcome"] == "imported"
    assert spend["columns"] == {"date": "Date", "amount": "Amount (£000s)", "supplier": "Supplier"}
    for flags in (["--dry-run"], []):
        assert [breach["new"] for breach in cli("import", "sla", "a.csv", "--json", *flags).json["breaches"]] == [True]


def test_a_list_of_suppliers_can_be_tried_and_then_read_again_with_another_column(cli):
    Path("a.csv").write_text("Supplier,Amount,Limit\nLark,5,9")
    runs = [["--dry-run"], [], ["--column", "amount=Limit"]]
    reports = [cli("import", "suppliers", "a.csv", "--json", *flags).json for flags in runs]
    assert [(report["added"], report["updated"]) for report in reports] == [(1, 0), (1, 0), (0, 1)]


def test_a_list_that_lacked_a_rate_is_completed_once_the_rate_is_added(cli, tmp_path):
    Path("a.csv").write_text("Supplier,Amount\nLark,CHF 5")
    assert "no rate for CHF" in cli("import", "suppliers", "a.csv").out
    with (copy_pack(tmp_path / "pack") / "rules.toml").open("a") as rules:
        rules.write('\n[[rate]]\ncurrency = "CHF"\nusd = 2\ndate = 2020-01-01\n')
    reports = [cli("import", "suppliers", "a.csv", "--json", POLICY_DIR="pack").json for _ in range(2)]
    assert [(report["updated"], report["repeated"]) for report in reports] == [(1, False), (0, True)]


def test_screening_says_how_it_read_the_file_and_its_json_stays_a_list(cli):
    for name, data in listing("ВЕКСМОР").items():
        Path(name).write_bytes(data)
        cli("sanctions", "load", name)
    Path("a.csv").write_bytes("name\nВексмор".encode("cp1251"))
    assumed = cli("sanctions", "screen", "--file", "a.csv", "--json")
    assert (assumed.json[0]["hit"], "cp1252" in assumed.err) == (False, True)
    assert cli("sanctions", "screen", "--file", "a.csv", "--json", "--encoding", "cp1251").json[0]["hit"]
    Path("a.xlsx").write_bytes(workbook(One=[["Supplier"], ["Lark"]], Two=[["Firma"], ["Wren"]]))
    assert "Sheet “Two” is left out" in cli("sanctions", "screen", "--file", "a.xlsx").out
    both = cli("sanctions", "screen", "--file", "a.xlsx", "--json", "--column", "name=Firma").json
    assert [row["name"] for row in both] == ["Lark", "Wren"]
