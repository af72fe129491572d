"""The latest state of the `system` stream, without verifying all of it."""

from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import Connection

from supplier_agent.domain.approval.events import Entry, Event
from supplier_agent.store.ledger.streams import Ledger, rows_of
from supplier_agent.text.errors import LedgerError


def newest_first(ledger: Ledger, connection: Connection, kind: type[Event]) -> Iterator[Entry]:
    """A row that we did not sign is passed over, so what it hides is written again. `verify` reports it."""
    for row in reversed(rows_of(connection, "system", kind)):
        try:
            yield ledger.keyring.open(row).entry
        except LedgerError:
            ledger.learn_keys(connection)
            with suppress(LedgerError):
                yield ledger.keyring.open(row).entry
