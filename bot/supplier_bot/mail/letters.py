"""Every mail that a request should have sent by now. A subject holds no text from people but the request's id."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Called, CallReason, TaskCalled
from supplier_agent.domain.approval.supplier_questions import forwards, open_question
from supplier_agent.text.addresses import is_address
from supplier_bot.wording.brief import brief
from supplier_bot.wording.forms import unfit_files
from supplier_bot.wording.labels import Names, by_id, corrections_in_words, reply_in_words
from supplier_bot.wording.payables.requests import next_step
from supplier_bot.wording.remedies import fixes
from supplier_bot.wording.tasks import call_in_words, done_in_words, next_steps, step_deadline, task_in_words

Purpose = Literal["decide", "answer", "supply", "task"]
_TURNS: dict[CallReason, str] = {
    "turn": "It is your turn on {id}",
    "reminder": "A reminder: {id} waits for you",
    "overdue": "Your step on {id} is overdue",
    "escalated": "{id} has waited too long, and is escalated to you",
}
_FAULTS: dict[CallReason, tuple[str, str]] = {
    "stalled": ("Nobody can decide {id}", "Add someone to its group. `supplier-bot show {id}` names it."),
    "faulty_rule": ("A rule could not be run for {id}", "`supplier-bot show {id} --json` has the error."),
    "blocked": (
        "{id} is blocked, and you may be able to help",
        "Its page on the dashboard says what would unblock it.",
    ),
}


@dataclass(frozen=True)
class Letter:
    key: str  # Stored, so never renamed.
    address: str
    subject: str
    text: str
    link: Purpose | None = None
    forward: int | None = None
    agreed: bool = False  # It may go outside the allowed domains.
    task: int = 0


def letters(case: Case, company: str, name: Names = by_id) -> list[Letter]:
    """Lists the letters that still hold, so that a call that has been overtaken is not sent late."""
    if case.halted or not case.exists:
        return []
    own = [
        Letter(f"{key}:{person}", person, subject, text, link)
        for key, subject, text, link in _for_requester(case, name)
        for person in case.parties
    ]
    everything = [*_calls(case, name), *_tasks(case, name), *own, *_for_supplier(case, company)]
    return [letter for letter in everything if is_address(letter.address)]


def _about(case: Case, name: Names) -> str:
    if case.confidential:
        return f"{case.id} is confidential, so this mail leaves out its details."
    return f"{brief(case).title}. Asked by {' for '.join(map(name, case.parties))}."


def _to_decide(case: Case, name: Names) -> str:
    if case.confidential:
        return _about(case, name)
    words = brief(case)
    parts = [words.terms, words.purpose, *words.worries, *corrections_in_words(case, name), words.changes]
    parts += [words.on_trust, words.checked, words.advice]
    return "\n\n".join(filter(None, [_about(case, name), *parts, words.because, step_deadline(case)]))


def _calls(case: Case, name: Names) -> Iterator[Letter]:
    for person, seq in case.called.items():
        event = case.entries[seq - 1].event
        if not isinstance(event, Called) or person not in case.turn.calls or case.finished:
            continue
        if event.why in _FAULTS:
            subject, text = (words.format(id=case.id) for words in _FAULTS[event.why])
            yield Letter(f"call:{seq}:{person}", person, subject, text)
        elif case.is_details:  # No link signs for an account, since a stolen mailbox is how such thefts begin.
            text = f"{brief(case).title}. {next_step(case, name)}\n\nOpen it on the dashboard's Payables tab."
            yield Letter(f"call:{seq}:{person}", person, _TURNS[event.why].format(id=case.id), text)
        elif case.status == "PENDING":
            # A link works once, so whoever may act again, at a second step or after a pause, gets another.
            key = f"call:{seq}:{sum(approval.by == person for approval in case.approvals)}:{person}"
            key += f":{case.pause.entry.seq}" if case.pause else ""
            yield Letter(key, person, _TURNS[event.why].format(id=case.id), _to_decide(case, name), "decide")


def _tasks(case: Case, name: Names) -> Iterator[Letter]:
    """Yields each person's latest call to each open task."""
    latest = {
        (entry.event.task, person): (entry.seq, entry.event.why)
        for entry in case.entries
        if isinstance(entry.event, TaskCalled)
        for person in entry.event.people
    }
    for (number, person), (seq, why) in latest.items():
        if (task := case.tasks[number - 1]).is_open:
            about = _about(case, name)
            text = about if case.confidential else f"{task_in_words(task, name)}\n\n{about}"
            yield Letter(f"task:{seq}:{person}", person, call_in_words(case, why), text, "task", task=number)


def _for_requester(case: Case, name: Names) -> Iterator[tuple[str, str, str, Purpose | None]]:
    def text(*details: str) -> str:
        return "\n\n".join(filter(None, [_about(case, name), *([] if case.confidential else details)]))

    amend = "Amend it on the dashboard, or where you submitted it."
    if case.is_details:
        if case.finished:
            key = "stopped" if case.stop else "outcome"
            yield key, f"The outcome of {case.id}", f"{brief(case).title}. {next_step(case, name)}", None
    elif question := open_question(case):
        yield (
            f"question:{question.key}",
            f"{case.id} waits for your answer",
            text(*unfit_files(case), question.text),
            "answer",
        )
        for sent in forwards(case).values():
            if sent.current and sent.reply:
                words = text(question.text, reply_in_words(sent.reply))
                yield f"reply:{sent.number}", f"The supplier answered about {case.id}", words, "answer"
    elif case.status == "NEEDS_INFO" and (back := case.question):
        words = text(f"{name(back.by)} wrote: {back.decision.comment}", amend)
        yield f"returned:{back.entry.seq}", f"{case.id} was returned for changes", words, None
    elif case.status == "BLOCKED":
        yield f"blocked:{case.digest}", f"{case.id} is blocked", text(f"To unblock it:\n{fixes(case)}", amend), None
    elif rejection := case.rejection:
        why = f"Rejected by {name(rejection.by)}. Reason: {rejection.decision.comment or 'none was given.'}"
        yield "rejected", f"{case.id} was rejected", text(why), None
    elif case.withdrawal:
        yield "withdrawn", f"{case.id} was withdrawn", text(f"Withdrawn by {name(case.withdrawal.by)}."), None
    elif record := case.record:
        lines = [f"Approved by {', '.join(map(name, record.approved_by)) or 'the rules'}, and recorded."]
        lines += [f"Exception until {each.until}: {each.name}. {each.departure}" for each in record.exceptions]
        yield "approved", f"{case.id} was approved", text(*lines, *next_steps(case, name)), None
        for task in case.tasks:
            if task.closed_by:
                done = text(f"Done by {name(task.closed_by)}: {done_in_words(task)}")
                yield f"done:{task.number}", f"A task on {case.id} is done", done, None


def _for_supplier(case: Case, company: str) -> Iterator[Letter]:
    for sent in forwards(case).values():
        if sent.awaits_reply:
            subject, text = f"A question from {company}", f"{company} asks you to answer this:\n\n{sent.event.text}"
            yield Letter(
                f"forward:{sent.number}", sent.event.address, subject, text, "supply", sent.number, sent.agreed
            )
