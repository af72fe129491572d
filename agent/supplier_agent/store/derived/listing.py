"""The requests that one person may read, and when they were decided, a page at a time."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, or_, select, tuple_

from supplier_agent.domain.approval.events import Rejected
from supplier_agent.domain.approval.people import READERS, Actor
from supplier_agent.domain.approval.suppliers import CANCELLED
from supplier_agent.domain.form.request import ID_PATTERN
from supplier_agent.store.database import Database
from supplier_agent.store.derived import tags
from supplier_agent.store.derived.register import IS_REPLACED
from supplier_agent.store.derived.request_list import IS_PURCHASE, LISTED, names
from supplier_agent.store.ledger.streams import ending_of
from supplier_agent.store.schema import events, records, register, requests
from supplier_agent.text.company_names import name_key
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import clean_text

Filter = ColumnElement[bool]  # It narrows a list of requests. Other folders only pass it on.
PAGE = 2000
_r = requests.c
_CURSOR = re.compile(rf"([0-9T:.Z-]{{20,32}})_({ID_PATTERN.pattern})")
_ORDER = (requests.c.submitted_at, requests.c.request_id)


class Page(NamedTuple):
    rows: list[dict[str, Any]]
    next: str | None  # The cursor of the following page, if there is one.


def readable_by(actor: Actor, standing_in: Collection[str]) -> Filter:
    """Narrow a list to what the actor may read. `standing_in` holds what they may read only as a delegate."""
    spellings = [actor, Actor(actor.email, actor.door)] if actor.email else [actor]
    return IS_PURCHASE & or_(names(requests.c.readers, *spellings), requests.c.request_id.in_(standing_in))


def read_clues(actor: Actor) -> list[tags.Clue]:
    """Give the clue to what the actor may read in their own right. There is none for someone who may read it all."""
    return [] if actor.groups & set(READERS) else [tags.for_actors(tags.READS, actor)]


def clues(database: Database, actor: Actor, text: str, mine: bool, people: Collection[str]) -> list[tags.Clue]:
    """Give the clues to what `readable_by` and `narrowed` leave of a list."""
    found: list[tags.Clue] = []
    if text := clean_text(text, 200):
        with database.read() as connection:
            parts = [tags.for_text(connection, each) for each in {text, name_key(text)}]
        if None not in parts:
            found.append([*filter(None, parts), *tags.for_people(tags.OWNS, people)])
    if mine:
        found.append(tags.for_people(tags.OWNS, [actor.id]))
    return found if actor.principals else found + read_clues(actor)


def narrowed(text: str, status: str | None, owner: str | None, people: Collection[str]) -> list[Filter]:
    """Narrow a list. `people` are those whom the text names, and their requests match it too."""
    where = [requests.c.status == status] if status else []
    if owner:
        asked, owns = (func.lower(column) == func.lower(owner) for column in (requests.c.requester, register.c.owner))
        where.append(or_(asked, _in_register(owns)))
    if text := " ".join(clean_text(text, 200).split()):
        found = [column.icontains(text, autoescape=True) for column in (_r.lookup, _r.supplier_name)]
        found += [_r.requester.in_(people), _in_register(register.c.owner.in_(people))] if people else []
        if key := name_key(text):  # It ignores accents, punctuation and legal forms.
            found.append(_in_register(register.c.name_key.contains(key, autoescape=True)))
        where.append(or_(*found))
    return where


def among(database: Database, request_ids: Collection[str], readable: Filter) -> set[str]:
    query = select(requests.c.request_id).where(requests.c.request_id.in_(request_ids), readable)
    with database.read() as connection:
        return set(connection.scalars(query))


def _in_register(condition: Filter) -> Filter:
    return select(register.c.request_id).where(register.c.request_id == requests.c.request_id, condition).exists()


def page(database: Database, *where: Filter, led_by: list[tags.Clue], before: str | None, limit: int) -> Page:
    """Read one page, newest first. A cursor names a place, so new requests do not shift the pages."""
    query = select(*LISTED).order_by(*(column.desc() for column in _ORDER)).limit(limit + 1)
    if before:
        if not (place := _CURSOR.fullmatch(before)):
            raise InputError("That is not a cursor of this list. Start again from the first page.")
        query = query.where(tuple_(*_ORDER) < place.groups())
    with database.read() as connection:
        query = query.where(tags.narrowed(connection, _r.request_id, led_by, *where))
        rows = [dict(row) for row in connection.execute(query).mappings()]
    last = rows[limit - 1] if len(rows) > limit else None
    return Page(rows[:limit], f"{last['submitted_at']}_{last['request_id']}" if last else None)


def approvals(database: Database, since: str, readable: Filter) -> Iterator[Any]:
    """Yield each approval's time, request id, time of submission, gate status and exceptions.

    Whether a later approval has replaced it comes next, and then its yearly figure as the register has it.
    """
    order = (records.c.approved_at, records.c.request_id)
    query = select(*order, _r.submitted_at, _r.gate_status, records.c.record["exceptions"], IS_REPLACED)
    query = query.add_columns(*register.c["spend_cents", "currency", "price_cents", "price_currency"])
    query = query.join_from(records, requests, _r.request_id == records.c.request_id)
    query = query.join(register, register.c.request_id == records.c.request_id)
    query = query.where(register.c.status != CANCELLED)
    # NOT IN keeps the planner on the index of dates.
    return database.rows(query.where(readable, _r.status.not_in(["HALTED"])), PAGE, (since, ""))


def rejections(database: Database, since: str, readable: Filter) -> Iterator[tuple[str, str]]:
    """Yield when each rejected request was submitted and rejected. Only the event holds the second."""
    query = select(_r.submitted_at, _r.request_id, events.c.body)
    query = query.join(events, events.c.stream == "request/" + _r.request_id)
    query = query.where(readable, _r.status == "REJECTED_BY_HUMAN", events.c.body.like(ending_of(Rejected)))
    found = ((row[0], json.loads(row[2])["at"]) for row in database.rows(query, PAGE, ("", "")))
    return (pair for pair in found if pair[1] >= since)
