"""One runner at a time for work that a job, a page and the terminal can all start, and what it left for the next."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from supplier_agent.store.database import Database, lock, put
from supplier_agent.store.schema import counters, receipts
from supplier_agent.text.errors import Unavailable

SECONDS = 10


class Held(Unavailable):
    """Another runner has the lease."""


class Lease:
    def __init__(self, database: Database, name: str, busy: str) -> None:
        """`busy` is what someone who cannot have the lease is told."""
        self._database, self._name, self._busy = database, f"lease:{name}", busy

    @contextmanager
    def held(self, patience: float) -> Iterator[Callable[[], None]]:
        """Yields a check, which raises once the lease is lost. The time at which it ends names its holder."""
        give_up = time.monotonic() + patience
        while not (ends := self._move(None, time.time() + SECONDS)):
            if time.monotonic() >= give_up:
                raise Held(self._busy)
            time.sleep(0.1)
        done = threading.Event()

        def renew() -> None:
            nonlocal ends
            while ends and not done.wait(SECONDS / 4):
                try:
                    ends = self._move(ends, time.time() + SECONDS)
                except SQLAlchemyError:
                    continue  # If the database stays away, the lease runs out.

        def check() -> None:
            if ends < time.time():
                raise Held(self._busy)

        renewer = threading.Thread(target=renew, name="lease", daemon=True)
        renewer.start()
        try:
            yield check
        finally:
            done.set()
            renewer.join()
            self._move(ends, 1)

    def _move(self, mine: float | None, to: float) -> float:
        """Sets the end of a lease that is ours, or with None of one that is free. Returns 0 if it is another's."""
        with self._database.write() as connection:
            lock(connection, self._name)
            ends = connection.scalar(select(counters.c.value).where(counters.c.name == self._name)) or 0
            if ends > time.time() if mine is None else ends != mine:
                return 0
            put(connection, counters, {"name": self._name, "value": to})
            return to

    def notes(self) -> dict[str, Any]:
        with self._database.read() as connection:
            return connection.scalar(select(receipts.c.result).where(receipts.c.key == self._name)) or {}

    def leave(self, notes: Mapping[str, Any]) -> None:
        with self._database.write() as connection:
            put(connection, receipts, {"key": self._name, "result": dict(notes), "at": time.time()})
