"""The checks on a message from the app, whether it comes by the Web API, a response_url or an acknowledgement."""

import re
from dataclasses import replace

from supplier_bot.sandbox.block_kit import require_valid_blocks
from supplier_bot.sandbox.errors import Breach
from supplier_bot.sandbox.files import File
from supplier_bot.sandbox.screens import Message
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.text import pings_in_blocks, pings_in_text
from supplier_bot.sandbox.workspace import BOT_USER_ID, Channel, Workspace

POST_CHARACTERS = 40_000
UPDATE_CHARACTERS = 4_000


def is_set(flag: object) -> bool:
    """Reads a boolean argument, from JSON or from a form."""
    return flag in (True, "1", "true")


def post(
    workspace: Workspace, channel: Channel, args: Json, only_for: str | None = None, shared: tuple[File, ...] = ()
) -> Message:
    text, blocks = ("", []) if shared and not args.get("text") else _content(workspace, args)
    # Slack does not refuse a reply to a message that is gone: it lands in the channel.
    parent = channel.get(args.get("thread_ts") or "")
    message = Message(
        channel=channel.id,
        ts=workspace.next_ts(),
        user=BOT_USER_ID,
        fallback=text[:POST_CHARACTERS],
        blocks=blocks,
        thread_ts=(parent.thread_ts or parent.ts) if parent else None,
        metadata=_metadata(workspace, args),
        only_for=only_for,
        shared=shared,
    )
    return workspace.add(message)


def rewrite(workspace: Workspace, message: Message, args: Json) -> Message:
    text, blocks = _content(workspace, args)
    if len(text) > UPDATE_CHARACTERS:
        raise Breach("msg_too_long")
    metadata = _metadata(workspace, args) if "metadata" in args else message.metadata
    rewritten = replace(message, fallback=text, blocks=blocks, metadata=metadata)
    workspace.channels[message.channel].replace(rewritten)
    return rewritten


def answer(workspace: Workspace, channel: Channel, user_id: str, args: Json) -> None:
    """Posts a reply to what a person did, which is private unless it says otherwise."""
    post(workspace, channel, args, only_for=None if args.get("response_type") == "in_channel" else user_id)


def _content(workspace: Workspace, args: Json) -> tuple[str, list[Json]]:
    text, blocks = str(args.get("text") or ""), args.get("blocks") or []
    if not text and not blocks:
        raise Breach("no_text")
    require_valid_blocks(blocks)
    links_names = is_set(args.get("link_names")) or args.get("parse") == "full"
    if pings := pings_in_text(text, links_names=links_names) + pings_in_blocks(blocks):
        workspace.report(f"a message pings everyone with {', '.join(pings)}")
    return text, blocks


def _metadata(workspace: Workspace, args: Json) -> Json | None:
    """Reads a message's metadata. Slack drops what is malformed, and posts the message all the same."""
    match args.get("metadata"):
        case None:
            return None
        case {"event_type": str(kind), "event_payload": dict(payload)} if re.fullmatch(r"[a-z][a-z0-9_]*", kind):
            return {"event_type": kind, "event_payload": payload}
        case malformed:
            workspace.report(f"malformed metadata was dropped: {malformed}")
            return None
