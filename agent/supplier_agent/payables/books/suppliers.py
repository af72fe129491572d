"""Reads suppliers as the books should have them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.imported import supplier_stream
from supplier_agent.domain.approval.payable.history import History, history_of
from supplier_agent.domain.approval.suppliers import APPROVED, CANCELLED, IMPORTED, RegisterRow
from supplier_agent.domain.books import events as b
from supplier_agent.domain.books.links import link_of
from supplier_agent.domain.books.plan import Payable, Supplier
from supplier_agent.domain.details.account import Account
from supplier_agent.payables.accounts import BESIDE_THE_POINT
from supplier_agent.payables.books.links import Links
from supplier_agent.payables.vault import Entry, Vault
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import register
from supplier_agent.store.ledger.supplier_streams import ever_doubted, suppliers_with
from supplier_agent.text.clock import Clock

_ACCEPTED = (APPROVED, IMPORTED, CANCELLED)
_OF_NOTE = (
    *(e.AccountRecorded, e.Suspended),
    *(b.VendorLinked, b.VendorDoubted, b.VendorBegun, b.VendorWanted, b.VendorKeptBack, b.VendorReleased),
)
_FIELDS = ("account", "account_holder", "bic")


@dataclass(frozen=True)
class BookSuppliers:
    cases: Cases
    vault: Vault
    clock: Clock
    with_accounts: bool  # Accounts are kept only where there is a group of payables.

    def everyone(self) -> list[Supplier]:
        """Lists the approved and imported suppliers, the most recently changed first."""
        rows = list(register.every(self.cases.database, _ACCEPTED))
        with self.cases.database.read() as connection:
            chains = dict(suppliers_with(connection, self.cases.ledger, *_OF_NOTE, without=BESIDE_THE_POINT))
            return self._read(connection, rows, _replaced(rows), chains)

    def doubted(self) -> list[Supplier]:
        """Lists those whose vendor is in doubt, the most recently changed first."""
        with self.cases.database.read() as connection:
            links = Links(self.cases)
            ids = [each for each in sorted(ever_doubted(connection)) if links.of(connection, each).doubt]
        return sorted(filter(None, map(self.one, ids)), key=lambda supplier: supplier.at, reverse=True)

    def one(self, supplier_id: str) -> Supplier | None:
        with self.cases.database.read() as connection:
            rows = register.with_status(connection, supplier_id, *_ACCEPTED)
            later = [each for row in rows for each in register.successors(connection, row.request_id)]
            chains = {supplier_id: self.cases.ledger.whole(connection, supplier_stream(supplier_id))}
            return next(iter(self._read(connection, rows, _replaced(later), chains)), None)

    def _read(
        self,
        connection: Connection,
        rows: Iterable[RegisterRow],
        replaced: set[str],
        chains: Mapping[str, Sequence[e.Entry]],
    ) -> list[Supplier]:
        now, by_supplier = self.clock(), defaultdict(list)
        for row in sorted(rows, key=lambda row: row.at, reverse=True):
            by_supplier[row.supplier_id].append(row)
        supplier_of = {row.request_id: key for key, own in by_supplier.items() for row in own}
        histories = {supplier_id: history_of(chains.get(supplier_id, ())) for supplier_id in by_supplier}
        recorded = [account for history in histories.values() for account in history.accounts if self.with_accounts]
        wanted = [account.commitments[name] for account in recorded for name in _FIELDS if name in account.commitments]
        values = self.vault.get_many(connection, wanted) if wanted else {}
        found = [
            _supplier(own, replaced, chains.get(key, ()), histories[key], values, now)
            for key, own in by_supplier.items()
        ]
        for place, supplier in enumerate(found):
            renewed = {supplier_of.get(row.supersedes or "", supplier.id) for row in by_supplier[supplier.id]}
            found[place] = replace(supplier, formerly=tuple(sorted(renewed - {supplier.id})))
        return sorted(found, key=lambda supplier: supplier.at, reverse=True)


def _replaced(rows: Iterable[RegisterRow]) -> set[str]:
    return {row.supersedes for row in rows if row.supersedes and row.status == APPROVED and not row.confidential}


def _supplier(
    rows: Sequence[RegisterRow],
    replaced: set[str],
    entries: Sequence[e.Entry],
    history: History,
    values: Mapping[str, Entry],
    now: datetime,
) -> Supplier:
    link = link_of(entries)
    accepted = [row for row in rows if row.status != CANCELLED]
    public = [row for row in accepted or rows if not row.confidential]
    shown = public or accepted or rows
    approvals = [row for row in shown if row.status == APPROVED]
    recorded = history.payable(now) if accepted and not history.suspended else None
    payable = _payable(recorded, history, link.written, values) if recorded else None
    today = now.date()
    current = [row.on(today) for row in accepted if row.request_id not in replaced]
    return Supplier(
        id=shown[0].supplier_id,
        name=(approvals or shown)[-1].name,
        link=link,
        at=max(shown[0].at, e.stamp(recorded.payable_from) if recorded else ""),
        tax_id=next(filter(None, (row.tax_id for row in shown)), None),
        request_id=approvals[0].request_id if approvals else "",
        stands=any(payable or (row.ends_on or "9") >= today.isoformat() for row in current),
        kept_back=not (public or link.released),
        suspended=bool(history.suspended),
        payable=payable,
    )


def _payable(
    recorded: e.AccountRecorded, history: History, written: str, values: Mapping[str, Entry]
) -> Payable | None:
    """Gives None if the vault no longer holds the account."""
    number, holder, bic = (values.get(recorded.commitments.get(name, "")) for name in _FIELDS)
    if number is None:
        return None
    earlier = history.accounts[: history.accounts.index(recorded)]
    ours = [each for each in earlier if each.account == written]
    outgoing = ours or [each for each in earlier if each in history.standing][-1:]
    before = (values.get(each.account) for each in outgoing)
    return Payable(
        commitment=recorded.account,
        account=Account.from_canonical(number.value, bic.value if bic else None),
        holder=holder.value if holder else "",
        request_id=recorded.request_id,
        earlier=tuple(Account.from_canonical(entry.value) for entry in before if entry),
    )
