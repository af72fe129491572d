"""Reads an HR export: each person's mail address, name, manager and department."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from supplier_agent.files.tables.days import read_dates
from supplier_agent.files.tables.table import Column, Layout, Problem, Row, TableFile, read_table
from supplier_agent.people.staff import Employee
from supplier_agent.text.addresses import parse_address
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

MAX_PEOPLE = 50_000
MAX_CHARS = 200  # Of a name or a department.
_BOSS = (
    "manager, line manager, direct manager, reports to, reporting to, reporting manager, supervisor, worker's manager, "
    "manager's, supervisor's, vorgesetzter, führungskraft"
)
_NUMBER = (
    "employee number, employee id, employee no, personnel number, staff number, staff id, worker id, eid, id, number"
)


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


def _of_manager(endings: str) -> tuple[str, ...]:
    return tuple(f"{boss} {ending}".strip() for ending in _names(endings) for boss in _names(_BOSS))


_MANAGER_NUMBER, _MANAGER_NAME = _of_manager(_NUMBER), _of_manager(", name, full name, display name")
_MAIL = (
    "work email, work email address, email work, email primary work, primary work email, business email, "
    "company email, employee email, email, email address, mail, mail address, e-mail-adresse, user principal name"
)
_OPTIONAL = {
    "manager": _of_manager("email, work email, email address, mail") + _MANAGER_NUMBER + _MANAGER_NAME,
    "manager_number": _MANAGER_NUMBER,
    "manager_name": _MANAGER_NAME,
    "manager_first_name": _of_manager("first name"),
    "manager_last_name": _of_manager("last name"),
    "department": _names("department, department name, dept, abteilung, team, cost center, cost centre, division"),
    "name": _names(
        "display name, full name, name, employee name, worker, employee, legal name, last name first name, "
        "first name last name"
    ),
    "first_name": _names("first name, legal first name, given name, forename, first, vorname"),
    "last_name": _names("last name, legal last name, surname, family name, last, nachname"),
    "preferred_name": _names("preferred name, preferred first name, known as"),
    "number": _names(f"{_NUMBER}, personalnummer"),
    "status": _names("status, employee status, worker status, lifecycle status, employment status"),
    "active": _names("active, active status, is active, currently active"),
    "left_on": _names("termination date, leaving date, leave date, exit date, last day, date left, austrittsdatum"),
}
COLUMNS = (Column("mail", _names(_MAIL)), *(Column(key, names, required=False) for key, names in _OPTIONAL.items()))
_GONE = re.compile(r"(?:inactive|inaktiv|terminated|left|leaver|former|resigned|retired|offboarded|deactivated)\b")
_NOBODY = {"", "-", "–", "—", "n/a", "#n/a", "na", "none", "null", "no manager"}
_WITH_NUMBER = re.compile(r"(.*)\(([^()]*\d[^()]*)\)")  # As in “Kim Lee (1042)”.


@dataclass(frozen=True)
class PeopleFile:
    people: list[Employee]
    problems: list[Problem]
    layout: Layout


def read_people(file: TableFile, today: date) -> PeopleFile:
    """Reads the people. Whoever's manager is in doubt gets none, so that their step goes to the fallback."""
    table = read_table(file, COLUMNS)
    rows = [row for row in table.rows if "@" in row["mail"] or not (row.is_note or row.says_total)]
    if len(rows) > MAX_PEOPLE:
        raise InputError(f"{file.name} has more than {MAX_PEOPLE:,} people. Leave out those who have left.")
    problems, listed = list(table.problems), list[tuple[Row, Employee]]()
    for row, last_day in zip(rows, read_dates(rows, "left_on"), strict=True):
        if isinstance(last_day, InputError) and re.search("[1-9]", row["left_on"]):
            problems.append(row.problem(f"The leaving date is not used. {last_day}"))
        left = _has_left(row) or (isinstance(last_day, date) and last_day < today)
        mail = _address(row["mail"])
        if not (mail or left):
            who = shorten(row["mail"] or _name(row), 60) or "This row"
            problems.append(row.problem(f"“{who}” is left out, for lack of one mail address such as kim@example.com."))
        listed.append((row, Employee(mail, _name(row), "", row["department"][:MAX_CHARS], left)))

    people, row_of = _with_managers(listed, problems)
    for loop in list(_loops(people)):
        for mail in loop:
            problems.append(row_of[mail].problem(f"{mail} is in a loop of {len(loop)} managers, so gets none."))
            people[mail] = replace(people[mail], manager="")
    problems.sort(key=Problem.place)
    return PeopleFile(list(people.values()), problems, table.layout)


