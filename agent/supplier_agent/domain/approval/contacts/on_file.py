"""Which of a supplier's phones and mail addresses serve at a given time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.contacts.events import Channel, ContactGiven, ContactStopped, FormOffered, FormUsed
from supplier_agent.domain.approval.events import DetailsErased, Entry, ImportUndone

FORM_DAYS = 14  # How long a link to the supplier's form works.


@dataclass(frozen=True)
class Line:
    """One phone or mail address, as the ledger knows it."""

    name: str  # The supplier's.
    channel: Channel
    commitment: str
    seq: int
    by: str
    given_at: datetime
    serves_from: datetime
    first: bool
    imported: str


@dataclass(frozen=True)
class OnFile:
    phone: Line | None
    email: Line | None
    coming: tuple[Line, ...]  # These do not serve yet.

    def serving(self, channel: Channel) -> Line | None:
        return self.phone if channel == "phone" else self.email


def ever_given(entries: Sequence[Entry]) -> list[Line]:
    """Lists every line, also those that were stopped, undone or erased."""
    return [
        Line(
            name=entry.event.name,
            channel=entry.event.channel,
            commitment=entry.event.commitment,
            seq=entry.seq,
            by=entry.event.given_by or entry.actor,
            given_at=entry.at,
            serves_from=entry.event.serves_from or entry.at,
            first=entry.event.serves_from is None,
            imported=entry.event.imported,
        )
        for entry in entries
        if isinstance(entry.event, ContactGiven)
    ]


def standing_lines(entries: Sequence[Entry]) -> list[Line]:
    """Lists the lines that were neither stopped nor undone."""
    stopped = {place for entry in entries if isinstance(entry.event, ContactStopped) for place in entry.event.places}
    undone = {entry.event.source: entry.seq for entry in entries if isinstance(entry.event, ImportUndone)}
    return [line for line in ever_given(entries) if line.seq not in stopped and line.seq > undone.get(line.imported, 0)]


def on_file(entries: Sequence[Entry], at: datetime) -> OnFile:
    """Works out what serves a request that was made at this time. A line that was stopped since never served."""
    lines = standing_lines(entries)
    serving = {line.channel: line for line in lines if line.serves_from <= at}
    coming = tuple(line for line in lines if line.serves_from > at)
    return OnFile(serving.get("phone"), serving.get("email"), coming)


def open_offer(entries: Sequence[Entry]) -> tuple[int, FormOffered] | None:
    """Finds the offer of the form that still holds, with its place. A link dies with the address that it went to."""
    for entry in reversed(entries):
        if isinstance(entry.event, FormUsed | DetailsErased):
            return None
        if isinstance(entry.event, FormOffered):
            places = {0, *(line.seq for line in standing_lines(entries))}
            return (entry.seq, entry.event) if entry.event.mail in places else None
    return None


def account_key(case: Case) -> str:
    """Names the mail that tells the old contact of this change of account."""
    return f"account:{case.revision}"
