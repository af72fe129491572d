"""A file of payments, read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from supplier_agent.files.tables.amounts import read_amounts, scales_of, without_totals
from supplier_agent.files.tables.currencies import DOLLARS, SHARED_SIGNS, currency_codes, currency_in, shared_sign_in
from supplier_agent.files.tables.days import OrderUnknown, read_dates
from supplier_agent.files.tables.table import Column, Layout, Problem, Row, Table, TableFile, read_table
from supplier_agent.register.imports.row_meanings import counted, invoice_number
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

MAX_NAME_CHARS = 300
SUPPLIER_HEADERS = (
    "supplier name", "supplier", "vendor name", "vendor", "payee name", "payee", "beneficiary", "merchant", "creditor",
    "contact name", "contact", "recipient", "counterparty", "paid to", "provider", "suppliers", "name", "lieferant",
    "kreditor",
    "fournisseur",
)  # fmt: skip
SUPPLIER_RIVALS = (("supplier", "vendor"), ("contact name", "contact", "name", "company", "company name"))
_AMOUNT_RIVALS = (
    ("amount", "amount paid", "paid amount", "payment amount"),
    ("net amount", "gross amount", "net", "gross"),
)
_AMOUNT_HEADERS = (
    "amount", "amount paid", "paid amount", "payment amount", "net amount", "transaction amount", "ap amount",
    "line amount", "invoice amount", "gross amount", "total amount", "value", "total", "spend", "net", "gross", "debit",
    "paid out", "money out", "spent", "cost", "amt", "sum", "expenditure", "betrag", "montant", "£", "gbp", "usd",
    "eur",
)  # fmt: skip
_DATE_HEADERS = (
    "payment date", "date paid", "paid date", "date of payment", "date", "transaction date", "posting date",
    "invoice date", "paid on", "posted", "datum", "buchungsdatum",
)  # fmt: skip
_INVOICE_HEADERS = (
    "invoice number", "invoice no", "invoice nr", "invoice num", "invoice reference", "invoice ref", "inv no",
    "inv number", "supplier invoice number", "supplier invoice no", "vendor invoice number", "bill number", "bill no",
    "invoice id", "invoice", "rechnungsnummer", "numéro de facture",
)  # fmt: skip
_STATUS_HEADERS = ("payment status", "status", "transaction status", "invoice status", "bill status", "statut")
_TYPE_HEADERS = (
    "transaction type", "document type", "doc type", "invoice type", "entry type", "voucher type", "type", "belegart",
)  # fmt: skip
COLUMNS = (
    Column("date", _DATE_HEADERS, loose=True),
    Column("amount", _AMOUNT_HEADERS, loose=True, rivals=_AMOUNT_RIVALS),
    Column("supplier", SUPPLIER_HEADERS, required=False, loose=True, rivals=SUPPLIER_RIVALS),
    Column("credit", ("credit", "credit amount", "paid in", "money in", "received"), required=False),
    Column("currency", ("currency", "currency code", "ccy", "curr", "payment currency", "währung"), required=False),
    Column("invoice", _INVOICE_HEADERS, required=False),
    Column("status", _STATUS_HEADERS, required=False),
    Column("type", _TYPE_HEADERS, required=False),
)
_DEBITS = ("debit", "paid out", "money out", "spent")


class Payment(NamedTuple):
    day: date
    supplier: str
    amount: Decimal
    currency: str  # "" if unknown. Until `in_currency` settles it, a sign that currencies share, such as "$", stays.
    invoice: str = ""


@dataclass(frozen=True)
class PaymentFile:
    payments: list[Payment]
    unflagged: list[Payment]  # Every row as written, whatever the flags say, which is what identifies the file.
    problems: list[Problem]
    left_out: list[Problem]
    layout: Layout


def read_payments(source: TableFile, day_first: bool | None) -> PaymentFile:
    table, name = read_table(source, COLUMNS), source.name
    _leave_out_summaries(table)
    named = any("supplier" in row.headers for row in table.rows)
    grouped = not named and any(row.says_total for row in table.rows)  # As in QuickBooks' reports by vendor.
    rows = without_totals(table.rows, "amount", ("date", "supplier"))
    _leave_out_repeats(table, rows)
    rows = [row for row in rows if row.sheet not in table.layout.sheets_left_out]
    kept = {id(row) for row in rows}
    left_out = [row.problem("a note or a total") for row in table.rows if id(row) not in kept]
    file = PaymentFile([], [], table.problems, left_out, table.layout)
    file.layout.units["amount"] = " and ".join(scales_of(rows, "amount"))
    days = zip(read_dates(rows, "date", day_first), read_dates(rows, "date", True), strict=True)
    readable: list[tuple[Row, Payment]] = []
    for row, amount, (day, fixed) in zip(rows, _amounts(rows), days, strict=True):
        if isinstance(day, OrderUnknown):
            raise InputError(f"{name}. {row.problem(day)} Or give --day-first or --month-first.")
        if isinstance(amount, Decimal) and isinstance(day, date) and isinstance(fixed, date):
            supplier = shorten(row.heading if grouped else row["supplier"], MAX_NAME_CHARS)
            payment = Payment(day, supplier, amount, _currency(row), invoice_number(row))
            readable.append((row, payment))
            file.unflagged.append(payment._replace(day=fixed))
        elif not isinstance(amount, Decimal):
            file.problems.append(row.problem(amount or "It has no amount."))
        else:
            file.problems.append(row.problem(day or "It has no date."))
    _count(file, readable)
    file.problems.sort(key=Problem.place)
    if file.problems and not readable:
        raise InputError("\n".join([f"No row of {name} can be read.", *map(str, file.problems[:10])]))
    return file


def _count(file: PaymentFile, readable: Sequence[tuple[Row, Payment]]) -> None:
    """Add each row to the file's payments as it is meant, or to what is left out."""
    meanings = counted([(row, payment.amount) for row, payment in readable])
    for (row, payment), meant in zip(readable, meanings, strict=True):
        if isinstance(meant, Decimal):
            file.payments.append(payment._replace(amount=meant))
        else:
            file.left_out.append(row.problem(meant))
    file.left_out.sort(key=Problem.place)


