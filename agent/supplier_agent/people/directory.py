"""Who is in which group. Authority is never judged from a look-up that is older than the click."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Protocol
from zoneinfo import ZoneInfo, available_timezones

from supplier_agent.domain.approval.people import PAYABLES, Actor, Caller
from supplier_agent.people.look_ups import one_look_up
from supplier_agent.people.staff import Staff
from supplier_agent.text.addresses import is_within
from supplier_agent.text.errors import Denied, InputError, Unavailable

MEMBERS_ONLY = "Supplier requests are only for full members of this workspace. Ask your contact here to help."
UNCHECKED = "Slack did not answer when asked who you are and which groups you are in. Please try again in a minute."
MAIL_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")


@dataclass(frozen=True)
class Person:
    id: str
    email: str | None = None
    outsider: bool = False
    zone: str = "UTC"
    name: str = ""
    phone: str = ""  # As typed into the profile.
    guest: bool = False


@dataclass(frozen=True)
class IdForms:
    """How the workspace writes ids."""

    person: re.Pattern[str]
    group: re.Pattern[str]
    spelling: Callable[[str], str]  # From a person's id as it may be typed or pasted.


class Workspace(Protocol):
    """The company's chat workspace. Its methods raise `Unavailable` when it gives no answer."""

    def person(self, id_or_address: str) -> Person | None: ...

    def members(self, id_or_handle: str) -> set[str]: ...

    def people_in(self, person_id: str, field: str) -> list[str]:
        """Lists the people whom a field of this person's profile names."""

    def everyone(self) -> Sequence[Person]:
        """Lists all accounts. The list may be minutes old, so it is for display only."""


