"""After the lists change: screens open requests, approved suppliers and imported ones again."""

from contextlib import suppress
from functools import cache, lru_cache

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.domain.approval.case import WAITING, Case
from supplier_agent.domain.approval.events import Event, Noticed, Reopened
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.approval.suppliers import APPROVED, IMPORTED, RegisterRow
from supplier_agent.domain.rules.built_in_checks import clearing_group
from supplier_agent.domain.rules.facts import SCREENING
from supplier_agent.domain.rules.findings import Match, Screening
from supplier_agent.people.directory import Directory
from supplier_agent.store import imported
from supplier_agent.store.cases import Cases
from supplier_agent.store.derived import register
from supplier_agent.text.errors import LedgerError


def new_matches(case: Case, screening: Screening) -> list[Match]:
    known = {match.key for match in case.context.screening.matches}
    return [match for match in screening.matches if match.key not in known]


def rescreen(cases: Cases, sanctions: Sanctions, directory: Directory) -> list[tuple[str, str]]:
    """Screens again, and returns each request with a new match and that match in words. Nobody is told twice."""
    screen, found = lru_cache(10_000)(sanctions.screen), []
    reachable = cache(directory.reachable)
    for row in register.every(cases.database, (*WAITING, "ASSESSING", APPROVED, IMPORTED)):
        screening = screen(row.name)
        if not screening.matches and row.status not in ("BLOCKED", "NEEDS_INFO"):
            continue
        people = set(reachable("admins"))
        if not row.confidential:
            people |= reachable(clearing_group(directory.groups))
        if row.status == IMPORTED:
            with suppress(LedgerError):  # `verify` reports a broken chain, and it must not stop the others' screening.
                found += [(row.request_id, notice.text) for notice in _alert_imported(cases, row, screening, people)]
            continue
        with cases.changing(row.request_id) as (connection, case):
            if case.assessed and case.supplier_name == row.name and (case.record or not case.finished):
                events = _events(case, screening, people)
                cases.save(connection, case, events, SYSTEM)
                found += [(case.id, event.text) for event in events if isinstance(event, Noticed)]
    return found


def _alert_imported(cases: Cases, row: RegisterRow, screening: Screening, people: set[str]) -> list[Noticed]:
    with cases.database.write() as connection:
        held = imported.hold(cases, connection, row.request_id)
        told = {entry.event.key for entry in held if isinstance(entry.event, Noticed)}
        notices = [_notice(row.name, match, people) for match in screening.matches if match.key not in told]
        imported.save(cases, connection, row.request_id, held, notices, SYSTEM)
    return notices


def _notice(name: str, match: Match, people: set[str]) -> Noticed:
    return Noticed(kind="sanctions", key=match.key, text=f"{name} is like {match}.", people=tuple(sorted(people)))


def _events(case: Case, screening: Screening, people: set[str]) -> list[Event]:
    told, fresh = {notice.key for notice in case.all_of(Noticed)}, new_matches(case, screening)
    events: list[Event] = [_notice(case.supplier_name, match, people) for match in fresh if match.key not in told]
    unscreened = case.answers.get(SCREENING, "pending") == "pending" and not case.context.screening.conclusive
    if not case.finished and (fresh or (unscreened and screening.conclusive)):
        events.append(Reopened(reason="The sanctions lists were updated."))
    return events
