"""Clears a declared owner who only shares a name with a listed party. Those who clear a supplier's name do this too."""

from dataclasses import dataclass

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.actions import MAX_COMMENT_CHARS
from supplier_agent.domain.approval.authority import is_barred
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.imported import supplier_stream
from supplier_agent.domain.approval.payable.rules import without_values
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.domain.details.ownership import OWNERS, without_names
from supplier_agent.domain.rules.built_in_checks import clearing_group
from supplier_agent.payables.flags.identity import Identity
from supplier_agent.payables.rescreen import DetailsRescreen
from supplier_agent.people.directory import Directory
from supplier_agent.register.suppliers import lock_register
from supplier_agent.service.payables.details import NOT_SET_UP
from supplier_agent.service.queries import Queries
from supplier_agent.store.cases import Cases
from supplier_agent.text.errors import Denied, InputError
from supplier_agent.text.values import clean_text, shorten


@dataclass(frozen=True)
class Namesakes:
    _cases: Cases
    _queries: Queries
    _directory: Directory
    _identity: Identity
    _rescreen: DetailsRescreen

    def member(self, caller: Caller) -> Actor:
        if not self._directory.has_payables:
            raise Denied(NOT_SET_UP)
        return self._directory.member(caller, clearing_group(self._directory.groups))

    def clear(self, request_id: str, position: str, reason: str, caller: Caller) -> tuple[str, ...]:
        """Clears one owner of an open or recorded request, and returns the list entries that they are not."""
        actor, case = self.member(caller), self._queries.find(request_id)
        given = case.submission
        details = self._identity.values(given.commitments) if given and not case.halted else None
        if given is None or details is None:
            raise Denied(f"{shorten(request_id, 60)} is no request for an account, or its details were erased.")
        if self._is_tied(actor, case, given):
            raise Denied("You entered these details, or requested or owned the supplier. Someone else must clear it.")
        history = self._identity.history(given.supplier_id)
        listed = {owner.position: owner for owner in self._identity.screen(details, given.commitments, history).listed}
        if (owner := listed.get(position.strip().rstrip("."))) is None:
            others = f"Give one of these positions: {', '.join(listed)}." if listed else "Check the id."
            raise Denied(f"That owner in {case.id} has no match to clear. {others}")
        reason = without_names(without_values(clean_text(reason, MAX_COMMENT_CHARS)), details.owners)
        if not reason:
            raise InputError("Say how you know that this is someone else. The ledger keeps it.")
        cleared = e.NamesakeCleared(owners=given.commitments[OWNERS], keys=owner.keys, reason=reason)
        with self._cases.changing(case.id) as (connection, now):
            if now.submission != given:
                raise Denied(f"{case.id} was edited meanwhile. Look at its owners again.")
            lock_register(connection)
            self._cases.ledger.append(connection, supplier_stream(given.supplier_id), [cleared], actor)
            if not now.finished:
                reopened = e.Reopened(reason=f"Owner {owner.position} was cleared as a namesake: {reason}")
                self._cases.save(connection, now, [reopened], actor)
        self._rescreen.supplier(given.supplier_id, self._identity.history(given.supplier_id))
        return owner.entries

    def _is_tied(self, actor: Actor, case: Case, given: e.DetailsGiven) -> bool:
        with self._cases.database.read() as connection:
            sponsors = self._identity.accounts.sponsors(connection, given.supplier_id)
        return is_barred(case, actor) or any(map(actor.is_, sponsors))
