"""The card's thread: every step of a request, with those that happen together in one reply."""

from collections.abc import Container, Iterator

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.fold import apply
from supplier_bot.slack.views import blocks as b
from supplier_bot.wording.history import HistoryLine, history

MAX_STEPS = 12  # Each takes up to four of a message's 50 blocks.


def step_replies(case: Case, posted: Container[str]) -> Iterator[tuple[str, b.Content]]:
    """Yields each reply that is complete, with its key. Steps that the bot still works on wait for their outcome.

    A reply has the key of its last step, and a key that is posted always ends a reply. So no step is told twice,
    even in a thread from the time when each step had a reply of its own.
    """
    lines = {line.seq: line for line in history(case, b.mention)}
    rests = set(_rests(case))
    steps: list[HistoryLine] = []
    for entry in case.entries:
        if entry.seq in lines:
            steps.append(lines[entry.seq])
        if not steps:
            continue
        key = f"reply:{steps[-1].seq}"
        if entry.seq in rests or key in posted or len(steps) == MAX_STEPS:
            yield key, _reply(steps)
            steps = []


def _rests(case: Case) -> Iterator[int]:
    """Yields the places in the ledger after which the request waited for a person, or had ended."""
    then = Case(case.id)
    for entry, following in zip(case.entries, [*case.entries[1:], None], strict=False):
        apply(then, entry)
        saved_together = following is not None and following.at == entry.at
        if not (then.in_work or saved_together):
            yield entry.seq


def _reply(steps: list[HistoryLine]) -> b.Content:
    notes = [_note(step) for step in steps]
    text = b.mrkdwn("\n".join(note.text for note in notes))["text"]
    return b.Content(text, [block for note in notes for block in note.blocks])


def _note(step: HistoryLine) -> b.Content:
    if step.is_link and step.detail:
        return b.note(f"{step.words} <{b.escape(step.detail).replace('|', '%7C')}|Open it>")
    return b.note(step.words, step.detail)
