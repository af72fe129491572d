"""The register as one person sees it: its public rows, and the confidential ones that they may read."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from sqlalchemy import Column, Connection, Select, bindparam, case, false, func, or_, select

from supplier_agent.domain.approval.people import SUPPLIER
from supplier_agent.domain.approval.suppliers import APPROVED, CANCELLED, IMPORTED, RegisterRow
from supplier_agent.store.database import Database
from supplier_agent.store.derived import tags
from supplier_agent.store.derived.listing import Filter
from supplier_agent.store.derived.register import IS_REPLACED, engagements
from supplier_agent.store.schema import events, records, register, requests

IDS_AT_ONCE = 500
_c, _later = register.c, register.alias()
PUBLIC: Filter = ~_c.confidential
_REPLACEMENT = (
    select(_later.c.request_id)
    .where(_later.c.supersedes == _c.request_id, _later.c.status == APPROVED)
    .order_by(_later.c.confidential, _later.c.at)
    .limit(1)
    .scalar_subquery()
)
_LAST_DAY = case((_c.renews_months == 0, _c.ends_on))  # What renews itself has none.
_HAS_CHAIN = select(events.c.seq).where(events.c.stream == "supplier/" + _c.supplier_id).exists()
_TERMS = (
    select(_c.request_id, _c.supplier_id, _LAST_DAY, case((IS_REPLACED, _REPLACEMENT)))
    .add_columns(_c.status == CANCELLED, _HAS_CHAIN)
    .where(_c.status.in_([APPROVED, CANCELLED]), _c.request_id.in_(bindparam("ids", expanding=True)))
)


def among_requests(readable: Filter) -> Filter:
    """Narrow the register to the rows of these requests."""
    return select(requests.c.request_id).where(requests.c.request_id == _c.request_id, readable).exists()


def seen_with(readable: Filter) -> Filter:
    return or_(PUBLIC, among_requests(readable))


def named(connection: Connection, key: str, seen: Filter) -> list[RegisterRow]:
    """Find rows by the whole name or, failing that, by a part of it."""
    if whole := engagements(connection, _c.name_key == key, seen):
        return whole
    return engagements(connection, _with_part(connection, key, (), _c.name_key.contains(key, autoescape=True), seen))


def _with_part(connection: Connection, key: str, owners: Collection[str], *where: Filter) -> Filter:
    """Join conditions that leave only rows with this in their name, or with one of these owners."""
    part = tags.for_text(connection, key)
    clues = [[part, *tags.for_people(tags.OWNS, owners)]] if part else []
    return tags.narrowed(connection, _c.request_id, clues, *where)


def matching(
    connection: Connection, key: str, owners: Collection[str], seen: Filter, after: str, limit: int
) -> tuple[list[RegisterRow], str | None]:
    """Read a page of the rows with this in their name, or with one of these owners, and the next page's `after`."""
    signs = [_c.name_key.contains(key, autoescape=True)] if key else []
    found = or_(*signs, func.lower(_c.owner).in_([owner.lower() for owner in owners]))
    wanted = _with_part(connection, key, owners, found, seen, _c.name_key > after)
    query = select(_c.name_key).where(wanted).distinct().order_by(_c.name_key)
    keys = list(connection.scalars(query.limit(limit + 1)))
    rows = connection.execute(select(register).where(_c.name_key.in_(keys[:limit]), found, seen).order_by(_c.name_key))
    return [RegisterRow(**row) for row in rows.mappings()], keys[limit - 1] if len(keys) > limit else None


def approvals(connection: Connection, supplier_id: str, seen: Filter = PUBLIC) -> list[RegisterRow]:
    return engagements(connection, _c.supplier_id == supplier_id, _c.status == APPROVED, seen, ~IS_REPLACED)


def agreements(connection: Connection, key: str, seen: Filter) -> list[RegisterRow]:
    """Read the approvals and imports of the suppliers with this name, less those that are replaced."""
    named_so = select(_later.c.supplier_id).where(_later.c.name_key == key, _later.c.status.in_([APPROVED, IMPORTED]))
    return engagements(
        connection, _c.supplier_id.in_(named_so), _c.status.in_([APPROVED, IMPORTED]), seen, ~IS_REPLACED
    )


def with_purpose(connection: Connection, parts: Collection[str]) -> list[RegisterRow]:
    """Read the public approvals that have any of these in their purpose, less those that are replaced."""
    found = or_(false(), *(_c.purpose.icontains(part, autoescape=True) for part in parts))
    return engagements(connection, found, _c.status == APPROVED, PUBLIC, ~IS_REPLACED)


def approved_ids(connection: Connection, supplier_id: str) -> list[str]:
    return list(connection.scalars(select(_c.request_id).where(_c.supplier_id == supplier_id, _c.status == APPROVED)))


def is_pending(connection: Connection, supplier_id: str, seen: Filter) -> bool:
    under_way = _c.status.in_(["ASSESSING", "PENDING", "NEEDS_INFO"])
    return bool(engagements(connection, _c.supplier_id == supplier_id, under_way, seen, limit=1))


def exception_ends(connection: Connection, approved: Collection[RegisterRow]) -> dict[str, str]:
    """Give the last day of each approval's first exception to run out, where that is before its own end."""
    ends = {row.request_id: row.ends_on or "9" for row in approved}
    query = select(records.c.request_id, records.c.record["exceptions"]).where(records.c.request_id.in_(ends))
    found = {}
    for request_id, accepted in connection.execute(query) if ends else ():
        if days := [each["until"] for each in accepted or () if "" < each["until"] < ends[request_id]]:
            found[request_id] = min(days)
    return found


def terms(connection: Connection, request_ids: Collection[str]) -> Iterator[Any]:
    """Yield each approval's id, supplier, last day and replacement.

    Whether it is cancelled comes next, and then whether its supplier has a chain of its own.
    """
    remaining = iter(request_ids)
    while some := list(islice(remaining, IDS_AT_ONCE)):
        yield from connection.execute(_TERMS, {"ids": some}).all()


def recent_people(database: Database, limit: int) -> list[str]:
    """List the requesters and owners, those of the latest requests first."""
    with database.read() as connection:
        latest = [tuple(row) for query in _LATEST for row in connection.execute(query)]
    people = dict.fromkeys(person for _, person in sorted(latest, reverse=True) if person != SUPPLIER.id)
    return list(people)[:limit]


def _latest(person: Column[str], at: Column[str]) -> Select[str, str]:
    """Ask for each person's latest time. It steps through the index from one person to the next."""
    each = select(select(func.min(person)).where(person > "").scalar_subquery().label("name")).cte(recursive=True)
    following = select(func.min(person)).where(person > each.c.name).correlate(each).scalar_subquery()
    each = each.union_all(select(following).select_from(each).where(each.c.name.is_not(None)))
    last = select(func.max(at)).where(person == each.c.name).correlate(each).scalar_subquery()
    return select(last, each.c.name).where(each.c.name.is_not(None))


_LATEST = (_latest(requests.c.requester, requests.c.submitted_at), _latest(_c.owner, _c.at))
