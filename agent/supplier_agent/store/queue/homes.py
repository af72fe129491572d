"""Whose Home tab may be open. Slack says when one is opened, but not when it is left."""

import time
from dataclasses import asdict, dataclass

from sqlalchemy import bindparam, select

from supplier_agent.store.database import Database, put
from supplier_agent.store.schema import homes

OPEN_SECONDS = 3600
_USED = select(homes).where(homes.c.used_at > bindparam("since"))


@dataclass(frozen=True)
class OpenHome:
    person: str
    groups: list[str]  # Theirs, and those of the people for whom they stand in.
    refusal: str  # Of their latest action.
    used_at: float


class Homes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, home: OpenHome) -> None:
        with self._database.write() as connection:
            put(connection, homes, asdict(home))

    def open(self) -> dict[str, OpenHome]:
        with self._database.read() as connection:
            rows = connection.execute(_USED, {"since": time.time() - OPEN_SECONDS})
            return {row["person"]: OpenHome(**row) for row in rows.mappings()}
