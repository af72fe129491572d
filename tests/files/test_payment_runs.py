"""Payment files, as banks and spreadsheets write them."""

import io
from decimal import Decimal

import pytest
from openpyxl import Workbook

from supplier_agent.files.payments.reading import read_run
from supplier_agent.files.tables.table import TableFile
from supplier_agent.text.errors import InputError
from tests.payment_files import IBAN, entry, nacha, pain, transfer
from tests.shared_data import SHARED, needs_shared


def read(content, **options):
    return read_run(TableFile(content.encode() if isinstance(content, str) else content, "run.txt", **options))


def paid(run):
    return [(line.payee, str(line.amount), line.currency, line.to.bank, line.to.number) for line in run.lines]


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "total", "debits", "last"),
    [
        ("ccd-addenda.ach", 1, "123.45", [], ("IRS", "061036000", "23401009")),
        ("ctx-addenda.txt", 2, "29239.27", [], ("Office Depot", "960785245", "58722229")),
        ("ppd-balanced.ach", 2, "2000000", [True], ("Credit Account 2", "231380104", "837098765")),
        ("ppd-prenotes.txt", 8, "0", [], ("JEFFERSON HALE", "313083992", "1234123")),
        ("ppd-debit-one-line.ach", 0, "0", [False], None),
        ("iat-credit.ach", 1, "1000", [], ("BEK Enterprises", "121042882", "123456789")),
        ("pain.001.003.03-german.xml", 2, "6655.86", [], ("Other Creditor Name", "", "DE21500500001234567897")),
        ("pain.001.001.09-bacs.xml", 2, "5760.50", [], ("Avon Plant Hire", "309634", "11223344")),
    ],
)
def test_public_samples(name, count, total, debits, last):
    run = read((SHARED / "payments" / name).read_bytes())
    assert (len(run.lines), sum(line.amount for line in run.lines), run.problems) == (count, Decimal(total), [])
    assert [debit.offset for debit in run.debits] == debits
    assert [(line.payee, line.to.bank, line.to.number) for line in run.lines[-1:]] == ([last] if last else [])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", ""),
        lambda text: text.replace("\n", "\r\n") + "\x1a",
        lambda text: "\n".join(map(str.rstrip, text.splitlines())) + "\n" + "9" * 94,
        lambda text: text.encode("cp1252"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("Café ", "Café").replace("\n", ""),  # Padded to 94 bytes.
    ],
)
def test_nacha_however_it_is_saved(saved):
    run = read(saved(nacha(entry("Café"), entry("Birch Print", "0042017"))))
    assert paid(run) == [
        ("Café", "12.50", "USD", "021000021", "12345678"),
        ("Birch Print", "12.50", "USD", "021000021", "0042017"),
    ]
    assert run.problems == []


def test_a_credit_is_never_skipped_for_its_name():
    run = read(nacha(entry("OFFSET"), entry("Our account", code=27), entry("Birch", cents=0, code=23)))
    assert [(line.payee, line.prenote) for line in run.lines] == [("OFFSET", False), ("Birch", True)]
    assert [(debit.name, debit.offset) for debit in run.debits] == [("Our account", True)]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("0000001250   ", "0000001251   ", "sum of credits is given as 12.50, but the lines make 12.51"),
        ("0000001250   ", "00000012X0   ", "Line 3: The entry's transaction code or amount cannot be read"),
        ("\n622", "\n699", "Line 3: The entry's transaction code"),
        ("\n9", "\nX", "may be cut short"),
    ],
)
def test_a_damaged_nacha_file_is_reported(old, new, problem):
    problems = " ".join(read(nacha(entry("Birch")).replace(old, new, 1)).problems)
    assert problem in problems
    assert "12345678" not in problems


def test_an_entry_after_the_totals_is_listed():
    run = read(nacha(entry("Birch")) + nacha(entry("Stranger")))
    assert ([line.payee for line in run.lines], run.problems) == (["Birch", "Stranger"], [])


