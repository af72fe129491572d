"""Gives each line of a run its result. What it returns holds no more of an account than its last four digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from stdnum.iso7064 import mod_97_10

from supplier_agent.domain.details.account import Account
from supplier_agent.files.payments.run import IBAN, Debit, Destination, Line, Run, masked
from supplier_agent.files.tables.table import Layout
from supplier_agent.payables.payments.payees import Payee, Payees

Result = Literal["ok", "unknown_supplier", "not_payable", "wrong_account", "suspended"]
_LOST_ZEROS = "Zeros at the start are missing or extra. Export the run again, with the account's columns as text."


@dataclass(frozen=True)
class CheckedLine:
    place: str
    payee: str
    amount: Decimal
    currency: str
    result: Result
    reason: str
    supplier: str
    prenote: bool


@dataclass(frozen=True)
class CheckedRun:
    format: str
    lines: list[CheckedLine]
    debits: list[Debit]
    problems: list[str]
    layout: Layout | None

    @property
    def failed(self) -> list[CheckedLine]:
        return [line for line in self.lines if line.result != "ok"]

    @property
    def ok(self) -> bool:
        return bool(self.lines) and not self.failed and not self.problems

    @property
    def totals(self) -> dict[str, Decimal]:
        """Sums the payments in each currency. "" stands for a currency that the file does not name."""
        totals: dict[str, Decimal] = {}
        for line in self.lines:
            totals[line.currency] = totals.get(line.currency, Decimal(0)) + line.amount
        return totals


def check_run(run: Run, suppliers: Sequence[Payee]) -> CheckedRun:
    payees = Payees(suppliers)
    lines = [_checked(line, payees.named(line.payee, line.cut_at)) for line in run.lines]
    return CheckedRun(run.format, lines, run.debits, run.problems, run.layout)


def _checked(line: Line, named: Sequence[Payee]) -> CheckedLine:
    # Of several with one name, the account decides.
    meant = [each for each in named if each.account and _pays(line.to, each.account)] or named
    if len(meant) > 1:
        meant = [each for each in meant if each.cooling and _pays(line.to, each.cooling)] or meant
    supplier = min(meant, key=lambda each: (not each.suspended, bool(each.not_payable)), default=None)
    result, reason = _result(line, supplier)
    payee = line.payee if supplier else masked(line.payee)
    name = supplier.name if supplier else ""
    return CheckedLine(line.place, payee, line.amount, line.currency, result, reason, name, line.prenote)


def _result(line: Line, supplier: Payee | None) -> tuple[Result, str]:
    if supplier is None:
        return "unknown_supplier", "No approved supplier has this name." if line.payee else "The line names nobody."
    if supplier.suspended:
        return "suspended", "The supplier is suspended."
    if supplier.cooling and _pays(line.to, supplier.cooling) and not _is_in_force(line.to, supplier):
        return "wrong_account", "This new account is still cooling off."
    if supplier.not_payable or supplier.account is None:
        return "not_payable", supplier.not_payable or "No account is approved for this supplier."
    if _is_in_force(line.to, supplier):
        return "ok", ""
    return "wrong_account", _difference(line.to, supplier.account, supplier.former)


def _is_in_force(to: Destination, supplier: Payee) -> bool:
    return supplier.account is not None and _pays(to, supplier.account)


def _pays(to: Destination, account: Account) -> bool:
    """Say whether the money goes to this account. No digit is ever supplied."""
    if to.doubt or not to.number:
        return False
    if account.iban == to.number:
        return True
    if IBAN.fullmatch(to.number) and not account.iban and Account(iban=to.number).key == account.key:
        return bool(mod_97_10.is_valid(to.number[4:] + to.number[:4]))
    if to.country not in ("", account.bank_country) or _parts(account) != (to.bank, to.number):
        return False
    if account.iban or account.sort_code or account.routing_number:
        return True
    return to.bic[:8] == (account.bic or "")[:8] if to.bic else bool(to.bank)


def _parts(account: Account) -> tuple[str, str] | None:
    """Give the bank's code and the account number, unless only an IBAN names the account."""
    parts = account.key.split(":")
    return (parts[1], parts[2]) if len(parts) > 1 else None


def _difference(to: Destination, approved: Account, former: Sequence[Account]) -> str:
    if to.doubt or not to.number:
        return to.doubt or "The line gives no account."
    if any(_pays(to, account) for account in former):
        return "This account is no longer in force."
    given, parts = (to.bank, to.number), _parts(approved)
    if parts and parts != given and [each.lstrip("0") for each in parts] == [each.lstrip("0") for each in given]:
        return _LOST_ZEROS
    if not IBAN.fullmatch(to.number) and not parts:
        return "The approved account is an IBAN, and the line gives none."
    if not (IBAN.fullmatch(to.number) or to.bank or to.bic):
        return "The line names no bank. Add the sort code or routing number."
    if to.number[-4:] == approved.last4:
        return "It ends like the approved account, but the bank or an earlier digit differs."
    ending = f" …{to.number[-4:]}" if len(to.number) > 5 else ""
    return f"The line's account{ending} is not the approved one."
