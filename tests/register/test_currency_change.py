"""A company in pounds, and a store that began in dollars."""

import csv
from decimal import Decimal
from pathlib import Path

import openpyxl

from supplier_agent.domain.approval.people import Caller
from tests.harness import a_request, copy_pack, in_days, write_rules
from tests.register.test_spend_and_sla import HEADER, save
from tests.web.test_dashboard import signed_in

RULE = '[[rule]]\npolicy = "POL-FIN-002"\nwhen = "supplier_total >= 50000"\nthen = "approve"\nby = "directors"\n'
POUNDS = 'currency = "GBP"\n'


def pound(usd, day="2020-01-01"):
    return f'[[rate]]\ncurrency = "GBP"\nusd = {usd}\ndate = {day}\n'


def pack(folder, rules):
    if not folder.exists():
        copy_pack(folder)
    return write_rules(folder, rules)


def priced(supplier, spend, **more):
    return {"supplier": supplier, "spend": spend, "data": False, "security": False, "sanctions": "clear"} | more


def facts(cli, supplier, spend, env):
    request_id = cli("submit", priced(supplier, spend), "--as", "URITA", "--json", **env).json["request_id"]
    return {fact["name"]: fact["value"] for fact in cli("show", request_id, "--json", **env).json["facts"]}


def test_a_store_that_began_in_dollars_keeps_right_totals_in_pounds(cli, office, tmp_path):
    env = {"POLICY_DIR": str(pack(tmp_path / "pack", RULE + pound(1.25))), "DATA_DIR": office.env["DATA_DIR"]}

    def run(*words):
        return cli(*words, "--json", **env).json

    def approve(request_id, supplier, spend):
        run("submit", priced(supplier, spend, request_id=request_id), "--as", "URITA")
        return run("decide", request_id, "approve", "--as", "UDANA")["record"]

    def total(supplier):
        return facts(cli, supplier, 1000, env)["supplier_total"]

    approve("R-1", "Northstar", 50000)
    approve("R-2", "Larkspur", "£40,000")
    run("import", "suppliers", save("old.csv", ("Supplier", "Annual spend"), ("Quillon", 8000), ("Marlow", "£3000")))
    draft = pack(tmp_path / "draft", POUNDS + RULE.replace("50000", "45000") + pound(1.25))
    assert [change["request_id"] for change in run("policies", "backtest", draft)["changes"]] == [
        "R-1",
        "R-2",
    ]  # Both are £40,000.
    assert run("policies", "backtest", pack(draft, POUNDS.replace("GBP", "CHF") + RULE))["undecided"] == 2

    pack(tmp_path / "pack", POUNDS + RULE + pound(1.25) + pound(2, in_days(0)))
    record = approve("R-3", "Pellucid", 10000)
    assert (record["annual_spend"], record["currency"], record["annual_spend_usd"]) == ("10000.00", "GBP", "20000.00")
    totals = [total(name) for name in ("Northstar", "Larkspur", "Quillon", "Marlow")]
    assert totals == ["26000.00", "41000.00", "5000.00", "4000.00"]
    assert [run("replay", each)["ok"] for each in ("R-1", "R-2", "R-3")] == [True] * 3

    paid = [(in_days(1), *each) for each in (("Northstar", "US$50000"), ("Larkspur", 40000), ("Pellucid", 10001))]
    [over] = run("import", "spend", save("paid.csv", HEADER, *paid))["over_approved"]
    assert (over["request_id"], over["paid"], over["currency"], over["paid_usd"]) == (
        "R-3",
        "10001.00",
        "GBP",
        "20002.00",
    )
    more = cli("import", "spend", save("more.csv", HEADER, (in_days(2), "Northstar", 100)), **env).out
    assert "Northstar: USD 50,200 in the year" in more

    listed = cli("list", **env).out
    assert "£10,000" in listed
    assert "USD 50,000" in listed
    assert run("audit", "--out", "report.xlsx")["figures"]["spend"] == "USD 50,000 and £50,000"
    rows = openpyxl.load_workbook("report.xlsx")["Requests"].iter_rows(values_only=True)
    assert [row[3] for row in rows][:4] == ["GBP a year", "USD 50,000", 40000, 10000]

    office.start(POLICY_DIR=env["POLICY_DIR"])
    trends = office.run.service.queries.trends(3, Caller("UADA", "dashboard"))
    assert (trends.currency, sum(trends.spend.values())) == ("GBP", Decimal(75000))
    ada, _ = signed_in(office.run, office.url, "UADA")
    assert "GBP 75k" in ada.get("/charts").text
    assert "£10,000" in ada.get("/").text
    assert "£10,000 a year" in ada.get("/suppliers").text


def test_a_company_with_no_rate_for_dollars_needs_none(cli, office, tmp_path):
    env = {"POLICY_DIR": str(pack(tmp_path / "pack", RULE)), "DATA_DIR": office.env["DATA_DIR"]}
    cli("submit", a_request(request_id="R-1"), "--as", "URITA", **env)
    cli("decide", "R-1", "approve", "--as", "UDANA", **env)
    pack(tmp_path / "pack", POUNDS + RULE)
    cli("submit", priced("Pellucid", "5k/month", request_id="R-2"), "--as", "URITA", **env)
    cli("decide", "R-2", "approve", "--as", "UDANA", **env)

    for name in ("records.xlsx", "records.csv"):
        assert cli("export", "records", "--out", name, **env).code == 0
    rows = csv.DictReader(Path("records.csv").read_text("utf-8-sig").splitlines())
    figures = [(row["annual_spend"], row["currency"], row["annual_spend_usd"]) for row in rows]
    assert figures == [("75000.00", "USD", "75000.00"), ("60000.00", "GBP", "")]

    sheet = save("list.csv", ("Supplier", "Annual spend"), ("Quillon", 8000), ("Marlow", "1k/month"), ("Tarn", "$5"))
    assert "no rate for USD" in cli("import", "suppliers", sheet, **env).out
    assert cli("import", "suppliers", sheet, "--json", **env).json["repeated"]
    for supplier, total in (("Quillon", "8001.00"), ("Marlow", "12001.00")):
        assert facts(cli, supplier, 1, env)["supplier_total"] == total

    office.start(POLICY_DIR=env["POLICY_DIR"])
    assert [row["annual_spend_usd"] for row in office.run.service.queries.requests(9)[-2:]] == [None, "75000.00"]
    ada, _ = signed_in(office.run, office.url, "UADA")
    assert "Not counted, for lack of a rate: USD 75,000." in ada.get("/charts").text
