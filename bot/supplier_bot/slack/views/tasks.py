"""A task in Slack: its direct messages, its place on the Home tab, and the modal that closes it."""

from collections.abc import Iterator
from typing import Any

from supplier_agent.domain.approval.actions import MAX_REFERENCE_CHARS
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import TaskCalled
from supplier_agent.domain.approval.tasks import Task
from supplier_bot.slack.ids import USER_ID
from supplier_bot.slack.views import blocks as b
from supplier_bot.slack.views.dialogs import dialog
from supplier_bot.slack.views.progress import action_button
from supplier_bot.wording.actions import LABELS
from supplier_bot.wording.brief import brief
from supplier_bot.wording.tasks import call_in_words, done_in_words, task_in_words


def task_calls(case: Case) -> Iterator[tuple[str, b.Content, str]]:
    """Yields the key, the content and the reader of each call. Once the task is over, each says so."""
    for entry in case.entries:
        event = entry.event
        if isinstance(event, TaskCalled):
            task = case.tasks[event.task - 1]
            if task.is_open:
                content = b.note(f"📌 {call_in_words(case, event.why)}.", _about(case, task)).plus(
                    [_buttons(case, task)]
                )
            elif task.closed_by:
                content = done_note(case, task)
            else:
                content = b.note(f"↩️ A task on *{case.id}* is no longer needed.", task.what)
            for person in filter(USER_ID.fullmatch, event.people):
                yield f"task:{entry.seq}:{person}", content, person


def done_note(case: Case, task: Task) -> b.Content:
    return b.note(f"☑️ {b.mention(task.closed_by or '')} has done a task on *{case.id}*.", done_in_words(task))


def to_do(case: Case, task: Task) -> list[b.Block]:
    return [b.section(b.plain(f"📌 {_about(case, task)} · {case.id}")), _buttons(case, task)]


def reference_dialog(request_id: str, number: int, **carried: Any) -> b.Block:
    label = LABELS["done"]
    reference = b.text_input("reference", label.prompt, MAX_REFERENCE_CHARS, hint=b.plain(label.hint))
    return dialog(label.button, label.send, [reference], request_id=request_id, command="done", task=number, **carried)


def _about(case: Case, task: Task) -> str:
    return f"{task_in_words(task)}\n{brief(case).title}"


def _buttons(case: Case, task: Task) -> b.Block:
    done = action_button("done", f"{case.id}|{task.number}")
    return b.actions(done, b.button("Details", "details", case.id), block_id=f"task:{case.id}:{task.number}")
