"""HR exports and budget files, as offices save them."""

import io
from datetime import date

import pytest
from openpyxl import Workbook

from supplier_agent.domain.form.currency import Exchange, Rate
from supplier_agent.files.tables.table import TableFile
from supplier_agent.register.imports.budgets import read_budgets
from supplier_agent.register.imports.people import read_people

TODAY = date(2027, 3, 1)
RATES = Exchange("USD", [Rate(currency="EUR", usd="1.1", date=TODAY)])


def saved(text, as_workbook):
    if not as_workbook:
        return TableFile(text.encode("cp1252"), "file.csv")
    book, out = Workbook(), io.BytesIO()
    for line in text.splitlines():
        book.active.append([int(cell) if cell.isdecimal() else cell for cell in line.split(";")])
    book.save(out)
    return TableFile(out.getvalue(), "file.xlsx")


@pytest.mark.parametrize("as_workbook", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "mail;name;manager;department\nZOE@x.example;Zoë Lee;Omar@x.example;Sales\nomar@x.example;Omar Ray;;Sales",
        "Employee #;First Name;Last Name;Home Email;Work Email;Reporting to;Department\n"
        "1;Zoë;Lee;z@home.example;zoe@x.example;Ray, Omar;Sales\n2;Omar;Ray;;omar@x.example;N/A;Sales",
        "Staff list\n\nEmployee ID;Worker;Email - Primary Work;Manager;Cost Center\n"
        "01;Zoë Lee (01);zoe@x.example;Omar Ray (02);Sales\n02;Omar Ray (02);omar@x.example;;Sales\nTotal;2",
        "Email;Display name;Employee ID;Manager's ID;Department\n"
        "zoe@x.example;Lee, Zoë;1;0002;Sales\nomar@x.example;Omar Ray;2;;Sales",
        "First name (legal);Last name (legal);Email;Supervisor first name;Supervisor last name;Department\n"
        "Zoë;Lee;zoe@x.example;Omar;Ray;Sales\nOmar;Ray;omar@x.example;;;Sales",
    ],
)
def test_every_kind_of_export_gives_the_same_people(text, as_workbook):
    read = read_people(saved(text, as_workbook), TODAY)
    assert [(p.mail, p.name, p.manager, p.department) for p in read.people] == [
        ("zoe@x.example", "Zoë Lee", "omar@x.example", "Sales"),
        ("omar@x.example", "Omar Ray", "", "Sales"),
    ]
    assert read.problems == []


def test_each_doubt_about_a_manager_is_named_by_its_line_and_gives_none():
    text = """Email;Name;Manager;Termination date
a@x.example;Ann;Ann;
b@x.example;Bo;Cy;
c@x.example;Cy;Bo;
d@x.example;Di;Gus;
e@x.example;Kim;Nobody Known;
f@x.example;Kim;Ann;2027-12-31
g@x.example;Gus;Ann;2026-12-31
h@x.example;Hal;Kim;
i@x.example;Ivy;Ann;
i@x.example;Ivy;Di;
;Jo;Ann;"""
    read = read_people(saved(text, False), TODAY)
    words = [
        "their own",
        "loop",
        "loop",
        "has left",
        "nobody in the file",
        "2 people",
        "also on line 10",
        "mail address",
    ]
    assert [problem.line for problem in read.problems] == [2, 3, 4, 5, 6, 9, 11, 12]
    assert all(word in problem.reason for word, problem in zip(words, read.problems, strict=True))
    assert {p.mail: p.manager for p in read.people if p.manager} == {"f@x.example": "a@x.example"}


@pytest.mark.parametrize("as_workbook", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "Department;Year;Amount\nSales;2027;50000\nSales;2028;€60,000.00\nTotal;;110000",
        "Cost centre;FY;Budget;Currency\nSales;FY27;50k;usd\nSales;FY 2028;60.000,00;EUR",
        "Plan\nDepartment;2026 actual;2027;FY28 budget (EUR);Total\nSales;1;50000;60000;9\nTotal;1;50000;60000;9",
    ],
)
def test_budgets_in_rows_or_columns_read_alike(text, as_workbook):
    read = read_budgets(saved(text, as_workbook), RATES)
    found = [(b.department, b.year, b.amount, b.currency) for b in read.budgets]
    assert (found, read.problems) == ([("Sales", 2027, 50000, "USD"), ("Sales", 2028, 60000, "EUR")], [])


def test_a_budget_in_doubt_is_named_and_left_out():
    text = "Department;Year;Amount\nA;2027;1\na;2027;2\nB;2027/28;1\nC;2027;-1\nD;2027;£1\nE;2027;lots\nF;2027;0"
    read = read_budgets(saved(text, False), RATES)
    assert [problem.line for problem in read.problems] == [3, 4, 5, 6, 7]
    assert [budget.department for budget in read.budgets] == ["F"]
