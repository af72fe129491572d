"""The Month end page, as an admin and an auditor use it."""

import csv
import io
import random
from datetime import datetime

import pytest
from openpyxl import load_workbook

from supplier_agent.domain.approval.actions import Approve, Done
from supplier_agent.domain.approval.people import Caller
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.harness import a_request, copy_pack, in_days, write_rules
from tests.web.visitor import Visitor

ADA, DANA, RITA, AUDREY = (f"{name}@example.com" for name in ("ada", "dana", "rita", "audrey"))
RULES = """
default_policy = "POL-PRC-004"
[spend_check]
vat_percent = 20
tolerance_percent = "5%"
[[rate]]
currency = "EUR"
usd = 2
date = 2020-01-01
[[field]]
name = "department"
label = "Department"
type = "text"
[[field]]
name = "seats"
label = "Seats"
type = "number"
[[rule]]
name = "Purchase order"
policy = "POL-PRC-004"
when = "always"
then = "task"
by = ["admins"]
"""


@pytest.fixture
def env(tmp_path):
    write_rules(copy_pack(tmp_path / "pack"), RULES)
    groups = {"GROUP_DIRECTORS": DANA, "GROUP_ADMINS": ADA, "GROUP_AUDITORS": AUDREY}
    return groups | {"DATA_DIR": str(tmp_path / "data"), "POLICY_DIR": str(tmp_path / "pack"), "EMBEDDINGS": "off"}


@pytest.fixture
def run(env):
    with Runtime(parse_settings(env)) as run:
        yield run


def ask(run, request_id, approved=True, **answers):
    run.service.submit(a_request(request_id=request_id, **answers), Caller(RITA, "terminal"))
    run.finish(request_id)
    if approved:
        run.service.execute(request_id, Approve(None, ""), Caller(DANA, "terminal"))
        run.finish(request_id)


def upload(visitor, kind, text, name="file.csv"):
    data = text if isinstance(text, bytes) else text.encode()
    return visitor.open("/month").press("Preview", {"kind": kind}, {"file": (name, data)})


def test_payments_go_from_a_doubtful_file_to_a_quiet_report(run, env, cli):
    ask(run, "R-1")  # 75,000, so up to 94,500 with VAT and the tolerance.
    paid = [("Northstar Analytics", 90000), ("NORTHSTAR ANALYTICS DD 0042", 4500), ("<b>Tax Office</b>", 700)]
    text = "When,Payee,Net,Gross\n" + "".join(f"{in_days(1)},{name},1,{amount}\n" for name, amount in paid)
    ada = upload(Visitor(run, ADA), "spend", text, "may.csv")
    assert "has no column date" in ada.words and "--" not in ada.words
    assert "could each be the column amount" in ada.press("Preview again", {"column_date": "When"}).words
    assert "does not say which currency" in ada.press("Preview again", {"column_amount": "Gross"}).words
    assert "nothing is imported yet" in ada.press("Import", {"currency": "usd"}).words
    assert run.imports.standing(Caller(ADA, "terminal")) == []

    assert "approved by nobody (2)" in ada.press("Import").words
    assert "VAT of 20%, and then a tolerance of 5%" in ada.words
    assert "Give the reason" in ada.press("Ignore for that reason").words
    ada.press("It is Northstar Analytics").press("Ignore: tax")
    assert "No payment is unapproved or too high" in ada.words
    assert "Within the allowance (1) Northstar Analytics: USD 94,500" in ada.words
    assert f"<b>Tax Office</b> is ignored ({ADA}, {in_days(0)}): Tax" in ada.words

    (run.data_dir / "june.csv").write_text(f"Date,Payee,Amount\n{in_days(2)},Northstar Analytics DD 0042,$0.01\n")
    june = ("import", "spend", run.data_dir / "june.csv", "--json")
    assert [each["paid"] for each in cli(*june, **env).json["over_approved"]] == ["94500.01"]
    assert run.service.suppliers.find("Northstar Analytics DD 0042", None) == []  # Only the spend check knows it.
    assert cli("import", "payee", "Northstar Analytics DD 0042", "--forget", "--as", ADA, **env).code == 0
    assert cli(*june, **env).json["over_approved"] == []
    hide = ("import", "payee", "Northstar Analytics Ltd", "--ignore", "--reason", "Rent", "--as")
    assert "is in the register" in cli(*hide, ADA, **env).err
    assert cli(*hide, RITA, **env).code == 1

    ask(run, "R-2", supplier_name="<b>Tax Office</b>")
    assert cli("import", "payees", "--json", **env).json == {"payees": []}
    assert "june.csv is taken back" in ada.open("/month").press("Take back this file").words
    assert cli("verify", **env).code == 0


