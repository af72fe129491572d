"""A supplier's accounts, folded from its stream."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

from supplier_agent.domain.approval import events as e


@dataclass
class History:
    accounts: list[e.AccountRecorded] = field(default_factory=list)  # All that it ever had, oldest first.
    standing: list[e.AccountRecorded] = field(default_factory=list)  # Less the stopped, erased and undone ones.
    requests: list[str] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)  # Everyone who ever owned it as an imported supplier.
    suspended: str = ""  # The reason.
    screened: dict[str, tuple[e.DetailsFlag, ...]] = field(default_factory=dict)  # By account, since it was recorded.
    namesakes: list[e.NamesakeCleared] = field(default_factory=list)

    def payable(self, now: datetime) -> e.AccountRecorded | None:
        """Gives the account in force, unless a sanctions list blocks it. A suspension does not change the answer."""
        return None if self.held(now) else self.in_force(now)

    def held(self, now: datetime) -> str:
        """Says why a sanctions list blocks the account in force, if one does."""
        account = self.in_force(now)
        findings = self.screened.get(account.account, ()) if account else ()
        return " ".join(flag.text for flag in findings if flag.blocks)

    def cleared(self, owners: str) -> set[str]:
        """Gives the matches in one declaration of owners that were found to be namesakes."""
        return {key for each in self.namesakes if each.owners == owners for key in each.keys}

    def in_force(self, now: datetime) -> e.AccountRecorded | None:
        return next((account for account in reversed(self.standing) if account.payable_from <= now), None)

    def cooling(self, now: datetime) -> e.AccountRecorded | None:
        return next((account for account in self.standing[-1:] if account.payable_from > now), None)

    def before(self, request_id: str) -> e.AccountRecorded | None:
        """Gives the account that this request would replace, or has replaced."""
        earlier = list(takewhile(lambda account: account.request_id != request_id, self.accounts))
        return next((account for account in reversed(earlier) if account in self.standing), None)

    def apply(self, entry: e.Entry) -> None:
        match event := entry.event:
            case e.DetailsOpened():
                self.requests.append(event.request_id)
            case e.AccountRecorded():
                self.accounts.append(event)
                self.standing.append(event)
            case e.AccountStopped():
                self._stop(event)
            case e.AccountScreened():
                self.screened[event.account] = event.findings
            case e.NamesakeCleared():
                self.namesakes.append(event)
            case e.DetailsErased():
                self.standing = []
            case e.ImportUndone():
                self.standing = [account for account in self.standing if account.imported != event.source]
            case e.Suspended():
                self.suspended = event.reason
            case e.Reinstated():
                self.suspended = ""
            case e.SupplierImported() | e.OwnerChanged() if event.owner:
                self.owners.append(event.owner)

    def _stop(self, stop: e.AccountStopped) -> None:
        """Drops the account. If it had already ended an older one, that one does not come back."""
        for place, account in enumerate(self.standing):
            if account.request_id == stop.request_id:
                older = self.standing[:place] if stop.at < account.payable_from else []
                self.standing = older + self.standing[place + 1 :]
                return


def history_of(entries: Iterable[e.Entry]) -> History:
    history = History()
    for entry in entries:
        history.apply(entry)
    return history
