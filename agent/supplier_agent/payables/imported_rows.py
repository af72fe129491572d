"""Reads the accounts and phones in a list of suppliers. No message quotes a cell."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from supplier_agent.domain.approval.events import SupplierImported
from supplier_agent.domain.details.parse import parse_account
from supplier_agent.domain.details.typed import compact, parse_phone, parse_text
from supplier_agent.domain.details.values import ACCOUNT
from supplier_agent.files.tables.sheets import Number
from supplier_agent.files.tables.table import Column, Problem, Row
from supplier_agent.register.imports.supplier_list import EMPTY, SupplierList
from supplier_agent.text.errors import FieldErrors, InputError

PHONE = "phone"
_HEADERS = {
    "iban": "iban, bank iban, iban number, iban code",
    "account_number": "bank account number, bank account no, bank account, account number, account no",
    "routing_number": "routing number, bank routing number, routing no, routing, aba, aba number, aba routing number",
    "sort_code": "sort code, bank sort code",
    "bic": "bic, swift, swift code, bic code, swift bic, bic swift",
    "bank_code": "bank code, branch code, bsb, ifsc",
    "account_holder": "account holder, bank account name, account holder name, name on account, beneficiary",
    PHONE: "phone, phone number, main phone, work phone, contact phone, telephone, telephone number, tel, mobile",
}
COLUMNS = [Column(key, tuple(names.split(", ")), required=False) for key, names in _HEADERS.items()]
_OF_ACCOUNT = ("iban", "account_number", "routing_number", "sort_code", "bic", "bank_code")
_AS_TEXT = "A spreadsheet drops digits from a number. Format the column as text, and fill it in again."


@dataclass(frozen=True)
class Existing:
    """What the books already hold for a supplier in the register."""

    name: str
    values: dict[str, str] = field(repr=False)  # By the vault's field: an account with what goes with it, or a phone.
    line: int = 0
    sheet: str = ""


def read_existing(found: SupplierList) -> tuple[list[Existing], list[Problem]]:
    rows, problems = [], []
    for row, terms in found.suppliers.values():
        readers: dict[str, Callable[[], dict[str, str]]] = {
            ACCOUNT: partial(_account, row, terms),
            PHONE: partial(_phone, row, terms),
        }
        values: dict[str, str] = {}
        for what, read in readers.items():
            try:
                values |= {} if terms.inactive else read()
            except InputError as error:
                why = " ".join(error.errors.values()) if isinstance(error, FieldErrors) else error
                problems.append(row.problem(f"{terms.name}: the {what} is left out. {why}"))
        if values:
            rows.append(Existing(terms.name, values, row.line, row.sheet))
    return rows, problems


def _phone(row: Row, terms: SupplierImported) -> dict[str, str]:
    return {} if EMPTY.fullmatch(row[PHONE]) else {PHONE: parse_phone(row[PHONE], terms.country)}


def _account(row: Row, terms: SupplierImported) -> dict[str, str]:
    cells = {key: row[key] for key in _OF_ACCOUNT if not EMPTY.fullmatch(row[key])}
    _place_number(cells, row.headers.get("account_number", ""), terms.country)
    if not cells.keys() - {"bic", "bank_code"}:
        return {}
    if cells.keys() & {"iban", "sort_code", "routing_number"}:
        cells.pop("bank_code", None)
    number = cells.get("account_number", "")
    of_known_length = cells.keys() & {"iban", "sort_code"}
    if (isinstance(number, Number) and not of_known_length) or re.fullmatch(r"\d[.,]\d+[eE]\+?\d+", number):
        raise InputError(_AS_TEXT)
    account = parse_account(cells)
    holder = "" if EMPTY.fullmatch(row["account_holder"]) else parse_text(row["account_holder"])
    values = {ACCOUNT: account.canonical, "bic": account.bic, "account_holder": holder, "country": terms.country}
    return {name: value for name, value in values.items() if value}


def _place_number(cells: dict[str, str], header: str, country: str | None) -> None:
    """Sort out what books put under `Account number`: an IBAN, a sort code with its number, or their own reference."""
    if "account_number" not in cells or cells.keys() & {"sort_code", "routing_number"}:
        return
    number = compact(cells["account_number"])
    if "iban" not in cells and re.fullmatch(r"(?:IBAN:?)?[A-Z]{2}\d\d[A-Z\d]{11,30}", number):
        cells["iban"] = cells.pop("account_number")
    elif "bank" not in header.casefold() and ("iban" in cells or "bic" not in cells):
        del cells["account_number"]
    elif country == "GB" and re.fullmatch(r"\d{14}", number):
        cells |= {"sort_code": number[:6], "account_number": number[6:]}
