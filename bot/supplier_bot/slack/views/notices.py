"""Direct messages about what the bot noticed, for a request and for an imported supplier alike."""

from collections.abc import Iterator, Sequence

from supplier_agent.domain.approval.events import Entry, Noticed, RenewalDeclined
from supplier_bot.slack.ids import USER_ID
from supplier_bot.slack.views.blocks import Block, Content, actions, button, note, plain
from supplier_bot.wording.labels import NOTICES, notice_in_words


def notices(line_id: str, entries: Sequence[Entry]) -> Iterator[tuple[str, Content, str]]:
    """Yields each notice with its key and the person who gets it."""
    for entry in entries:
        event = entry.event
        if isinstance(event, Noticed):
            content = note(f"{NOTICES[event.kind]}: *{line_id}*.", event.text)
            content = content.plus([_choice(line_id)] if event.to_owner else [])
            for person in filter(USER_ID.fullmatch, event.people):
                yield f"notice:{entry.seq}:{person}", content, person
        elif isinstance(event, RenewalDeclined) and USER_ID.fullmatch(entry.actor):
            line = f"🗓️ *{line_id}* is marked not to renew."
            yield f"declined:{entry.seq}", note(line, notice_in_words(event, entry.at)), entry.actor


def _choice(line_id: str) -> Block:
    confirm = {
        "title": plain("Do not renew?"),
        "text": plain("Its warnings stop. You must give the supplier notice yourself: the bot does not."),
        "confirm": plain("Do not renew"),
        "deny": plain("Cancel"),
    }
    renew = button("Renew", "renew", line_id, style="primary")
    return actions(renew, button("Do not renew", "decline_renewal", line_id, confirm=confirm))
