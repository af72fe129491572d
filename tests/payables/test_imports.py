"""Existing accounts and phones, from a list of suppliers."""

import io
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest

from supplier_agent.domain.form.currency import Exchange
from supplier_agent.files.tables.table import TableFile
from supplier_agent.payables import imported_rows
from supplier_agent.register.imports.supplier_list import read_suppliers
from supplier_agent.service.imports import Sent
from supplier_agent.text.errors import Denied, NotFound
from tests.harness import copy_pack
from tests.payables.desk import FIRST, NAME, OTHER, PHONE, Desk, who
from tests.payables.test_flags import SDN
from tests.web.visitor import Visitor

LIST = f"Supplier,Country,Owner,IBAN,Phone\n{NAME},GB,,GB29 NWBK 6016 1331 9268 19,020 7946 0000\n"


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path / "pack")
    with desk.run:
        yield desk


def offer(desk, text=LIST, by="UPAM"):
    return desk.run.imports.suppliers(Sent(TableFile(text.encode(), "books.csv")), None, importer=who(by)).details


def accept(desk, offered, by="UPAT"):
    acceptance = desk.run.imports.details
    return acceptance.accept(acceptance.one(offered.id, who(by)), who(by))


def read(data):
    found = read_suppliers(TableFile(data, "books"), Exchange("USD", {}), imported_rows.COLUMNS)
    rows, problems = imported_rows.read_existing(found)
    return [row.values["account"] for row in rows], " ".join(map(str, problems))


@pytest.mark.parametrize(
    ("header", "cells", "accounts", "problem"),
    [
        ("BankAccountNumber", "de89 3704 0044 0532 0130 00", ["DE89370400440532013000"], ""),
        ("POCountry,BankAccountNumber", "GB,60-16-13 31926819", ["GB:601613:31926819"], ""),
        ("Routing #,Account #", "021000021,00123456", ["US:021000021:00123456"], ""),
        ("Account No.,IBAN", "CUST-77,DE89370400440532013000", ["DE89370400440532013000"], ""),
        ("Account No.,IBAN", "CUST-77,n/a", [], ""),
        ("Status,IBAN", "Archived,DE89370400440532013000", [], ""),
        ("IBAN", "DE89370400440532013001", [], "fails its check"),
        ("Routing,Account number", "021000021,1.23457E+11", [], "Format the column as text"),
    ],
)
def test_an_account_is_read_as_books_write_it(header, cells, accounts, problem):
    found, said = read(f"Supplier,{header}\nBirch Print,{cells}\n".encode())

    assert (found, problem in said, bool(said), "3704" in said) == (accounts, True, bool(problem), False)


def test_a_number_cell_may_have_lost_its_zeros():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Supplier", "Routing number", "Account number"])
    book.active.append(["Birch Print", "021000021", 123456])
    book.save(saved)

    accounts, said = read(saved.getvalue())
    assert (accounts, "Format the column as text" in said) == ([], True)


def test_the_terminal_imports_and_a_second_member_accepts(cli, tmp_path):
    def run(*words):
        return cli(*words, GROUP_PAYABLES="UPAM,UPAT")

    (tmp_path / "books.csv").write_text(LIST)
    assert "Name one with --as" in run("import", "suppliers", "books.csv").out
    assert "Accounts: 1. Phones: 1." in run("import", "suppliers", "books.csv", "--as", "UPAM", "--dry-run").out
    assert "Waiting: none" in run("import", "accept", "books.csv", "--as", "UPAT").err

    assert "a second member of payables" in run("import", "suppliers", "books.csv", "--as", "UPAM").out
    assert "Line 2: Pellucid Print: the account is left out" in run("import", "suppliers", "books.csv", "--as=UPAM").out
    listed = run("import", "accept", "books.csv", "--as", "UPAT", "--dry-run").out
    assert listed == "Pellucid Print: account ending 6819, phone ending 0000.\n"
    assert run("import", "accept", "books.csv", "--as", "upam").code == 1
    assert run("import", "accept", "books.csv", "--as", "UPAT", "--json").json["accounts"] == 1
    assert [run("import", "undo", "books.csv").code, run("verify").code] == [0, 0]


def test_an_imported_account_counts_once_accepted_and_its_change_waits(desk):
    offered = offer(desk)
    assert desk.shown() == (False, "")
    accept(desk, offered)
    assert (desk.shown(), desk.run.service.showing.show(NAME, who("UPAM")).imported) == ((True, "6819"), True)

    change = desk.submit(OTHER, by="URAY")
    assert desk.sign(change, "UPAM", PHONE) == "own_details"  # She gave the number.
    assert (desk.sign(change, "UPAT", PHONE), desk.sign(change, "UPIA")) == (None, None)
    assert desk.shown() == (True, "6819")


