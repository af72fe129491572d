"""Tags lead a list straight to its few rows, where it would otherwise read every row to find them.

They only narrow: a list's own conditions still decide what it holds.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from sqlalchemy import Column, ColumnElement, Connection, and_, bindparam, func, select

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.people import Actor
from supplier_agent.store.schema import tags
from supplier_agent.text.company_names import name_key

Clue = Collection[str]  # Every row that a list wants has one of these tags.
READS, OWNS, DECIDES, DOES = "reads ", "owns ", "decides ", "does "
FEW = 500  # With more rows than this, a walk in the list's own order soon fills a page.
PART = 4  # A shorter text has no tag.
MAX_PARTS_TRIED, PARTS_COMPARED = 24, 4
_TAGGED = select(tags.c.request_id).where(tags.c.tag.in_(bindparam("tags", expanding=True)))
_COUNT = select(func.count()).select_from(_TAGGED.limit(FEW + 1).subquery())
_OWN = select(tags.c.tag).where(tags.c.request_id == bindparam("id"))
_ADD = tags.insert()
_REMOVE = tags.delete().where(tags.c.request_id == bindparam("id"), tags.c.tag == bindparam("gone"))


def holders(groups: Iterable[str], people: Iterable[str]) -> list[str]:
    return [*sorted(groups), *sorted({f"@{person.casefold()}" for person in people})]


def awaited(case: Case) -> list[str]:
    """List the groups and people for whom a step or a task is open."""
    open_steps = case.open_steps if case.status == "PENDING" else []
    doers = [group for task in case.open_tasks for group in task.open_to]
    return holders(
        [group for step in open_steps for group in case.groups_for(step)] + doers,
        [person for step in open_steps for person in case.named_for(step)] + case.named_in(doers),
    )


def of_case(case: Case) -> set[str]:
    found = {(DECIDES if case.status == "PENDING" else DOES) + each for each in awaited(case)}
    if not case.is_details:
        found.update(READS + each for each in holders(case.reader_groups, case.readers))
        found.update(for_people(OWNS, case.parties), _parts(_plain(case.id)), _name_parts(case.supplier_name))
    return found


def of_imported(name: str, owner: str) -> set[str]:
    return {*for_people(READS, [owner]), *for_people(OWNS, [owner]), *_name_parts(name)}


def for_people(role: str, people: Iterable[str]) -> list[str]:
    return [role + each for each in holders((), people)]


def for_actors(role: str, *actors: Actor) -> list[str]:
    people = [name for actor in actors for name in (actor.id, actor.email) if name]
    return [role + each for each in holders({group for actor in actors for group in actor.groups}, people)]


def for_text(connection: Connection, text: str) -> str | None:
    """Find a rare tag of every name and id that holds this text, if there is one."""
    parts = list(dict.fromkeys(_parts(_plain(text))))[::-1]  # Ids differ at their end.
    rare = ((count, part) for part in parts[:MAX_PARTS_TRIED] if (count := _count(connection, [part])) <= FEW)
    return min(islice(rare, PARTS_COMPARED), default=(0, None))[1]


def narrowed(
    connection: Connection, line_id: Column[str], clues: Iterable[Clue], *where: ColumnElement[bool]
) -> ColumnElement[bool]:
    """Join the conditions, led by the rarest clue if few rows have it."""
    count, clue = min(((_count(connection, each), list(each)) for each in clues), default=(FEW + 1, []))
    if count > FEW:
        return and_(*where)
    # IS TRUE keeps the planner off the indexes of the other conditions.
    return line_id.in_(select(tags.c.request_id).where(tags.c.tag.in_(clue))) & and_(*where).is_(True)


def keep(connection: Connection, line_id: str, due: set[str]) -> None:
    """Make these the tags of a request or an imported supplier."""
    held = set(connection.scalars(_OWN, {"id": line_id}).all())
    if gone := held - due:
        connection.execute(_REMOVE, [{"id": line_id, "gone": tag} for tag in gone])
    if new := due - held:
        connection.execute(_ADD, [{"request_id": line_id, "tag": tag} for tag in new])


def stored(connection: Connection, line_ids: Collection[str]) -> defaultdict[str, set[str]]:
    found = defaultdict(set)
    for line_id, tag in connection.execute(select(tags).where(tags.c.request_id.in_(line_ids))).all():
        found[line_id].add(tag)
    return found


def _count(connection: Connection, clue: Clue) -> int:
    """Count the rows with these tags, but no further than one past `FEW`."""
    return int(connection.execute(_COUNT, {"tags": list(clue)}).scalar_one())


def _name_parts(name: str) -> set[str]:
    return {*_parts(_plain(name)), *_parts(_plain(name_key(name)))}


def _parts(plain: str) -> Iterator[str]:
    return (plain[start : start + PART] for start in range(len(plain) - PART + 1))


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
