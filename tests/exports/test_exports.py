import csv
import io
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from supplier_agent.audit.approved import ApprovedSupplier, approved_suppliers
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Submitted
from supplier_agent.domain.approval.people import Caller
from supplier_agent.service.reports import Requests
from supplier_bot.exports.records import LAYOUTS
from supplier_bot.exports.requests import sheet
from supplier_bot.exports.spreadsheets import Sheet, write_csv, write_workbook
from tests.audit.test_report import approve, submit
from tests.domain.cases import ANSWERS, append

FORMULAS = ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "\r=1", "\tx", "＝1", "＋1", "－1", "＠A1", "\u200b=1", "\xa0=1"]


def as_csv(values):
    write_csv(Sheet("S", ["a"], ([value] for value in values)), out := io.BytesIO())
    return out.getvalue().decode()


def test_no_cell_can_become_a_formula():
    rows = list(csv.reader(io.StringIO(as_csv(FORMULAS), newline="")))[1:]
    assert [(cell[0], cell.replace("'", "")) for (cell,) in rows] == [("'", text) for text in FORMULAS]
    others = {"\x00=1": "\ufffd=1", "a\ud800\uffff": "a\ufffd\ufffd", "#N/A": "#N/A", "x" * 40_000: "x" * 32_766 + "…"}
    write_workbook([Sheet("S", ["a"], [[text] for text in [*others, *FORMULAS]])], out := io.BytesIO())
    cells = [cell for (cell,) in load_workbook(out).active][1:]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells[:4]] == list(others.values())
    assert all(cell.value.startswith("'") for cell in cells[4:])


@settings(max_examples=60)
@given(st.text(alphabet='=+-@;,"\t\r\n a1'), st.sampled_from(",;\t"))
def test_nor_under_another_list_separator(text, separator):
    rows = csv.reader(io.StringIO(as_csv([text]), newline=""), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]


def test_names_fit_quickbooks_and_stay_apart():
    names = ['Fern: "The" Shop\tLtd', "=" + "x" * 150, "=" + "X" * 151, '":"']
    suppliers = [ApprovedSupplier(f"id{number}", name, "", "", "") for number, name in enumerate(names)]
    rows = list(LAYOUTS["quickbooks"].rows(suppliers))
    assert [row["Full Name"] for row in rows] == ["Fern The Shop Ltd", "'=" + "x" * 98, f"'={'X' * 92} (id2)", "id3"]
    assert rows[1]["Company"] == "'=" + "x" * 48


def test_an_accounting_layout_lists_each_standing_supplier_once(office, cli):
    run = office.open()
    for name, more in [
        ("Northstar Analytics", {"website": "northstar.example", "country": "Germany"}),
        ("Northstar Analytics", {"tax_id": "DE123456789"}),
        ("Larkspur Helpdesk", {}),
        ("Nightjar Advisers", {"confidential": True}),
        ("Pellucid Print", {"term_months": 1}),
    ]:
        approve(run, submit(run, name, 60000, **more), "UDANA")
    submit(run, "Waiting Works", 60000)
    run.service.suppliers.suspend("Larkspur Helpdesk", "A breach.", Caller("UADA", "slack"))

    rows = list(csv.DictReader(io.StringIO(cli("export", "records", "--format", "Xero", **office.env).out)))
    assert [[value for value in row.values() if value] for row in rows] == [
        ["Northstar Analytics", "DE", "https://northstar.example", "DE123456789"],
        ["Pellucid Print"],
    ]
    soon = date.fromordinal(
        date.fromisoformat(next(run.service.queries.records())["approved_at"][:10]).toordinal() + 40
    )
    assert [s.name for s in approved_suppliers(run.cases, run.register, run.service.queries.records(), soon)] == [
        "Northstar Analytics"
    ]

    done = cli("export", "records", "--out", "all.xlsx", "--json", **office.env)
    head, *records = load_workbook(done.json["files"][0]).active.values
    assert [record[head.index("annual_spend_usd")] for record in records] == [60000] * 5


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["--format", "sage"], "Choose one of"), (["--format", "xero", "--out", "x.xlsx"], "is not a workbook")],
)
def test_a_wrong_format_names_its_remedy(cli, arguments, words):
    done = cli("export", "records", *arguments)
    assert done.code == 2 and words in done.err


def test_a_packs_own_words_for_the_start_are_exported_as_they_are():
    case, answers = Case("SUP-1"), ANSWERS | {"starts_on": "after the audit", "ends_on": "2027-06-30"}
    append(case, [Submitted(answers=answers)], datetime(2026, 1, 5, tzinfo=UTC))
    table = sheet(Requests([case], [], str.upper))
    row = dict(zip(table.columns, next(iter(table.rows)), strict=True))
    assert (row["Starts"], row["Ends"]) == ("after the audit", date(2027, 6, 30))
