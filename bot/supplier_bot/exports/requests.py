"""A period's requests as one table, for a spreadsheet program."""

import codecs
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import IO

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.assessment import Step
from supplier_agent.service.reports import Requests, closed_at
from supplier_agent.text.dates import stored_day
from supplier_agent.text.errors import InputError
from supplier_bot.exports.spreadsheets import Sheet, write_csv, write_workbook
from supplier_bot.wording.standing import STATUS_WORDS

Name = Callable[[str], str]
COLUMNS = (
    "Request", "Supplier", "Status", "Kind", "Department", "Requester", "Owner", "Purpose",
    "Original amount a year", "Original currency", "Amount a year", "Total contract value", "Currency",
    "Submitted", "Decided", "Starts", "Ends", "Cancelled", "Approved by", "Rejected by", "Waiting for",
    "Policies", "Tasks", "Open tasks", "References", "Replaces", "Confidential",
)  # fmt: skip


def sheet(found: Requests) -> Sheet:
    own = [field for field in found.own_fields if field.name != "department"]
    labels = [f"{field.label} ({field.name})" if field.label in COLUMNS else field.label for field in own]
    rows = ([*_row(case, found.name), *(_answer(case, field) for field in own)] for case in found.cases)
    return Sheet("Requests", [*COLUMNS, *labels], rows)


def _row(case: Case, name: Name) -> list[object]:
    cells = {"Request": case.id, "Supplier": case.supplier_name, "Status": _status(case)}
    filled = cells if case.halted else cells | _details(case, name)  # No figure is taken from a broken chain.
    return [filled.get(column) for column in COLUMNS]


def _details(case: Case, name: Name) -> dict[str, object]:
    closed, total = closed_at(case), case.total_contract_value
    waiting = [] if case.status != "PENDING" else case.open_steps
    return {
        "Kind": case.answers.get("kind"),
        "Department": case.department,
        "Requester": name(case.requester),
        "Owner": name(case.owner),
        "Purpose": case.answers.get("purpose"),
        "Original amount a year": case.priced_yearly,
        "Original currency": case.price.currency,
        "Amount a year": Decimal(case.annual_spend),
        "Total contract value": Decimal(total) if total else None,
        "Currency": case.currency,
        "Submitted": case.entries[0].at.date(),
        "Decided": closed.date() if closed else None,
        "Starts": _day(case.record.starts_on if case.record else case.answers.get("starts_on")),
        "Ends": _day(case.record.ends_on if case.record else case.answers.get("ends_on")),
        "Cancelled": case.cancellation.entry.at.date() if case.cancellation else None,
        "Approved by": _names(case.record.approved_by if case.record else [s.by for s in case.approvals], name),
        "Rejected by": name(case.rejection.by) if case.rejection else None,
        "Waiting for": _names((who for step in waiting for who in _deciders(case, step)), name),
        "Policies": list(case.cited_policy_ids),
        "Tasks": [_task(task, name) for task in case.tasks],
        "Open tasks": len(case.open_tasks),
        "References": [task.reference for task in case.tasks if task.reference],
        "Replaces": case.supersedes,
        "Confidential": "yes" if case.confidential else "no",
    }


def _status(case: Case) -> str:
    if case.cancelled and not case.halted:
        return "Cancelled"
    if case.standing and case.standing.state != "APPROVED":
        return STATUS_WORDS[case.standing.state]
    return STATUS_WORDS[case.status]


def _deciders(case: Case, step: Step) -> list[str]:
    return [who for group in case.groups_for(step) for who in case.context.people.get(group) or [group]]


def _names(people: Iterable[str], name: Name) -> list[str]:
    return [name(person) for person in dict.fromkeys(people)]


def _task(task: Task, name: Name) -> str:
    if task.closed_at and task.closed_by and task.state == "done":
        return f"{task.what}: {task.reference}, done by {name(task.closed_by)} on {task.closed_at:%Y-%m-%d}"
    due = f", due {task.due}" if task.due and task.state != "void" else ""
    return f"{task.what}: {task.state}{due}"


def _day(value: object) -> object:
    return stored_day(value) or value or None


def _answer(case: Case, field: Field) -> object:
    """Gives an answer in its field's type. One from before the field changed its type stays text."""
    value = None if case.halted else case.answers.get(field.name)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is not None and field.type in ("money", "number"):
        with suppress(InvalidOperation):
            return Decimal(str(value))
    return _day(value) if field.type == "date" else value


def _csv(table: Sheet, out: IO[bytes]) -> None:
    out.write(codecs.BOM_UTF8)  # Without it Excel reads the file in the computer's own code page.
    write_csv(table, out)


def _xlsx(table: Sheet, out: IO[bytes]) -> None:
    write_workbook([table], out)


def writer_for(suffix: str) -> Callable[[Sheet, IO[bytes]], None]:
    if writer := {".csv": _csv, ".xlsx": _xlsx}.get(suffix.lower()):
        return writer
    raise InputError("Requests are exported as .xlsx or .csv. End the file's name with one of them.")
