"""Turns each row of the matrix into an ordinary rule."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, get_args

from pydantic import ValidationError

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.pack_fields import OwnField
from supplier_agent.domain.rules.assessment import Effect
from supplier_agent.domain.rules.conditions import Condition
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.plain_conditions import as_cel
from supplier_agent.domain.rules.rulebook import ROLES, Rule, Rulebook, group_name
from supplier_agent.policy.matrix.cells import Clause, bound, clauses, listed
from supplier_agent.policy.matrix.sheet import APPROVER, Fault, Sheet
from supplier_agent.text.addresses import parse_address
from supplier_agent.text.errors import InputError, SetupError
from supplier_agent.text.values import nearest, shorten

# Each heading that names no field, with the key of the rule that it fills.
HEADINGS = {
    "From": "from", "Below": "below", "Approver": "by", "Stage": "stage", "Policy": "policy", "Effect": "then",
    "Count": "count", "Deadline": "deadline_days", "Message": "message", "Name": "name", "Fix": "fix",
    "Repeat": "repeat", "Internal": "internal", "Valid months": "valid_months", "When": "when", "Notes": "notes",
}  # fmt: skip
_ALSO = dict.fromkeys(APPROVER.names, "by") | dict.fromkeys(("note", "comment", "comments", "remarks"), "notes")
_ALSO |= {"deadline days": "deadline_days", "policy id": "policy", "amount from": "from", "amount below": "below"}
_EFFECTS = [effect for effect in get_args(Effect) if effect != "ask"]
_OUTCOMES = {
    "approve": "{by} must approve",
    "confirm": "{by} must confirm it",
    "exception": "it needs an exception from {by}",
    "block": "it cannot be approved",
    "notify": "{by} will be told",
}
_NAME_SOMEONE = "Name a group, `manager`, `budget owner` or mail addresses."
_YES_NO = Field(name="", label="", type="yesno")
_DEPARTMENT = Field(name="department", label="Department", type="text")

Meaning = str | Field  # A key of HEADINGS' rules, or the field that a column tests.


class Matrix(NamedTuple):
    book: Rulebook  # The rules of rules.toml, and then the sound rows.
    rows: dict[int, Rule]  # By the row's number.
    faults: list[Fault]
    sheet: Sheet
    meanings: dict[int, Meaning]  # By the column's place.

    def fault(self, row: int, key: str, message: str) -> Fault:
        """Place a fault in the cell that fills this key of the row's rule, if there is such a column."""
        at = next((at for at, meaning in self.meanings.items() if meaning == key), None)
        return Fault(row, at, message, "" if at is None else self.sheet.header[at])


def read_matrix(sheet: Sheet, book: Rulebook) -> Matrix:
    """Add the sheet's rows to the rules that `book` has, and list every fault."""
    book = _with_department(sheet, book)
    meanings, faults = _meanings(sheet, book)
    matrix = Matrix(book, {}, faults, sheet, meanings)
    for number, cells in sheet.rows.items() if not faults else ():
        is_remark = not any(cell for at, cell in enumerate(cells) if at and meanings.get(at) != "notes")
        if is_remark and (not cells[0] or (meanings[0] != "by" and len(cells[0].split()) > 3)):
            continue
        if rule := _rule(number, cells, matrix):
            matrix.rows[number] = rule
    if not (faults or matrix.rows):
        faults.append(Fault(sheet.header_row, None, "No row names an approver. Add one, or remove the file."))
    return matrix._replace(book=book.model_copy(update={"rules": (*book.rules, *matrix.rows.values())}))


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).casefold()


def _with_department(sheet: Sheet, book: Rulebook) -> Rulebook:
    """Let a Department column be its own question, where rules.toml declares none."""
    places = [at for at, heading in enumerate(sheet.header) if _key(heading) == _DEPARTMENT.name]
    if not places or _DEPARTMENT.name in _fields_by_heading(book):
        return book
    named = [name for cells in sheet.rows.values() for name in listed(cells[places[0]], _DEPARTMENT)[1]]
    choices: dict[str, str] = {}
    for name in (*named, *map(str.title, book.budget_owners), "Other"):
        choices.setdefault(name.casefold(), name[:75])
    try:
        field = OwnField(
            name=_DEPARTMENT.name, type="choice", choices=tuple(choices.values()), question="Which department pays?"
        )
    except ValidationError:  # There are too many for a menu.
        field = OwnField(name=_DEPARTMENT.name, type="text", question="Which department pays?")
    stated = {name: getattr(book, name) for name in Rulebook.model_fields}
    stated["own_fields"] = (*book.own_fields, field)
    return Rulebook.model_construct(**stated)  # A copy would keep the cached list of fields.


