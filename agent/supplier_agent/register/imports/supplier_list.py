"""Reads a list of existing suppliers: one's own sheet, or an export of QuickBooks or Xero."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import partial

from supplier_agent.domain.approval.events import SupplierImported
from supplier_agent.domain.form.currency import USD, Exchange
from supplier_agent.domain.form.fields import CONTRACT
from supplier_agent.domain.form.price import Price
from supplier_agent.files.tables.amounts import read_amounts, scales_of
from supplier_agent.files.tables.currencies import SHARED_SIGNS, currency_in, shared_sign_in
from supplier_agent.files.tables.days import read_dates
from supplier_agent.files.tables.table import Column, Layout, Problem, Row, Table, TableFile, read_table
from supplier_agent.text.company_names import country_code, name_key
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import parse_amount
from supplier_agent.text.prices import Stated, parse_price
from supplier_agent.text.redaction import without_accounts
from supplier_agent.text.values import clean_text, shorten

MAX_NOTICE_DAYS = 3650
_HEADERS = {
    "name": "supplier name, supplier, vendor name, vendor, display name, vendor display name, supplier display name, "
    "name, company, company name, contact name, legal name, full name",
    "company": "company name, company, legal name",
    "owner": "owner email, owner, business owner, contract owner, internal owner, supplier owner, vendor owner, "
    "relationship owner, budget owner, owned by",
    "annual_spend_usd": "annual spend, annual amount, annual value, annual contract value, annual cost, annual fee, "
    "yearly spend, yearly amount, yearly cost, amount per year, acv, amount, approved amount, spend, cost, "
    "contract value, value, monthly spend, monthly amount, monthly cost, monthly fee",
    "currency": "currency, currency code",
    "ends_on": "end date, ends on, ends, end, contract end date, contract end, term end, expiry date, "
    "expiration date, expiry, expiration, expires, renewal date, valid until, until",
    "notice_days": "notice days, renewal notice days, notice period days, days of notice, days notice, "
    "notice period, notice, notice months, notice weeks",
    "auto_renews": "auto renew, auto renews, auto renewal, autorenew, automatic renewal, renews automatically, "
    "renews itself, renews, evergreen",
    "renewal_term_months": "renewal term, renewal term months, renewal months, renewal period, renewal length",
    "purpose": "purpose, service, services, description",
    "website": "website, domain, url",
    "tax_id": "tax id, tax number, vat number, vat, ein",
    "country": "country, po country, billing country",
    "status": "supplier status, vendor status, contact status, status, active status",
    "active": "active, is active, enabled",
    "archived": "archived, is archived, inactive, is inactive, disabled",
}
_RIVALS = {
    "name": (("supplier", "vendor"), ("name", "company", "company name")),
    "annual_spend_usd": (("amount", "spend", "cost", "contract value", "value"),),
}
COLUMNS = [
    Column(key, tuple(names.split(", ")), required=key == "name", rivals=_RIVALS.get(key, ()))
    for key, names in _HEADERS.items()
]
_IN_A_YEAR = {"year": 1, "quarter": 4, "month": 12, "week": 52}
EMPTY = re.compile(r"n/?a|tb[cd]|unknown|none|null|[-–—?]*", re.IGNORECASE)
_FOOTER = re.compile(
    r"[*#]|\W+$|(?:notes?|source|generated|exported|printed|page|report)\b.*[:\d]|.*\d:\d\d|.{100}", re.IGNORECASE
)
_RETIRED = re.compile(
    r"(?:in-?active|not active|archived|disabled|deactivated|retired|closed|terminated|deleted|former)\b.*",
    re.IGNORECASE,
)
_YES = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}
_TERMS = {term.name: term for term in CONTRACT}
_MONTHS_IN = {"monthly": "1", "quarterly": "3", "annual": "12", "annually": "12", "yearly": "12"}
_DAYS_IN = {"d": 1, "w": 7, "m": 31, "y": 366}  # Rounded up, so that a warning is early rather than late.


@dataclass
class SupplierList:
    suppliers: dict[str, tuple[Row, SupplierImported]] = field(default_factory=dict)  # By the name's key.
    problems: list[Problem] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)


def read_suppliers(file: TableFile, exchange: Exchange, more: Sequence[Column] = ()) -> SupplierList:
    """Read a list of suppliers. Only the name is needed: any other unreadable value is reported and left out.

    The cells of `more` columns stay in the rows, for the caller to read.
    """
    table = read_table(file, [*COLUMNS, *more])
    table.rows = list(map(_without_accounts, table.rows))
    _leave_out_other_lists(table)
    found = SupplierList(problems=table.problems, layout=table.layout)
    rows = [row for row in table.rows if not _is_remark(row)]
    found.layout.units |= _units(rows, exchange.currency)
    found.problems += [row.problem("A total or a note, so it is left out.") for row in table.rows if _is_remark(row)]
    for row, amount, end in zip(rows, read_amounts(rows, "annual_spend_usd"), read_dates(rows, "ends_on"), strict=True):
        readers: dict[str, Callable[[str], object]] = {
            "owner": _owner,
            "annual_spend_usd": partial(_figures, row, amount, exchange),
            "ends_on": partial(_day, end),
            "notice_days": partial(_days, row.headers.get("notice_days", "")),
            "auto_renews": _TERMS["auto_renews"].parse,
            "renewal_term_months": partial(_renewal_months, row.headers.get("renewal_term_months", "")),
            "purpose": lambda cell: clean_text(shorten(cell, 300), 300),
            "website": partial(clean_text, limit=200),
            "tax_id": partial(clean_text, limit=40),
            "country": country_code,
        }
        try:
            _add(found, row, readers)
        except InputError as error:
            found.problems.append(row.problem(f"Not imported. {error}"))
    return found


def _without_accounts(row: Row) -> Row:
    """Keep an account that stands in a note, or has slipped into another column, out of the ledger and of messages."""
    cleaned = {key: without_accounts(row[key]) for key in _HEADERS if len(row[key]) > 8}
    changed = {key: cell for key, cell in cleaned.items() if cell != row[key]}
    return replace(row, cells={**row.cells, **changed}) if changed else row


def _leave_out_other_lists(table: Table) -> None:
    """Leave out a sheet of staff or the like: it says only `Name`, with at most half of another's columns."""
    sheets = {row.sheet: row.headers for row in table.rows}
    most = max(map(len, sheets.values()), default=0)
    for sheet, headers in sheets.items():
        vague = re.fullmatch(r"(?:full |contact )?name", headers["name"], re.IGNORECASE)
        has_terms = {"annual_spend_usd", "notice_days"} & headers.keys()
        if vague and not has_terms and len(headers) * 2 <= most:
            table.leave_out(sheet, f"seems to list no suppliers; if it does, head “{headers['name']}” with “Supplier”")


