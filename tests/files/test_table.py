import io
import json
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pytest
from openpyxl import Workbook

from supplier_agent.files.tables.sheets import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from supplier_agent.files.tables.table import Column, TableFile, read_table
from supplier_agent.register.imports.payments import in_currency, read_payments, totals
from supplier_agent.register.imports.sla import read_measurements
from supplier_agent.text.errors import InputError
from tests.shared_data import SHARED, needs_shared

PAID = [(date(2027, 3, 2), "Pellucid Print", Decimal("1200.5")), (date(2027, 3, 25), "Total", Decimal(-30))]


def read(text, day_first=None):
    return read_payments(TableFile(text if isinstance(text, bytes) else text.encode(), "paid.csv"), day_first)


def column(header, *cells):
    others = {"Date": "2027-03-02", "Supplier": "Pellucid Print", "Amount": "1"}
    return read("\n".join(["|".join(others), *("|".join((others | {header: cell}).values()) for cell in cells)]))


def workbook(**sheets):
    book, out = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        'Date,Supplier,Amount\n02/03/2027,Pellucid Print,"1,200.50"\n25/03/2027,Total,-30\n,,"1,170.50"\n,,\n',
        "sep=;\r\nSpend, March\r\n\r\n*DATE;Vendor;Amount (€)\r\n2.3.27;Pellucid Print;1.200,50\r\n25.3.27;Total;30-",
        "\tSupplier type\tSupplier\tPaid date\tNet\n\tx\tPellucid Print\t46448\t£1200.5\n\t\tTotal\t25-Mar-27\t(£30)",
        "Date|Payee|Value\n3/2/2027|Pellucid Print|1200.5\nLate items:\n"
        "Value|Date|Payee\n30 CR|3/25/2027|Total\n5|Total|",
        'Date,Name,Debit,Credit\n2027-03-02 09:30,Pellucid Print,1200.50,\n"March 25, 2027",Total,,30',
        "Clearing date,VAT amount,Amount ex VAT,Name of supplier\n"
        "20270302,1,1200.5,Pellucid Print\n20270325,1,-30,Total",
        workbook(
            Notes=[["Read me"]],
            One=[["Date", "Supplier", "Amount"], [datetime(2027, 3, 2), "Pellucid Print", 1200.5]],  # noqa: DTZ001
            Two=[["Title"], [], ["Amount", "Supplier", "Date"], [-30, "Total", 46471], [-30]],
            Summary=[["Date", "Total"], ["2027-03-31", 1170.5]],
        ),
    ],
    ids=["a total", "continental", "tabs", "a second header", "credits", "longer headers", "sheets"],
)
def test_exports_of_the_same_payments_read_alike(text):
    file = read(text)
    assert ([payment[:3] for payment in file.payments], file.problems) == (PAID, [])


@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        (["-£5", "£-5", "(5.00)", "5-", "5 cr", "−5", " - ", "GBP 5", "５ DR"], [-5] * 6 + [0, 5, 5]),
        (["1.234", "2,50", "1 234,5"], [1234, 2.5, 1234.5]),
        (["1.234", "2.50", "1,234", "1'234", "1.2E+03"], [1.234, 2.5, 1234, 1234, 1200]),
    ],
)
def test_amounts_are_read_by_their_column(cells, amounts):
    assert [float(payment.amount) for payment in column("Amount", *cells).payments] == amounts


def test_a_header_can_give_the_unit():
    headers = ["Amount (£000s)", "Amount £'000", "Value (£m)", "Amount over £25000"]
    assert [read(f"Date,{header}\n2027-03-02,2.5").payments[0].amount for header in headers] == [2500, 2500, 2.5e6, 2.5]