def test_an_import_is_not_accepted_by_its_importer_a_delegate_an_owner_or_an_admin(desk):
    offered, until = offer(desk, LIST.replace(",,", ",URAY,")), datetime.now(UTC).date() + timedelta(2)
    desk.run.delegations.begin(desk.run.directory.member(who("UPAM")), "UPAT", None, until)
    desk.run.delegations.begin(desk.run.directory.member(who("UPIA")), "UPAM", None, until)

    for person in ("UPAM", "UPAT", "UPIA", "UADA"):
        with pytest.raises(Denied):
            accept(desk, offered, person)
    assert "You requested or owned" in accept(desk, offered, "URAY").skipped[0].reason
    assert desk.shown() == (False, "")


@pytest.mark.parametrize("before", ["in force", "erased", "asked for", "a twin's", "asked for since"])
def test_an_import_plants_no_account(desk, before):
    desk.give_phone(desk.approve_supplier(website="pellucid.example"))
    name = "Clear Sheets" if before == "a twin's" else NAME
    planted = f"Supplier,Website,IBAN,Phone\n{name},pellucid.example,{OTHER['iban']},+44 20 7946 0999\n"
    early = offer(desk, planted) if before == "asked for since" else None
    (desk.submit if before.startswith("asked") else desk.record)(FIRST)
    if before == "erased":
        desk.details.erase(NAME, "They asked.", who("UPAM"))

    taken = accept(desk, early) if early else offer(desk, planted)

    assert (taken.accounts, taken.phones, bool(taken.skipped)) == (0, 0, True)
    assert desk.shown(name) == ((True, "6819") if before == "in force" else (False, ""))


def test_the_second_member_is_warned_of_a_supplier_that_was_approved_here(desk):
    desk.approve_supplier()
    acceptance, offered = desk.run.imports.details, offer(desk)

    (line,) = acceptance.lines(acceptance.one(offered.id, who("UPAT")), who("UPAT"))
    assert line.warnings == ["It was approved here. Unless you already pay this account, decline, and call back."]


def test_taking_an_import_back_ends_its_accounts_and_resets_nothing(desk):
    imports, admin = desk.run.imports, who("UADA")
    waiting = offer(desk)
    imports.take_back(imports.standing(admin)[0], "", admin)
    with pytest.raises(NotFound):
        accept(desk, waiting)

    accept(desk, offer(desk))
    imports.take_back(imports.standing(admin)[0], "", admin)
    again = offer(desk, LIST.replace("GB29 NWBK 6016 1331 9268 19", OTHER["iban"]))

    assert (again.accounts, again.phones, desk.shown()) == (0, 0, (False, ""))
    assert desk.run.service.showing.show(NAME, who("UPAM")).phone_last4 == ""


def test_month_end_imports_and_the_second_member_accepts_on_a_page(office):
    run = office.open(GROUP_PAYABLES="UADA,UOMAR", POLICY_DIR=str(copy_pack(office.folder / "pack")))
    twice = f"{LIST}Birch Print,DE,,{FIRST['iban']},\n".encode()
    ada = Visitor(run, "UADA").open("/month").press("Preview", {"kind": "suppliers"}, {"file": ("books.csv", twice)})
    assert "Accounts: 2. Phones: 1." in ada.press("Import").words
    assert ada.open("/imported").follow("books.csv").page.xpath("//button[@value='accept']") == []
    assert ada.client.post(str(ada.response.url), data=ada.token | {"do": "accept"}).status_code == 403
    assert Visitor(run, "URITA").open("/imported").status == 403

    omar = Visitor(run, "UOMAR").open("/imported").follow("books.csv")
    assert "Another supplier has the same account." in omar.words
    assert "The bank is in GB, and the supplier in DE." in omar.words
    assert "Accepted, as imported and not called back. Accounts: 2." in omar.press("Accept").words


def test_the_ledger_holds_no_hash_from_which_an_account_could_be_guessed(desk):
    offer(desk)
    offer(desk, LIST.replace("GB29 NWBK 6016 1331 9268 19", OTHER["iban"]))

    assert len(desk.run.imports.standing(who("UADA"))) == 1


@pytest.mark.parametrize("listed_before", ["the import", "the acceptance", "the payment"])
def test_an_imported_account_at_a_listed_bank_is_not_payable(desk, listed_before):
    def reach(moment):
        if moment == listed_before:
            desk.run.sanctions.load({"sdn.csv": SDN})
            desk.run.details_rescreen.everyone()

    reach("the import")
    offered = offer(desk, LIST.replace("GB29 NWBK 6016 1331 9268 19", OTHER["iban"]))
    reach("the acceptance")
    assert accept(desk, offered).accounts == (listed_before == "the payment")
    reach("the payment")

    run = desk.run.payments.check(TableFile(f"Payee,Amount,IBAN\n{NAME},5,{OTHER['iban']}\n".encode(), "run.csv"), None)
    assert (desk.shown(), run.lines[0].result) == ((False, ""), "not_payable")
