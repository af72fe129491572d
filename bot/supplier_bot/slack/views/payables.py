"""What is different on the card and the modal of a request for a supplier's account."""

from supplier_agent.domain.approval.case import Case
from supplier_agent.service.payables.showing import Last4
from supplier_bot.slack.views import blocks as b
from supplier_bot.wording.payables import requests as words

MAX_WORRIES = 20
MAX_NUMBER_CHARS = 40
MAX_PLACE_CHARS = 200


def account_story(case: Case, endings: Last4) -> list[b.Block]:
    ends, worries = words.digits(endings.account, endings.old_account), words.worries(case)
    if len(worries) > MAX_WORRIES:
        worries[MAX_WORRIES:] = [f"⚠️ Details has {len(worries) - MAX_WORRIES} more."]
    return [
        *b.plain_sections(ends, *worries),
        *b.small_print(*words.notes(case)),
        b.context(b.mrkdwn(f"{words.entered(case, b.mention)} {words.called(case, b.mention)}".strip())),
        *b.plain_sections(words.found(case)),
        b.section(b.mrkdwn(f"*{words.next_step(case, b.mention, endings.phone)}*")),
        *b.small_print(words.HOW_TO_REVEAL if words.awaits_call(case) else words.reason(case)),
    ]


def call_back_inputs(case: Case) -> list[b.Block]:
    blocks = [b.text_input("called", words.CALLED, MAX_NUMBER_CHARS, hint=b.plain(words.CALLED_HINT))]
    if words.asks_where_found(case):
        hint = b.plain(words.FOUND_HINT)
        blocks.append(b.text_input("found_at", words.FOUND, MAX_PLACE_CHARS, optional=True, hint=hint))
    return blocks