def _leave_out_summaries(table: Table) -> None:
    """Leave out each sheet that names no supplier beside sheets that do, since it is a summary of them."""
    named = {row.sheet for row in table.rows if "supplier" in row.headers}
    for sheet in sorted({row.sheet for row in table.rows} - named) if named else ():
        table.leave_out(sheet, "names no suppliers, so it is taken for a summary")


def _leave_out_repeats(table: Table, rows: Sequence[Row]) -> None:
    """Leave out each sheet whose every row is also on the others, such as a whole year beside its months."""
    sheets: dict[str, Counter[tuple[str, ...]]] = {}
    for row in rows:
        sheets.setdefault(row.sheet, Counter())[tuple(row.cells.values())] += 1
    everywhere = Counter(tuple(row.cells.values()) for row in rows)
    for sheet, held in sorted(sheets.items(), key=lambda each: -each[1].total()):
        if all(everywhere[cells] >= 2 * times for cells, times in held.items()):
            everywhere.subtract(held)
            table.leave_out(sheet, "only repeats rows of other sheets")


def _amounts(rows: Sequence[Row]) -> Iterable[Decimal | InputError | None]:
    """Read each row's amount. Beside a column of debits, credits count against them."""
    for row, debit, credit in zip(rows, read_amounts(rows, "amount"), read_amounts(rows, "credit"), strict=True):
        if not credit or isinstance(debit, InputError) or not row.headers["amount"].lower().startswith(_DEBITS):
            yield Decimal(0) if debit is None and credit == 0 else debit
        else:
            yield credit if isinstance(credit, InputError) else (debit or 0) - abs(credit)


def _currency(row: Row) -> str:
    """Read a row's currency. `Amount (£)` outranks a currency column, which then says what the invoice was in."""
    dollar = ""
    for text in (row["amount"] or row["credit"], row.headers["amount"], row["currency"].upper()):
        if (code := currency_in(text)) == "USD" and "US" not in text.upper():
            dollar = "$"
        elif code:
            return code
    return dollar or shared_sign_in(f"{row['amount']} {row.headers['amount']}") or shorten(row["currency"].upper(), 20)


def currency_code(typed: str) -> str:
    code = currency_in(typed.upper())
    if code not in currency_codes():
        raise InputError(f"“{shorten(typed, 20)}” is not a currency. Give its three-letter code, such as GBP.")
    return code


def in_currency(payments: Sequence[Payment], given: str) -> list[Payment]:
    """Give each row that names no currency the given one, or else the only one that the other rows name."""
    meant = {"$": given if given in DOLLARS else "USD"}
    meant |= {sign: given for sign, codes in SHARED_SIGNS.items() if given in codes}
    named = {meant.get(payment.currency, payment.currency) for payment in payments} - {""}
    meant[""] = given or (named.pop() if len(named) == 1 else "")
    return [payment._replace(currency=meant.get(payment.currency, payment.currency)) for payment in payments]


def totals(payments: Iterable[Payment]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = {}
    for payment in payments:
        sums[payment.currency] = sums.get(payment.currency, Decimal(0)) + payment.amount
    return sums
