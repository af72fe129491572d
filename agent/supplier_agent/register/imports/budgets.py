"""Reads budgets: a row for each department and year, or a column for each year."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from supplier_agent.domain.form.currency import Exchange
from supplier_agent.files.tables.amounts import read_amounts, scales_of
from supplier_agent.files.tables.currencies import DOLLARS, currency_in, marks_in, shared_sign_in
from supplier_agent.files.tables.headers import Headers, PlacedHeader
from supplier_agent.files.tables.sheets import MAX_COLUMNS, Line
from supplier_agent.files.tables.table import Column, Layout, Problem, Row, TableFile, read_table
from supplier_agent.register.budgets import Budget, Budgets
from supplier_agent.text.addresses import parse_address
from supplier_agent.text.errors import InputError
from supplier_agent.text.money import CENT, parse_amount
from supplier_agent.text.values import shorten

MAX_BUDGETS = 10_000
_DEPARTMENT = ("department", "department name", "dept", "abteilung", "cost center", "cost centre", "team", "division")
_OWNER = ("owner email", "budget owner email", "budget holder email", "owner", "budget owner", "budget holder", "email")
COLUMNS = (
    Column("department", _DEPARTMENT),
    Column("year", ("year", "budget year", "fiscal year", "financial year", "fy", "jahr", "period")),
    Column("amount", ("budget", "budget amount", "annual budget", "total budget", "amount", "betrag", "total")),
    Column("currency", ("currency", "currency code", "ccy", "währung"), required=False),
    Column("owner", _OWNER, required=False),
)
_YEAR = re.compile(r"(?:(?:[FC]Y ?)?(20\d\d)|[FC]Y ?'?(\d\d))(?:[.,]0+)?", re.IGNORECASE)
_BESIDE_A_YEAR = re.compile(r"\([^()]*\)|\b(?:annual|budget|plan|amount|in|(?-i:[A-Z]{3}))\b|[£€$]", re.IGNORECASE)
_SHORT = re.compile(r"[£€$]?\s*(?:[A-Z]{3} ?)?([\d.]+ ?[kKmM])(?: [A-Z]{3})?")


@dataclass(frozen=True)
class BudgetFile:
    budgets: list[Budget]
    problems: list[Problem]
    layout: Layout


def read_budgets(file: TableFile, exchange: Exchange) -> BudgetFile:
    """Reads the budgets. An amount that names no currency is in the company's."""
    table = read_table(file, COLUMNS, _one_year_a_line)
    rows = [row for row in table.rows if not (row.is_note or _is_total(row))]
    if len(rows) > MAX_BUDGETS:
        raise InputError(f"{file.name} has more than {MAX_BUDGETS:,} budgets. Give one for each department and year.")
    problems = list(table.problems)
    found: Budgets = {}
    lines: dict[tuple[str, int], int] = {}
    doubted = set()
    for row, amount in zip(rows, read_amounts(rows, "amount"), strict=True):
        try:
            budget = _budget(row, amount, exchange, problems)
        except InputError as fault:
            problems.append(row.problem(fault))
            continue
        if (first := lines.setdefault(budget.key, row.line)) and budget.key in found:
            twice = f"{budget.department} has a budget for {budget.year} on line {first} too"
            problems.append(row.problem(f"{twice}, so neither counts. Give one sum."))
            doubted.add(budget.key)
        found[budget.key] = budget
    budgets = [budget for key, budget in found.items() if key not in doubted]
    table.layout.units["amount"] = ", ".join([*scales_of(rows, "amount"), *sorted({each.currency for each in budgets})])
    return BudgetFile(budgets, list(dict.fromkeys(problems)), table.layout)


def _is_total(row: Row) -> bool:
    return row.says_total or not (row["department"] or row["year"])


def _budget(row: Row, amount: Decimal | InputError | None, exchange: Exchange, problems: list[Problem]) -> Budget:
    if not row["department"]:
        raise InputError("The department is missing. Name it in each row.")
    if (year := _year(row["year"])) is None:
        raise InputError(f"“{shorten(row['year'], 40)}” is not a calendar year. Write it like 2027.")
    if short := _SHORT.fullmatch(row["amount"][:60]):
        amount = parse_amount(short[1])
    if isinstance(amount, InputError):
        raise amount
    if amount is None or amount < 0:
        raise InputError("The amount is missing or negative. Write it like 250000.")
    currency, owner = _currency(row, exchange), ""
    try:
        owner = row["owner"] and parse_address(row["owner"][:400]).casefold()
    except InputError as fault:
        problems.append(row.problem(f"The owner “{shorten(row['owner'], 60)}” is left out. {fault}"))
    return Budget(row["department"][:200], year, amount.quantize(CENT), currency, owner)


def _currency(row: Row, exchange: Exchange) -> str:
    said = (row["currency"].upper(), marks_in(row["amount"]), row.headers["amount"])
    named = [
        code
        for text in said
        if (code := currency_in(text)) and not ("$" in text and code == "USD" and "US" not in text)
    ]
    if len(set(named[:2])) > 1 and row["currency"] and currency_in(said[1]) in named:
        raise InputError(f"The row names both {named[0]} and {named[1]}. Give one currency.")
    code = next(iter(named), "")
    if not code and any("$" in text for text in said):
        code = exchange.currency if exchange.currency in DOLLARS else "USD"
    if not code and (unclear := row["currency"] or shared_sign_in(row["amount"])):
        raise InputError(
            f"“{shorten(unclear, 20)}” is not one currency. Give its code, such as EUR, in a Currency column."
        )
    if code and exchange.quote(code) is None:
        raise InputError(f"No rate for {code} is known. Give the amount in {exchange.currency}, or add a rate.")
    return code or exchange.currency


def _year(cell: str) -> int | None:
    found = _YEAR.fullmatch(cell[:40].strip(" '"))
    return int(found[1] or f"20{found[2]}") if found else None


def _one_year_a_line(lines: Iterable[Line], headers: Headers) -> Iterator[Line]:
    """Rewrites a table that has a column for each year. Any other passes unchanged."""
    years: dict[int, str] = {}  # The headers, by place.
    kept: dict[str, int] = {}
    names: list[str] = []
    for number, cells in lines:
        if cells and (wide := _wide_header(cells, headers)):
            (years, kept), names = wide, [cells[at] for at in wide[1].values()]
        elif not (cells and years):
            yield number, cells
        else:
            padded = [*cells, *[""] * (max(*years, *kept.values()) + 1 - len(cells))]
            places = {key: at for at, key in enumerate((*kept, "year", "amount"))}
            for at, header in years.items():
                if padded[at].strip(" -–") and padded[kept["department"]].strip():
                    yield number, PlacedHeader([*names, header, header], places)
                    yield number, [*(padded[each] for each in kept.values()), str(_year_in(header)), padded[at]]


def _wide_header(cells: list[str], headers: Headers) -> tuple[dict[int, str], dict[str, int]] | None:
    years = {at: cell for at, cell in enumerate(cells[:MAX_COLUMNS]) if _year_in(cell)}
    taken = headers.places([cell.strip() for cell in cells[:MAX_COLUMNS]]).taken if years else {}
    if "department" not in taken or "year" in taken:
        return None
    return years, {key: at for key, at in taken.items() if key != "amount"}


def _year_in(header: str) -> int | None:
    """Reads “2027” or “FY27 budget (EUR)”, but not “2026 actual”."""
    return _year(_BESIDE_A_YEAR.sub("", header[:120]).strip())
