"""Each person's notices, and whether they were sent."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from sqlalchemy import func, select

from supplier_agent.store.database import Database, put, put_new
from supplier_agent.store.schema import messages, notices


@dataclass(frozen=True)
class Notice:
    about: str  # The id of a request or a supplier, or the key of an alert.
    key: str  # Stored, so never renamed.
    person: str
    at: str
    line: str  # Our own sentence, with no markup.
    detail: str = ""  # Words from elsewhere, which are shown as they are.
    confidential: bool = False  # A mail leaves out the detail.
    to_owner: bool = False  # It asks whether to renew.
    sent: bool = False  # Slack or the mail server took it.

    @property
    def message_key(self) -> str:
        return f"{self.key}:{self.person}"


class Notices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, new: Iterable[Notice]) -> None:
        """Keeps those that are not there yet."""
        if rows := [asdict(notice) for notice in new]:
            with self._database.write() as connection:
                for row in rows:
                    put_new(connection, notices, row)

    def mark_sent(self, notice: Notice) -> None:
        with self._database.write() as connection:
            put(connection, notices, asdict(notice) | {"sent": True})

    def about(self, about: str) -> list[Notice]:
        query = select(notices).where(notices.c.about == about).order_by(notices.c.at, notices.c.person)
        with self._database.read() as connection:
            return [Notice(**row) for row in connection.execute(query).mappings()]

    def of(self, person: str, limit: int) -> list[Notice]:
        """Lists a person's notices, newest first."""
        query = select(notices).where(func.lower(notices.c.person) == func.lower(person))
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(notices.c.at.desc()).limit(limit))
            return [Notice(**row) for row in rows.mappings()]

    def sent_keys(self, about: str) -> set[str]:
        """Gives the keys of the messages that reached someone. Version 0.1.0 kept only its posts."""
        posted = select(messages.c.key).where(messages.c.request_id == about, messages.c.ts.is_not(None))
        with self._database.read() as connection:
            keys = set(connection.scalars(posted))
        return keys | {notice.message_key for notice in self.about(about) if notice.sent}
