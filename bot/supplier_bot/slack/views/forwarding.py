"""What Slack shows of a question that goes on to the supplier."""

from collections.abc import Iterator

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.offers import is_open
from supplier_agent.domain.approval.supplier_questions import forwards
from supplier_agent.domain.rules.rulebook import is_role
from supplier_agent.text.clock import today
from supplier_bot.slack.ids import USER_ID
from supplier_bot.slack.views.blocks import Block, Content, Groups, actions, mention, note
from supplier_bot.slack.views.progress import action_button
from supplier_bot.wording.labels import reply_in_words


def offer(case: Case) -> list[Block]:
    ask = action_button("send_on", case.id)
    return [actions(ask, block_id="supplier")] if is_open("send_on", case, today()) else []


def agreements(case: Case, groups: Groups) -> Iterator[tuple[str, Content]]:
    """Yields the replies that ask an approver to agree to a mail. An approver's own send needs none."""
    for sent in forwards(case).values():
        if sent.event.needs_agreement and sent.by in case.parties:
            content = note(f"A mail about {case.id} no longer waits for an approver.", f"To {sent.event.address}.")
            if is_open("agree_to_send", case, today(), sent.number):
                who = [groups(group) for group in case.open_groups if not is_role(group)]
                who += [mention(person) for step in case.open_steps for person in case.named_for(step)]
                line = f"✉️ May this one mail go outside the allowed domains? It is for {' or '.join(who)} to agree."
                agree = action_button("agree_to_send", f"{case.id}|{sent.number}")
                content = note(line, f"To {sent.event.address}: {sent.event.text}").plus([actions(agree)])
            yield f"agreement:{sent.number}", content


def replies(case: Case) -> Iterator[tuple[str, Content, str]]:
    """Yields each answer of the supplier, with its key and the person who gets it."""
    for sent in forwards(case).values():
        if sent.reply:
            content = note(f"✉️ The supplier answered about *{case.id}*.", reply_in_words(sent.reply))
            if is_open("take_over", case, today(), sent.number):
                content = content.plus([actions(action_button("take_over", f"{case.id}|{sent.number}"))])
            for person in filter(USER_ID.fullmatch, case.parties):
                yield f"supplier:{sent.number}:{person}", content, person