def _fields_by_heading(book: Rulebook) -> dict[str, Field]:
    """Map each way to name a field. Of two with one label, the one in the company's currency comes last, and wins."""
    facts = {field.name: field for field in book.facts}
    found = {"customerdata": facts["handles_customer_data"]}
    found |= {_key(alias): field for field in book.facts for alias in field.aliases if field.type != "price"}
    found |= {_key(field.label): field for field in book.facts}
    return found | {_key(name): field for name, field in facts.items()}


def _meanings(sheet: Sheet, book: Rulebook) -> tuple[dict[int, Meaning], list[Fault]]:
    own = {_key(heading): key for heading, key in (HEADINGS | _ALSO).items()}
    known: dict[str, Meaning] = {**_fields_by_heading(book), **own}
    meanings: dict[int, Meaning] = {}
    faults = []
    for at, heading in enumerate(sheet.header):
        meaning = known.get(_key(heading)) or known.get(_key(re.sub(r"\([^()]*\)", "", heading)))
        unit = re.search(r"\(([A-Z]{3})\)", heading)
        if heading and meaning is None:
            guess = nearest(heading.capitalize(), [*HEADINGS, *(field.label for field in book.facts)])
            cause = f"This names no field. Did you mean “{guess}”? Declare a new question as a [[field]] in rules.toml."
        elif meaning in ("from", "below") and unit and unit[1] != book.currency:
            cause = f'Amounts are in {book.currency}. Put `currency = "{unit[1]}"` at the top of rules.toml.'
        elif meaning != "notes" and meaning in meanings.values():
            cause = "An earlier column means the same. Keep one."
        else:
            meanings |= {at: meaning} if meaning else {}
            continue
        faults.append(Fault(sheet.header_row, at, cause, heading))
    return meanings, faults


def _rule(number: int, cells: tuple[str, ...], matrix: Matrix) -> Rule | None:
    """Read one row, or add its faults to the matrix's."""
    book, earlier = matrix.book, len(matrix.faults)
    total = next(field for field in book.facts if field.name == "supplier_total")
    tests: list[Clause] = []
    keys: dict[str, object] = {"then": "approve", "policy": book.default_policy}
    for at, meaning in matrix.meanings.items():
        try:
            if isinstance(meaning, Field):
                tests += clauses(cells[at], meaning, book.currency)
            elif meaning in ("from", "below"):
                tests += bound(cells[at], total, book.currency, ">=" if meaning == "from" else "<")
            elif meaning == "notes" or not cells[at].strip("-–—"):
                continue
            elif meaning == "when":
                keys[meaning] = _condition(cells[at], book)
            else:
                keys[meaning] = _READERS[meaning](cells[at]) if meaning in _READERS else cells[at]
        except InputError as error:
            matrix.faults.append(Fault(number, at, str(error), matrix.sheet.header[at]))
    if len(matrix.faults) == earlier:
        matrix.faults.extend(matrix.fault(number, *fault) for fault in _lacking(keys))
    if len(matrix.faults) > earlier:
        return None
    try:
        rule = Rule.model_validate(_completed(keys, tests))
    except ValidationError as error:
        matrix.faults.extend(matrix.fault(number, str(each["loc"][0]), f"{each['msg']}.") for each in error.errors())
        return None
    for fault in book.faults(rule):
        cause = "This row " + fault.replace("`deadline_days`", "a Deadline")
        matrix.faults.append(matrix.fault(number, "deadline_days" if "deadline" in fault else "by", cause))
    return rule if len(matrix.faults) == earlier else None


def _lacking(keys: dict[str, object]) -> Iterator[tuple[str, str]]:
    if not keys["policy"]:
        yield "policy", "Name the policy that this row enforces, in a column headed Policy."
    if "by" not in keys and keys["then"] != "block":
        yield "by", _NAME_SOMEONE
    if keys["then"] == "task" and not keys.keys() & {"message", "name"}:
        yield "message", "Say what is to be done, in a column headed Message."
    people = keys.get("by")
    if isinstance(people, tuple) and all("@" in n for n in people) and int(str(keys.get("count", 1))) > len(people):
        yield "count", "This is more than the people that the row names. Lower it, or name more."


