"""Secrets that stand for one person: API tokens, links and sessions.

Only a secret's hash is stored. Each row is signed, so writing to the database cannot make or widen one.
"""

import hashlib
import json
import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from supplier_agent.store.database import Database
from supplier_agent.store.ledger.streams import Ledger
from supplier_agent.store.schema import tokens

ID_CHARS = 12
API = "api"  # The kind of a bearer token.


@dataclass(frozen=True)
class Token:
    id: str  # The start of the hash. It is no secret.
    person: str
    terms: dict[str, Any]  # What it is for.
    expires_at: float


class Tokens:
    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database, self._ledger = database, ledger

    def issue(self, kind: str, person: str, terms: dict[str, Any], seconds: float) -> tuple[str, Token]:
        """Make a token, and return it with its secret, which cannot be had again."""
        secret, ends = secrets.token_urlsafe(32), float(round(time.time() + seconds))
        row = {"hash": _hash(secret), "kind": kind, "person": person, "terms": json.dumps(terms), "expires_at": ends}
        with self._database.write() as connection:
            self._ledger.follow(connection)
            connection.execute(tokens.insert(), row | {"signature": self._ledger.key.sign(_digest(row))})
        return secret, Token(_hash(secret)[:ID_CHARS], person, terms, ends)

    def find(self, kind: str, secret: str) -> Token | None:
        return next(iter(self._valid(kind, tokens.c.hash == _hash(secret))), None)

    def all(self, kind: str) -> list[Token]:
        return self._valid(kind)

    def revoke(self, kind: str, token_id: str) -> bool:
        """Delete a token. Of several callers only one gets True, which makes a token single-use."""
        if len(token_id) != ID_CHARS:
            return False
        mine = (tokens.c.kind == kind) & tokens.c.hash.startswith(token_id, autoescape=True)
        with self._database.write() as connection:
            return bool(connection.execute(tokens.delete().where(mine)).rowcount)

    def _valid(self, kind: str, *where: ColumnElement[bool]) -> list[Token]:
        query = select(tokens).where(tokens.c.kind == kind, tokens.c.expires_at > time.time(), *where)
        with self._database.read() as connection:
            rows = [dict(row) for row in connection.execute(query.order_by(tokens.c.expires_at)).mappings()]
            if rows:
                self._ledger.follow(connection)
        return [
            Token(row["hash"][:ID_CHARS], row["person"], json.loads(row["terms"]), row["expires_at"])
            for row in rows
            if self._ledger.key.signed(_digest(row), row["signature"])
        ]


def forget_expired(connection: Connection) -> None:
    connection.execute(tokens.delete().where(tokens.c.expires_at < time.time()))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _digest(row: dict[str, Any]) -> str:
    return _hash(json.dumps(["token", *(row[name] for name in ("hash", "kind", "person", "terms", "expires_at"))]))
