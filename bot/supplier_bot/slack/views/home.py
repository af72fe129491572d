"""The App Home: what waits for me, and my own requests."""

from collections.abc import Sequence

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.text.values import shorten
from supplier_bot.slack.views.blocks import Block, actions, button, context, escape, mrkdwn, plain, section, small_print
from supplier_bot.slack.views.card import card_buttons, footer, story
from supplier_bot.slack.views.progress import headline, requester_buttons
from supplier_bot.slack.views.tasks import to_do
from supplier_bot.wording.brief import brief
from supplier_bot.wording.labels import spend_in_words
from supplier_bot.wording.remedies import questions
from supplier_bot.wording.tasks import step_deadline

MAX_BLOCKS = 100  # Slack refuses a longer view.
MAX_WAITING = 8
MAX_OWN = 10
MAX_TASKS = 6
MAX_COUNTED = 25  # From the top of the page. Each is read from the ledger, so a longer list only gets a plus.
TURN_PAGE = "home_page"


def home(
    waiting: Sequence[Case],
    own: Sequence[Case],
    asked: Sequence[Case] = (),
    refusal: str = "",
    first: int = 0,
    tasks: Sequence[tuple[Case, Task]] = (),
) -> Block:
    """Lays out the tab. `asked` are one's own requests that wait for one's answer, and `first` starts the page."""
    start = actions(button("New request", "new_request", "new", style="primary"), button("I am away", "away", "away"))
    blocks = [start, section(mrkdwn(f"⚠️ *That was not done.* {refusal}"))] if refusal else [start]
    more_waiting, more_tasks = _plus(len(waiting) - first), _plus(len(tasks))
    count = f"{len(waiting) + len(asked) + len(tasks)}{more_waiting or more_tasks}"
    blocks.append(_heading(f"Waiting for you ({count})"))
    for case in asked[:MAX_OWN]:
        state, *buttons = _own(case)
        blocks += [state, section(plain(questions(case))), *buttons]
    blocks += [block for case, task in tasks[:MAX_TASKS] for block in to_do(case, task)]
    if len(tasks) > MAX_TASKS:
        blocks.append(context(plain(f"{MAX_TASKS} of {len(tasks)}{more_tasks} tasks. The dashboard lists them all.")))
    others = [case for case in own[:MAX_OWN] if case.entries and all(case.id != each.id for each in asked)]
    end = [_heading("Your requests"), *(block for case in others for block in _own(case))]
    if not others:
        end.append(context(plain("You have made no others lately." if own else "You have made none yet.")))
    blocks += _page(waiting, first, MAX_BLOCKS - len(blocks) - len(end))
    if not (waiting or asked or tasks):
        blocks.append(context(plain("Nothing waits for you.")))
    return {"type": "home", "blocks": blocks + end}


def _plus(counted: int) -> str:
    return "+" if counted >= MAX_COUNTED else ""


def _page(waiting: Sequence[Case], first: int, room: int) -> list[Block]:
    """Shows the cards that fit in `room` blocks, and then the way to the others."""
    first = first if 0 <= first < len(waiting) else 0
    blocks: list[Block] = []
    last = first
    for card in map(_to_decide, waiting[first : first + MAX_WAITING]):
        if len(blocks) + len(card) + 2 > room:
            break
        blocks += card
        last += 1
    if last - first == len(waiting):
        return blocks
    count = f"{len(waiting)}{_plus(len(waiting) - first)}"
    place = context(plain(f"{first + 1} to {last} of {count} to decide, the soonest needed first."))
    turn = button("Next page", TURN_PAGE, str(last)) if last < len(waiting) else button("First page", TURN_PAGE, "0")
    return [*blocks, place, actions(turn)]


def _to_decide(case: Case) -> list[Block]:
    words = brief(case)
    blocks = [section(mrkdwn(f"*{escape(words.title)}*")), *story(case, words)]
    blocks += small_print(f"{words.because} {step_deadline(case)}".strip())
    return [*blocks, card_buttons(case, f"decision:{case.id}"), footer(case), {"type": "divider"}]


def _own(case: Case) -> list[Block]:
    state = "🛑 *Halted*" if case.halted else headline(case)
    line = section(mrkdwn(f"{_name(case)}, {spend_in_words(case)}\n{state}"))
    return [line, *requester_buttons(case, f"requester:{case.id}")]


def closed_home(why: str) -> Block:
    return {"type": "home", "blocks": [section(plain(why))]}


def _heading(words: str) -> Block:
    return {"type": "header", "text": plain(words)}


def _name(case: Case) -> str:
    return f"*{case.id}* · {escape(shorten(case.supplier_name, 100))}"