def test_each_row_that_cannot_be_read_is_named_by_its_line():
    rows = ['2027-03-02,"Two\nlines",5', "2027-02-30,A,5", "2027-03-02,A,lots", '2027-03-02,"A,5', "2027-03-02,A,1,200"]
    file = read("\n".join(["Date,Supplier,Amount", *rows, ",A,5", "2027-03-02,A,", ",,77", '2027-03-02,"B",6']))
    assert [payment.supplier for payment in file.payments] == ["Two lines", "B"]
    assert [problem.line for problem in file.problems] == [4, 5, 6, 7, 8, 9, 10]


def test_an_open_order_of_day_and_month_needs_a_flag():
    text = "Date,Supplier,Amount\n01/02/2027,A,5"
    with pytest.raises(InputError, match=r"Line 2.*--day-first or --month-first"):
        read(text)
    assert [read(text, flag).payments[0].day for flag in (True, False)] == [date(2027, 2, 1), date(2027, 1, 2)]


@pytest.mark.parametrize(
    ("cells", "given", "currencies"),
    [
        (["5", "£5"], "", ["GBP", "GBP"]),
        (["5", "€5"], "GBP", ["GBP", "EUR"]),
        (["$5", "US$5"], "CAD", ["CAD", "USD"]),
        (["5"], "", [""]),
    ],
)
def test_what_a_row_says_of_its_currency_outranks_the_flag(cells, given, currencies):
    assert [payment.currency for payment in in_currency(column("Amount", *cells).payments, given)] == currencies


def test_uptime_and_months_as_people_write_them():
    rows = ["2027-03;99.5", "03/2027;99.5%", "March 2027;0.995", "Mar-27;99,5", "202703;99,50 %", "31/03/2027;0,995"]
    text = "\n".join(["Vendor;Month;Uptime (%)", *(f"A;{row}" for row in [*rows, "March;99", "2027-03;101"])])
    file = read_measurements(TableFile(text.encode(), "sla.csv"))
    assert file.measurements == [("A", date(2027, 3, 1), Decimal("99.5"))] * 6
    assert [problem.line for problem in file.problems] == [8, 9]


def test_a_name_is_never_taken_for_a_header():
    table = read_table(
        TableFile(b"name,kind\nN.A.M.E.,ship\nAcme,name\nname,kind\n", "n.csv"), [Column("name", ("name",))]
    )
    assert [row["name"] for row in table.rows] == ["N.A.M.E.", "Acme"]


def test_files_that_cannot_be_used_say_why():
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w") as archive:
        archive.writestr("sheet.xml", b"")
        archive.infolist()[0].file_size = MAX_UNPACKED_BYTES + 1
    for data, words in [
        (b"", "is empty"),
        (b"Date,Supplier\n2027-03-02,A", "no column `amount`"),
        (b"Date,Amount\nsoon,5", "No row"),
        (b"\xd0\xcf\x11\xe0", "old format"),
        (workbook()[:900], "damaged"),
        (bomb.getvalue(), "unpacks to more"),
        (bytes(MAX_FILE_BYTES + 1), "larger than"),
    ]:
        with pytest.raises(InputError, match=words):
            read(data)


@needs_shared
@pytest.mark.parametrize("day_first", [None, True])
def test_government_reports_give_their_rows_and_totals(day_first):
    for name, expected in json.loads((SHARED / "spend/expected.json").read_text()).items():
        file = read((SHARED / "spend" / name).read_bytes(), day_first)
        days = sorted(payment.day.isoformat() for payment in file.payments)
        assert (len(days), days[0], days[-1]) == (expected["data_rows"], expected["first_date"], expected["last_date"])
        assert (sum(totals(file.payments).values()), file.problems) == (Decimal(expected["amount_sum"]), [])


def test_a_report_that_is_grouped_by_vendor_takes_names_from_its_headings():
    lines = [
        ",Date,Num,Amount",
        "Northstar,,,",
        ",01/15/2027,1,80",
        "Total for Northstar,,,80",
        "Quillon,,,",
        ",01/20/2027,2,5",
    ]
    payments = read("\n".join(lines)).payments
    assert [(payment.supplier, payment.amount) for payment in payments] == [("Northstar", 80), ("Quillon", 5)]
