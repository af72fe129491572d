"""Every message that should exist for a request. The publisher makes it so."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.service.payables.showing import Last4
from supplier_bot.jobs.doors import CARD, Notice, Posted
from supplier_bot.slack.ids import USER_ID
from supplier_bot.slack.views import blocks as b
from supplier_bot.slack.views import forwarding
from supplier_bot.slack.views.card import account_card, card, halted_notice
from supplier_bot.slack.views.progress import action_button, headline, requester_buttons, signers
from supplier_bot.slack.views.tasks import done_note, task_calls
from supplier_bot.slack.views.thread import step_replies
from supplier_bot.wording.brief import title
from supplier_bot.wording.labels import notice_in_words
from supplier_bot.wording.memo import decision, memo_text
from supplier_bot.wording.payables.contacts import ASK
from supplier_bot.wording.payables.requests import reason
from supplier_bot.wording.remedies import fixes, guide, questions
from supplier_bot.wording.tasks import next_steps

CONTACT = "contact"  # The button, its modal and its job.
_CALLS: dict[e.CallReason, str] = {
    "turn": "👉 It is your turn on {id}.",
    "reminder": "⏰ A reminder: {id} waits for you.",
    "escalated": "⏫ {id} has waited too long, and is escalated to you.",
    "overdue": "⏰ Your step on {id} is overdue.",
    "stalled": "⚠️ Nobody can decide {id}. Add someone to its group; I look again every few minutes.",
    "faulty_rule": "⚠️ A rule could not be run, so {id} is blocked. `supplier-bot show {id} --json` has the error.",
    "blocked": "⛔ {id} is blocked, and you may be able to help. The card says what would unblock it.",
}


@dataclass(frozen=True)
class Message:
    key: str  # Stored, so never renamed.
    content: b.Content
    user: str | None = None  # A DM to this person; otherwise it goes to the approval channel.
    parent: str | None = None  # The key of the message whose thread it is in.
    live: bool = False  # Edited to follow the ledger; other messages are posted once.


def messages(
    case: Case, groups: b.Groups, posted: Mapping[str, Posted], *, mail: bool = False, asks_contact: bool = False
) -> list[Message]:
    offer = forwarding.offer(case) if mail else []
    reviewed = any(isinstance(entry.event, e.ReviewRequested) for entry in case.entries)
    # A confidential request's card and thread are in its requester's DM.
    home = case.requester if case.confidential else None
    has_home = home is None or USER_ID.fullmatch(home)
    wanted = []
    if has_home and (reviewed or case.halted):
        wanted.append(Message(CARD, card(case, groups, buttons=not home).plus(offer), user=home, live=True))
    has_receipt = "dm:receipt" in posted and posted["dm:receipt"].ts
    if USER_ID.fullmatch(case.requester) and not has_receipt:  # Someone for whom they asked gets a notice instead.
        wanted.append(Message("dm:receipt", _receipt(case), user=case.requester))
    for person in filter(USER_ID.fullmatch, case.parties):
        suffix = "" if person == case.requester else f":{person}"
        outcomes = _outcomes(case, offer, asks_contact and person == case.owner)
        wanted += [Message(f"dm:{key}{suffix}", content, user=person) for key, content in outcomes]
    wanted += _calls(case, dict.fromkeys(case.called, card(case, groups)) if case.called else {})
    wanted += [Message(*call, live=True) for call in task_calls(case)]
    wanted += [Message(*reply, live=True) for reply in forwarding.replies(case)]
    wanted += declined_messages(case.id, case.entries)
    if has_home and reviewed:
        wanted += [Message(*reply, user=home, parent=CARD) for reply in step_replies(case, posted)]
        wanted += [Message(*asked, parent=CARD, live=True) for asked in forwarding.agreements(case, groups)]
        if case.finished and not case.halted:
            content = b.note(f"📝 *Memo on {case.id}.* Decision: {decision(case, b.mention)}", memo_text(case))
            wanted.append(Message("memo", content, user=home, parent=CARD))
    return wanted


def account_messages(case: Case, endings: Callable[[str], Last4]) -> list[Message]:
    """Lists the messages about an account, which are all direct. `endings` gives the digits that a person may see."""
    cards = {person: account_card(case, endings(person)) for person in filter(USER_ID.fullmatch, case.called)}
    wanted = list(_calls(case, cards))
    if case.finished and not case.halted and USER_ID.fullmatch(case.requester):
        outcome = b.note(f"*{case.id}*: {headline(case)}", f"{title(case)}\n{reason(case)}".strip())
        wanted.append(Message("dm:stopped" if case.stop else "dm:outcome", outcome, user=case.requester))
    return wanted


def _calls(case: Case, cards: Mapping[str, b.Content]) -> Iterator[Message]:
    """Gives each call that person's copy of the card, and retires that person's earlier copy."""
    calls = [
        (entry.seq, person, entry.event)
        for entry in case.entries
        if isinstance(entry.event, e.Called)
        for person in filter(USER_ID.fullmatch, entry.event.people)
    ]
    for seq, person, call in calls:
        content = b.note(f"An earlier notice of {case.id}. It has changed since, or there is a newer card below.")
        if case.is_details and call.why == "stalled":  # It goes to the admins, who may not read the request.
            content = b.note(_CALLS[call.why].format(id=case.id))
        elif seq == case.called.get(person):
            copy, current = cards[person], _still_holds(case, seq, person, call)
            content = b.note(_CALLS[call.why].format(id=case.id)).plus(copy.blocks) if current else copy
        yield Message(f"call:{seq}:{person}", content, user=person, live=True)


def _still_holds(case: Case, seq: int, person: str, call: e.Called) -> bool:
    """Says whether the reason for a call is still true."""
    signed = [(s.by, s.decision.on_behalf_of) for s in case.approvals if s.entry.seq > seq]
    if any(person in people for people in signed) or (call.why == "stalled" and not case.turn.stalled):
        return False
    steps = () if call.why in ("stalled", "faulty_rule", "blocked") else call.steps.get(person)
    if steps and not any(step.key in steps for step in case.open_steps):
        return False
    return case.status in ("PENDING", "BLOCKED") and person in case.turn.calls and not case.pause


def _receipt(case: Case) -> b.Content:
    content = b.note(f"📨 Received as *{case.id}*. I will tell you the outcome here.", title(case))
    return content.plus([] if case.finished else requester_buttons(case))


def _outcomes(case: Case, offer: list[b.Block], asks_contact: bool) -> Iterator[tuple[str, b.Content]]:
    """Yields one DM for each outcome."""
    what, buttons = title(case), cache(partial(requester_buttons, case))  # Most runs have no outcome to tell.
    again = f":{case.turn.number}" if case.turn.number > 1 else ""
    forward = [b.section(b.mrkdwn("*You can forward this to the supplier:*")), b.section(b.plain(guide(case)))]
    remedy = forward if guide(case) else []
    if unread := [reading.fault for reading in case.readings if reading.fault]:
        line = f"📎 *{case.id}* is kept, but not all of its files could be read. Amend it to attach them again."
        yield f"unread:{case.revision}", b.note(line, "\n".join(unread)).plus([] if case.finished else buttons())
    if case.status == "BLOCKED":
        yield (
            f"blocked{again}",
            b.note(f"⛔ *{case.id}* is blocked.", f"{what}\nTo unblock it:\n{fixes(case)}").plus(remedy + buttons()),
        )
    if case.status == "NEEDS_INFO":
        line = f"💬 *{case.id}* waits for your answer."
        if question := case.question:
            did = "returned" if isinstance(question.decision, e.Returned) else "has a question about"
            line, again = f"💬 {b.mention(question.by)} {did} *{case.id}*.", f":at:{question.entry.seq}"
        yield f"question{again}", b.note(line, f"{what}\n{questions(case)}").plus(buttons() + offer)
    if case.rejection:
        reason = case.rejection.decision.comment or "none was given."
        line = f"❌ *{case.id}* was rejected by {b.mention(case.rejection.by)}."
        yield "rejected", b.note(line, f"{what}\nReason: {reason}").plus(remedy + buttons())
    if case.withdrawal:
        yield "withdrawn", b.note(f"↩️ *{case.id}* was withdrawn by {b.mention(case.withdrawal.by)}.", what)
    if record := case.record:
        lines = [what, *(f"Exception until {x.until}: {x.name}. {x.departure}" for x in record.exceptions)]
        lines += [f"Next step: {step}" for step in next_steps(case)]
        line = f"✅ *{case.id}* was approved by {signers(case) or 'the rules'}, and recorded."
        contact = [b.actions(b.button(ASK, CONTACT, case.id, style="primary"))] if asks_contact else []
        yield "approved", b.note(line, "\n".join(lines)).plus(contact + buttons())
    yield from ((f"done:{task.number}", done_note(case, task)) for task in case.tasks if task.closed_by)
    if case.halted:
        yield "halted", halted_notice(case)


def notice_message(notice: Notice) -> Message:
    content = b.note(b.escape(notice.line), notice.detail)
    buttons = [_renewal_buttons(notice.about)] if notice.to_owner else []
    if notice.key == "asked_for":
        buttons.append(b.actions(action_button("withdraw", notice.about)))
    return Message(notice.message_key, content.plus(buttons), user=notice.person)


def declined_messages(line_id: str, entries: Sequence[e.Entry]) -> Iterator[Message]:
    """Yields a receipt for each decision not to renew. They are all that there is for an imported supplier."""
    for entry in entries:
        event = entry.event
        if isinstance(event, e.RenewalDeclined) and USER_ID.fullmatch(entry.actor):
            line = f"🗓️ *{line_id}* is marked not to renew."
            yield Message(f"declined:{entry.seq}", b.note(line, notice_in_words(event, entry.at)), user=entry.actor)


def _renewal_buttons(line_id: str) -> b.Block:
    warning = b.plain("Its warnings stop. You must give the supplier notice yourself: the bot does not.")
    confirm = b.confirmation("Do not renew?", warning, "Do not renew")
    renew = b.button("Renew", "renew", line_id, style="primary")
    return b.actions(renew, action_button("decline_renewal", line_id, confirm=confirm))
