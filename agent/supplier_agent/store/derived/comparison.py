"""Compares the derived tables with what the ledger says that they should hold."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import JSON, ColumnElement, Connection, Table, Text, case, cast, select

from supplier_agent.domain.approval.events import Entry
from supplier_agent.domain.approval.fold import fold
from supplier_agent.domain.approval.imported import imported_id, stream_of
from supplier_agent.store.database import Database
from supplier_agent.store.derived import tags
from supplier_agent.store.derived.register import IS_IMPORTED
from supplier_agent.store.derived.request_list import rows_for
from supplier_agent.store.imported import register_rows, tags_of
from supplier_agent.store.schema import events, records, register, requests

Rows = dict[str, dict[str, Any]]  # By request id.


def differences(connection: Connection, chains: Mapping[str, list[Entry]]) -> Iterator[tuple[str, str]]:
    """Yield each stream whose rows are wrong, with the cause."""
    cases = {
        name: fold(name, entries)
        for stream, entries in chains.items()
        if (name := stream.removeprefix("request/")) != stream and entries
    }
    due = {name: rows_for(each) for name, each in cases.items()}
    due_tags = {name: tags.of_case(each) for name, each in cases.items()}
    for table in (requests, records, register):
        stored = _stored(connection, table, table.c.request_id.in_(due))
        for name, rows in due.items():
            if cause := _cause(table, rows.get(table), stored.get(name)):
                yield f"request/{name}", cause
    for stream in (stream for stream in chains if stream.startswith("supplier/")):
        imported = {row["request_id"]: row for row in register_rows(stream, chains[stream])}
        stored = _stored(
            connection, register, IS_IMPORTED & (register.c.supplier_id == stream.removeprefix("supplier/"))
        )
        for name in imported | stored:
            if cause := _cause(register, imported.get(name), stored.get(name)):
                yield stream, cause
        due_tags[imported_id(stream.removeprefix("supplier/"))] = tags_of(list(imported.values()))
    stored_tags = tags.stored(connection, due_tags)
    for name, own in due_tags.items():
        if own != stored_tags[name]:
            yield stream_of(name), "the table tags differs from the ledger"


def _stored(connection: Connection, table: Table, where: ColumnElement[bool]) -> Rows:
    """Read the rows with their JSON as text, since a changed value need not be JSON at all."""
    columns = [cast(c, Text).label(c.name) if isinstance(c.type, JSON) else c for c in table.c]
    return {row["request_id"]: dict(row) for row in connection.execute(select(*columns).where(where)).mappings()}


def _cause(table: Table, due: dict[str, Any] | None, stored: dict[str, Any] | None) -> str:
    if due is None:
        return "" if stored is None else f"the table {table.name} has a row too many"
    if stored is None:
        return f"the table {table.name} lacks its row"
    due = {name: json.dumps(value) if isinstance(table.c[name].type, JSON) else value for name, value in due.items()}
    wrong = [name for name in stored if stored[name] != due.get(name)]
    return f"the table {table.name} differs from the ledger in {', '.join(wrong)}" if wrong else ""


def orphans(database: Database) -> Iterator[tuple[str, str]]:
    """Yield the stream and the table of each row that no event backs. A stray tag leads to no row."""
    for table in (requests, records, register):
        stream: ColumnElement[str] = "request/" + table.c.request_id
        if table is register:
            stream = case((IS_IMPORTED, "supplier/" + register.c.supplier_id), else_=stream)
        with database.read() as connection:
            query = select(stream).where(~select(events.c.seq).where(events.c.stream == stream).exists())
            found = connection.scalars(query).all()
        yield from ((str(name), table.name) for name in found)
