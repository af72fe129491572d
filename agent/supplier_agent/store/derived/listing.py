"""The requests that one person may read, a page at a time."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, or_, select, tuple_

from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.form.request import ID_PATTERN
from supplier_agent.store.database import Database
from supplier_agent.store.derived.request_list import LISTED, names
from supplier_agent.store.schema import register, requests
from supplier_agent.text.company_names import name_key
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import clean_text

_CURSOR = re.compile(rf"([0-9T:.Z-]{{20,32}})_({ID_PATTERN.pattern})")
_ORDER = (requests.c.submitted_at, requests.c.request_id)


class Page(NamedTuple):
    rows: list[dict[str, Any]]
    next: str | None  # The cursor of the following page, if there is one.


def readable_by(actor: Actor, standing_in: Collection[str]) -> ColumnElement[bool]:
    """`standing_in` holds the requests that they may read only as a delegate."""
    spellings = [actor, Actor(actor.email, actor.door)] if actor.email else [actor]
    return or_(names(requests.c.readers, *spellings), requests.c.request_id.in_(standing_in))


def narrowed(text: str, status: str | None, owner: str | None) -> list[ColumnElement[bool]]:
    where = [requests.c.status == status] if status else []
    if owner:
        asked, owns = (func.lower(column) == func.lower(owner) for column in (requests.c.requester, register.c.owner))
        where.append(or_(asked, _in_register(owns)))
    if text := " ".join(clean_text(text, 200).split()):
        found = [column.icontains(text, autoescape=True) for column in (requests.c.lookup, requests.c.supplier_name)]
        if key := name_key(text):  # It ignores accents, punctuation and legal forms.
            found.append(_in_register(register.c.name_key.contains(key, autoescape=True)))
        where.append(or_(*found))
    return where


def among(database: Database, request_ids: Collection[str], readable: ColumnElement[bool]) -> set[str]:
    query = select(requests.c.request_id).where(requests.c.request_id.in_(request_ids), readable)
    with database.read() as connection:
        return set(connection.scalars(query))


def _in_register(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return select(register.c.request_id).where(register.c.request_id == requests.c.request_id, condition).exists()


def page(database: Database, *where: ColumnElement[bool], before: str | None, limit: int) -> Page:
    """Newest first. A cursor names a place, so new requests do not shift the pages."""
    query = select(*LISTED).where(*where).order_by(*(column.desc() for column in _ORDER)).limit(limit + 1)
    if before:
        if not (place := _CURSOR.fullmatch(before)):
            raise InputError("That is not a cursor of this list. Start again from the first page.")
        query = query.where(tuple_(*_ORDER) < place.groups())
    with database.read() as connection:
        rows = [dict(row) for row in connection.execute(query).mappings()]
    last = rows[limit - 1] if len(rows) > limit else None
    return Page(rows[:limit], f"{last['submitted_at']}_{last['request_id']}" if last else None)
