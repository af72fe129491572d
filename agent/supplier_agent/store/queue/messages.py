"""Where each of a request's messages was posted, and what it shows."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from supplier_agent.domain.approval.case import WAITING
from supplier_agent.store.database import Database, put, put_new
from supplier_agent.store.schema import messages, requests

CARD = "card"
_OF_REQUEST = select(messages).where(messages.c.request_id == bindparam("id"))


@dataclass(frozen=True)
class Posted:
    request_id: str
    key: str
    channel: str
    ts: str | None  # None: the post was begun, and may or may not have arrived.
    content: str
    begun_at: float


class PostedMessages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, request_id: str) -> dict[str, Posted]:
        with self._database.read() as connection:
            return {row["key"]: Posted(**row) for row in connection.execute(_OF_REQUEST, {"id": request_id}).mappings()}

    def save(self, posts: Iterable[Posted]) -> None:
        with self._database.write() as connection:
            for post in posts:
                put(connection, messages, vars(post))

    def begin(self, post: Posted, earlier: Posted | None) -> bool:
        """Claim the right to post. False if another runner has, since `earlier` was read."""
        with self._database.write() as connection:
            if earlier:
                same = (messages.c[name] == value for name, value in vars(earlier).items())
                connection.execute(messages.delete().where(*same))
            return put_new(connection, messages, vars(post))

    def forget(self, request_id: str, keys: Iterable[str]) -> None:
        with self._database.write() as connection:
            connection.execute(messages.delete().where(messages.c.request_id == request_id, messages.c.key.in_(keys)))

    def waiting_cards(self, limit: int) -> list[Posted]:
        """List the newest posted cards of requests that wait for someone, grouped by channel."""
        waiting = select(requests.c.request_id).where(requests.c.status.in_(WAITING))
        query = select(messages).where(messages.c.request_id.in_(waiting), messages.c.key == CARD, messages.c.ts != "")
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(messages.c.ts.desc()).limit(limit)).mappings()
            return sorted((Posted(**row) for row in rows), key=lambda card: card.channel)

    def mark_stale(self, post: Posted) -> None:
        same = messages.update().where(messages.c.request_id == post.request_id, messages.c.ts == post.ts)
        with self._database.write() as connection:
            connection.execute(same.values(content=""))
