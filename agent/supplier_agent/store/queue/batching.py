"""Group commit: writers that arrive together share one transaction, and so one wait for the disk."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection

from supplier_agent.store.database import Database
from supplier_agent.text.errors import Unavailable


@dataclass
class _Ticket:
    write: Callable[[Connection], None]
    deadline: float
    served: bool = False
    error: Exception | None = None


class GroupCommit:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: deque[_Ticket] = deque()
        self._leading = threading.Lock()

    def run(self, write: Callable[[Connection], None], within: float) -> None:
        """Returns once the write is committed. It is not made if the database stays busy for `within` seconds."""
        ticket = _Ticket(write, time.monotonic() + within)
        self._waiting.append(ticket)
        with self._leading:
            if not ticket.served:
                self._commit([self._waiting.popleft() for _ in range(len(self._waiting))])
        if ticket.error:
            raise ticket.error

    def _commit(self, batch: list[_Ticket]) -> None:
        failure = None
        try:
            with self._database.write() as connection:
                for ticket in batch:
                    if time.monotonic() > ticket.deadline:
                        ticket.error = Unavailable("The database was busy for too long.")
                    else:
                        ticket.write(connection)
        except Exception as error:
            failure = error
        for ticket in batch:
            ticket.served, ticket.error = True, ticket.error or failure