class Directory:
    def __init__(
        self,
        groups: Mapping[str, Sequence[str]],
        ids: IdForms,
        workspace: Workspace | None = None,
        mail_domains: Callable[[], Collection[str]] | None = None,
        staff: Callable[[], Staff] = dict,
        manager_field: str | None = None,
    ) -> None:
        self.staff, self._manager_field = staff, manager_field
        self.groups, self._workspace, self._mail_domains = groups, workspace, mail_domains
        self.ids, self.has_mail = ids, mail_domains is not None

    @property
    def has_payables(self) -> bool:
        """Says whether suppliers' accounts are kept, which they are once GROUP_PAYABLES is set."""
        return bool(self.groups.get(PAYABLES))

    def can_mail(self, address: str) -> bool:
        return self._mail_domains is not None and is_within(address, self._mail_domains())

    def can_reach(self, person_id: str) -> bool:
        """Says whether there is a way to send this member a message."""
        return bool(self._workspace and self.ids.person.fullmatch(person_id)) or self.can_mail(person_id)

    def is_user_group(self, entry: str) -> bool:
        """Says whether the entry names a group. A bare word is a handle in a workspace, and a person without one."""
        if self.ids.person.fullmatch(entry) or MAIL_ADDRESS.fullmatch(entry):
            return False
        return bool(self.ids.group.fullmatch(entry) or entry.startswith("@") or self._workspace)

    def identify(self, caller: Caller) -> Person:
        """Finds the one id of a person, whichever door and spelling they came by."""
        name = self._spelling(caller.id)
        by_address = MAIL_ADDRESS.fullmatch(name)
        if self._workspace:
            if not (by_address or self.ids.person.fullmatch(name) or caller.proof == "account"):
                # A nickname would be a second identity, under which its owner could approve their own request.
                raise InputError(f"Slack does not know people by a name like {name}. Give a user id or mail address.")
            try:
                if person := self._workspace.person(name):
                    return person
            except Unavailable:
                if by_address or caller.proof != "typed":
                    raise
        lost_account = bool(self._workspace) and caller.proof == "token" and not by_address
        return Person(name, outsider=caller.proof == "account" or lost_account)

    @one_look_up(joining=True)
    def actor(self, caller: Caller, groups: Iterable[str] = ()) -> Actor:
        """Returns the caller, with those of `groups` that they are in now."""
        try:
            person = self.identify(caller)
        except Unavailable:
            return Actor(caller.id, caller.door, unchecked=True)
        if person.outsider:
            return Actor(person.id, caller.door, outsider=True)
        actor = Actor(person.id, caller.door, person.email)
        found = {group: self._holds(group, actor) for group in groups}
        held = frozenset(group for group, holds in found.items() if holds)
        return Actor(person.id, caller.door, person.email, held, unchecked=None in found.values())

    def checked_actor(self, caller: Caller, groups: Iterable[str] = ()) -> Actor:
        actor = self.actor(caller, groups)
        if actor.unchecked:
            raise Unavailable(UNCHECKED)
        return actor

    def member(self, caller: Caller, group: str | None = None) -> Actor:
        """Returns the caller, if they are a full member of the workspace and of any `group` that is named."""
        if not group:
            return self._full_member(caller, ())
        refusal = f"Only {group} may do this. They are listed in the setting GROUP_{group.upper()}."
        return self.member_of_any(caller, [group], refusal)

    def member_of_any(self, caller: Caller, groups: Iterable[str], refusal: str) -> Actor:
        """Returns the caller, if they are a full member of the workspace and of at least one of the groups."""
        actor = self._full_member(caller, groups)
        if not actor.groups:
            raise Denied(refusal)
        return actor

    def _full_member(self, caller: Caller, groups: Iterable[str]) -> Actor:
        actor = self.checked_actor(caller, groups)
        if actor.outsider:
            raise Denied(MEMBERS_ONLY)
        return actor

    def is_active(self, person_id: str) -> bool:
        if self._workspace is None:
            return True
        person = self._workspace.person(person_id)
        return not person.outsider if person else self.can_mail(person_id)

    def name(self, person_id: str) -> str:
        """Returns a name for display. Without an answer from Slack, the id will do."""
        with suppress(Unavailable):
            if (
                self._workspace
                and self.ids.person.fullmatch(person_id)
                and (person := self._workspace.person(person_id))
            ):
                return person.name or person_id
        return person_id

    def names(self) -> Callable[[str], str]:
        """Returns a function from an id to a name: the imported one, else Slack's, else the id. It asks Slack once."""
        staff = self.staff()
        known = {mail: person.name for mail, person in staff.items() if person.name}
        with suppress(Unavailable):
            for account in self._workspace.everyone() if self._workspace else ():
                mail = (account.email or "").casefold()
                if name := known.get(mail) or account.name:
                    known |= dict.fromkeys(filter(None, (account.id.casefold(), mail)), name)
        return lambda person_id: known.get(person_id.casefold(), person_id)

    def colleagues(self) -> list[Person]:
        """Lists the workspace's accounts, former ones too, less its guests. Raises if Slack does not answer."""
        return [person for person in self._workspace.everyone() if not person.guest] if self._workspace else []

    def profile_managers(self, person_id: str) -> list[str]:
        """Lists the managers in the person's profile, if the company has chosen to trust it."""
        if self._workspace and self._manager_field and self.ids.person.fullmatch(person_id):
            return self._workspace.people_in(person_id, self._manager_field)
        return []

    def department(self, person_id: str) -> str:
        """Gives the person's department as it was imported, or nothing."""
        if not (staff := self.staff()):
            return ""
        person = self.identify(Caller(person_id, "system"))
        employee = staff.get((person.email or person.id).casefold())
        return employee.department if employee else ""

    def zone(self, person_id: str) -> tzinfo:
        person = self._workspace and self._workspace.person(person_id)
        return ZoneInfo(person.zone) if person and person.zone in available_timezones() else UTC

    def active_members(self, group: str) -> set[str]:
        """Leaves out deactivated people. Slack keeps them out of a user group, but not out of our settings."""
        listed = {self._id_of(entry) for entry in self.groups.get(group, ()) if not self.is_user_group(entry)}
        return {person for person in self.members(group) if person not in listed or self.is_active(person)}

    def reachable(self, group: str) -> set[str]:
        """Returns the members for a notice. If Slack does not answer, those who are listed by id will do."""
        try:
            return self.members(group)
        except Unavailable:
            return set(filter(self.ids.person.fullmatch, self.groups.get(group, ())))

    @one_look_up(joining=True)
    def members(self, group: str) -> set[str]:
        """Returns everyone in the group now, by the id that `identify` gives them. Raises if a look-up fails."""
        people: set[str] = set()
        for entry in self.groups.get(group, ()):
            if not self.is_user_group(entry):
                people.add(self._id_of(entry))
            elif self._workspace:
                people |= self._workspace.members(entry)
            else:
                raise Unavailable(f"The user group {entry} cannot be checked without Slack. Set SLACK_BOT_TOKEN.")
        return people

    def _id_of(self, entry: str) -> str:
        return self.identify(Caller(entry, "terminal")).id if "@" in entry else entry

    def _holds(self, group: str, actor: Actor) -> bool | None:
        """Says whether the actor is in the group, or None if a user group could not be checked."""
        entries = self.groups.get(group, ())
        if any(actor.is_(entry) for entry in entries if not self.is_user_group(entry)):
            return True
        answer: bool | None = False
        for entry in filter(self.is_user_group, entries):
            try:
                if self._workspace is None:
                    answer = None
                elif actor.id in self._workspace.members(entry):
                    return True
            except Unavailable:
                answer = None
        return answer

    def _spelling(self, typed: str) -> str:
        name = self.ids.spelling(typed.strip())
        if not name or len(name) > 254 or not name.isprintable():
            raise InputError("Name the person by Slack user id or mail address, such as U012AB3CD.")
        for entries in self.groups.values():
            for entry in entries:
                if entry.casefold() == name.casefold():
                    return entry
        return name
