"""What a person may see of the register, and do to a supplier."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from supplier_agent.domain.approval.authority import may_read
from supplier_agent.domain.approval.fold import fold
from supplier_agent.domain.approval.imported import is_imported
from supplier_agent.domain.approval.people import PAYABLES, READERS, Actor, Caller
from supplier_agent.domain.approval.renewals import Agreement
from supplier_agent.domain.approval.suppliers import RegisterRow
from supplier_agent.register.imports.paid import PaidLine
from supplier_agent.register.renewals import Due, Renewals, Upcoming
from supplier_agent.register.suppliers import Register, Supplier
from supplier_agent.service.queries import Queries
from supplier_agent.store.derived import lookup
from supplier_agent.store.derived.listing import Filter, readable_by
from supplier_agent.store.derived.lookup import PUBLIC
from supplier_agent.text.errors import Denied


@dataclass(frozen=True)
class Suppliers:
    """A caller of None is the operator."""

    queries: Queries
    register: Register
    renewals: Renewals

    def find(self, name: str, caller: Caller | None) -> list[Supplier]:
        return self.register.find(name, self._seen_by(caller) if caller else PUBLIC)

    def paid(self, found: Collection[Supplier], caller: Caller | None) -> dict[str, str]:
        """Words paid against approved, for each supplier whose amounts the caller may all read."""
        lines = self.register.paid(found)
        if not (caller and lines):
            return {key: line.text for key, line in lines.items() if line.is_public()}
        actor = self.queries.reader(caller)
        return {key: line.text for key, line in lines.items() if self._sees_amounts(line, caller, actor)}

    def _sees_amounts(self, line: PaidLine, caller: Caller, actor: Actor) -> bool:
        if actor.groups & set(READERS) or (PAYABLES in actor.groups and line.is_public()):
            return True
        asked = {row.request_id for row in line.rows if not (is_imported(row.request_id) and actor.is_(row.owner))}
        return not actor.unchecked and asked <= self.queries.readable(asked, caller)

    def agreements(self, name: str, caller: Caller) -> list[RegisterRow]:
        return self.register.agreements(name, self._seen_by(caller))

    def search(
        self, text: str, owners: Collection[str], after: str, limit: int, caller: Caller
    ) -> tuple[list[Supplier], str | None]:
        return self.register.search(text, owners, self._seen_by(caller), after, limit)

    def _seen_by(self, caller: Caller) -> Filter:
        self.queries.member(caller)
        return lookup.seen_with(readable_by(self.queries.reader(caller), ()))

    def browse(self, after: str, limit: int, caller: Caller) -> tuple[list[Supplier], str | None]:
        self.queries.member(caller)
        return self.register.browse(after, limit)

    def suspend(self, name: str, reason: str, caller: Caller, *, suspended: bool = True) -> Supplier:
        return self.register.set_suspended(name, suspended, reason, self.queries.member(caller, "admins"))

    def name_faults(self, name: str, caller: Caller) -> dict[str, str]:
        """Tells an admin what is wrong with the `name` of a supplier to suspend or reinstate."""
        self.queries.member(caller, "admins")
        try:
            self.register.one(name)
        except Denied as error:
            return {"name": str(error)}
        return {}

    def falling_due(self, days: int, caller: Caller | None) -> list[Upcoming]:
        """Lists what falls due within these days, as far as the caller may read it."""
        return self.renewals.upcoming(days, partial(_reads, self.queries.reader(caller)) if caller else None)

    def due(self, days: int, caller: Caller, *, overdue: bool, skip: int, limit: int) -> list[Due]:
        """Lists a page of what is coming, or of what is overdue, as far as the caller may read it."""
        return self.renewals.page(days, self.queries.reader(caller), overdue, skip, limit)

    def renewable(self, line_id: str, caller: Caller) -> Agreement:
        """Returns an agreement that the caller may renew, and which nothing renews yet."""
        return self.renewals.own(line_id, self.member_or_admin(caller))

    def member_or_admin(self, caller: Caller) -> Actor:
        """Returns a full member, with the group of admins if they are known to be in it."""
        actor = self.queries.actor(caller, ["admins"])
        return self.queries.member(caller) if actor.unchecked or actor.outsider else actor

    def imported(self, line_id: str, caller: Caller) -> Agreement:
        agreement = self.renewals.get(line_id)
        if agreement is None or not _reads(self.queries.reader(caller), agreement):
            raise Denied("There is no such imported supplier that you may renew. Its owner and the admins may.")
        return agreement


def _reads(actor: Actor, agreement: Agreement) -> bool:
    if actor.groups & set(READERS) or any(map(actor.is_, agreement.parties)):
        return True
    return not is_imported(agreement.id) and may_read(fold(agreement.id, agreement.entries), actor)
