"""An admin's corrections: what must be looked up before one is judged, and handing over all that a leaver has."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from supplier_agent.domain.approval import actions
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.desk.rules import picks_self
from supplier_agent.domain.approval.events import OwnerChanged, RefusalReason
from supplier_agent.domain.approval.imported import is_imported, terms_in
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.domain.form.fields import Field
from supplier_agent.people.directory import UNCHECKED, Directory
from supplier_agent.register.imports.spend import is_spent_against
from supplier_agent.service.form import Form
from supplier_agent.service.queries import Queries
from supplier_agent.store import imported
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived import register, request_list
from supplier_agent.text.errors import Denied, InputError, Unavailable
from supplier_agent.text.values import clean_text, shorten


class _Outcome(Protocol):
    @property
    def refusal(self) -> RefusalReason | None: ...


@dataclass(frozen=True)
class Handed:
    """One thing that a leaver had."""

    id: str
    supplier_name: str
    what: Literal["request", "approval", "supplier", "step"]
    refusal: RefusalReason | None = None  # Why it stays with them.


@dataclass(frozen=True)
class Desk:
    _queries: Queries
    _form: Form
    _cases: Cases
    _directory: Directory
    _execute: Callable[[str, actions.Command, Caller], _Outcome]

    @property
    def department(self) -> Field | None:
        return next((field for field in self._form.fields if field.name == "department"), None)

    def informed(self, command: actions.Mend, case: Case, caller: Caller) -> actions.Mend:
        """Adds what the rules must know from outside the request. Only an admin's words are read."""
        if "admins" not in self._directory.actor(caller, ["admins"]).groups:
            return command
        match command:
            case actions.Recode():
                return replace(command, department=self._department(command.department))
            case actions.Pick():
                return replace(command, person=self._member(command.to, case.approver_groups))
            case actions.Cancel() if case.record:
                return replace(command, in_use=is_spent_against(self._cases, case.id))
        return command

    def _department(self, typed: str) -> str:
        if (field := self.department) is None:
            return ""
        if not (typed.strip() and (name := str(field.parse(typed)))):
            raise InputError("Name the department that it belongs to.")
        return name

    def _member(self, typed: str, groups: set[str]) -> Actor:
        person = self._queries.actor(Caller(typed, "system"), groups)
        if person.unchecked:
            raise Unavailable(UNCHECKED)
        if person.outsider or not self._directory.is_active(person.id):
            raise InputError(f"{shorten(typed, 80)} is not an active member here. Check the user id or mail address.")
        return person

    def hand_over(self, leaver: str, to: str, reason: str, caller: Caller) -> list[Handed]:
        """Gives another person all that the leaver owns, and the steps that wait for them by name.

        Each is a correction of its own, so one that is refused leaves the others done, and a second run is harmless.
        """
        self._directory.member(caller, "admins")
        admin, heir = self._queries.actor(caller, ["admins"]), self._member(to, set())
        found = self._directory.identify(Caller(leaver, "system"))
        gone = Actor(found.id, "system", found.email)
        if not (reason := clean_text(reason, actions.MAX_COMMENT_CHARS)):
            raise InputError("A hand-over needs a reason, which the ledger keeps. Give one, and try again.")
        if picks_self(admin, heir):
            raise Denied("You cannot hand over to yourself, or to someone who stands in for you. Ask another admin.")
        if gone.is_(heir.id):
            raise InputError("Both names are the same person. Name the one who takes over.")

        done = []
        still_open = [self._cases.get(each) for each in sorted(request_list.open_ids(self._cases.database))]
        for case in still_open:
            for what, command in _to_hand_over(case, gone, heir, reason):
                done.append(Handed(case.id, case.supplier_name, what, self._execute(case.id, command, caller).refusal))
        for row in register.owned_by(self._cases.database, [gone.id, gone.email or gone.id]):
            if not is_imported(row.request_id):
                outcome = self._execute(row.request_id, actions.ChangeOwner(reason, to=heir.id), caller)
                done.append(Handed(row.request_id, row.name, "approval", outcome.refusal))
            elif self._give_imported(row.request_id, gone, heir, reason, admin):
                done.append(Handed(row.request_id, row.name, "supplier"))
        return done

    def _give_imported(self, line_id: str, gone: Actor, heir: Actor, reason: str, admin: Actor) -> bool:
        with self._cases.database.write() as connection:
            held = imported.hold(self._cases, connection, line_id)
            if (terms := terms_in(held)) is None or not gone.is_(terms.owner):
                return False
            event = OwnerChanged(owner=heir.id, was=terms.owner or "", reason=reason)
            imported.save(self._cases, connection, line_id, held, [event], admin)
        return True


def _to_hand_over(
    case: Case, gone: Actor, heir: Actor, reason: str
) -> Iterator[tuple[Literal["request", "step"], actions.Command]]:
    if gone.is_(case.owner):
        yield "request", actions.ChangeOwner(reason, to=heir.id)
        return
    for step in case.unfilled_steps:
        if any(map(gone.is_, case.named_for(step))):
            yield "step", actions.Reassign(reason, to=heir.id, step=step.key)
