"""A supplier's accounts, folded from its stream."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from supplier_agent.domain.approval import events as e


@dataclass
class History:
    accounts: list[e.AccountRecorded] = field(default_factory=list)  # All that it ever had, oldest first.
    standing: list[e.AccountRecorded] = field(default_factory=list)  # Less the stopped, erased and undone ones.
    requests: list[str] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)  # Everyone who ever owned it as an imported supplier.
    suspended: str = ""  # The reason.

    def payable(self, now: datetime) -> e.AccountRecorded | None:
        """Gives the account in force. A suspension does not change which one that is."""
        return next((account for account in reversed(self.standing) if account.payable_from <= now), None)

    def cooling(self, now: datetime) -> e.AccountRecorded | None:
        return next((account for account in self.standing[-1:] if account.payable_from > now), None)

    def apply(self, entry: e.Entry) -> None:
        match event := entry.event:
            case e.DetailsOpened():
                self.requests.append(event.request_id)
            case e.AccountRecorded():
                self.accounts.append(event)
                self.standing.append(event)
            case e.AccountStopped():
                self._stop(event)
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