def _units(rows: Sequence[Row], own: str) -> dict[str, str]:
    """Say in which currency, scale and period the amounts were read, and in which unit the notice periods."""
    priced = [row for row in rows if not EMPTY.fullmatch(row["annual_spend_usd"])]
    currencies = sorted({_currency(row) or own for row in priced})
    periods = sorted({_period(row.headers["annual_spend_usd"]) for row in priced})
    amounts = [*scales_of(priced, "annual_spend_usd"), *currencies, *(f"for {period}" for period in periods)]
    notice = sorted({_notice_unit(row.headers["notice_days"]) for row in rows if row["notice_days"]})
    return {"annual_spend_usd": ", ".join(amounts), "notice_days": ", ".join(f"{unit}s" for unit in notice)}


def _add(found: SupplierList, row: Row, readers: Mapping[str, Callable[[str], object]]) -> None:
    name = clean_text(row["name"] or row["company"], 200)
    if EMPTY.fullmatch(name):
        raise InputError("It has no supplier's name.")
    known_as = name_key(name)
    if earlier := found.suppliers.get(known_as):
        line = earlier[0].line
        raise InputError(f"{name} is also on line {line}. Give each supplier one row, with its whole amount.")
    terms: dict[str, object] = {"name": name, "inactive": _is_inactive(row)}
    for key, read in readers.items():
        try:
            if not EMPTY.fullmatch(row[key]):
                value = read(row[key])
                terms |= value if isinstance(value, dict) else {key: value}
        except InputError as error:
            found.problems.append(row.problem(f"{name}: “{shorten(row.headers[key], 40)}” is left out. {error}"))
    found.suppliers[known_as] = row, SupplierImported.model_validate(terms)


def _is_inactive(row: Row) -> bool | None:
    """Tell whether the books have retired the supplier, or None if the row does not say."""
    cells = [row[key] for key in ("status", "active", "archived")]
    if not any(cells):
        return None
    ticked = _YES.get(row["active"].casefold()) is False or _YES.get(row["archived"].casefold()) is True
    return ticked or any(map(_RETIRED.fullmatch, cells))


def _is_remark(row: Row) -> bool:
    bare = not any(row[key] for key in ("owner", "ends_on", "website", "country", "company"))
    return bare and (row.says_total or (row.filled == 1 and bool(_FOOTER.match(row["name"]))))


