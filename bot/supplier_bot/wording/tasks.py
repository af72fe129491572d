"""What every door says of tasks and deadlines. A task's words come from a pack, so they are shown as plain text."""

from collections.abc import Sequence

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import CallReason
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.domain.rules.assessment import FollowUp
from supplier_agent.domain.rules.rulebook import USUAL_NEXT_STEP
from supplier_agent.text.figures import counted
from supplier_bot.wording.labels import Names, by_id, group_in_words

_CALLS: dict[CallReason, str] = {
    "reminder": "A reminder: a task on {id} waits for you",
    "overdue": "Your task on {id} is overdue",
    "stalled": "Nobody else can do a task on {id}, so it comes to the admins",
}


def call_in_words(case: Case, why: CallReason) -> str:
    return _CALLS.get(why, "You have a task on {id}").format(id=case.id)


def deadline(due: str | None, missed: bool) -> str:
    if due is None:
        return ""
    return f"Overdue: it was due by {due}." if missed else f"Due by {due}."


def step_deadline(case: Case) -> str:
    """Gives the soonest deadline of the steps that wait now."""
    waiting = case.open_steps if case.status == "PENDING" else []
    days = [(case.turn.due[step.key], step.key in case.turn.overdue) for step in waiting if step.key in case.turn.due]
    return deadline(*min(days)) if days else ""


def task_in_words(task: Task, name: Names = by_id) -> str:
    what = task.what.rstrip(".")
    if task.closed_by:
        return f"{what}: done by {name(task.closed_by)}. Reference: {task.reference}"
    if task.void:
        return f"{what}: no longer needed."
    return f"{what}: for {_who(task.groups)}. {deadline(task.due, task.missed)}".strip()


def done_in_words(task: Task) -> str:
    return f"{task.what.rstrip('.')}. Reference: {task.reference}"


def next_steps(case: Case, name: Names = by_id, shown_apart: Sequence[Task] = ()) -> list[str]:
    """Says who does what after the approval. Tasks take the place of the usual advice, but not of a pack's own."""
    advice = case.record.next_step if case.record else ""
    if case.tasks and (advice == USUAL_NEXT_STEP or not case.open_tasks):
        advice = ""
    lines = [task_in_words(task, name) for task in case.tasks if task not in shown_apart]
    return [*lines, advice] if advice else lines


def follow_up_in_words(follow_up: FollowUp) -> str:
    if follow_up.kind == "notify":
        return f"tell {', '.join(map(group_in_words, follow_up.groups))}"
    days = follow_up.deadline_days
    within = f", within {counted(days, 'working day')}" if days else ""
    return f"{follow_up.what.rstrip('.')} ({_who(follow_up.groups)}{within})"


def _who(groups: tuple[str, ...]) -> str:
    return " or ".join(map(group_in_words, groups))