def _completed(keys: dict[str, object], tests: list[Clause]) -> dict[str, object]:
    """Give the rule its condition, and a message if it has none. The approver of a block is only told of it."""
    written = str(keys.get("when", ""))
    parts = [test.when for test in tests]
    if written:
        parts.append(f"({written})" if parts else written)
    found = keys | {"when": " && ".join(parts) or "true"}
    if keys["then"] == "block":
        found["tell"] = found.pop("by", None)
    if "message" not in keys and not written and keys["then"] != "task":
        found["message"] = _message(tests, keys)
    return {key: value for key, value in found.items() if value is not None}


def _message(tests: list[Clause], keys: dict[str, object]) -> str:
    effect, names, count = str(keys["then"]), keys.get("by"), keys.get("count", 1)
    by = " or ".join(map(_in_words, names)) if isinstance(names, tuple) else ""
    outcome = _OUTCOMES[effect].format(by=by if count == 1 else f"{count} of {by}")
    if (effect, names, count) == ("approve", ("directors",), 1):
        outcome = "a director must decide"
    text = f"{' and '.join(test.words for test in tests)}, so {outcome}." if tests else f"For any request, {outcome}."
    return shorten(text[0].upper() + text[1:], 500)


def _in_words(name: str) -> str:
    if "@" in name:
        return name
    return f"the {name.replace('_', ' ')}" if name in (*ROLES, "directors") else name.replace("_", " ")


def _condition(cell: str, book: Rulebook) -> str:
    """Load the When cell alone, so that it cannot close a bracket around the row's other cells."""
    try:
        when = as_cel(cell, book.facts, book.currency)
        Condition(when, book.facts)
        Condition(f"({when})", book.facts)
        Gate(book.model_copy(update={"rules": (Rule(policy="", when=when, then="block"),)}))
    except (SetupError, ValueError) as error:
        raise InputError(re.sub(r"^rules\.toml: rule 1 \(\)", "This", str(error))) from error
    return when


def _approvers(cell: str) -> tuple[str, ...]:
    names: list[str] = []
    for part in filter(None, map(str.strip, re.split(r"[,;|/]| or ", cell, flags=re.IGNORECASE))):
        if re.search(r" (?:and|then) | [&+] ", part, re.IGNORECASE):
            raise InputError("Any one of a row's approvers may decide. If each must, give each a row of their own.")
        if "@" in part[1:]:
            names += map(parse_address, [part] if "<" in part else part.split())
            continue
        name = group_name(re.sub(r"^(?:@|the |group_)", "", part, flags=re.IGNORECASE))
        if not re.fullmatch(r"[a-z0-9_]+", name):
            raise InputError(f"“{part}” cannot be a group's name. Use plain letters, digits and spaces.")
        names.append("manager" if name == "line_manager" else name)
    if not names:
        raise InputError(_NAME_SOMEONE)
    return tuple(dict.fromkeys(names))


def _whole(cell: str) -> int:
    found = re.fullmatch(r"(?:stage )?(\d{1,4})(?:[.,]0+)?", cell, re.IGNORECASE)
    if not found:
        raise InputError(f"“{cell}” is not a whole number. Write it like 2.")
    return int(found[1])


def _effect(cell: str) -> str:
    effect = {"approval": "approve", "inform": "notify"}.get(cell.casefold(), cell.casefold())
    if effect not in _EFFECTS:
        raise InputError(f"“{cell}” is no effect of a row. Choose one of: {', '.join(_EFFECTS)}.")
    return effect


_READERS: dict[str, Callable[[str], object]] = {
    "by": _approvers,
    "then": _effect,
    "stage": _whole,
    "count": _whole,
    "deadline_days": lambda cell: _whole(re.sub(r"(?i) ?(?:working |business )?days?$", "", cell)),
    "valid_months": lambda cell: _whole(re.sub(r"(?i) ?months?$", "", cell)),
    "repeat": _YES_NO.parse,
    "internal": _YES_NO.parse,
}
