"""Alarms: their events, and how each follows a difference between the books and the approvals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from supplier_agent.domain.approval.events import Entry, Event
from supplier_agent.text.values import Frozen

STREAM = "alarms"
Kind = Literal["wrong_account", "unapproved_supplier", "over_approved", "outside_approval", "while_suspended"]
TITLES: dict[Kind, str] = {
    "wrong_account": "Account not approved",
    "unapproved_supplier": "Supplier not approved",
    "over_approved": "Billed beyond the approved amount",
    "outside_approval": "Billed outside the approval's dates",
    "while_suspended": "Billed during a suspension",
}


class Difference(Frozen):
    key: str  # The same each time that it is found. It holds an account only as a keyed mark.
    kind: Kind
    supplier_name: str
    text: str
    supplier_id: str = ""
    confidential: bool = False
    link: str = ""  # To the supplier's page in the books.


class BooksWatched(Event):
    """What the books held when they were first read. None of it is approved by this."""

    books: str  # A keyed mark of the system and the company.
    day: date
    vendors: tuple[str, ...]
    accounts: tuple[str, ...]  # Keyed marks.


class AlarmRaised(Event):
    alarm: str
    difference: Difference


class AlarmChanged(Event):
    """Its difference has changed, or has come back."""

    alarm: str
    difference: Difference


class AlarmGone(Event):
    """Its difference is no longer in the books. That does not close it."""

    alarm: str


class AlarmClosed(Event):
    alarm: str
    reason: str


@dataclass
class Alarm:
    id: str
    difference: Difference
    raised_at: datetime
    gone_at: datetime | None = None
    closed_at: datetime | None = None
    closed_by: str = ""
    reason: str = ""


@dataclass
class Board:
    """All alarms, oldest first, and what was there when each company was connected."""

    alarms: dict[str, Alarm] = field(default_factory=dict)
    watched: dict[str, BooksWatched] = field(default_factory=dict)

    @property
    def open(self) -> list[Alarm]:
        """Lists those that wait to be closed. Accounts lose money soonest and come first, and what is gone last."""
        waiting = (alarm for alarm in self.alarms.values() if not alarm.closed_at)
        return sorted(waiting, key=lambda alarm: (bool(alarm.gone_at), list(TITLES).index(alarm.difference.kind)))

    @property
    def closed(self) -> list[Alarm]:
        return [alarm for alarm in self.alarms.values() if alarm.closed_at]

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case BooksWatched():
                self.watched[event.books] = event
            case AlarmRaised():
                self.alarms[event.alarm] = Alarm(event.alarm, event.difference, entry.at)
            case AlarmChanged():
                alarm = self.alarms[event.alarm]
                alarm.difference, alarm.gone_at = event.difference, None
            case AlarmGone():
                self.alarms[event.alarm].gone_at = entry.at
            case AlarmClosed():
                alarm = self.alarms[event.alarm]
                alarm.closed_at, alarm.closed_by, alarm.reason = entry.at, entry.actor, event.reason


def board_of(entries: Iterable[Entry]) -> Board:
    board = Board()
    for entry in entries:
        board.apply(entry)
    return board


def follow(board: Board, differences: Sequence[Difference]) -> list[Event]:
    """Gives the events that bring the alarms in step with all the differences that there are now.

    A closed alarm never opens again. If its difference comes back, that is a new alarm.
    """
    latest = {alarm.difference.key: alarm for alarm in board.alarms.values()}
    found = {difference.key: difference for difference in differences}
    events: list[Event] = [
        AlarmGone(alarm=alarm.id) for key, alarm in latest.items() if key not in found and not alarm.gone_at
    ]
    count = len(board.alarms)
    for key, difference in found.items():
        alarm = latest.get(key)
        if alarm is None or (alarm.closed_at and alarm.gone_at):
            count += 1
            events.append(AlarmRaised(alarm=f"ALM-{count}", difference=difference))
        elif not alarm.closed_at and (alarm.gone_at or difference != alarm.difference):
            events.append(AlarmChanged(alarm=alarm.id, difference=difference))
    return events
