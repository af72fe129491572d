"""Changes to what routes requests: one admin proposes, another person approves, and the ledger keeps both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Protocol, runtime_checkable

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.actions import MAX_COMMENT_CHARS
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.people.delegations import Delegations
from supplier_agent.people.directory import Directory
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.ledger.blobs import content_hash, get_blob, put_blob
from supplier_agent.store.queue.kinds import REPLIES_LANE, TELL_CHANGE
from supplier_agent.text.errors import Denied, InputError, NotFound
from supplier_agent.text.values import clean_text, shorten

RULES = "rules"  # The kind that always needs approval, and that leaves waiting requests to `reassess`.
READERS = ("admins", "directors", "auditors")
OUTDATED = "What is in force has changed since this was drafted. Make the change again from what is in force now."
_EVENTS = (e.ChangeProposed, e.ChangeApproved, e.ChangeDeclined, e.ChangeWithdrawn)
ChangeStatus = Literal["waiting", "published", "declined", "withdrawn", "outdated"]


@dataclass(frozen=True)
class Change:
    id: str
    kind: str
    base: str  # Names what was in force when it was proposed.
    content: str  # The hash of a stored file. For rules it is the draft's id.
    summary: str
    reason: str
    proposed_by: str
    proposed_at: datetime
    status: ChangeStatus = "waiting"
    decided_by: str = ""  # Empty if it needed no approval.
    decided_at: datetime | None = None
    comment: str = ""
    requests: tuple[str, ...] = ()  # The waiting requests whose route it changed.


class ChangeKind(Protocol):
    def base(self, connection: Connection) -> str:
        """Names what is in force."""

    def rerouted(self, content: bytes) -> list[str]:
        """Lists the waiting requests whose route this would change. It raises if the content cannot be used."""

    def within_reach(self, content: bytes, people: Sequence[Actor]) -> list[str]:
        """Lists open requests that it could give to one of these people later, when they are assessed again."""

    def apply(self, connection: Connection, content: bytes, actor: Actor) -> None:
        """Puts the content in force."""


@runtime_checkable
class NamesApprovers(Protocol):
    """A kind of change that gives people roles, and that can move a step without voiding approvals."""

    def moves(self, content: bytes) -> dict[str, list[e.Event]]:
        """Gives the events that each rerouted request needs."""

    def favours(self, content: bytes, actor: Actor) -> bool:
        """Says whether it gives this person a role."""


@dataclass(frozen=True)
class Changes:
    cases: Cases
    directory: Directory
    delegations: Delegations
    kinds: Mapping[str, ChangeKind]

    def all(self, caller: Caller) -> list[Change]:
        """Lists every change, newest first."""
        reader(self.directory, caller)
        with self.cases.database.read() as connection:
            return list(reversed(self._read(connection).values()))

    def get(self, caller: Caller, change_id: str) -> Change:
        reader(self.directory, caller)
        return self.find(change_id)

    def find(self, change_id: str) -> Change:
        """Reads a change for the bot itself, with no check of rights."""
        with self.cases.database.read() as connection:
            return self._one(connection, change_id)

    def content(self, caller: Caller, change: Change) -> bytes:
        reader(self.directory, caller)
        with self.cases.database.read() as connection:
            return get_blob(connection, change.content)

    def rerouted(self, caller: Caller, change: Change) -> list[str]:
        """Lists the requests that a waiting change would reroute now, or that a published one did."""
        if change.status != "waiting":
            return list(change.requests)
        return self.kinds[change.kind].rerouted(self.content(caller, change))

    def propose(self, caller: Caller, kind: str, content: bytes, summary: str, reason: str = "") -> Change:
        """Stores a change for approval. One that is not of the rules, and reroutes nothing, is published at once."""
        admin, reason = self.directory.member(caller, "admins"), clean_text(reason, MAX_COMMENT_CHARS)
        with self.cases.database.read() as connection:
            base = self.kinds[kind].base(connection)
        at_once = not (self.kinds[kind].rerouted(content) or self.favours(kind, content, admin.id)) and kind != RULES
        if not (at_once or reason):
            raise InputError("This change needs a second person's approval. Give a reason, which they will read.")
        if not (at_once or self.approvers(admin.id)):
            raise Denied("Nobody else could approve this change. Add someone to GROUP_ADMINS or GROUP_DIRECTORS.")
        with self.cases.database.write() as connection:
            lock(connection, "system")
            if self.kinds[kind].base(connection) != base:
                raise Denied(OUTDATED)
            known, blob = self._read(connection), content_hash(content)
            for same in known.values():
                if (same.kind, same.content, same.status) == (kind, blob, "waiting") and not at_once:
                    return same
            put_blob(connection, content)
            change_id = f"C-{max((int(each.removeprefix('C-')) for each in known), default=0) + 1}"
            event = e.ChangeProposed(
                change=change_id, kind=kind, base=base, blob=blob, summary=summary, reason=reason, at_once=at_once
            )
            self._append(connection, event, admin)
            if at_once:
                self.kinds[kind].apply(connection, content, admin)
        return self.find(change_id)

    def approve(self, caller: Caller, change_id: str, comment: str = "") -> Change:
        """Publishes a change. Neither of its two people may then decide a step that it gives them."""
        actor, change = self._approver(caller, change_id)
        kind, content = self.kinds[change.kind], self.content(caller, change)
        moves = self._moves(change, content)
        exposed = kind.within_reach(content, [*self._circle(change.proposed_by), *self._circle(actor.id)])
        comment = clean_text(comment, MAX_COMMENT_CHARS)
        with self.cases.database.write() as connection:
            held = [self.cases.hold(connection, request_id) for request_id in sorted({*moves, *exposed})]
            waiting = [case for case in held if not case.finished]
            self._hold(connection, change.id, "waiting")
            rerouted = tuple(case.id for case in waiting if case.id in moves)
            event = e.ChangeApproved(change=change.id, comment=comment, requests=rerouted)
            self._append(connection, event, actor)
            kind.apply(connection, content, actor)
            barred = e.Barred(people=(change.proposed_by, actor.id), change=change.id)
            for case in waiting:
                self.cases.save(connection, case, [barred, *moves.get(case.id, ())], actor)
        return self.find(change.id)

    def decline(self, caller: Caller, change_id: str, reason: str) -> Change:
        actor, change = self._approver(caller, change_id)
        if not (reason := clean_text(reason, MAX_COMMENT_CHARS)):
            raise InputError("Give a reason for declining, so that whoever proposed it knows what to mend.")
        with self.cases.database.write() as connection:
            self._hold(connection, change.id, "waiting")
            self._append(connection, e.ChangeDeclined(change=change.id, comment=reason), actor)
        return self.find(change.id)

    def withdraw(self, caller: Caller, change_id: str) -> Change:
        actor, change = reader(self.directory, caller), self.find(change_id)
        if not actor.is_(change.proposed_by):
            raise Denied(f"Only the person who proposed {change.id} may withdraw it.")
        with self.cases.database.write() as connection:
            self._hold(connection, change.id, "waiting", "outdated")
            self._append(connection, e.ChangeWithdrawn(change=change.id), actor)
        return self.find(change.id)

    def why_not(self, caller: Caller, change: Change) -> str:
        """Says why the caller may not approve or decline this change, or nothing if they may."""
        actor = self.directory.member(caller)
        if change.status != "waiting":
            return _not_waiting(change)
        if actor.is_(change.proposed_by) or actor.is_(self.delegations.delegate_of(change.proposed_by)):
            return "You cannot decide your own change, or one of someone whose delegate you are."
        if not any(map(actor.is_, self.approvers(change.proposed_by))):
            return f"{change.id} is for another admin to decide, or for a director if there is no other admin."
        return ""

    def approvers(self, proposer: str) -> set[str]:
        """Names the other admins, or else the directors, but never the proposer's delegate."""
        barred = {proposer.casefold(), (self.delegations.delegate_of(proposer) or "").casefold()}
        for group in ("admins", "directors"):
            if people := {each for each in self.directory.active_members(group) if each.casefold() not in barred}:
                return people
        return set()

    def favours(self, kind: str, content: bytes, person: str) -> bool:
        """Says whether it gives a role to this person, to their delegate, or to someone for whom they stand in."""
        of_kind = self.kinds[kind]
        return isinstance(of_kind, NamesApprovers) and any(of_kind.favours(content, p) for p in self._circle(person))

    def _circle(self, person: str) -> list[Actor]:
        return [self.directory.checked_actor(Caller(name, "system")) for name in self.delegations.circle(person)]

    def _approver(self, caller: Caller, change_id: str) -> tuple[Actor, Change]:
        actor, change = reader(self.directory, caller), self.find(change_id)
        if refusal := self.why_not(caller, change):
            raise Denied(refusal)
        return actor, change

    def _moves(self, change: Change, content: bytes) -> dict[str, list[e.Event]]:
        kind = self.kinds[change.kind]
        if isinstance(kind, NamesApprovers):
            return kind.moves(content)
        reopened = e.Reopened(reason=f"The approved change {change.id}, of {change.kind}, changed its route.")
        return {request_id: [] if change.kind == RULES else [reopened] for request_id in kind.rerouted(content)}

    def _hold(self, connection: Connection, change_id: str, *allowed: ChangeStatus) -> None:
        """Locks a change. Of two racing decisions, the second waits here and is told of the first."""
        lock(connection, "system")
        if (change := self._one(connection, change_id)).status not in allowed:
            raise Denied(_not_waiting(change))

    def _append(self, connection: Connection, event: e.ChangeEvent, actor: Actor) -> None:
        (entry,) = self.cases.ledger.append(connection, "system", [event], actor)
        name, payload = f"{event.change}:{entry.seq}", {"change": event.change}
        self.cases.jobs.queue(connection, TELL_CHANGE, name, payload, REPLIES_LANE)

    def _one(self, connection: Connection, change_id: str) -> Change:
        if change := self._read(connection).get(change_id.strip().upper()):
            return change
        raise NotFound(f"There is no change {shorten(change_id, 64)}. Check the id, which looks like C-1.")

    def _read(self, connection: Connection) -> dict[str, Change]:
        entries = [entry for kind in _EVENTS for entry in self.cases.ledger.newest_first(connection, kind)]
        changes = _fold(sorted(entries, key=lambda entry: entry.seq))
        waiting = [change for change in changes.values() if change.status == "waiting"]
        bases = {kind: self.kinds[kind].base(connection) for kind in {change.kind for change in waiting}}
        return changes | {c.id: replace(c, status="outdated") for c in waiting if c.base != bases[c.kind]}


