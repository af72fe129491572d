"""Reads every supplier's names, link and accounts at once, to compare the books with them."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from supplier_agent.domain.approval.events import AccountRecorded
from supplier_agent.domain.approval.payable.history import History
from supplier_agent.domain.approval.suppliers import APPROVED, CANCELLED, IMPORTED, RegisterRow
from supplier_agent.domain.books.differences import Approved
from supplier_agent.domain.books.links import Link
from supplier_agent.domain.details.account import Account
from supplier_agent.payables.accounts import BESIDE_THE_POINT, Accounts
from supplier_agent.payables.books.links import Links
from supplier_agent.payables.vault import Entry, Vault
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived import register


def read_approved(cases: Cases, vault: Vault, now: datetime) -> list[Approved]:
    rows: dict[str, list[RegisterRow]] = defaultdict(list)
    for row in register.every(cases.database, (APPROVED, IMPORTED, CANCELLED)):
        rows[row.supplier_id].append(row)
    with cases.database.read() as connection:
        links = Links(cases).everyone(connection)
        histories = Accounts(cases).everyone(connection, without=BESIDE_THE_POINT)
        recorded = [account for history in histories.values() for account in history.standing]
        wanted = (account.commitments.get(field) for account in recorded for field in ("account", "bic"))
        values = vault.get_many(connection, filter(None, wanted))
    return [
        _approved(own, links.get(key, Link()), histories.get(key, History()), values, now) for key, own in rows.items()
    ]


def _approved(
    rows: list[RegisterRow], link: Link, history: History, values: Mapping[str, Entry], now: datetime
) -> Approved:
    in_force = history.in_force(now)
    account = _account(in_force, values)
    unwritten = in_force is not None and link.written != in_force.account
    earlier = history.standing[: history.standing.index(in_force)] if in_force and unwritten else []
    outgoing = [each for each in earlier if each.account == link.written] or earlier[-1:]
    return Approved(
        id=rows[0].supplier_id,
        name=max(rows, key=lambda row: row.at).name,
        name_keys=frozenset(row.name_key for row in rows),
        vendor_id=link.vendor_id,
        stands=any(row.status != CANCELLED for row in rows),
        confidential=all(row.confidential for row in rows),
        account=account,
        cooling=_account(history.cooling(now), values),
        outgoing=tuple(filter(None, (_account(each, values) for each in outgoing))),
        lost=in_force is not None and account is None,
    )


def _account(recorded: AccountRecorded | None, values: Mapping[str, Entry]) -> Account | None:
    if recorded is None or recorded.account not in values:
        return None
    bic = values.get(recorded.commitments.get("bic", ""))
    return Account.from_canonical(values[recorded.account].value, bic.value if bic else None)
