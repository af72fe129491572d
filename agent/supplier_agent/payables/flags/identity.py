"""Who a supplier is: its declared owners against the sanctions lists, and its numbers against public registers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.payable.history import History
from supplier_agent.domain.details.ownership import LISTED_OWNER, OWNERS, OwnerScreening, screen_owners
from supplier_agent.domain.details.values import Details
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.stored import load
from supplier_agent.payables.vault import Vault
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived import register

if TYPE_CHECKING:
    from supplier_agent.diligence.company_registers.checks import Registers

_CHANGED = e.DetailsFlag(
    code="owners_changed",
    text="Earlier details of this supplier or a likely duplicate were blocked for a listed owner. Ask what changed.",
)


@dataclass(frozen=True)
class Identity:
    cases: Cases
    vault: Vault
    accounts: Accounts
    sanctions: Sanctions
    registers: "Registers | None"  # None: none is switched on.

    def values(self, commitments: Mapping[str, str]) -> Details | None:
        with self.cases.database.read() as connection:
            return load(self.vault, connection, commitments)

    def history(self, supplier_id: str) -> History:
        with self.cases.database.read() as connection:
            return self.accounts.of(connection, supplier_id)

    def screen(self, details: Details, commitments: Mapping[str, str], history: History) -> OwnerScreening:
        return screen_owners(details.owners, self.sanctions.screen, history.cleared(commitments.get(OWNERS, "")))

    def owners(self, case: Case) -> Iterator[e.DetailsFlag | str]:
        """Yields the flags on a request's owners, and a note of what is known. It needs no network."""
        if (given := case.submission) is None or (details := self.values(given.commitments)) is None:
            return
        found = self.screen(details, given.commitments, self.history(given.supplier_id))
        yield from owner_flags(found)
        if not any(owner.blocks for owner in found.listed) and self._was_blocked(given):
            yield _CHANGED
        yield found.note

    def _was_blocked(self, given: e.DetailsGiven) -> bool:
        """Says whether another declaration stands blocked, so that leaving an owner out does not go unseen."""
        latest: dict[str | None, tuple[e.DetailsFlag, ...]] = {}
        with self.cases.database.read() as connection:
            for supplier_id in self.accounts.twins(connection, given.supplier_id):
                history = self.accounts.of(connection, supplier_id)
                for request_id in history.requests:
                    latest.update(_assessments(self.cases.load(connection, request_id)))
                screened = (account for account in history.accounts if account.account in history.screened)
                latest.update({each.commitments.get(OWNERS): history.screened[each.account] for each in screened})
        latest.pop(given.commitments.get(OWNERS), None)
        return any(flag.blocks and flag.code == LISTED_OWNER for flags in latest.values() for flag in flags)

    def registered(self, case: Case) -> Iterator[e.DetailsFlag | str]:
        """Asks the registers that are switched on. What needs a look is a flag, and the rest are notes."""
        if (given := case.submission) is None or self.registers is None:
            return
        if (details := self.values(given.commitments)) is None:
            return
        with self.cases.database.read() as connection:
            confidential = any(row.confidential for row in register.of_supplier(connection, given.supplier_id))
        for check in self.registers.check(details, case.supplier_name, confidential):
            yield e.DetailsFlag(code="register", text=str(check)) if check.needs_a_look else str(check)


def owner_flags(found: OwnerScreening) -> list[e.DetailsFlag]:
    return [e.DetailsFlag(code=LISTED_OWNER, text=str(owner), blocks=owner.blocks) for owner in found.listed]


def _assessments(case: Case) -> Iterator[tuple[str | None, tuple[e.DetailsFlag, ...]]]:
    """Yields each assessment's findings, with the commitment to the owners that it judged."""
    declared = None
    for entry in case.entries:
        if isinstance(entry.event, e.DetailsGiven):
            declared = entry.event.commitments.get(OWNERS)
        elif isinstance(entry.event, e.DetailsAssessed):
            yield declared, entry.event.findings
