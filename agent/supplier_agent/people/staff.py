"""The people of the last HR export: their names, managers and departments."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import TypeAdapter

from supplier_agent.store.cases import Cases
from supplier_agent.store.ledger.kept_lists import KeptList


@dataclass(frozen=True)
class Employee:
    mail: str  # In lower case, like the manager's.
    name: str = ""
    manager: str = ""
    department: str = ""
    left: bool = False  # Only the name is kept, for reports.


Staff = dict[str, Employee]  # By mail address.
_ROWS = TypeAdapter(list[Employee])


def packed(people: Iterable[Employee]) -> bytes:
    return _ROWS.dump_json(sorted(people, key=lambda person: person.mail))


STAFF = KeptList("people", lambda data: {person.mail: person for person in _ROWS.validate_json(data)})


def staff_in(cases: Cases) -> Staff:
    with cases.database.read() as connection:
        return STAFF.read(cases.ledger, connection)
