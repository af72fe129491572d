"""Posting and changing messages."""

from supplier_bot.sandbox import posting
from supplier_bot.sandbox.errors import ApiError
from supplier_bot.sandbox.methods.registry import Request, method
from supplier_bot.sandbox.screens import Message
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.workspace import BOT_USER_ID, Channel


@method("chat.postMessage", "chat:write")
def post_message(request: Request) -> Json:
    message = posting.post(request.workspace, _destination(request), request.args)
    return {"channel": message.channel, "ts": message.ts, "message": request.workspace.message_json(message)}


@method("chat.postEphemeral", "chat:write")
def post_ephemeral(request: Request) -> Json:
    channel, user = _destination(request), request.workspace.user(request["user"])
    if user.deleted or channel.dm_with not in (None, user.id):
        raise ApiError("user_not_in_channel")
    return {"message_ts": posting.post(request.workspace, channel, request.args, only_for=user.id).ts}


@method("chat.update", "chat:write")
def update(request: Request) -> Json:
    message = _find(request.joined_channel(), request["ts"])
    if message.user != BOT_USER_ID:
        raise ApiError("cant_update_message")
    message = posting.rewrite(request.workspace, message, request.args)
    body = request.workspace.message_json(message)
    return {"channel": message.channel, "ts": message.ts, "text": message.fallback, "message": body}


@method("chat.getPermalink")
def get_permalink(request: Request) -> Json:
    message = _find(request.workspace.channel(request["channel"]), request["message_ts"])
    link = f"{request.workspace.url}/archives/{message.channel}/p{message.ts.replace('.', '')}"
    query = f"?thread_ts={message.thread_ts}" if message.thread_ts else ""
    return {"channel": message.channel, "permalink": link + query}


def _destination(request: Request) -> Channel:
    """Finds where to post. Only posting takes a channel's name or a user's id in place of the channel's id."""
    workspace, target = request.workspace, request["channel"]
    if target in workspace.users:
        target = workspace.dm(target).id
    elif target not in workspace.channels:
        names = {channel.name: channel.id for channel in workspace.channels.values() if not channel.dm_with}
        target = names.get(target.removeprefix("#"), target)
    channel = request.joined_channel(target)
    if channel.dm_with and not workspace.manifest.messages_tab:
        raise ApiError("messages_tab_disabled")
    return channel


def _find(channel: Channel, ts: str) -> Message:
    message = channel.get(ts)
    if message is None or message.only_for:
        raise ApiError("message_not_found")
    return message
