"""A supplier's phone and mail address. The values are in the vault, and every call joins its caller's transaction."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from supplier_agent.domain.approval.contacts.events import Channel, ContactGiven, ContactStopped
from supplier_agent.domain.approval.contacts.on_file import Line, OnFile, ever_given, on_file
from supplier_agent.domain.approval.events import Entry, Event
from supplier_agent.domain.approval.imported import imported_id, supplier_stream
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.details.values import terms_for
from supplier_agent.payables.vault import Vault
from supplier_agent.register.suppliers import lock_register
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.text.clock import Clock


@dataclass(frozen=True)
class Contacts:
    cases: Cases
    vault: Vault
    clock: Clock
    twins: Callable[[Connection, str], Collection[str]]  # A supplier's likely duplicates, and itself.

    def entries(self, connection: Connection, supplier_id: str) -> list[Entry]:
        return self.cases.ledger.whole(connection, supplier_stream(supplier_id))

    def hold(self, connection: Connection, supplier_id: str) -> list[Entry]:
        """Loads a supplier's stream for a change."""
        lock_register(connection)
        return self.entries(connection, supplier_id)

    def append(self, connection: Connection, supplier_id: str, events: Sequence[Event], actor: Actor) -> list[Entry]:
        """Appends to a stream that is held, and queues the notices and mails that follow."""
        self.cases.show(connection, imported_id(supplier_id))
        return self.cases.ledger.append(connection, supplier_stream(supplier_id), events, actor)

    def on_file(self, connection: Connection, supplier_id: str, at: datetime | None = None) -> OnFile:
        return on_file(self.entries(connection, supplier_id), at or self.clock())

    def value(self, connection: Connection, line: Line | None) -> str | None:
        """Gives a line's number or address, or None if it was erased."""
        entry = self.vault.get(connection, line.commitment) if line else None
        return entry.value if entry else None

    def ever_held(self, connection: Connection, supplier_id: str) -> set[Channel]:
        """Names what the ledger ever held for this supplier or a likely duplicate."""
        streams = (self.entries(connection, each) for each in {supplier_id, *self.twins(connection, supplier_id)})
        return {line.channel for entries in streams for line in ever_given(entries)}

    def give(
        self,
        connection: Connection,
        supplier_id: str,
        name: str,
        values: Mapping[Channel, str],
        actor: Actor,
        *,
        age_days: float,
        imported: str = "",
    ) -> bool:
        """Puts parsed values on file, and says whether anything changed.

        A value for a channel that was ever held waits. It replaces one that still waits.
        """
        known = on_file(self.hold(connection, supplier_id), self.clock())
        waits = self.ever_held(connection, supplier_id)
        events: list[Event] = []
        for channel, value in values.items():
            coming = [line for line in known.coming if line.channel == channel]
            if any(self._holds(connection, line, value) for line in coming):
                continue
            if coming:
                events.append(ContactStopped(name=name, places=tuple(line.seq for line in coming), why="replaced"))
            if not self._holds(connection, known.serving(channel), value):
                commitment = self.vault.put(connection, supplier_id, channel, value, terms_for(channel, value))
                serves_from = self.clock() + timedelta(age_days) if channel in waits else None
                events.append(
                    ContactGiven(
                        name=name, channel=channel, commitment=commitment, serves_from=serves_from, imported=imported
                    )
                )
        if events:
            self.append(connection, supplier_id, events, actor)
        return bool(events)

    def _holds(self, connection: Connection, line: Line | None, value: str) -> bool:
        return (self.value(connection, line) or "").casefold() == value.casefold()
