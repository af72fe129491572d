"""Groups live in Slack and in the settings. The ledger keeps each change that the bot sees."""

from datetime import UTC, datetime, timedelta

from supplier_agent.domain.approval.events import GroupObserved
from supplier_agent.domain.approval.people import SYSTEM, Actor, Door
from supplier_agent.people.directory import Directory
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import lock
from supplier_agent.text.errors import Unavailable

PATIENCE = timedelta(seconds=5)  # A workspace that hangs is not waited for once more for each group.


def observe_groups(cases: Cases, directory: Directory, door: Door = "system") -> None:
    began, seen = datetime.now(UTC), {}
    for group in directory.groups:
        try:
            seen[group] = tuple(sorted(directory.members(group)))
        except Unavailable:
            if datetime.now(UTC) - began > PATIENCE:
                break
    with cases.database.write() as connection:
        lock(connection, "system")
        last: dict[str, tuple[str, ...]] = {}
        for entry in cases.ledger.newest_first(connection, GroupObserved):
            if isinstance(entry.event, GroupObserved) and entry.event.group not in last:
                last[entry.event.group] = entry.event.members
                if entry.at > began:  # Another process has looked since, and may know better.
                    seen[entry.event.group] = entry.event.members
        now = {group: () for group in last if group not in directory.groups} | seen
        changes = [GroupObserved(group=g, members=now[g]) for g in sorted(now) if now[g] != last.get(g, ())]
        if changes:
            cases.ledger.append(connection, "system", changes, Actor(SYSTEM.id, door))
