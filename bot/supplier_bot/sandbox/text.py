"""Slack's text formats: what a reader sees of them, and whom they would ping."""

import re
from collections.abc import Iterator
from typing import Any

from supplier_bot.sandbox.shapes import Json

_LABELLED = re.compile(r"<(?:!date\^|https?:|mailto:)[^<>|]*\|([^<>]*)>")
_BARE_LINK = re.compile(r"<((?:https?:|mailto:)[^<>|]*)>")
_PING = re.compile(r"<!(?:channel|here|everyone)(?:\|[^<>]*)?>")
_BARE_PING = re.compile(r"(?<!\w)@(?:channel|here|everyone)\b")
_RICH_SPANS = {
    "text": "{text}",
    "link": "{url}",
    "user": "<@{user_id}>",
    "usergroup": "<!subteam^{usergroup_id}>",
    "channel": "<#{channel_id}>",
    "broadcast": "<!{range}>",
}


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def read_mrkdwn(text: str) -> str:
    """Turns links and dates into their labels, and entities into characters. Mentions and emphasis stay."""
    text = _BARE_LINK.sub(r"\1", _LABELLED.sub(r"\1", text))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def visible_text(blocks: list[Json]) -> str:
    """Gives everything there is to read, a line for each piece. Buttons are not part of it."""
    return "\n".join(_lines(blocks))


def _lines(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _lines(child)
        return
    match node.get("type"):
        case "plain_text":
            yield node["text"]
        case "mrkdwn":
            yield read_mrkdwn(node["text"])
        case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
            yield "".join(span.get("text") or _RICH_SPANS[span["type"]].format(**span) for span in node["elements"])
        case "button":
            pass
        case _:
            for part in ("label", "text", "description", "fields", "elements", "element", "options", "hint"):
                yield from _lines(node.get(part, []))


def pings_in_text(text: str, *, links_names: bool) -> list[str]:
    return _PING.findall(text) + (_BARE_PING.findall(text) if links_names else [])


def pings_in_blocks(node: Any) -> list[str]:
    """Finds what would ping everyone. Unless `verbatim` is set, Slack makes even a bare @here live."""
    if isinstance(node, list):
        return [ping for child in node for ping in pings_in_blocks(child)]
    if not isinstance(node, dict):
        return []
    if node.get("type") == "mrkdwn":
        return pings_in_text(node["text"], links_names=not node.get("verbatim"))
    if node.get("type") == "broadcast":
        return [f"@{node['range']}"]
    return pings_in_blocks(list(node.values()))
