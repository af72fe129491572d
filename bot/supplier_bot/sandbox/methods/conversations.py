"""Finding a channel, opening a DM, and reading history a page at a time."""

from bisect import bisect_left, bisect_right

from supplier_bot.sandbox.errors import ApiError, Breach
from supplier_bot.sandbox.methods.registry import Request, method
from supplier_bot.sandbox.posting import is_set
from supplier_bot.sandbox.screens import Message
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.workspace import Channel

DEFAULT_PAGE = 100
LARGEST_PAGE = 999


@method("conversations.open", "im:write")
def open_dm(request: Request) -> Json:
    user = request.workspace.user(request["users"])
    if user.deleted:
        raise ApiError("user_disabled")
    if user.bot:
        raise ApiError("cannot_dm_bot")
    return {"channel": {"id": request.workspace.dm(user.id).id}}


@method("conversations.list", "channels:read")
def list_channels(request: Request) -> Json:
    channels = [channel for channel in request.workspace.channels.values() if not channel.dm_with]
    return {"channels": [{"id": c.id, "name": c.name, "is_member": c.has_bot} for c in channels]}


@method("conversations.history")
def history(request: Request) -> Json:
    """Gives a page, newest first. With `oldest` and no `latest`, the pages start at the old end."""
    from_old_end = request.args.get("oldest") and not request.args.get("latest")
    page = _page(request, _readable(request).timeline(), newest_first=not from_old_end)
    if from_old_end:
        page["messages"].reverse()
    return page


@method("conversations.replies")
def replies(request: Request) -> Json:
    channel = _readable(request)
    parent = channel.get(request["ts"])
    if parent is None or parent.only_for:
        raise ApiError("thread_not_found")
    return _page(request, [parent, *channel.timeline(parent.ts)], newest_first=False)


def _readable(request: Request) -> Channel:
    is_dm = request.workspace.channel(request["channel"]).dm_with
    request.require_scope("im:history" if is_dm else "channels:history")
    return request.joined_channel()


def _page(request: Request, timeline: list[Message], *, newest_first: bool) -> Json:
    """Gives one page. A cursor names the next message, so posts that arrive between pages shift nothing."""
    start, end = _window(request, timeline)
    if (cursor := _number(request, "cursor", "invalid_cursor")) is not None:
        if newest_first:
            end = min(end, bisect_right(timeline, cursor, key=_time))
        else:
            start = max(start, bisect_left(timeline, cursor, key=_time))
    size = int(min(_number(request, "limit", "invalid_limit") or DEFAULT_PAGE, LARGEST_PAGE))
    places = range(start, end)[:: -1 if newest_first else 1]
    metadata = is_set(request.args.get("include_all_metadata"))
    has_more = len(places) > size
    return {
        "messages": [request.workspace.message_json(timeline[place], metadata=metadata) for place in places[:size]],
        "has_more": has_more,
        "response_metadata": {"next_cursor": timeline[places[size]].ts if has_more else ""},
    }


def _window(request: Request, timeline: list[Message]) -> tuple[int, int]:
    oldest = _number(request, "oldest", "invalid_ts_oldest") or 0.0
    latest = _number(request, "latest", "invalid_ts_latest") or float("inf")
    if is_set(request.args.get("inclusive")):
        return bisect_left(timeline, oldest, key=_time), bisect_right(timeline, latest, key=_time)
    return bisect_right(timeline, oldest, key=_time), bisect_left(timeline, latest, key=_time)


def _number(request: Request, name: str, error: str) -> float | None:
    if not (text := str(request.args.get(name) or "")):
        return None
    if not text.replace(".", "", 1).isdecimal():
        raise Breach(error)
    return float(text)


def _time(message: Message) -> float:
    return float(message.ts)
