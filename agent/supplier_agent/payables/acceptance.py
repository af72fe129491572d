"""Who may bring in existing accounts and phones, and who may accept them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from supplier_agent.domain.approval.events import ImportedRow
from supplier_agent.domain.approval.people import PAYABLES, SYSTEM, Actor, Caller
from supplier_agent.domain.details.account import Account
from supplier_agent.domain.details.values import ACCOUNT
from supplier_agent.payables.imported import Batch, ImportedDetails, Taken
from supplier_agent.payables.imported_rows import PHONE, Existing
from supplier_agent.people.delegations import Delegations
from supplier_agent.people.directory import Directory
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import lookup
from supplier_agent.text.errors import Denied, InputError, NotFound
from supplier_agent.text.values import shorten


@dataclass(frozen=True)
class Line:
    """One supplier, as the second person sees it."""

    name: str
    account_last4: str
    phone_last4: str
    warnings: list[str]


@dataclass(frozen=True)
class Acceptance:
    _details: ImportedDetails
    _directory: Directory
    _delegations: Delegations

    @property
    def enabled(self) -> bool:
        return self._directory.has_payables

    def may_offer(self, caller: Caller | None) -> bool:
        return caller is not None and PAYABLES in self._directory.checked_actor(caller, [PAYABLES]).groups

    def offer(self, rows: Sequence[Existing], file: str, of_list: str, caller: Caller, dry_run: bool = False) -> Taken:
        """Takes the rows of a file, whose suppliers are in the register. None of them counts yet."""
        return self._details.offer(rows, file, of_list, self._member(caller), dry_run)

    def offer_from_books(self, rows: Sequence[Existing], name: str, of_list: str) -> Taken:
        """Takes the accounts that the books hold. Nobody imported them, so any member of payables may accept them."""
        return self._details.offer(rows, name, of_list, SYSTEM)

    def waiting(self, caller: Caller) -> list[Batch]:
        self._member(caller)
        return [batch for batch in self.batches() if batch.waiting]

    def batches(self) -> list[Batch]:
        with self._details.cases.database.read() as connection:
            return self._details.batches(connection)

    def one(self, typed: str, caller: Caller) -> Batch:
        """Finds the waiting import with this id or file name."""
        typed, waiting = typed.strip(), self.waiting(caller)
        found = [each for each in waiting if each.id == typed.lower() or each.event.file == PurePath(typed).name]
        choices = ", ".join(f"{each.id} ({each.event.file})" for each in found or waiting) or "none"
        if not found:
            raise NotFound(f"No accounts or phones wait under “{shorten(typed, 80)}”. Waiting: {choices}.")
        if len(found) > 1:
            raise InputError(f"Several imports are called “{shorten(typed, 80)}”. Give the id of one: {choices}.")
        return found[0]

    def lines(self, batch: Batch, caller: Caller) -> list[Line]:
        self._member(caller)
        with self._details.cases.database.read() as connection:
            return [self._line(connection, row) for row in batch.event.rows]

    def accepters(self, batch: Batch) -> set[str]:
        """Names the members of payables who neither imported it, nor stand in for the importer, nor the reverse."""
        barred = {person.casefold() for person in self._delegations.circle(batch.by)}
        return {each for each in self._directory.active_members(PAYABLES) if each.casefold() not in barred}

    def why_not(self, batch: Batch, caller: Caller) -> str:
        if any(map(self._member(caller).is_, self._delegations.circle(batch.by))):
            return "A second member of payables must accept this: not its importer, nor either's delegate."
        return ""

    def accept(self, batch: Batch, caller: Caller) -> Taken:
        if refusal := self.why_not(batch, caller):
            raise Denied(refusal)
        return self._details.accept(batch, self._member(caller))

    def decline(self, batch: Batch, caller: Caller) -> None:
        self._details.undo(batch, self._member(caller), only_waiting=True)

    def undo_with(self, of_list: str, actor: Actor) -> None:
        """Takes back the accounts and phones that came with a list of suppliers."""
        for batch in self.batches():
            if batch.event.of_list == of_list:
                self._details.undo(batch, actor)

    def _member(self, caller: Caller) -> Actor:
        return self._directory.member(caller, PAYABLES)

    def _line(self, connection: Connection, row: ImportedRow) -> Line:
        vault, warnings = self._details.vault, []
        found = {entry.field: entry for entry in vault.get_many(connection, row.commitments.values()).values()}
        for what in (ACCOUNT, PHONE):
            holders = vault.find(connection, *found[what].terms) if what in found else []
            if any(entry.supplier != row.supplier_id for entry in holders):
                warnings.append(f"Another supplier has the same {what}.")
        account = Account.from_canonical(found[ACCOUNT].value) if ACCOUNT in found else None
        if account and "country" in found and account.bank_country != found["country"].value:
            warnings.append(f"The bank is in {account.bank_country}, and the supplier in {found['country'].value}.")
        if account and lookup.approvals(connection, row.supplier_id):
            warnings.append("It was approved here. Unless you already pay this account, decline, and call back.")
        phone = found[PHONE].value[-4:] if PHONE in found else ""
        return Line(row.name, account.last4 if account else "", phone, warnings)
