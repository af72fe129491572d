"""Reads a payment run from a CSV file or a workbook."""

import re
import unicodedata
from collections import defaultdict
from decimal import Decimal

from supplier_agent.files.payments.run import IBAN, MAX_NAME_CHARS, Destination, Line, Run, compact, masked
from supplier_agent.files.tables.amounts import read_amounts
from supplier_agent.files.tables.currencies import currency_in
from supplier_agent.files.tables.sheets import Number
from supplier_agent.files.tables.table import Column, Layout, Row, TableFile, read_table
from supplier_agent.text.errors import InputError

_WHO = ("payee", "beneficiary", "creditor", "recipient", "receiver", "supplier", "vendor", "counterparty")
_PAYEES = (
    *(f"{who}{name}" for who in _WHO for name in (" name", "")), "account holder", "account holder name",
    "account name", "pay to", "name", "company", "company name", "empfänger", "zahlungsempfänger", "begünstigter",
    "lieferant", "bénéficiaire", "fournisseur",
)  # fmt: skip
_AMOUNTS = (
    "payment amount", "amount", "amount to pay", "amount paid", "transfer amount", "instructed amount", "amount due",
    "total amount", "gross amount", "net amount", "value", "total", "sum", "amt", "betrag", "montant",
)  # fmt: skip
_NUMBERS = (
    "bank account number", "bank account no", "account number", "account no", "account nr", "account num",
    "acct number", "acct no", "a/c number", "a/c no", "account number or iban", "account number/iban",
    "iban/account number", "bank account", "account", "acct", "kontonummer",
)  # fmt: skip
_ROUTING = (
    "routing number", "routing no", "aba routing number", "ach routing number", "bank routing number",
    "routing transit number", "aba number", "aba", "routing",
)  # fmt: skip


def _of_the_payee(key: str, *names: str) -> Column:
    """Prefer a header that names the payee, since a file may give the payer's account too."""
    own = (f"{who} {name}" for who in (*_WHO, "to", "destination", "credit") for name in names)
    return Column(key, (*own, *names), required=False)


COLUMNS = (
    Column("payee", _PAYEES),
    Column("amount", _AMOUNTS),
    _of_the_payee("iban", "iban", "iban number", "iban no", "account iban", "bank iban"),
    _of_the_payee("account_number", *_NUMBERS),
    _of_the_payee("sort_code", "sort code", "bank sort code"),
    _of_the_payee("routing_number", *_ROUTING),
    _of_the_payee("bank_code", "bank code", "sort code/routing number", "branch code", "bsb", "ifsc"),
    _of_the_payee("bic", "bic", "swift", "swift code", "bic code", "swift/bic", "bic/swift"),
    Column("currency", ("payment currency", "currency", "currency code", "ccy", "währung", "devise"), required=False),
)
_BANK_KEYS = ("sort_code", "routing_number", "bank_code")
_ACCOUNT_KEYS = ("iban", "account_number", *_BANK_KEYS)
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E[+-]?\d{1,3}", re.IGNORECASE)
_WITH_SORT_CODE = re.compile(r"(\d\d-\d\d-\d\d|\d{6})[ /]+(\d{8})")
_EXACT_DIGITS = 15  # A spreadsheet keeps no more of a number.
_AS_TEXT = "A spreadsheet has rounded the account number. Export the run again, with that column as text."


def read_spreadsheet(file: TableFile) -> Run:
    try:
        table = read_table(file, COLUMNS)
    except InputError as error:  # It may quote a line that was taken for a header.
        raise InputError(file.name.join(map(masked, str(error).split(file.name)))) from None
    if not {"iban", "account_number"} & set(table.layout.columns):
        raise InputError(
            f"{file.name} has no column `iban` and no column `account_number`. "
            "If it has another header, give --column iban=HEADER or --column account_number=HEADER."
        )
    run = Run("a table", problems=list(map(str, table.problems)), layout=table.layout)
    _check_headers(run, table.layout)
    for sheet, why in table.layout.sheets_left_out.items():
        run.problems.append(f"Sheet “{sheet}” was not checked: it {why}. Check the run without that sheet.")
    sums = {Decimal(0)}  # The running sum wherever a part may have begun.
    running = Decimal(0)
    by_currency: dict[str, Decimal] = defaultdict(Decimal)
    for row, amount in zip(table.rows, read_amounts(table.rows, "amount"), strict=True):
        place = str(row.problem("")).removesuffix(": ")
        if _is_no_payment(row):
            if isinstance(amount, Decimal):
                if round(running - amount, 2) not in sums and amount not in by_currency.values():
                    run.compare(f"{place}: The total", amount, running)
                sums.add(round(running, 2))
        elif isinstance(amount, Decimal):
            running += amount
            currency = _currency(row)
            by_currency[currency] += amount
            run.lines.append(Line(place, row["payee"][:MAX_NAME_CHARS], amount, currency, _destination(row)))
        else:  # The cell is not quoted, since it may hold an account.
            run.problems.append(f"{place}: The amount is missing or unclear. Write it like 1234.50.")
    return run


def _check_headers(run: Run, layout: Layout) -> None:
    """Report a payment that reads like a header, and keep its account out of the layout."""
    for sheet, headers in layout.unused.items():
        if any(IBAN.fullmatch(compact(header)) and masked(header) != header for header in headers):
            run.problems.append("A line of headers holds an account. Put each payment on a line of its own.")
        layout.unused[sheet] = list(map(masked, headers))


def _is_no_payment(row: Row) -> bool:
    """Tell a note or a total. A row that gives an account is neither, whatever it calls itself."""
    if any(_digits(row[key]) for key in _ACCOUNT_KEYS):
        return False
    if row.is_note:  # Unless it is a whole payment that was pasted into one cell.
        return not any(masked(cell) != cell and re.search(r"\d[,;|]|[,;|]\d", cell) for cell in row.cells.values())
    return row.says_total or not row["payee"]


def _currency(row: Row) -> str:
    named = (unicodedata.normalize("NFKC", row["currency"]).upper(), row["amount"], row.headers["amount"])
    return next(filter(None, map(currency_in, filter(None, named))), "")


def _destination(row: Row) -> Destination:
    iban, written = _digits(row["iban"]), row["account_number"]
    banks = {_digits(row[key]) for key in _BANK_KEYS} - {""}
    number = _digits(written)
    if len(banks) > 1:
        return Destination(doubt="The line gives two banks. Keep one.")
    bank = min(banks, default="")
    if iban:
        is_another = IBAN.fullmatch(number) and number != iban
        if is_another or (bank and number and not (bank in iban and number in iban)):
            return Destination(doubt="The line's IBAN and its account number are different accounts. Keep one.")
        return Destination(iban)
    if _ROUNDED.fullmatch(written) or (isinstance(written, Number) and len(written) > _EXACT_DIGITS):
        return Destination(doubt=_AS_TEXT)
    if not bank and (both := _WITH_SORT_CODE.fullmatch(written)):
        return Destination(both[2], compact(both[1]), "GB")
    return Destination(number, bank, bic=compact(row["bic"]))


def _digits(cell: str) -> str:
    """Give a cell's number, or "" for a filler such as `n/a`. Some programs add `.0` to a whole number."""
    return compact(re.sub(r"^(\d+)\.00?$", r"\1", cell)) if re.search(r"\d", cell) else ""
