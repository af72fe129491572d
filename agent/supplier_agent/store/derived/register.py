"""Queries on the supplier register. Confidential requests stay out of all of them unless asked for."""

from collections.abc import Collection, Iterator
from functools import cache

from sqlalchemy import BindParameter, ColumnElement, Connection, Executable, and_, bindparam, func, or_, select, union

from supplier_agent.domain.approval.case import WAITING
from supplier_agent.domain.approval.suppliers import APPROVED, CANCELLED, IMPORTED, RegisterRow
from supplier_agent.store.database import Database
from supplier_agent.store.schema import register
from supplier_agent.text.company_names import name_key, supplier_id_for

MAX_ROWS = 200
_c = register.c
_successors = register.alias()
IS_IMPORTED = _c.status == IMPORTED
IS_REPLACED = (
    select(_successors.c.request_id)
    .where(_successors.c.supersedes == _c.request_id)
    .where(_successors.c.status == APPROVED, or_(~_successors.c.confidential, _c.confidential))
    .exists()
)
_SIGNS = ("name_key", "tax_id", "domain")
# Built once, because an import of accounts runs them for each row.
_own = _successors.c
_OWN_SIGNS = {
    key: select(_own[key]).where(_own.supplier_id.in_(bindparam("ids", expanding=True)), _own[key] != "")
    for key in _SIGNS
}
_KIN = select(_c.supplier_id).where(or_(*(_c[key].in_(signs) for key, signs in _OWN_SIGNS.items())))
_OF_SUPPLIERS = select(register).where(_c.supplier_id.in_(bindparam("ids", expanding=True)))
_ONCE_APPROVED = (APPROVED, IMPORTED, CANCELLED)
# Built once, because it runs between every last click and its record.
_ALIKE = (
    select(register)
    .where(or_(*(_c[key] == bindparam(key) for key in _SIGNS)), _c.request_id != bindparam("mine"), ~_c.confidential)
    .order_by(_c.at.desc())
    .limit(MAX_ROWS)
)
_NEAR = select(_c.name, _c.name_key, _c.supplier_id).where(
    or_(_c.name_key == bindparam("key"), _c.supplier_id == bindparam("plain")), _c.request_id != bindparam("mine")
)
_RENEWALS = (
    select(_c.supplier_id, _successors.c.supplier_id)
    .join_from(register, _successors, _successors.c.supersedes == _c.request_id)
    .where(_c.status.in_(_ONCE_APPROVED), _successors.c.status.in_(_ONCE_APPROVED))
)
_RENAMES = union(
    *(_RENEWALS.where(side.c.supplier_id.in_(bindparam("ids", expanding=True))) for side in (register, _successors))
)


def runs_on(day: str | BindParameter[str]) -> ColumnElement[bool]:
    """Narrow the register to what ends on this day or later, or renews itself."""
    return or_(_c.ends_on >= day, _c.renews_months > 0)


def engagements(connection: Connection, *where: ColumnElement[bool], limit: int = MAX_ROWS) -> list[RegisterRow]:
    """Read the matching rows, newest first."""
    rows = connection.execute(select(register).where(*where).order_by(_c.at.desc()).limit(limit))
    return [RegisterRow(**row) for row in rows.mappings()]


def is_agreed(connection: Connection, key: str) -> bool:
    """Say whether a supplier of this name is approved or imported."""
    return bool(engagements(connection, _c.name_key == key, _c.status.in_([APPROVED, IMPORTED]), limit=1))


def alike(connection: Connection, mine: RegisterRow) -> list[RegisterRow]:
    signs = {key: getattr(mine, key) or None for key in _SIGNS}  # NULL equals nothing.
    return [RegisterRow(**row) for row in connection.execute(_ALIKE, signs | {"mine": mine.request_id}).mappings()]


def kin(connection: Connection, supplier_id: str) -> list[RegisterRow]:
    """Read every row of the supplier, its other names and likely duplicates, even if confidential or closed."""
    same = _renamed(connection, supplier_id)
    ids = same.union(connection.scalars(_KIN, {"ids": sorted(same)}))
    rows = connection.execute(_OF_SUPPLIERS, {"ids": sorted(ids)})
    return [RegisterRow(**row) for row in rows.mappings()]


def _renamed(connection: Connection, supplier_id: str) -> set[str]:
    """Follow approvals that replaced one another, both ways, since a renewal may bring a new name and id."""
    found, fresh = set[str](), {supplier_id}
    while fresh:
        found |= fresh
        fresh = {each for pair in connection.execute(_RENAMES, {"ids": sorted(fresh)}) for each in pair} - found
    return found


def id_for(connection: Connection, name: str, besides: str = "") -> str:
    """Find the id that goes with a name, in confidential requests too. `besides` is the request that asks.

    Two spellings of one name may derive two ids, and two names the same id. The register settles both.
    """
    key, plain = name_key(name), supplier_id_for(name)
    rows = connection.execute(_NEAR, {"key": key, "plain": plain, "mine": besides})
    own = [r for r in rows if r.supplier_id in (supplier_id_for(r.name), supplier_id_for(r.name, r.name_key))]
    if known := {row.supplier_id for row in own if row.name_key == key}:
        apart = supplier_id_for(name, key)
        return next((each for each in (apart, plain) if each in known), min(known))
    return supplier_id_for(name, key) if own else plain