def _with_managers(
    listed: Sequence[tuple[Row, Employee]], problems: list[Problem]
) -> tuple[dict[str, Employee], dict[str, Row]]:
    """Gives each person once, and their row. Someone who left and came back counts as here."""
    index, people, row_of = _Index(listed), dict[str, Employee](), dict[str, Row]()
    for row, person in sorted(listed, key=lambda pair: pair[1].left):
        if not person.mail:
            continue
        if person.left:
            people.setdefault(person.mail, Employee(person.mail, person.name, left=True))
            continue
        try:
            found = replace(person, manager=index.manager_in(row, person))
        except InputError as fault:
            problems.append(row.problem(f"{person.mail} gets no manager: {fault}"))
            found = person
        first, first_row = people.setdefault(person.mail, found), row_of.setdefault(person.mail, row)
        differing = [name for name in ("manager", "department") if getattr(first, name) != getattr(found, name)]
        if differing:
            what = " and ".join(differing)
            problems.append(
                row.problem(f"{person.mail} is also on line {first_row.line}, with another {what}. Neither counts.")
            )
            people[person.mail] = replace(
                first,
                manager="" if "manager" in differing else first.manager,
                department="" if "department" in differing else first.department,
            )
    return people, row_of


class _Index:
    """Finds a person by mail address, employee number or name."""

    def __init__(self, listed: Sequence[tuple[Row, Employee]]) -> None:
        self._by_key: defaultdict[str, dict[str, bool]] = defaultdict(dict)  # Addresses, and whether each is here.
        for row, person in listed:
            names = (row["name"], *(f"{row[first]} {row['last_name']}" for first in ("first_name", "preferred_name")))
            keys = {person.mail, *map(_key, (row["number"], row["preferred_name"], *names))}
            if numbered := _WITH_NUMBER.fullmatch(row["name"][:MAX_CHARS]):
                keys.update(map(_key, numbered.groups()))
            for key in filter(None, keys):
                known = self._by_key[key]
                known[person.mail] = known.get(person.mail) or not person.left

    def manager_in(self, row: Row, person: Employee) -> str:
        apart = f"{row['manager_first_name']} {row['manager_last_name']}".strip()
        cells = (row["manager"], row["manager_number"], row["manager_name"], apart)
        cell = next((cell[:MAX_CHARS] for cell in cells if cell.casefold() not in _NOBODY), "")
        if not cell:
            return ""
        known, shown = self._matches(cell), f"“{shorten(cell, 60)}”"
        if not known:
            raise InputError(f"nobody in the file is {shown}. Give the manager's mail address.")
        here = [mail for mail, is_here in known.items() if is_here]
        if not here:
            raise InputError(f"{shown} has left.")
        if len(here) > 1:
            raise InputError(f"{len(here)} people are {shown}. Give the manager's mail address.")
        if here == [person.mail]:
            raise InputError("nobody can be their own.")
        if here == [""]:
            raise InputError(f"{shown} has no mail address.")
        return here[0]

    def _matches(self, cell: str) -> dict[str, bool]:
        if mail := _address(cell):
            return self._by_key.get(mail, {mail: True})  # A manager need not be in the export.
        numbered = _WITH_NUMBER.fullmatch(cell)
        keys = map(_key, reversed(numbered.groups()) if numbered else [re.sub(r"\([^()]*\)$", "", cell)])
        return next(filter(None, map(self._by_key.get, keys)), {})


def _key(text: str) -> str:
    """Makes “Lee, Kim” equal to “kim lee”, and 0042 to 42."""
    if number := re.fullmatch(r"#?0*(\d+)(?:[.,]0+)?", text[:MAX_CHARS]):
        return number[1]
    return " ".join(re.findall(r"\w+", _in_order(text[:MAX_CHARS]).casefold()))


def _in_order(name: str) -> str:
    last, _, first = name.partition(",")
    is_suffix = first.strip(" .").casefold() in ("", "jr", "sr", "ii", "iii", "phd", "md", "cpa")
    return name if is_suffix or "," in first else f"{first.strip()} {last.strip()}"


def _name(row: Row) -> str:
    called = row["preferred_name"] or row["first_name"]
    joined = called if called.endswith(f" {row['last_name']}") else f"{called} {row['last_name']}".strip()
    whole = (row["name"] or joined)[:MAX_CHARS]
    if row["first_name"] and not row["last_name"] and row["first_name"] not in whole:  # “Name” is then the surname.
        whole = f"{row['first_name']} {whole}"[:MAX_CHARS]
    numbered = _WITH_NUMBER.fullmatch(whole)
    return _in_order(numbered[1].strip() if numbered else whole)


def _address(cell: str) -> str:
    with suppress(InputError):
        return parse_address(cell[:400]).casefold()
    return ""


def _has_left(row: Row) -> bool:
    active = row["active"].casefold()
    return active in ("no", "n", "false", "0") or any(_GONE.match(each) for each in (active, row["status"].casefold()))


def _loops(people: dict[str, Employee]) -> Iterator[list[str]]:
    seen: set[str] = set()
    for start in people:
        path, mail = [], start
        while mail in people and mail not in seen:
            seen.add(mail)
            path.append(mail)
            mail = people[mail].manager
        if mail in path:
            yield path[path.index(mail) :]
