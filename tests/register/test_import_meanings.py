"""What imported rows mean, who is the same supplier, and taking an import back."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from supplier_agent.files.tables.table import TableFile
from supplier_agent.register.imports.payments import read_payments
from tests.harness import a_request, in_days
from tests.register.test_spend_and_sla import HEADER, approve, save

NUMBERED = (*HEADER, "Invoice no.")


@pytest.mark.parametrize(
    ("headers", "rows", "amounts", "left_out"),
    [
        ("Amount,Status", ["9,Cancelled", "8,Paid", "7,VOID", "6,Payment failed", "5,draft"], [8], [2, 4, 5, 6]),
        (
            "Amount,Type",
            ["9,Bill", "2,Credit Note", "-1,Vendor credit", "4,Credit Card", "3,Credit"],
            [9, -2, -1, 4],
            [6],
        ),
        ("Amount,Invoice #", ["6,INV-1", "6,INV-1", "6,inv 1", "6,INV-2"], [6, 6], [3, 4]),
        ("Amount,Invoice #", ["6,INV-1", "6,INV-1", "6,INV-2", "1,INV-2"], [6, 6, 6, 1], []),
        ("Line amount,Invoice #", ["6,INV-1", "6,INV-1"], [6, 6], []),
        ("Amount,Invoice #", ["6,", "6,", "6,n/a", "6,n/a"], [6, 6, 6, 6], []),
        ("Amount,Transaction number", ["6,T1", "6,T1"], [6, 6], []),
    ],
)
def test_a_row_counts_as_it_is_meant_or_is_listed(headers, rows, amounts, left_out):
    text = "\n".join([f"Date,Supplier,{headers}", *(f"2026-05-04,Larkspur,{row}" for row in rows)])
    file = read_payments(TableFile(data=text.encode(), name="paid.csv"), None)
    assert [payment.amount for payment in file.payments] == amounts
    assert [row.line for row in file.left_out] == left_out


def test_invoice_numbers_part_equal_payments_and_an_import_can_be_taken_back(cli):
    def paid(name, *rows):
        report = cli("import", "spend", save(name, *rows) if rows else name, "--json").json
        return report["outcome"], report["seen_before"], [found["paid_usd"] for found in report["over_approved"]]

    cli("import", "suppliers", save("known.csv", ("Supplier", "Amount"), ("Larkspur", 100)))
    row = ("2026-05-04", "Larkspur", "$60")
    assert paid("plain.csv", HEADER, row, ("2026-05-05", "Larkspur", "$1")) == ("imported", 0, [])
    assert paid("a.csv", NUMBERED, (*row, "INV-1")) == ("imported", 1, [])
    assert paid("b.csv", NUMBERED, (*row, "INV-2")) == ("imported", 0, ["121.00"])
    assert paid("both.csv", NUMBERED, (*row, "inv 1"), (*row, "INV-2")) == ("imported", 2, ["121.00"])

    assert cli("import", "undo", "both.csv").out.endswith("spend  both.csv, 2 rows\n")
    listed = {each["file"]: each["id"] for each in cli("import", "list", "--json").json["imports"]}
    assert list(listed) == ["known.csv", "plain.csv", "a.csv", "b.csv"]
    cli("import", "undo", listed["b.csv"])
    assert paid("a.csv") == ("unchanged", 1, [])
    assert "`import list` shows them" in cli("import", "undo", "b.csv").err
    assert paid("b.csv") == ("imported", 0, ["121.00"])
    assert paid("b.csv", (*NUMBERED, "Status"), (*row, "INV-2", "Void")) == ("corrected", 0, [])
    assert paid("a.csv") == ("unchanged", 1, [])


def test_a_payment_during_a_suspension_is_listed_first(cli):
    cli("import", "suppliers", save("known.csv", ("Supplier", "Amount"), ("Larkspur", 100)))
    cli("suspend", "Larkspur", "--reason", "An inquiry", "--as", "UADA", GROUP_ADMINS="UADA")
    save(
        "paid.csv",
        HEADER,
        (in_days(-2), "Larkspur", "$5"),
        (in_days(2), "LARKSPUR LTD", "$9"),
        (in_days(2), "Fir", "$1"),
    )
    sections = cli("import", "spend", "paid.csv").out.split("\n\n")
    assert sections[1] == "Paid during a suspension (1):\n  LARKSPUR LTD: USD 9 in 1 row"


def test_a_list_of_suppliers_is_read_by_name_and_status_and_taken_back_newest_first(cli):
    def due():
        listed = cli("renewals", "--days", "400").out
        return [name for name in ("कमल", "कोमल", "Wattle", "Dormant") if name in listed]

    header, end = ("Supplier", "Owner", "End date", "Status"), in_days(200)
    rows = [(name, "URITA", end, "Active") for name in ("कमल", "कोमल", "Wattle Pty Ltd", "Wattle Pty Limited")]
    report = cli("import", "suppliers", save("one.csv", header, *rows, ("Dormant", "URITA", end, "Inactive")), "--json")
    assert report.json["added"] == 3
    assert [problem["line"] for problem in report.json["problems"]] == [5, 6]
    assert report.json["problems"][1]["reason"] == "Dormant is inactive, so it is left out."
    assert due() == ["कमल", "कोमल", "Wattle"]

    later = save("two.csv", ("Supplier", "Active"), ("कोमल", "no"), ("Wattle Pty Limited", "no"))
    assert cli("import", "suppliers", later, "--json").json["updated"] == 2
    assert due() == ["कमल"]
    assert "Take it back first" in cli("import", "undo", "one.csv").err
    cli("import", "undo", "two.csv")
    assert due() == ["कमल", "कोमल", "Wattle"]
    cli("import", "undo", "one.csv")
    assert (due(), cli("verify").code) == ([], 0)
    assert cli("import", "suppliers", "one.csv", "--json").json["added"] == 3


def test_a_breach_from_an_import_that_was_taken_back_is_retracted(cli):
    approve(cli, "R-1", uptime_percent=99.9)
    save("up.csv", ("Supplier", "Month", "Uptime"), ("Northstar Analytics", in_days(40), "9.99%"))
    assert "New breaches: 1." in cli("import", "sla", "up.csv").out
    cli("import", "undo", "up.csv")
    shown = cli("show", "R-1").out
    assert "Disregard the figure of 9.99%" in shown.partition("An uptime figure was taken back")[2]
    assert shown.count("Uptime was below the promise") == 1
    assert "New breaches: 1." in cli("import", "sla", "up.csv").out


def test_a_supplier_under_an_earlier_name_key_keeps_its_suspension(cli):
    cli("import", "suppliers", save("known.csv", ("Supplier", "Amount"), ("Wattle Pty Limited", 100)))
    cli("suspend", "Wattle Pty Limited", "--reason", "An inquiry", "--as", "UADA", GROUP_ADMINS="UADA")
    with closing(sqlite3.connect(next(Path().rglob("ledger.db")))) as database, database:
        database.execute("UPDATE register SET name_key = 'wattlepty'")
        database.execute("UPDATE alembic_version SET version_num = '0003'")
    assert cli("verify").code == 0
    assert (
        cli("submit", a_request(supplier_name="Wattle Pty Ltd"), "--as", "URITA", "--json").json["status"] == "BLOCKED"
    )