def history(connection: Connection, mine: RegisterRow, supplier_id: str) -> list[RegisterRow]:
    return engagements(connection, _c.supplier_id == supplier_id, _c.request_id != mine.request_id, ~_c.confidential)


def spend_since(
    connection: Connection, mine: RegisterRow, supplier_ids: Collection[str], since: str, secrets_of: str | None
) -> list[tuple[int, str, int, str]]:
    """Add up the suppliers' recent spend, in cents and as priced, for each pair of currencies.

    `secrets_of` is the one person whose confidential requests count.
    """
    asked = {"ids": list(supplier_ids), "since": since, "secrets_of": secrets_of}
    rows = connection.execute(_spend(), asked | {"mine": mine.request_id, "replaced": mine.supersedes or ""})
    return [(int(spend), currency, int(price), priced_in) for spend, currency, price, priced_in in rows]


@cache
def _spend() -> Executable:
    since: BindParameter[str] = bindparam("since")
    ran_since = and_(IS_IMPORTED, or_(_c.ends_on.is_(None), runs_on(since)))
    recent = or_(ran_since, and_(~IS_IMPORTED, _c.at >= since))
    return (
        select(func.sum(_c.spend_cents), _c.currency, func.sum(_c.price_cents), _c.price_currency)
        .where(_c.supplier_id.in_(bindparam("ids", expanding=True)), recent, _c.counts, ~IS_REPLACED)
        .where(_c.request_id != bindparam("mine"), _c.request_id != bindparam("replaced"))
        .where(or_(~_c.confidential, _c.owner == bindparam("secrets_of")))
        .group_by(_c.currency, _c.price_currency)
    )


def of_department(connection: Connection, department: str, year: int, secrets_of: str | None) -> list[RegisterRow]:
    """Read the rows that may draw on a year's budget, less those that a successor has replaced by then.

    `secrets_of` is the one person whose confidential requests count.
    """
    later = _successors.c
    replaced = (
        select(later.request_id)
        .where(later.supersedes == _c.request_id, later.status == APPROVED, or_(~later.confidential, _c.confidential))
        .where(later.budget_year <= year)
        .exists()
    )
    query = select(register).where(_c.department == department, _c.counts, ~replaced, _c.budget_year <= year)
    query = query.where(
        or_(_c.budget_year == year, runs_on(f"{year}-01-01")), or_(~_c.confidential, _c.owner == secrets_of)
    )
    return [RegisterRow(**row) for row in connection.execute(query).mappings()]


def of_supplier(connection: Connection, supplier_id: str) -> list[RegisterRow]:
    """Read the supplier's rows, confidential ones included."""
    return engagements(connection, _c.supplier_id == supplier_id)


def with_status(connection: Connection, supplier_id: str, *statuses: str) -> list[RegisterRow]:
    return engagements(connection, _c.supplier_id == supplier_id, _c.status.in_(statuses))


def of_request(connection: Connection, request_id: str) -> list[RegisterRow]:
    return engagements(connection, _c.request_id.in_([request_id, request_id.upper()]))


def successors(connection: Connection, request_id: str) -> list[RegisterRow]:
    """Read the approvals that supersede a row, confidential ones included."""
    return engagements(connection, _c.supersedes == request_id, _c.status == APPROVED)


def listed_after(connection: Connection, after: str, limit: int) -> list[tuple[str, str, str]]:
    """List the key, id and name of approved and imported suppliers, for the next `limit` keys in the alphabet."""
    shown = and_(_c.status.in_([APPROVED, IMPORTED]), ~_c.confidential)
    keys = select(_c.name_key).where(shown, _c.name_key > after).distinct().order_by(_c.name_key).limit(limit)
    query = select(_c.name_key, _c.supplier_id, func.min(_c.name)).where(shown, _c.name_key.in_(keys))
    rows = connection.execute(query.group_by(_c.name_key, _c.supplier_id).order_by(_c.name_key, _c.supplier_id))
    return [(key, supplier_id, name) for key, supplier_id, name in rows]


def imported(connection: Connection, supplier_id: str) -> RegisterRow | None:
    """Find the supplier's imported row, unless a renewal has replaced it."""
    return next(iter(engagements(connection, _c.supplier_id == supplier_id, IS_IMPORTED, ~IS_REPLACED)), None)


def open_requests(connection: Connection, supplier_id: str) -> list[str]:
    still_open = _c.status.in_([*WAITING, "ASSESSING"])
    return list(connection.scalars(select(_c.request_id).where(_c.supplier_id == supplier_id, still_open)))


def every(database: Database, statuses: Collection[str], *where: ColumnElement[bool]) -> Iterator[RegisterRow]:
    """Yield every row with one of these statuses, confidential ones included."""
    query = select(register).where(_c.status.in_(statuses), *where)
    return (RegisterRow(**row._mapping) for row in database.rows(query, 500))


def owned_by(database: Database, names: Collection[str]) -> list[RegisterRow]:
    """Read the approvals and imported suppliers of a person with these names, less those that are replaced."""
    owns = func.lower(_c.owner).in_([name.lower() for name in names])
    return list(every(database, (APPROVED, IMPORTED), owns, ~IS_REPLACED))


def forget_all(database: Database) -> None:
    with database.write() as connection:
        connection.execute(register.delete())
