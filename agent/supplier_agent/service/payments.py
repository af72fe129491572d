"""Checks a payment run before it goes to the bank. Nothing of the file is stored."""

from dataclasses import dataclass

from supplier_agent.domain.approval.people import PAYABLES, Caller
from supplier_agent.files.payments.reading import read_run
from supplier_agent.files.tables.table import TableFile
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.payments.check import CheckedRun, check_run
from supplier_agent.payables.payments.suppliers import read_payees
from supplier_agent.payables.vault import Vault
from supplier_agent.people.directory import Directory
from supplier_agent.store.cases import Cases
from supplier_agent.text.clock import Clock


@dataclass(frozen=True)
class Payments:
    cases: Cases
    directory: Directory
    vault: Vault
    clock: Clock

    def check(self, file: TableFile, caller: Caller | None) -> CheckedRun:
        """Compares each line with the approved accounts. The caller is None for whoever runs the terminal."""
        if caller:
            self.directory.member(caller, PAYABLES)
        run = read_run(file)
        return check_run(run, read_payees(self.cases.database, Accounts(self.cases), self.vault, self.clock()))
