"""A table's reader says what it took for what, and asks where it cannot know."""

import io
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from supplier_agent.domain.form.currency import Exchange
from supplier_agent.files.tables.table import TableFile
from supplier_agent.register.imports.payments import in_currency, read_payments
from supplier_agent.register.imports.sla import read_measurements
from supplier_agent.register.imports.supplier_list import read_suppliers
from supplier_agent.text.errors import InputError
from tests.files.test_table import workbook

HEADER = ["Date", "Supplier", "Amount"]
DAY = "2027-03-02"


def file(content, *choices, encoding=""):
    return TableFile(content if isinstance(content, bytes) else content.encode(), "a.csv", encoding, choices)


def paid(content, *choices):
    return read_payments(file(content, *choices), None)


def amounts(read):
    return [payment.amount for payment in read.payments]


def listed(content, *choices, encoding=""):
    found = read_suppliers(file(content, *choices, encoding=encoding), Exchange())
    return {terms.name: terms.annual_spend_usd for _, terms in found.suppliers.values()}, found


def edited(data, change):
    book, out = load_workbook(io.BytesIO(data)), io.BytesIO()
    change(book.worksheets[-1])
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    ("headers", "answer"),
    [
        ("Net,Gross", "Gross"),
        ("Amount (EUR),Amount (GBP)", "Amount (GBP)"),
        ("Amount ex VAT,Amount inc VAT", "Amount inc VAT"),
        ("Amount,Amount", "D"),
    ],
)
def test_two_headers_that_could_be_one_column_are_a_question(headers, answer):
    text = f"Date,Supplier,{headers}\n{DAY},Lark,5,5\n{DAY},Lark,7,\n"
    assert amounts(paid(text)) == [5, 7]
    text += f"{DAY},Lark,10,12"
    with pytest.raises(InputError, match=r"Line 4: .* could each be the column `amount`") as asked:
        paid(text)
    assert f'--column "amount={answer}"' in str(asked.value)
    assert amounts(paid(text, f"amount={answer}")) == [5, 12]


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("amount", "Write --column FIELD=HEADER"),
        ("price=Amount", "with one of: date, amount"),
        ("amount=Sum", "has no header “Sum”"),
        ("amount=", "`amount` is needed"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused(choice, cause):
    with pytest.raises(InputError, match=cause):
        paid(f"Date,Supplier,Amount\n{DAY},Lark,5", choice)


def test_a_person_can_name_any_header_or_leave_a_column_out():
    names, found = listed(
        "Our list\nFirma,Kosten,Owner,Ort\nLark,5,Rita,Ulm", "Supplier=firma", "amount=Kosten", "owner="
    )
    assert names == {"Lark": "5.00"}
    assert found.layout.columns == {"name": "Firma", "annual_spend_usd": "Kosten"}
    assert found.layout.columns_left_out == ["Owner", "Ort"]
    assert list(map(str, found.layout.remarks)) == ["Line 1: It is above the header, so it is left out."]


def test_the_assumed_code_page_is_named_and_can_be_corrected():
    data = "Supplier\nMühle Süd".encode("mac_roman")
    assert listed(data)[1].layout.code_page == "cp1252"
    assert listed(data, encoding="mac_roman")[0] == {"Mühle Süd": None}
    for encoding, cause in [("utf-8", "is not in the encoding"), ("mac", "is not an encoding"), ("hex", "not an enc")]:
        with pytest.raises(InputError, match=cause):
            listed(data, encoding=encoding)
    with pytest.raises(InputError, match="--encoding"):
        listed("Supplier\nÅsen".encode("mac_roman"))


def test_a_contact_is_not_taken_for_the_company():
    assert listed("Contact name,Company\nKim Lee,Lark Ltd")[0] == {"Lark Ltd": None}
    with pytest.raises(InputError, match="“Name” and “Company” could each be"):
        listed("Name,Company\nKim Lee,Lark Ltd")


@pytest.mark.parametrize(
    ("header", "yearly", "unit"),
    [
        ("Spend (past 12 months)", "100.00", "USD, for a year"),
        ("Annual cost (billed monthly)", "100.00", "USD, for a year"),
        ("Cost (per month)", "1200.00", "USD, for a month"),
        ("Cost (weekly)", "5200.00", "USD, for a week"),
        ("Spend ($000s)", "100000.00", "thousands, USD, for a year"),
        ("Spend (last 6 months)", None, "USD, for 6 months"),
    ],
)
def test_a_header_says_what_time_an_amount_covers(header, yearly, unit):
    names, found = listed(f"Supplier,{header}\nLark,100")
    assert (names["Lark"], found.layout.units["annual_spend_usd"]) == (yearly, unit)
    assert len(found.problems) == (yearly is None)


def test_a_cells_format_gives_its_currency():
    formats = {
        '#,##0.00 "CHF"': "CHF", '"R$" #,##0': "BRL", "[$$-C09]#,##0": "AUD", r"#,##0\ \z\ł": "PLN",
        '"¥"#,##0': "¥", '0 "kr"': "SEK", "[Red]0.00_);(0.00)": "SEK", '_("$"* #,##0_)': "USD",
    }  # fmt: skip

    def change(sheet):
        for line, shown in enumerate(formats, 2):
            sheet.cell(line, 3).number_format = shown

    data = edited(workbook(One=[HEADER, *([DAY, f"Lark {n}", 5] for n in range(len(formats)))]), change)
    assert [payment.currency for payment in in_currency(paid(data).payments, "SEK")] == list(formats.values())
    assert "¥ could be JPY or CNY" in listed(data)[1].problems[4].reason


def test_a_merged_name_stands_in_each_row_and_a_merged_amount_counts_once():
    data = workbook(One=[HEADER, [DAY, "Lark", 1], [None, None, 2], [DAY, None, None], [DAY, None, 4]])
    read = paid(edited(data, lambda sheet: [sheet.merge_cells(cells) for cells in ("A2:A3", "B2:B4", "C3:C4")]))
    assert [(payment.supplier, payment.amount) for payment in read.payments] == [("Lark", 1), ("Lark", 2), ("", 4)]
    assert list(map(str, read.problems)) == ["Sheet One, line 4: It has no amount."]


def test_a_formula_with_no_saved_result_is_named():
    read = paid(workbook(One=[HEADER, [DAY, "Lark", "=2*3"], [DAY, "Lark", 1], ["Total", None, "=SUM(C2:C3)"]]))
    months = read_measurements(file(workbook(One=[["Supplier", "Mar-27", "Apr-27"], ["Lark", 99, "=B2"]])))
    for problems in (read.problems, months.problems):
        assert [(each.line, "formula with no saved result" in each.reason) for each in problems] == [(2, True)]


def test_each_sheet_that_is_left_out_is_named():
    one, two, late = [DAY, "Lark", 1], [DAY, "Wren", 2], [DAY, "Wren", 4]
    data = workbook(Year=[HEADER, one, two], A=[HEADER, one], B=[HEADER, two, late], Notes=[["Hi"]], Old=[HEADER, one])
    read = paid(edited(data, lambda sheet: setattr(sheet, "sheet_state", "hidden")))
    assert amounts(read) == [1, 2, 4]
    assert read.layout.sheets_left_out == {
        "Year": "only repeats rows of other sheets",
        "Notes": "lacks the columns",
        "Old": "is hidden",
    }
    lists = workbook(
        A=[["Name", "Amount"], ["Lark", 5]], B=[["Vendor"], ["Wren"]], Staff=[["Name", "Team"], ["Kim", "IT"]]
    )
    names, found = listed(lists)
    assert (list(names), list(found.layout.sheets_left_out)) == (["Lark", "Wren"], ["Staff"])


def test_a_web_page_is_called_one():
    with pytest.raises(InputError, match="is a web page"):
        paid("\n<TABLE><tr><td>Date</td></tr></TABLE>")


@pytest.mark.parametrize(
    "headers", ["Guaranteed uptime,Uptime reached", "Uptime (target),Uptime (real)", "SLA uptime,Monthly uptime"]
)
def test_a_promise_is_not_taken_for_the_measurement(headers):
    read = read_measurements(file(f"Supplier,Month,{headers}\nLark,2027-03,99.9,97"))
    assert (read.measurements[0].percent, read.layout.columns_left_out) == (Decimal(97), headers.split(",")[:1])


def test_a_column_for_each_month_is_reported_in_the_files_own_words():
    layout = read_measurements(file("Vendor,Target,Mar-27,Apr-27\nLark,99.9,99,98")).layout
    assert layout.columns == {"supplier": "Vendor", "month": "Mar-27 to Apr-27", "uptime": "Mar-27 to Apr-27"}
    assert layout.columns_left_out == ["Target"]
