"""The App Home: what waits for me, and my own requests."""

from collections.abc import Sequence

from supplier_agent.domain.approval.case import Case
from supplier_agent.text.values import shorten
from supplier_bot.slack.views.blocks import Block, actions, button, context, escape, mrkdwn, plain, section
from supplier_bot.slack.views.card import findings, summary
from supplier_bot.slack.views.progress import decision_buttons, headline, progress, requester_buttons
from supplier_bot.wording.labels import spend_in_words

# A view holds 100 blocks.
MAX_WAITING = 8
MAX_OWN = 10


def home(waiting: Sequence[Case], own: Sequence[Case]) -> Block:
    start = actions(button("New request", "new_request", "new", style="primary"), button("I am away", "away", "away"))
    blocks = [start, _heading("Waiting for you")]
    for case in waiting[:MAX_WAITING]:
        blocks += summary(case, lead=f"{_name(case)}\n")
        blocks += findings(case, case.assessed, case.drafted) if case.assessed and case.drafted else []
        blocks += [*progress(case), *decision_buttons(case, f"decision:{case.id}"), {"type": "divider"}]
    if len(waiting) > MAX_WAITING or not waiting:
        blocks.append(context(plain("More appear as you decide these." if waiting else "Nothing waits for you.")))
    blocks.append(_heading("Your requests"))
    for case in own[:MAX_OWN]:
        if case.entries:
            state = "🛑 *Halted*" if case.halted else headline(case)
            blocks.append(section(mrkdwn(f"{_name(case)}, {spend_in_words(case)}\n{state}")))
            blocks += requester_buttons(case, f"requester:{case.id}")
    return {"type": "home", "blocks": blocks if own else [*blocks, context(plain("You have made none yet."))]}


def closed_home(why: str) -> Block:
    return {"type": "home", "blocks": [section(plain(why))]}


def _heading(words: str) -> Block:
    return {"type": "header", "text": plain(words)}


def _name(case: Case) -> str:
    return f"*{case.id}* · {escape(shorten(case.supplier_name, 100))}"