def reader(directory: Directory, caller: Caller) -> Actor:
    """Returns the caller, if they may read drafts and changes."""
    return directory.member_of_any(caller, READERS, "Only admins, directors and auditors may see drafts and changes.")


def _not_waiting(change: Change) -> str:
    return OUTDATED if change.status == "outdated" else f"{change.id} was already {change.status}."


def _fold(entries: Sequence[e.Entry]) -> dict[str, Change]:
    changes: dict[str, Change] = {}
    for entry in entries:
        match event := entry.event:
            case e.ChangeProposed():
                what = (event.change, event.kind, event.base, event.blob, event.summary, event.reason)
                change = Change(*what, entry.actor, entry.at)
                if event.at_once:
                    change = replace(change, status="published", decided_at=entry.at)
            case e.ChangeApproved() if event.change in changes:
                change = _ended(changes[event.change], entry, "published", event.comment)
                change = replace(change, requests=event.requests)
            case e.ChangeDeclined() if event.change in changes:
                change = _ended(changes[event.change], entry, "declined", event.comment)
            case e.ChangeWithdrawn() if event.change in changes:
                change = _ended(changes[event.change], entry, "withdrawn", "")
            case _:
                continue
        changes[change.id] = change
    return changes


def _ended(change: Change, entry: e.Entry, status: ChangeStatus, comment: str) -> Change:
    return replace(change, status=status, decided_by=entry.actor, decided_at=entry.at, comment=comment)
