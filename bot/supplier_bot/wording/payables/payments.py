"""What a check of a payment run says, in the terminal and on the dashboard."""

from collections.abc import Iterator
from dataclasses import asdict
from decimal import Decimal

from supplier_agent.files.payments.run import Debit
from supplier_agent.payables.payments.check import CheckedLine, CheckedRun
from supplier_agent.text.figures import counted, plain_decimal
from supplier_agent.text.values import shorten

RESULTS = {
    "wrong_account": "Wrong account",
    "suspended": "Suspended",
    "unknown_supplier": "Unknown supplier",
    "not_payable": "Not payable",
}


def headline(run: CheckedRun) -> str:
    count, failed = len(run.lines), len(run.failed)
    if failed:
        return f"Do not send this run: {failed:,} of {counted(count, 'line')} failed."
    if run.problems:
        return "Do not send this run: part of the file could not be checked, or its totals disagree."
    if not count:
        return "The file holds no payment, so nothing was checked."
    return f"Every line pays an approved account ({counted(count, 'line')})."


def notes(run: CheckedRun) -> Iterator[str]:
    if run.lines:
        totals = " and ".join(_money(total, currency) for currency, total in run.totals.items())
        yield f"Read as {run.format}. The payments come to {totals}."
    if prenotes := sum(line.prenote for line in run.lines):
        yield f"Prenotes, which move no money and are checked like payments: {prenotes:,}."


def sections(run: CheckedRun) -> dict[str, list[str]]:
    """Lists what to look at, the worst first."""
    failed = run.failed
    found = {label: [_line(each) for each in failed if each.result == result] for result, label in RESULTS.items()}
    found |= {"Faults in the file": run.problems, "Debits, which are not checked": list(map(_debit, run.debits))}
    return {title: lines for title, lines in found.items() if lines}


def as_json(run: CheckedRun) -> dict[str, object]:
    return {
        "lines": [_row(line) for line in run.lines],
        "debits": [_row(debit) for debit in run.debits],
        "problems": run.problems,
        "totals": {currency: plain_decimal(total) for currency, total in run.totals.items()},
    }


def _row(row: CheckedLine | Debit) -> dict[str, object]:
    return asdict(row) | {"amount": plain_decimal(row.amount), "currency": row.currency or None}


def _line(line: CheckedLine) -> str:
    who = shorten(line.payee, 80) or "(no name)"
    if line.supplier and line.supplier.casefold() != line.payee.casefold():
        who += f" ({shorten(line.supplier, 80)})"
    return f"{line.place}: {who}, {'a prenote' if line.prenote else _money(line.amount, line.currency)}. {line.reason}"


def _debit(debit: Debit) -> str:
    offset = " It offsets the payments." if debit.offset else ""
    return f"{debit.place}: {debit.name or '(no name)'}, {_money(debit.amount, debit.currency)}.{offset}"


def _money(amount: Decimal, currency: str) -> str:
    return f"{Decimal(plain_decimal(amount)):,} {currency}".rstrip()
