"""Accounts and phones from before the bot. They wait in the vault, and count once a second person accepts them."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.contacts.events import ContactGiven
from supplier_agent.domain.approval.contacts.on_file import ever_given, standing_lines
from supplier_agent.domain.approval.imported import supplier_stream
from supplier_agent.domain.approval.payable.history import history_of
from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.details.values import ACCOUNT, Details
from supplier_agent.files.tables.table import Problem
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.contacts import Contacts
from supplier_agent.payables.flags.listed import listed_flags
from supplier_agent.payables.imported_rows import PHONE, Existing
from supplier_agent.payables.stored import store_fields
from supplier_agent.payables.vault import Vault
from supplier_agent.register.imports.suppliers import BATCH
from supplier_agent.register.suppliers import lock_register
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import register
from supplier_agent.store.ledger.streams import streams_begun_by
from supplier_agent.store.queue.kinds import REPLIES_LANE, TELL_IMPORT
from supplier_agent.store.vault import delete_rows, leave_no_copy
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import Denied

_HELD = "An import never replaces one, and this supplier or a likely duplicate has had one, or has one waiting."
_GUARDS = "It could serve to change an account from before this import. Give it as a contact instead."
T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    """The accounts and phones of one import. It never changes, so its id names all that is accepted."""

    source: str  # It names the batch's stream.
    event: e.DetailsImported
    by: str
    at: datetime
    waiting: bool

    @property
    def id(self) -> str:
        return self.source[:8]


@dataclass
class Taken:
    accounts: int = 0
    phones: int = 0
    skipped: list[Problem] = field(default_factory=list)
    id: str = ""  # Of the batch, if one was stored.

    def skip(self, row: Existing | e.ImportedRow, what: str, why: str) -> None:
        self.skipped.append(Problem(row.line, f"{row.name}: the {what} is left out. {why}", row.sheet))


@dataclass(frozen=True)
class ImportedDetails:
    cases: Cases
    vault: Vault
    accounts: Accounts
    contacts: Contacts
    sanctions: Sanctions
    clock: Clock

    def batches(self, connection: Connection) -> list[Batch]:
        streams = streams_begun_by(connection, "import/", e.DetailsImported)
        found = (self._batch(connection, stream.removeprefix("import/")) for stream in streams)
        return sorted(found, key=lambda batch: batch.at)

    def offer(self, rows: Sequence[Existing], file: str, of_list: str, actor: Actor, dry_run: bool = False) -> Taken:
        """Stores what is new among these rows, for a second person to accept. `of_list` is the import they go with."""
        taken, kept = Taken(), []
        with self.cases.database.read() as connection:
            waiting = [row for batch in self.batches(connection) if batch.waiting for row in batch.event.rows]
            asked = {(row.supplier_id, name) for row in waiting for name in row.commitments}
            for row in rows:
                supplier_id = register.id_for(connection, row.name)
                if values := self._new(connection, supplier_id, row, asked, taken):
                    kept.append((supplier_id, row, values))
                    asked |= {(supplier_id, name) for name in values}
                    taken.accounts += ACCOUNT in values
                    taken.phones += PHONE in values
        if dry_run or not kept:
            return taken
        source = secrets.token_hex(32)
        with self.cases.database.write() as connection:
            stored = tuple(self._store(connection, *each) for each in kept)
            event = e.DetailsImported(file=file, of_list=of_list, rows=stored)
            self.cases.ledger.append(connection, f"import/{source}", [event], actor)
            self.cases.jobs.queue(connection, TELL_IMPORT, source, {"import": source}, REPLIES_LANE)
        taken.id = source[:8]
        return taken

    def accept(self, batch: Batch, actor: Actor) -> Taken:
        """Puts in force each value that is still a first one. Its own event comes last, so it can run again."""
        taken = Taken(id=batch.id)
        for rows in _in_parts(batch.event.rows):
            with self.cases.database.write() as connection:
                self._hold(connection, batch)
                for row in rows:
                    self._accept(connection, batch, row, actor, taken)
        with self.cases.database.write() as connection:
            self._hold(connection, batch)
            event = e.ImportAccepted(accounts=taken.accounts, phones=taken.phones)
            self.cases.ledger.append(connection, f"import/{batch.source}", [event], actor)
        return taken

    def undo(self, batch: Batch, actor: Actor, only_waiting: bool = False) -> None:
        """Ends a batch. What was never accepted is deleted, and the rest still counts as once held."""
        undone = e.ImportUndone(source=batch.source)
        with self.cases.database.write() as connection:
            lock_register(connection)
            if only_waiting:
                self._hold(connection, batch)
            if self.cases.ledger.whole(connection, f"import/{batch.source}")[-1].event != undone:
                self.cases.ledger.append(connection, f"import/{batch.source}", [undone], actor)
        for rows in _in_parts(batch.event.rows):
            with self.cases.database.write() as connection:
                unused: list[str] = []
                for row in rows:
                    entries = self.contacts.hold(connection, row.supplier_id)
                    standing = [each.imported for each in history_of(entries).standing]
                    if batch.source in [*standing, *(line.imported for line in standing_lines(entries))]:
                        self.cases.ledger.append(connection, supplier_stream(row.supplier_id), [undone], actor)
                    elif not _accepted(entries, batch):
                        unused += row.commitments.values()
                delete_rows(connection, unused)
                leave_no_copy(connection)

    def _batch(self, connection: Connection, source: str) -> Batch:
        first, *later = self.cases.ledger.whole(connection, f"import/{source}")
        assert isinstance(first.event, e.DetailsImported)
        return Batch(source, first.event, first.actor, first.at, waiting=not later)

    def _hold(self, connection: Connection, batch: Batch) -> None:
        lock_register(connection)
        head = self.cases.ledger.head(connection, f"import/{batch.source}")
        if head is None or head.seq > 1:
            raise Denied(f"The import {batch.id} was accepted or taken back meanwhile.")

    def _new(
        self, connection: Connection, supplier_id: str, row: Existing, asked: set[tuple[str, str]], taken: Taken
    ) -> dict[str, str]:
        twins, values = self.accounts.twins(connection, supplier_id), dict[str, str]()
        for what, part in _parts(row.values).items():
            waits = any((twin, what) in asked for twin in twins)
            if why := _HELD if waits else self._why_not(connection, supplier_id, what, part):
                taken.skip(row, what, why)
            else:
                values |= part
        return values

    def _why_not(self, connection: Connection, supplier_id: str, what: str, values: dict[str, str]) -> str:
        if what == PHONE and PHONE in self.contacts.ever_held(connection, supplier_id):
            return _HELD
        if not self.accounts.may_import(connection, supplier_id):
            return _GUARDS if what == PHONE else _HELD
        flags = listed_flags(Details.from_fields(values), self.sanctions, connection) if what == ACCOUNT else []
        return " ".join(flag.text for flag in flags if flag.blocks)

    def _store(self, connection: Connection, supplier_id: str, row: Existing, values: dict[str, str]) -> e.ImportedRow:
        commitments = store_fields(self.vault, connection, supplier_id, values)
        return e.ImportedRow(
            supplier_id=supplier_id, name=row.name, line=row.line, sheet=row.sheet, commitments=commitments
        )

    def _accept(self, connection: Connection, batch: Batch, row: e.ImportedRow, actor: Actor, taken: Taken) -> None:
        found = self.vault.get_many(connection, row.commitments.values())
        done = _accepted(self.contacts.entries(connection, row.supplier_id), batch)
        is_sponsor = any(map(actor.is_, self.accounts.sponsors(connection, row.supplier_id)))
        for what, commitments in _parts(row.commitments).items():
            values = {name: found[each].value for name, each in commitments.items() if each in found}
            if what in done:
                why = ""
            elif values.keys() != commitments.keys():
                why = "It was erased."
            elif is_sponsor:
                why = "You requested or owned this supplier. Import it again, for someone else to accept."
            elif not (why := self._why_not(connection, row.supplier_id, what, values)):
                self._put_in_force(connection, batch, row, commitments, actor)
            if why:
                taken.skip(row, what, why)
                delete_rows(connection, list(commitments.values()))
            else:
                taken.accounts += what == ACCOUNT
                taken.phones += what == PHONE

    def _put_in_force(
        self, connection: Connection, batch: Batch, row: e.ImportedRow, commitments: dict[str, str], actor: Actor
    ) -> None:
        if PHONE in commitments:
            given = ContactGiven(
                name=row.name, channel="phone", commitment=commitments[PHONE], imported=batch.source, given_by=batch.by
            )
            self.cases.ledger.append(connection, supplier_stream(row.supplier_id), [given], actor)
        else:
            self.accounts.add_imported(connection, row.supplier_id, commitments, batch.source, actor, self.clock())


def _parts(fields: dict[str, str]) -> dict[str, dict[str, str]]:
    """Splits a row's fields into those of the account and that of the phone, which are judged apart.

    The phone comes first, since it is refused once there is an account.
    """
    parts: dict[str, dict[str, str]] = {PHONE: {}, ACCOUNT: {}}
    for name, value in fields.items():
        parts[PHONE if name == PHONE else ACCOUNT][name] = value
    return {what: part for what, part in parts.items() if part}


def _accepted(entries: Sequence[e.Entry], batch: Batch) -> set[str]:
    """Names what a supplier ever got from this batch."""
    sources = {
        ACCOUNT: [account.imported for account in history_of(entries).accounts],
        PHONE: [line.imported for line in ever_given(entries)],
    }
    return {what for what, each in sources.items() if batch.source in each}


def _in_parts(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    return (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))
