"""Turns at a rate-limited resource, shared by every process on the store."""

import time

from sqlalchemy import select

from supplier_agent.store.database import Database, lock, put
from supplier_agent.store.schema import counters


class Pacer:
    def __init__(self, database: Database, interval: float) -> None:
        self._database, self._interval = database, interval

    def take_turn(self, name: str, patience: float) -> bool:
        """Wait for the next turn, unless it is more than `patience` intervals away."""
        if not self._interval:
            return True
        with self._database.write() as connection:
            lock(connection, f"pace:{name}")
            now = time.time()
            turn = max(now, connection.scalar(select(counters.c.value).where(counters.c.name == f"pace:{name}")) or 0)
            if turn - now > patience * self._interval:
                return False
            # A little over the interval, as posts take unequal times to arrive.
            put(connection, counters, {"name": f"pace:{name}", "value": turn + self._interval * 1.05})
        time.sleep(max(0, turn - time.time()))
        return True
