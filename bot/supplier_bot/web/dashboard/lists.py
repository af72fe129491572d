"""The queue and the notices."""

from contextlib import suppress

from fastapi import APIRouter, Response

from supplier_agent.service.changes import Change
from supplier_agent.text.errors import Denied, Unavailable
from supplier_bot.web.dashboard.visits import Visit, Visitor

PAGE = 25
MAX_NOTICES = 100
MAX_TASKS = 200
routes = APIRouter()


@routes.get("/")
def queue(
    visit: Visitor, q: str = "", status: str = "", mine: bool = False, before: str = "", all_tasks: bool = False
) -> Response:
    filters = {name: value for name, value in {"q": q.strip(), "status": status, "mine": mine}.items() if value}
    found = visit.service.queries.search(
        visit.caller, text=q, people=visit.people_named(q), status=status, mine=mine, before=before, limit=PAGE
    )
    waiting, tasks, changes = None, [], []
    most_tasks = MAX_TASKS if all_tasks else PAGE
    if not (filters or before):
        held = [
            row["request_id"]
            for state in ("NEEDS_INFO", "BLOCKED")
            for row in visit.service.queries.search(visit.caller, status=state, mine=True, limit=PAGE).rows
        ]
        cases = [*visit.service.queries.queue(visit.caller, PAGE + 1), *map(visit.service.queries.case, held)]
        waiting = sorted((case for case in cases if not case.halted), key=lambda case: case.needed_by)
        tasks = visit.service.queries.tasks(visit.caller, most_tasks + 1)
        changes = _changes_to_decide(visit)
    return visit.page(
        "queue",
        waiting=waiting,
        tasks=tasks,
        changes=changes,
        found=found,
        filters=filters,
        before=before,
        most=PAGE,
        most_tasks=most_tasks,
    )


def _changes_to_decide(visit: Visit) -> list[Change]:
    changes = visit.site.parts.changes
    with suppress(Denied, Unavailable):  # Most people may read no changes, and still get their queue.
        waiting = [change for change in changes.all(visit.caller) if change.status == "waiting"]
        return [change for change in waiting if not changes.why_not(visit.caller, change)]
    return []


@routes.get("/notices")
def notices(visit: Visitor) -> Response:
    found = visit.service.queries.notices(visit.caller, MAX_NOTICES)
    readable = visit.service.queries.readable({notice.about for notice in found}, visit.caller)
    return visit.page("notices", notices=found, readable=readable)