def _owner(cell: str) -> str:
    """Read an owner, also from `Rita <rita@example.com>` or a pasted mention."""
    text = clean_text(cell, 200)
    inner = re.search(r"<@([UW]\w+)|([^\s<>()@:,;]+@[^\s<>()@,;]+)", text)
    return inner[1] or inner[2] if inner else text.removeprefix("@")


def _figures(row: Row, amount: Decimal | InputError | None, exchange: Exchange, cell: str) -> dict[str, str | None]:
    """Give the fields of the event that hold the row's amount."""
    price, own = _yearly(row, amount, cell, exchange.currency), exchange.currency
    if (yearly := exchange.convert(price.amount, price.currency)) is None:
        raise InputError(f"The policy pack has no rate for {shorten(price.currency, 20)}. Add one, or give {own}.")
    yearly, dollars = parse_amount(yearly), exchange.convert(price.amount, price.currency, USD)
    figures = {"annual_spend_usd": None if dollars is None else str(dollars)}
    if price.currency == own == USD:
        return figures
    return figures | {"annual_spend": str(yearly), "currency": own, "spend": str(price)}


def _yearly(row: Row, amount: Decimal | InputError | None, cell: str, own: str) -> Price:
    """Read what a year costs. A period that the cell names outranks its header's."""
    stated = Stated(amount, None, None, None) if isinstance(amount, Decimal) else None
    if isinstance(amount, InputError) and re.search("[a-z]", cell, re.IGNORECASE):
        with suppress(InputError):  # As people type it: 75k, or 5k/month.
            stated = parse_price(cell)
    if stated is None:
        raise InputError(str(amount))
    if (currency := _currency(row) or stated.currency or own) in SHARED_SIGNS:
        raise InputError(f"{currency.lower()} could be {' or '.join(SHARED_SIGNS[currency])}. Write which.")
    if stated.basis:
        return Price(Price(stated.amount, currency, stated.basis).yearly(stated.months), currency, "year")
    period = _period(row.headers["annual_spend_usd"])
    if (times := _IN_A_YEAR.get(period.removeprefix("a "))) is None:
        raise InputError(f"It is for {period}. Give the amount for one year.")
    return Price(parse_amount(stated.amount * times), currency, "year")


def _period(header: str) -> str:
    """Name the time that a column's amounts cover, such as "a month" or "6 months"."""
    words = header.casefold()
    if counted := re.search(r"(?<!\d)(\d{1,3}|twelve)[ -]?(year|quarter|month|week)", words):
        count, unit = int(counted[1].replace("twelve", "12")), counted[2]
        if count == _IN_A_YEAR[unit]:
            return "a year"
        return f"a {unit}" if count == 1 else f"{count} {unit}s"
    named = (unit for unit in _IN_A_YEAR if unit in words.replace("annual", "year"))
    return f"a {next(named, 'year')}"


def _currency(row: Row) -> str:
    """Read the currency that a row names, if any. A bare $ or ¥ gives way to one that the row or the header names."""
    cell, header = row["annual_spend_usd"], row.headers["annual_spend_usd"]
    named = [currency_in(text) for text in (re.sub(r"(?<![A-Za-z])\$", "", cell), row["currency"].upper(), header)]
    dollars = USD if "$" in cell else ""
    return next(filter(None, named), shared_sign_in(f"{cell} {header}") or row["currency"] or dollars)


def _notice_unit(header: str) -> str:
    stated = re.search("week|month|year", header.lower())
    return stated[0] if stated else "day"


def _day(day: date | InputError | None, _: str) -> str:
    if not isinstance(day, date):
        raise InputError(str(day))
    return day.isoformat()


def _renewal_months(header: str, cell: str) -> object:
    written = f"{cell} {_notice_unit(header)}s" if cell.isdigit() and re.search("(?i)year|week|day", header) else cell
    return _TERMS["renewal_term_months"].parse(_MONTHS_IN.get(cell.casefold(), written))


def _days(header: str, cell: str) -> int:
    found = re.fullmatch(r"(\d{1,4}(?:\.\d\d?)?)[ -]*(?:(d|w|m|y)(?:ays?|eeks?|ks?|onths?|os?|ears?)?)?", cell.lower())
    unit = _notice_unit(header)[0]
    days = math.ceil(Decimal(found[1]) * _DAYS_IN[found[2] or unit]) if found else -1
    if not 0 <= days <= MAX_NOTICE_DAYS:
        raise InputError(f"“{shorten(cell, 40)}” is not a notice period. Give days, from 0 to {MAX_NOTICE_DAYS:,}.")
    return days