def test_every_other_kind_is_previewed_imported_and_taken_back(run, env):
    files = {
        "suppliers": "Supplier,Annual spend\nQuillon,8000\n",
        "sla": "Supplier,Month,Uptime\nQuillon,2026-05,99.1\n",
        "people": f"Email,Name,Manager\n{RITA},Rita Okafor,{DANA}\n",
        "budgets": "Department,Year,Budget\nDesign,2026,50000\n",
    }
    ada, admin = Visitor(run, ADA), Caller(ADA, "terminal")
    for kind, text in files.items():
        assert "nothing is stored yet" in upload(ada, kind, text.encode("utf-16")).words
        assert run.imports.standing(admin) == []
        assert ada.press("Import").status == 200
        assert [each.kind for each in run.imports.standing(admin)] == [kind]
        assert "is taken back" in ada.open("/month").press("Take back this file").words

    padding = random.Random(1).randbytes(1_000_000).hex()
    notes = "".join(f"Quillon,{padding[at : at + 50_000]}\n" for at in range(0, len(padding), 50_000))
    parts = upload(ada, "suppliers", f"Supplier,Remark\n{notes}").page.xpath("//input[@name='_part']/@value")
    with Runtime(parse_settings(env)) as replica:
        other = Visitor(replica, ADA)
        form = dict(ada.page.forms[-1].form_values()) | other.token | {"do": "import"}
        assert "did not arrive whole" in other.client.post("/month/import", data=form).text
        assert "1 added" in other.client.post("/month/import", data=form | {"_part": parts}).text
    assert "up to 10 MB. Split it" in upload(ada, "spend", b"x" * 10_000_001).words
    assert "is empty" in upload(ada, "spend", b"").words


def test_an_auditor_exports_a_period_and_changes_nothing(run, env, cli):
    upload(Visitor(run, ADA), "people", f"Email,Name\n{RITA},Rita Müller\n{DANA},Dana Roy\n").press("Import")
    ask(run, "R-1", supplier_name="=Quillon", annual_spend_usd="EUR 1000", department="Design", seats=12)
    ask(run, "R-2", approved=False, department="Sales")
    audrey, today = Visitor(run, AUDREY), {"first": in_days(0), "last": in_days(0)}
    data = audrey.open("/month").press("Requests as CSV", today).response.content
    first, second = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    expected = {
        "Supplier": "'=Quillon", "Status": "Approved", "Department": "Design", "Requester": "Rita Müller",
        "Original amount a year": "1000.00", "Original currency": "EUR", "Amount a year": "2000.00", "Currency": "USD",
        "Decided": in_days(0), "Approved by": "Dana Roy", "Tasks": "Purchase order: open", "Seats": "12",
    }  # fmt: skip
    assert data.startswith(b"\xef\xbb\xbfRequest,") and {key: first[key] for key in expected} == expected
    assert (second["Status"], second["Decided"]) == ("Waiting for a decision", "")
    book = load_workbook(io.BytesIO(audrey.open("/month").press("Requests for Excel", today).response.content))
    row = dict(zip(*list(book.active.values)[:2], strict=True))
    assert (row["Amount a year"], row["Decided"]) == (2000, datetime.fromisoformat(in_days(0)))
    assert b"Dana Roy [dana@" in audrey.open("/month").press("Audit report to print", today).response.content
    assert "Correct the dates" in audrey.open("/month").press("Requests as CSV", {"first": in_days(9)}).words

    def exported(*period):
        return [row["Request"] for row in cli("export", "requests", *period, "--json", **env).json]

    later = ("--from", in_days(1), "--to", in_days(2))
    assert (exported("--to", in_days(-1)), exported(*later)) == ([], ["R-1", "R-2"])
    run.service.execute("R-1", Done("PO-0042"), Caller(ADA, "terminal"))
    assert exported(*later) == ["R-2"]
    assert cli("export", "requests", "--json", **env).json[0]["References"] == ["PO-0042"]
    assert cli("export", "records", "--json", **env).json[0]["approved_by_names"] == ["Dana Roy"]

    dana = Visitor(run, DANA)
    assert ("Month end" in audrey.tabs, "Month end" in dana.tabs) == (True, False)
    assert "Import a file" not in audrey.open("/month").words
    assert [dana.open(path).status for path in ("/month", "/month/download?file=requests.csv")] == [403, 403]
    for visitor in (audrey, dana):
        assert visitor.open("/month/imports/x").status == 403
        for path in ("import", "payees", "imports/x", "imports/x/undo"):
            assert visitor.client.post(f"/month/{path}", data=visitor.token).status_code == 403
