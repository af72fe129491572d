"""Finds the suppliers that were ever suspended. Only its own chain says whether one still is."""

from sqlalchemy import Connection, Text, func, select

from supplier_agent.store.schema import IS_SUSPENSION, events, register

_EVER = select(func.substr(events.c.stream, len("supplier/") + 1, type_=Text)).where(IS_SUSPENSION)
_NAMES = select(register.c.supplier_id, register.c.name_key).where(register.c.supplier_id.in_(_EVER))


def ever_suspended(connection: Connection) -> set[str]:
    return set(connection.scalars(_EVER).all())


def their_names(connection: Connection) -> list[tuple[str, str]]:
    """List each one's id with the key of each of its names."""
    return [(supplier_id, key) for supplier_id, key in connection.execute(_NAMES).all()]
