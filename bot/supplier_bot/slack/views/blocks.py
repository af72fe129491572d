"""Block Kit pieces. Text from people, files or a model goes in `plain_text`, or through `escape`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from supplier_agent.text.values import shorten
from supplier_bot.slack.ids import USER_ID

Block = dict[str, Any]
Groups = Callable[[str], str]  # A group's name to its description in mrkdwn.
TEXT_LIMIT = 3000


@dataclass(frozen=True)
class Content:
    text: str  # Escaped mrkdwn: the notification, and what a screen reader reads.
    blocks: list[Block]

    def plus(self, blocks: list[Block]) -> "Content":
        return Content(self.text, self.blocks + blocks)


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def mention(person: str) -> str:
    return f"<@{person}>" if USER_ID.fullmatch(person) else escape(person)


def when(at: datetime) -> str:
    """Writes a time that Slack shows in the reader's time zone."""
    return f"<!date^{int(at.timestamp())}^{{date_short_pretty}} at {{time}}|{at:%Y-%m-%d %H:%M} UTC>"


def plain(text: str, limit: int = TEXT_LIMIT) -> Block:
    return {"type": "plain_text", "text": shorten(text, limit) or " ", "emoji": False}


def mrkdwn(text: str) -> Block:
    if len(text) > TEXT_LIMIT:  # Cut at a space, which is never inside an entity or a user's mention.
        text = text[: TEXT_LIMIT - 1].rpartition(" ")[0] + "…"
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def section(text: Block, **more: Any) -> Block:
    return {"type": "section", "text": text, **more}


def context(*elements: Block) -> Block:
    return {"type": "context", "elements": list(elements)}


def plain_sections(*texts: str) -> list[Block]:
    """Gives a section for each text that is not empty."""
    return [section(plain(text)) for text in texts if text]


def small_print(*lines: str) -> list[Block]:
    """Gives one context block with the lines that are not empty, or none."""
    text = "\n".join(filter(None, lines))
    return [context(plain(text))] if text else []


def button(label: str, action_id: str, value: str, **more: Any) -> Block:
    return {"type": "button", "text": plain(label, 75), "action_id": action_id, "value": value, **more}


def confirmation(title: str, text: Block, label: str) -> Block:
    return {"title": plain(title), "text": text, "confirm": plain(label), "deny": plain("Cancel")}


def actions(*buttons: Block, **more: Any) -> Block:
    return {"type": "actions", "elements": list(buttons), **more}


def note(line: str, detail: str = "") -> Content:
    """Puts a line of our own mrkdwn over words from elsewhere."""
    parts = [detail[start : start + TEXT_LIMIT] for start in range(0, min(len(detail), 3 * TEXT_LIMIT), TEXT_LIMIT)]
    text = f"{line} {escape(shorten(detail, 300))}".strip()
    return Content(mrkdwn(text)["text"], [section(mrkdwn(line)), *(section(plain(part)) for part in parts)])


def modal(title: str, blocks: list[Block], submit: str | None = None, **more: Any) -> Block:
    buttons = {"submit": plain(submit, 24), "close": plain("Cancel")} if submit else {"close": plain("Close")}
    return {"type": "modal", "title": plain(title, 24), "blocks": blocks, **buttons, **more}


def text_input(name: str, label: str, limit: int, initial: str = "", **more: Any) -> Block:
    element = {"type": "plain_text_input", "action_id": name, "max_length": limit, "multiline": limit > 200}
    if initial:
        element["initial_value"] = initial[:limit]
    return {"type": "input", "block_id": name, "label": plain(label, 2000), "element": element, **more}


def picker(name: str, label: str, element: Block, **more: Any) -> Block:
    element = {"action_id": name} | {key: value for key, value in element.items() if value}
    return {"type": "input", "block_id": name, "label": plain(label, 2000), "element": element, **more}


def option(label: str, value: str) -> Block:
    return {"text": plain(label, 75), "value": value}
