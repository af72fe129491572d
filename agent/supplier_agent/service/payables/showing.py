"""How a supplier's account stands, with no more of it than its last digits."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.people import PAYABLES, Caller
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.contacts import Contacts
from supplier_agent.payables.stored import load
from supplier_agent.payables.vault import Vault
from supplier_agent.payables.vault_keys import VaultError
from supplier_agent.register.suppliers import Register, Supplier
from supplier_agent.service.payables.details import SupplierDetails
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.text.clock import Clock


@dataclass(frozen=True)
class Shown:
    """How a supplier's account stands. Digits are empty where there is no value."""

    supplier: Supplier
    payable: bool
    account: e.AccountRecorded | None  # The one in force.
    cooling: e.AccountRecorded | None
    open_request: Case | None
    approved: bool  # Or imported.
    held: str  # Why a sanctions list blocks the account.
    account_last4: str = ""
    cooling_last4: str = ""
    phone_last4: str = ""

    @property
    def imported(self) -> bool:
        return bool(self.account and self.account.imported)

    @property
    def payable_from(self) -> datetime | None:
        """Gives the time from which the latest account is payable."""
        latest = self.cooling or self.account
        return latest.payable_from if latest else None


@dataclass(frozen=True)
class Last4:
    account: str = ""
    phone: str = ""  # Of the number on file.
    old_account: str = ""


@dataclass(frozen=True)
class Showing:
    _details: SupplierDetails
    _cases: Cases
    _register: Register
    _accounts: Accounts
    _contacts: Contacts
    _vault: Vault
    _clock: Clock

    def last4(self, case: Case) -> Last4:
        """Gives the digits for a card of payables'. A vault that cannot be opened gives none."""
        if (given := case.submission) is None:
            return Last4()
        with suppress(VaultError), self._cases.database.read() as connection:
            before = self._accounts.of(connection, given.supplier_id).before(case.id)
            return Last4(
                self._account_digits(connection, given),
                self._phone_digits(connection, case.checked.phone if case.checked else ""),
                self._account_digits(connection, before),
            )
        return Last4()

    def _account_digits(self, connection: Connection, held: e.DetailsGiven | e.AccountRecorded | None) -> str:
        details = load(self._vault, connection, held.commitments) if held else None
        return details.account.last4 if details else ""

    def _phone_digits(self, connection: Connection, commitment: str) -> str:
        entry = self._vault.get(connection, commitment) if commitment else None
        return entry.value[-4:] if entry else ""

    def show(self, name: str, caller: Caller) -> Shown:
        """Says how a supplier's account stands. An auditor gets no digits."""
        with_digits = PAYABLES in self._details.member(caller, "auditors").groups
        supplier = self._register.one(name)
        with self._cases.database.read() as connection:
            shown = self._standing(connection, supplier)
            if not with_digits:
                return shown
            phone = self._contacts.on_file(connection, supplier.id).phone
            digits = self._account_digits(connection, shown.account)
            return replace(
                shown,
                payable=shown.payable and bool(digits),
                account_last4=digits,
                cooling_last4=self._account_digits(connection, shown.cooling),
                phone_last4=self._phone_digits(connection, phone.commitment if phone else ""),
            )

    def standings(self, suppliers: Iterable[Supplier]) -> list[Shown]:
        """Says how each account stands, by the ledger alone and so without digits."""
        with self._cases.database.read() as connection:
            return [self._standing(connection, supplier) for supplier in suppliers]

    def _standing(self, connection: Connection, supplier: Supplier) -> Shown:
        history, now = self._accounts.of(connection, supplier.id), self._clock()
        account, approved = history.payable(now), bool(self._accounts.approved_as(connection, supplier.id))
        return Shown(
            supplier=supplier,
            payable=bool(account and approved and not history.suspended),
            account=account,
            cooling=history.cooling(now),
            open_request=self._accounts.open_request(connection, supplier.id),
            approved=approved,
            held=history.held(now),
        )
