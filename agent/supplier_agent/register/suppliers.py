"""The supplier register: what is known of a supplier, across its requests."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date

from supplier_agent.domain.approval.actions import MAX_COMMENT_CHARS
from supplier_agent.domain.approval.events import Reinstated, Reopened, Suspended
from supplier_agent.domain.approval.imported import imported_id, supplier_stream
from supplier_agent.domain.approval.people import SYSTEM, Actor
from supplier_agent.domain.approval.suppliers import IMPORTED, RegisterRow
from supplier_agent.register.background import Background
from supplier_agent.register.imports.paid import PaidLine, Spending
from supplier_agent.register.standing import suspension
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.derived import lookup, register
from supplier_agent.store.derived.listing import Filter
from supplier_agent.text.clock import Clock
from supplier_agent.text.company_names import name_key
from supplier_agent.text.errors import Denied, InputError
from supplier_agent.text.excerpts import is_close, stems
from supplier_agent.text.values import clean_text, shorten

MAX_FOUND = 5


@dataclass(frozen=True)
class Supplier:
    id: str
    name: str
    approvals: list[RegisterRow]  # Newest first, without those that were replaced.
    suspended: str  # The reason.
    imported: RegisterRow | None
    pending: bool  # A request for it is under way.
    exception_ends: dict[str, str]  # By request, where an exception ends before the approval does.
    today: date

    @property
    def standing(self) -> str:
        if self.suspended:
            return "SUSPENDED"
        if any((row.ends_on or "9") >= self.today.isoformat() for row in self.approvals):
            return "APPROVED"
        if self.imported:
            return IMPORTED
        if self.pending:
            return "PENDING"
        return "EXPIRED" if self.approvals else "NOT_APPROVED"


class Register:
    def __init__(self, cases: Cases, clock: Clock) -> None:
        self._cases, self._clock = cases, clock
        self.background = Background(cases)

    def _suspension(self, connection: Connection, *supplier_ids: str) -> str:
        reasons = (suspension(self._cases, connection, supplier_id) for supplier_id in dict.fromkeys(supplier_ids))
        return next(filter(None, reasons), "")

    def find(self, name: str, seen: Filter = lookup.PUBLIC) -> list[Supplier]:
        if not (name := clean_text(name, 200)):
            raise InputError("Give the supplier's name, or a part of it.")
        with self._cases.database.read() as connection:
            rows = [row for row in lookup.named(connection, name_key(name), seen) if row.names_its_supplier]
            names = {row.supplier_id: row.name for row in rows}
            own_id = register.id_for(connection, name)
            if self._suspension(connection, own_id):
                names.setdefault(own_id, name)
            exact = {row.supplier_id for row in rows if row.name.casefold() == name.casefold()}
            found = []
            for supplier_id in sorted(names, key=lambda supplier_id: supplier_id not in exact)[:MAX_FOUND]:
                supplier = self._supplier(connection, supplier_id, names[supplier_id], seen)
                found.append(replace(supplier, name=supplier.approvals[-1].name) if supplier.approvals else supplier)
        return found

    def paid(self, found: Collection[Supplier]) -> dict[str, PaidLine]:
        """Words paid against approved, by supplier, for those that have spend."""
        if not found:
            return {}
        with self._cases.database.read() as connection:
            spending = Spending(self._cases, connection)
            lines = {each.id: spending.line(each.id, each.today) for each in found}
        return {supplier_id: line for supplier_id, line in lines.items() if line}

    def agreements(self, name: str, seen: Filter = lookup.PUBLIC) -> list[RegisterRow]:
        """Lists what is approved or imported for the supplier of this very name, and has not been replaced."""
        if not (key := name_key(name)):
            return []
        with self._cases.database.read() as connection:
            return lookup.agreements(connection, key, seen)

    def approved_for(self, need: str) -> list[RegisterRow]:
        """Finds the public approvals in force whose purpose is closest to a need, one for each supplier."""
        wanted, today = stems(need), self._clock().date()
        with self._cases.database.read() as connection:
            rows = [row for row in lookup.with_purpose(connection, wanted) if is_close(row.purpose, need)]
            found: dict[str, RegisterRow] = {}
            for row in sorted(rows, key=lambda row: -len(wanted & stems(row.purpose))):
                in_force = (row.on(today).ends_on or "9") >= today.isoformat()
                if len(found) < MAX_FOUND and in_force and not self._suspension(connection, row.supplier_id):
                    found.setdefault(row.supplier_id, row)
        return list(found.values())

    def browse(self, after: str, limit: int) -> tuple[list[Supplier], str | None]:
        """Gives a page in the order of the alphabet, with the `after` of the next page if there is one."""
        with self._cases.database.read() as connection:
            rows = register.listed_after(connection, clean_text(after, 1000), limit)
            more = rows and register.listed_after(connection, rows[-1][0], 1)
            names = {supplier_id: name for _, supplier_id, name in rows}
            return [self._supplier(connection, *each) for each in names.items()], rows[-1][0] if more else None

    def search(
        self, text: str, owners: Collection[str], seen: Filter, after: str, limit: int
    ) -> tuple[list[Supplier], str | None]:
        """Gives a page of the suppliers that have the text in their name, or have one of these owners."""
        key, after = name_key(clean_text(text, 200)), clean_text(after, 1000)
        with self._cases.database.read() as connection:
            rows, following = lookup.matching(connection, key, owners, seen, after, limit)
            names = {row.supplier_id: row.name for row in rows if row.names_its_supplier}
            return [self._supplier(connection, *each, seen) for each in names.items()], following

    def _supplier(self, connection: Connection, supplier_id: str, name: str, seen: Filter = lookup.PUBLIC) -> Supplier:
        today, imported = self._clock().date(), register.imported(connection, supplier_id)
        approvals = [row.on(today) for row in lookup.approvals(connection, supplier_id, seen)]
        return Supplier(
            id=supplier_id,
            name=name,
            approvals=approvals,
            suspended=self._suspension(connection, supplier_id),
            imported=imported.on(today) if imported else None,
            pending=lookup.is_pending(connection, supplier_id, seen),
            exception_ends=lookup.exception_ends(connection, approvals),
            today=today,
        )

    def set_suspended(self, name: str, suspended: bool, reason: str, admin: Actor) -> Supplier:
        """Suspends or reinstates a supplier. Its open requests are assessed again."""
        if not (reason := clean_text(reason, MAX_COMMENT_CHARS)):
            raise InputError("Give a reason. Requesters see it, and the ledger keeps it.")
        supplier, in_force = self.one(name), reason if suspended else ""
        with self._cases.database.write() as connection:
            lock_register(connection)
            if self._suspension(connection, supplier.id) != in_force:
                rows = [*supplier.approvals, *filter(None, [supplier.imported])]
                owners = tuple(sorted({row.owner for row in rows if row.owner}))
                event = (Suspended if suspended else Reinstated)(reason=reason, name=supplier.name, owners=owners)
                self._cases.ledger.append(connection, supplier_stream(supplier.id), [event], admin)
                for request_id in lookup.approved_ids(connection, supplier.id):
                    self._cases.show(connection, request_id)
                self._cases.show(connection, imported_id(supplier.id))
            waiting = register.open_requests(connection, supplier.id)
        reopened = Reopened(reason=f"The supplier was {'suspended' if suspended else 'reinstated'}.")
        for request_id in waiting:
            with self._cases.changing(request_id) as (connection, case):
                if case.assessed and not case.finished and case.context.suspended != in_force:
                    self._cases.save(connection, case, [reopened], SYSTEM)
        return replace(supplier, suspended=in_force)

    def one(self, name: str) -> Supplier:
        """Finds exactly one, for admins. A request's id reaches a namesake, and a supplier known only in confidence."""
        with self._cases.database.read() as connection:
            for row in register.of_request(connection, name.strip()):
                return self._supplier(connection, row.supplier_id, row.name)
        found = self.find(name)
        exact = [supplier for supplier in found if supplier.name.casefold() == name.strip().casefold()]
        close = [supplier for supplier in found if name_key(supplier.name) == name_key(name)]
        if len(exact or close) != 1:
            known = f" Did you mean {' or '.join(supplier.name for supplier in found)}?" if found else ""
            raise Denied(
                f"The register has no one supplier named {shorten(name, 80)}.{known} A request's id will do too."
            )
        return (exact or close)[0]


def lock_register(connection: Connection) -> None:
    """Locks the register. Take it after the request's own lock, never before."""
    lock(connection, "register")
