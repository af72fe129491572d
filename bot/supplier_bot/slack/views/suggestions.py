"""The steps between what someone said or sent, and the form that is filled in from it."""

import json
from collections.abc import Mapping
from typing import Any

from supplier_bot.slack.views import blocks as b

FROM_MESSAGE = "request_from_message"  # The shortcut in manifest.yml, and the button that does the same.
SKIP_READING = "skip_reading"


def request_offer(message: str, has_files: bool) -> b.Content:
    """Offers to open the form, since a message brings no trigger that would let the bot open it."""
    hint = "To ask about policy instead, use `/supplier-request ask`."
    if has_files:
        hint = "To add a file to a request that you have made, use its Amend button instead."
    start = b.actions(b.button("Start a request", FROM_MESSAGE, message, style="primary"))
    line = "📝 I can fill in the request form from that. Nothing is submitted until you have checked it."
    return b.note(line).plus([start, b.context(b.mrkdwn(hint))])


def reading_view(carried: Mapping[str, Any]) -> b.Block:
    """Holds the form's place. It has no inputs, since Slack ignores a new value for one that is already shown."""
    blocks = [b.section(b.plain("⏳ Reading that…")), b.actions(b.button("Fill it in myself", SKIP_READING, "skip"))]
    return b.modal("Request a supplier", blocks, private_metadata=json.dumps(carried, ensure_ascii=False))


def with_notes(form: b.Block, notes: list[str]) -> b.Block:
    return form | {"blocks": [*(b.context(b.plain(note)) for note in notes), *form["blocks"]]}
