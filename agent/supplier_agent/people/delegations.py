"""Who stands in for whom. A delegation is written to the streams of both people, so either can be looked up."""

from datetime import date, datetime, time, timedelta

from supplier_agent.domain.approval.events import Delegated, Undelegated
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.people.directory import Directory
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection, lock
from supplier_agent.store.derived import request_list
from supplier_agent.store.queue.jobs import TIMERS, Job
from supplier_agent.store.queue.kinds import HAND_OVER, REPLIES_LANE, TELL_DELEGATE
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import InputError

MAX_DAYS = 366


class Delegations:
    def __init__(self, cases: Cases, directory: Directory, clock: Clock) -> None:
        self._cases, self._directory, self._clock = cases, directory, clock

    def begin(self, actor: Actor, delegate: str, first: date | None, last: date) -> Delegated:
        """Starts a delegation, which replaces the last. The days are those of the actor's time zone."""
        person = self._directory.identify(Caller(delegate, actor.door))
        zone = self._directory.zone(actor.id)
        today = self._clock().astimezone(zone).date()
        first = first or today
        for fault in self.faults(actor, delegate, first, last).values():
            raise InputError(fault)
        starts, ends = (datetime.combine(day, time(), zone) for day in (max(first, today), last + timedelta(1)))
        event = Delegated(principal=actor.id, delegate=person.id, starts=starts, ends=ends)
        with self._cases.database.write() as connection:
            self._end(connection, actor)
            for member in (actor.id, person.id):
                self._cases.ledger.append(connection, _stream(member), [event], actor)
            delay = max(0, (starts - self._clock()).total_seconds())
            self._cases.jobs.queue(connection, HAND_OVER, actor.id, {"person": actor.id}, TIMERS, delay)
            self._hand_back(connection, event, (event.ends - self._clock()).total_seconds())
            name = f"{actor.id}:{self._clock().isoformat()}"
            self._cases.jobs.queue(connection, TELL_DELEGATE, name, {"person": actor.id}, REPLIES_LANE)
        return event

    def faults(self, actor: Actor, delegate: str, first: date | None, last: date) -> dict[str, str]:
        """Says what is wrong with the `delegate` and the `last` day."""
        person = self._directory.identify(Caller(delegate, actor.door))
        today = self._clock().astimezone(self._directory.zone(actor.id)).date()
        found = {}
        if person.outsider or actor.is_(person.id):
            found["delegate"] = "Name someone else, who is a full member of this workspace."
        if last < max(first or today, today):
            found["last"] = "The last day is before the first, or has passed. Correct the dates."
        elif (last - today).days > MAX_DAYS:
            found["last"] = "A delegation must end within a year. Choose an earlier last day."
        return found

    def end(self, actor: Actor) -> Delegated | None:
        with self._cases.database.write() as connection:
            return self._end(connection, actor)

    def _end(self, connection: Connection, actor: Actor) -> Delegated | None:
        lock(connection, "people")
        if earlier := self._standing(connection, actor.id).get(actor.id.casefold()):
            for member in (actor.id, earlier.delegate):
                self._cases.ledger.append(connection, _stream(member), [Undelegated(principal=actor.id)], actor)
            self._hand_back(connection, earlier, 0)
        return earlier

    def _hand_back(self, connection: Connection, delegation: Delegated, seconds: float) -> None:
        """Has the delegate's requests looked at again when the delegation ends, so that they are released."""
        name = f"{delegation.principal}:{delegation.delegate}:{'end' if seconds else 'back'}"
        self._cases.jobs.queue(connection, HAND_OVER, name, {"person": delegation.delegate}, TIMERS, seconds)

    def hand_over(self, job: Job) -> None:
        """Wakes a person's requests, so that a new delegate is called or barred, and a former one released."""
        person = self._directory.checked_actor(Caller(job.payload["person"], "system"), self._directory.groups)
        database = self._cases.database
        waiting = [*request_list.waiting_for(database, [person]), *request_list.open_to(database, person)]
        waiting += request_list.with_tasks_for(database, [person])
        for request_id in dict.fromkeys(waiting):
            self._cases.wake_now(request_id)

    def given_by(self, person: str) -> Delegated | None:
        """Finds the person's own delegation, whether or not it has begun."""
        with self._cases.database.read() as connection:
            return self._standing(connection, person).get(person.casefold())

    def delegate_of(self, person: str) -> str | None:
        return next((d.delegate for d in self._in_force(person) if d.principal.casefold() == person.casefold()), None)

    def principals_of(self, person: str) -> list[str]:
        return [d.principal for d in self._in_force(person) if d.delegate.casefold() == person.casefold()]

    def circle(self, person: str) -> list[str]:
        """Lists the person, their delegate, and those for whom they stand in."""
        return list(filter(None, (person, self.delegate_of(person), *self.principals_of(person))))

    def _in_force(self, person: str) -> list[Delegated]:
        with self._cases.database.read() as connection:
            return [d for d in self._standing(connection, person).values() if d.starts <= self._clock()]

    def _standing(self, connection: Connection, person: str) -> dict[str, Delegated]:
        """Returns the delegations by or to this person that have not ended, by principal."""
        found: dict[str, Delegated] = {}
        for entry in self._cases.ledger.whole(connection, _stream(person)):
            event = entry.event
            if isinstance(event, Delegated | Undelegated):
                found.pop(event.principal.casefold(), None)
                if isinstance(event, Delegated) and event.ends > self._clock():
                    found[event.principal.casefold()] = event
        return found


def _stream(person: str) -> str:
    return f"person/{person.casefold()}"
