from pathlib import Path

import pytest

from tests.files.test_table import workbook
from tests.harness import a_request, copy_pack, in_days

HEADER = ("Date", "Supplier", "Amount")


@pytest.fixture
def store(request):
    return request.getfixturevalue("postgres") if getattr(request, "param", "") else {}


def approve(cli, request_id, *more, **changes):
    cli("submit", a_request(request_id=request_id, **changes), "--as", "URITA", *more)
    assert cli("decide", request_id, "approve", "--as", "UDANA", "--json").json["status"] == "APPROVED_AND_RECORDED"


def save(name, *rows):
    Path(name).write_text("\n".join(",".join(map(str, row)) for row in rows))
    return name


@pytest.mark.parametrize("store", ["", "postgres"], indirect=True)
def test_spend_adds_up_across_imports_and_each_payment_counts_once(cli, tmp_path):
    with (copy_pack(tmp_path / "pack") / "rules.toml").open("a") as rules:
        rules.write('\n[[rate]]\ncurrency = "GBP"\nusd = 2\ndate = 2020-01-01\n')

    def spend(*arguments):
        return cli("import", "spend", *arguments, "--json", POLICY_DIR="pack").json

    def over(report):
        return [(found["request_id"], found["paid_usd"]) for found in report["over_approved"]]

    approve(cli, "R-1")
    first = [(in_days(1), "NORTHSTAR ANALYTICS LTD", 40000), (in_days(2), "Larkspur", 7), (in_days(2), "", 3)]
    report = spend(save("one.csv", HEADER, *first, (in_days(-9), "Northstar Analytics", 90000)))
    assert (report["rows"], report["total"], report["currency"], over(report)) == (4, "130010.00", None, [])
    assert [paid["supplier"] for paid in report["unapproved"]] == ["Larkspur"]
    assert [paid["amount"] for paid in report["outside_approval"]] == ["90000"]
    assert sorted(report["not_compared"].values()) == [1, 3]

    assert over(spend("one.csv", "--currency", "gbp")) == [("R-1", "80000.00")]
    assert over(report := spend("one.csv", "--currency", "USD")) == []
    assert report["outcome"] == "corrected"
    Path("one.xlsx").write_bytes(workbook(Paid=[HEADER, (in_days(-9), "Northstar Analytics", 90000.0), *first]))
    assert spend("one.xlsx") == spend("one.csv") == report | {"outcome": "unchanged"}

    later = [(in_days(3), "Northstar Analytics", 35000), (in_days(400), "Northstar Analytics", 1)]
    report = spend(save("two.csv", HEADER, first[0], *later), "--currency", "USD")
    assert (report["seen_before"], over(report)) == (1, [])
    save("three.csv", HEADER, (in_days(4), "Northstar Analytics", "$0.01"))
    assert "USD 75,000.01 in the year from" in cli("import", "spend", "three.csv").out
    approve(cli, "R-2", annual_spend_usd=10)
    assert over(spend("three.csv")) == []


def test_an_imported_supplier_is_known_but_not_approved_here(cli):
    known = save("known.csv", ("Supplier", "Owner", "Amount", "End date"), ("Larkspur", "URITA", "$100", in_days(30)))
    assert cli("import", "suppliers", known).code == 0
    paid = save("paid.csv", HEADER, (in_days(-400), "Larkspur", "$90"), (in_days(-1), "Larkspur Inc", "$101"))
    report = cli("import", "spend", paid, "--json").json
    assert (report["unapproved"], report["not_approved_here"][0]["rows"]) == ([], 2)
    assert [(found["paid_usd"], found["approved_here"]) for found in report["over_approved"]] == [("101.00", False)]


def test_a_breach_of_the_contract_is_reported_once_in_the_thread_and_to_the_owner(office, cli, tmp_path):
    def run(*arguments):
        return cli(*arguments, **office.env)

    Path("msa.txt").write_text(
        "MASTER SERVICES AGREEMENT\n\nThis Agreement is between Northstar Analytics and Customer.\n\n"
        "1. Service level. Provider shall maintain an uptime of at least 99.9% in each calendar month.\n"
    )
    office.start()
    approve(run, "R-1", "--attach", "msa.txt", uptime_percent=99)
    approve(run, "R-2", supplier_name="Pellucid Print")
    month, northstar = in_days(0)[:7], "Northstar Analytics"
    rows = [(northstar, month, 0.995), (northstar, in_days(40)[:7], "99.9%"), (northstar, "2020-01", 50)]
    save("sla.csv", ("Supplier", "Month", "Uptime"), *rows, ("Pellucid Print", month, 50), ("Larkspur", month, 50))
    report = run("import", "sla", "sla.csv", "--json").json
    assert (report["rows"], [breach["promised"] for breach in report["breaches"]]) == (5, ["99.9"])
    assert (report["unknown_suppliers"], report["no_promise"]) == (["Larkspur"], ["Pellucid Print (R-2)"])
    assert report["outside_approval"] == ["Northstar Analytics, 2020-01"]
    assert "New breaches: 0." in run("import", "sla", "sla.csv").out

    words = f"was up 99.5% of {month}; the contract promises 99.9%."
    office.told(office.rita, words)
    office.settle()
    posts = [call.args for call in office.slack.calls if call.method == "chat.postMessage" and words in str(call.args)]
    assert sorted(bool(post.get("thread_ts")) for post in posts) == [False, True]
