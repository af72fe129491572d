"""Reads every supplier's names and accounts at once, for a check of a payment run."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from supplier_agent.domain.approval.case import WAITING
from supplier_agent.domain.approval.events import (
    AccountRecorded,
)
from supplier_agent.domain.approval.payable.history import History
from supplier_agent.domain.approval.suppliers import APPROVED, CANCELLED, IMPORTED, RegisterRow
from supplier_agent.domain.details.account import Account
from supplier_agent.payables.accounts import BESIDE_THE_POINT, Accounts
from supplier_agent.payables.payments.payees import Payee
from supplier_agent.payables.vault import Entry, Vault
from supplier_agent.store.database import Database
from supplier_agent.store.derived import register

_NAMES = ("account_holder", "legal_name")
_IN_THE_REGISTER = (APPROVED, IMPORTED, CANCELLED)
_ASKED_FOR = (*WAITING, "ASSESSING")


def read_payees(database: Database, accounts: Accounts, vault: Vault, now: datetime) -> list[Payee]:
    rows: dict[str, list[RegisterRow]] = defaultdict(list)
    for row in register.every(database, (*_IN_THE_REGISTER, *_ASKED_FOR)):
        rows[row.supplier_id].append(row)
    with database.read() as connection:
        histories = accounts.everyone(connection, without=BESIDE_THE_POINT)
        recorded = [account for history in histories.values() for account in history.accounts]
        wanted = (account.commitments.get(field) for account in recorded for field in ("account", *_NAMES))
        values = vault.get_many(connection, filter(None, wanted))
    found = (_payee(own, histories.get(supplier_id, History()), values, now) for supplier_id, own in rows.items())
    return [payee for payee in found if payee]


def _payee(rows: list[RegisterRow], history: History, values: Mapping[str, Entry], now: datetime) -> Payee | None:
    # Until it has an account, a confidential supplier is not for payables to know.
    rows = [row for row in rows if history.accounts or not row.confidential]
    accepted = [row for row in rows if row.status in _IN_THE_REGISTER]
    names = [row.name for row in accepted] or [row.name for row in rows if row.names_its_supplier]
    if not names:
        return None
    in_force, cooling = history.in_force(now), history.cooling(now)
    payee = Payee(names[0], set(names), _account(in_force, values), _account(cooling, values))
    payee.suspended = bool(history.suspended)
    for recorded in filter(None, (in_force, cooling)):
        payee.declared |= _names(recorded, values)
    earlier = (_account(each, values) for each in history.accounts if each is not in_force and each is not cooling)
    payee.former = [account for account in earlier if account]
    if all(row.status == CANCELLED for row in accepted):
        payee.not_payable = "The supplier has no approval that stands."
    elif held := history.held(now):
        payee.not_payable = f"A sanctions list blocks it. {held}"
    elif in_force and payee.account is None:
        payee.not_payable = "The vault no longer holds the supplier's account. Ask for its details again."
    return payee


def _account(recorded: AccountRecorded | None, values: Mapping[str, Entry]) -> Account | None:
    entry = values.get(recorded.account) if recorded else None
    return Account.from_canonical(entry.value) if entry else None


def _names(recorded: AccountRecorded, values: Mapping[str, Entry]) -> set[str]:
    entries = (values.get(recorded.commitments.get(field, "")) for field in _NAMES)
    return {entry.value for entry in entries if entry}
