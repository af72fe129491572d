"""Which account each supplier has, by its commitment. It never opens the vault."""

from collections.abc import Collection
from datetime import datetime

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.contacts.events import ContactGiven, FormOffered, FormUsed, SupplierMailed
from supplier_agent.domain.approval.imported import supplier_stream
from supplier_agent.domain.approval.payable.history import History, history_of
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.approval.suppliers import APPROVED, IMPORTED
from supplier_agent.register.suppliers import lock_register
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import register
from supplier_agent.store.derived.request_list import details_ids
from supplier_agent.store.ledger.supplier_streams import suppliers_with

# These change no account and no link to the books, and checking their signatures would take most of the time.
BESIDE_THE_POINT = (
    e.SupplierImported,
    e.DetailsOpened,
    e.DetailsRevealed,
    e.Noticed,
    ContactGiven,
    FormOffered,
    FormUsed,
    SupplierMailed,
)


class Accounts:
    def __init__(self, cases: Cases) -> None:
        self._cases = cases

    def of(self, connection: Connection, supplier_id: str) -> History:
        return history_of(self._cases.ledger.whole(connection, supplier_stream(supplier_id)))

    def everyone(self, connection: Connection, without: Collection[type[e.Event]] = ()) -> dict[str, History]:
        """Gives the history of each supplier that ever had an account, or was suspended."""
        chains = suppliers_with(connection, self._cases.ledger, e.AccountRecorded, e.Suspended, without=without)
        return {supplier_id: history_of(entries) for supplier_id, entries in chains}

    def approved_as(self, connection: Connection, supplier_id: str) -> str:
        """Gives the name under which the supplier was first approved or imported, or nothing if it is neither."""
        rows = register.with_status(connection, supplier_id, APPROVED, IMPORTED)
        return rows[-1].name if rows else ""

    def twins(self, connection: Connection, supplier_id: str) -> list[str]:
        """Lists the supplier and its likely duplicates, even those that an approver has told apart from it."""
        return sorted({supplier_id, *(row.supplier_id for row in register.kin(connection, supplier_id))})

    def held_account(self, connection: Connection, supplier_id: str) -> bool:
        """Says whether the ledger ever held an account for the supplier or a likely duplicate."""
        return any(self.of(connection, each).accounts for each in self.twins(connection, supplier_id))

    def sponsors(self, connection: Connection, supplier_id: str) -> set[str]:
        """Names everyone who ever requested or owned the supplier or a likely duplicate."""
        people: set[str] = set()
        for row in register.kin(connection, supplier_id):
            if row.status != IMPORTED:
                people.update(self._cases.load(connection, row.request_id).barred)
        for each in self.twins(connection, supplier_id):
            people.update(self.of(connection, each).owners)
        return people - {""}

    def open_request(self, connection: Connection, supplier_id: str) -> Case | None:
        latest = (self._cases.load(connection, each) for each in self.of(connection, supplier_id).requests[-1:])
        return next((case for case in latest if not case.finished), None)

    def refused(self, connection: Connection) -> set[str]:
        """Gives the commitment to each account that was rejected or stopped."""
        ids = details_ids(connection, "REJECTED_BY_HUMAN", "WITHDRAWN")
        ended = [self._cases.load(connection, each) for each in ids]
        found = {case.submission.account for case in ended if case.submission and (case.rejection or case.stop)}
        for _, entries in suppliers_with(connection, self._cases.ledger, e.AccountStopped):
            stopped = {entry.event.request_id for entry in entries if isinstance(entry.event, e.AccountStopped)}
            found |= {each.account for each in history_of(entries).accounts if each.request_id in stopped}
        return found

    def may_import(self, connection: Connection, supplier_id: str) -> bool:
        """Says whether no account was ever held, and none is asked for, for the supplier or a likely duplicate."""
        twins = self.twins(connection, supplier_id)
        return not any(self.of(connection, each).accounts or self.open_request(connection, each) for each in twins)

    def add_imported(
        self,
        connection: Connection,
        supplier_id: str,
        commitments: dict[str, str],
        source: str,
        accepter: Actor,
        now: datetime,
    ) -> bool:
        """Makes an accepted import's account payable, and returns False if it would replace or forestall one."""
        lock_register(connection)
        if not self.may_import(connection, supplier_id):
            return False
        account = e.AccountRecorded(commitments=commitments, payable_from=now, first=True, imported=source)
        self._cases.ledger.append(connection, supplier_stream(supplier_id), [account], accepter)
        return True
