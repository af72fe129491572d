"""Whose Home tab may be open. Slack says when one is opened, but not when it is left."""

import time
from dataclasses import asdict, dataclass

from sqlalchemy import select

from supplier_agent.store.database import Database, put
from supplier_agent.store.schema import homes

OPEN_SECONDS = 3600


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
        query = select(homes).where(homes.c.used_at > time.time() - OPEN_SECONDS)
        with self._database.read() as connection:
            return {row["person"]: OpenHome(**row) for row in connection.execute(query).mappings()}
