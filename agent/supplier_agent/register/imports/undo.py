"""Takes an import back. Nothing is deleted from the ledger: an event says that it no longer counts."""

from collections.abc import Callable
from pathlib import PurePath

from supplier_agent.domain.approval.events import ImportUndone, SupplierListImported, UptimeImported
from supplier_agent.domain.approval.imported import imported_id, terms_in
from supplier_agent.domain.approval.people import Actor
from supplier_agent.register.imports.history import (
    LISTS,
    Import,
    all_standing,
    bills_standing,
    lists_standing,
    standing,
)
from supplier_agent.register.imports.sla import retract_breaches
from supplier_agent.register.imports.suppliers import BATCH
from supplier_agent.store import imported
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import lock
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten


def imports(cases: Cases) -> list[Import]:
    with cases.database.read() as connection:
        every = [each for find in (all_standing, lists_standing, bills_standing) for each in find(cases, connection)]
    return sorted(every, key=lambda each: each.at)


def undo(cases: Cases, typed: str, actor: Actor, undo_details: Callable[[str, Actor], None]) -> Import:
    """Take back the import with this id or file name. Its own event comes last, so a run cut short can be repeated."""
    every = imports(cases)
    chosen = one(every, typed.strip())
    if chosen.follows_the_books:
        raise InputError("These bills follow the books. Void or delete one there, and it no longer counts.")
    if chosen.kind in LISTS:
        raise InputError(f"The {chosen.kind} route requests, so they are taken back as a change.")
    if isinstance(chosen.event, SupplierListImported):
        newest = [each for each in every if each.kind == chosen.kind][-1]
        if newest != chosen:
            raise InputError(f"{newest.event.file} ({newest.id}) builds on that list. Take it back first.")
        undo_details(chosen.source, actor)
        _restore_suppliers(cases, chosen.source, actor)
    elif isinstance(chosen.event, UptimeImported):
        others = [each.event for each in every if each != chosen and isinstance(each.event, UptimeImported)]
        retract_breaches(cases, chosen.event, others)
    stream = f"import/{chosen.source}"
    with cases.database.write() as connection:
        lock(connection, stream)
        if standing(cases, connection, stream):
            cases.ledger.append(connection, stream, [ImportUndone(source=chosen.source)], actor)
    return chosen


def one(every: list[Import], typed: str) -> Import:
    """Find the import with this id or file name."""
    found = [each for each in every if each.id == typed.lower() or each.event.file == PurePath(typed).name]
    if not found:
        raise InputError(f"No import that stands is called “{shorten(typed, 80)}”. `import list` shows them.")
    if len(found) > 1:
        choices = ", ".join(f"{each.id} ({each.at:%Y-%m-%d %H:%M} UTC)" for each in found)
        raise InputError(f"Several imports are called “{shorten(typed, 80)}”. Give the id of one: {choices}.")
    return found[0]


def _restore_suppliers(cases: Cases, source: str, actor: Actor) -> None:
    """Give each supplier the terms that it had before the file. One that the file added leaves the register."""
    with cases.database.read() as connection:
        streams = imported.streams_from(connection, source)
    for start in range(0, len(streams), BATCH):
        with cases.database.write() as connection:
            for stream in streams[start : start + BATCH]:
                line_id = imported_id(stream.removeprefix("supplier/"))
                held = imported.hold(cases, connection, line_id)
                if terms_in(held):
                    imported.save(cases, connection, line_id, held, [ImportUndone(source=source)], actor)