def test_pain_with_a_prefix_several_blocks_and_an_ultimate_creditor():
    text = pain(transfer("A Factor", more="<UltmtCdtr><Nm>Birch Print</Nm></UltmtCdtr>"), transfer("Elm"))
    prefixed = text.replace("</", "\0").replace("<", "<p:").replace("\0", "</p:").replace("xmlns=", "xmlns:p=")
    run = read("\n<?xml version='1.0'?>" + prefixed)
    assert paid(run) == [("A Factor", "12.50", "EUR", "", IBAN), ("Elm", "12.50", "EUR", "", IBAN)]
    assert run.problems == []


def test_pain_in_its_declared_encoding():
    text = '<?xml version="1.0" encoding="ISO-8859-2"?>' + pain(transfer("Łąka"))
    assert read(text.encode("iso-8859-2")).lines[0].payee == "Łąka"


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("<NbOfTxs>1", "<NbOfTxs>2", "number of payments is given as 2, but the lines make 1"),
        ("<CtrlSum>12.50", "<CtrlSum>12.00", "control sum is given as 12.00"),
        ("</CdtrAcct>", "</CdtrAcct><CdtrAcct/>", "It has CdtrAcct twice"),
        ('">12.50', '">NaN', "Its amount cannot be read"),
    ],
)
def test_a_damaged_pain_file_is_reported(old, new, problem):
    assert problem in read(pain(transfer("Birch")).replace(old, new)).problems[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE"),
        (pain(transfer("Birch"))[:-20], "broken XML"),
        (pain(transfer("Birch")).replace("CdtTrfTxInf", "DrctDbtTxInf"), "collects money"),
        ("<html></html>", "not pain.001"),
        (f"Birch,{IBAN},12.50", "no column `payee`"),
        ("Payee,Amount\nBirch,12.50", "no column `iban`"),
    ],
)
def test_what_is_no_payment_run_is_refused(content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(content)
    assert IBAN not in str(refusal.value)


def test_a_table_gives_the_payees_account_and_not_the_payers():
    run = read(
        "March run\nIBAN;Beneficiary;Beneficiary IBAN;Amount (EUR)\n"
        "GB33BUKB20201555555555;Birch;de89 3704 0044 0532 0130 00;1.200,50\n;Total;;1.200,50\nMade by Pat"
    )
    assert (paid(run), run.problems) == ([("Birch", "1200.50", "EUR", "", IBAN)], [])


def test_a_row_with_an_account_is_a_payment_whatever_it_is_called():
    run = read(f"Payee,IBAN,Amount\nBirch,{IBAN},5.00\nTotal,{IBAN},5.00\n,{IBAN},10.00\nTotal,,21.00")
    assert [line.payee for line in run.lines] == ["Birch", "Total", ""]
    assert run.problems == ["Line 5: The total is given as 21.00, but the lines make 20.00. Export the run again."]


def test_an_unreadable_row_is_reported_without_its_cells():
    run = read(f'Payee,IBAN,Amount\nBirch,12.50,{IBAN}\n"Elm,{IBAN},1.00"\n"Oak,{IBAN},1.00')
    assert (run.lines, len(run.problems)) == ([], 3)
    assert IBAN not in str(run.problems)


def test_a_workbooks_rounded_number_is_in_doubt():
    book, saved = Workbook(), io.BytesIO()
    for row in (["Who", "ABA", "Account", "Amount"], *(["Birch", 21000021, n, 5] for n in (42, 10**16 + 1, "1.2E+11"))):
        book.active.append(row)
    book.save(saved)
    run = read(saved.getvalue(), choices=["payee=Who"])
    assert [(line.to.number, "rounded" in line.to.doubt) for line in run.lines] == [("42", 0), ("", 1), ("", 1)]


def test_a_table_may_total_each_currency():
    assert read(f"Payee,IBAN,Amount\nBirch,{IBAN},€5.00\nElm,{IBAN},£7.00\nTotal,,€5.00\nTotal,,£7.00").problems == []


def test_a_sheet_that_was_not_read_is_a_problem_unless_it_is_empty():
    book, saved = Workbook(), io.BytesIO()
    book.active.append(["Payee", "IBAN", "Amount"])
    book.active.append(["Birch Print", IBAN, 10])
    book.create_sheet("Blank")
    book.create_sheet("More").append(["Alder Works", IBAN, 20])
    book.save(saved)
    assert read(saved.getvalue()).problems == [
        "Sheet “More” was not checked: it lacks the columns. Check the run without that sheet."
    ]
