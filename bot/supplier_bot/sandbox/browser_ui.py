"""What the page in `static/` reads and does. It acts through `Person`, as the tests do."""

from base64 import b64decode
from collections.abc import Callable
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from supplier_bot.sandbox.api import Reply
from supplier_bot.sandbox.delivery import Courier
from supplier_bot.sandbox.errors import ApiError, NotAcknowledged, NotOnScreen
from supplier_bot.sandbox.files import PICKED_BYTES, Picked
from supplier_bot.sandbox.person import Person
from supplier_bot.sandbox.screens import Message, Modal
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.workspace import BOT_USER_ID, CHANNEL_ID, Channel, Workspace

NEWEST_SHOWN = 100
CONTENT_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def static_file(name: str) -> Reply:
    for file in (files(__package__) / "static").iterdir():
        if file.name == name:
            return Reply(200, file.read_bytes(), f"{CONTENT_TYPES[name.rpartition('.')[2]]}; charset=utf-8")
    return Reply.of({"error": "There is no such page."}, 404)


class BrowserUi:
    def __init__(self, workspace: Workspace, courier: Courier, hint: Callable[[], str]) -> None:
        self._hint = hint
        self._workspace = workspace
        self._courier = courier

    def state(self, query: Json) -> Reply:
        workspace = self._workspace
        with workspace.lock:
            humans = {user.id: user for user in workspace.users.values() if not user.bot and not user.deleted}
            if not humans:
                return Reply.of({"error": "Nobody has joined this workspace yet."}, 409)
            me = self._person(query["user"] if query.get("user") in humans else next(iter(humans)))
            approvals, dm = workspace.channels[CHANNEL_ID], workspace.dm(me.id)
            channel = dm if query.get("place") == "dm" else approvals
            parent = channel.get(query.get("thread", ""))
            names = {user.id: user.name for user in workspace.users.values()} | {approvals.id: approvals.name}
            state = {
                "me": me.id,
                "bot": BOT_USER_ID,
                "people": [{"id": user.id, "name": user.name, "title": user.title} for user in humans.values()],
                "names": names | {group.id: group.handle for group in workspace.groups.values()},
                "channel": channel.id,
                "channelName": approvals.name,
                "dmCount": len(dm.timeline()),
                "messages": self._seen_by(me, channel, None),
                "thread": [self._describe(parent), *self._seen_by(me, channel, parent.ts)] if parent else None,
                "modal": me.open_modal.view if me.open_modal else None,
                "home": me.home.blocks if me.home else [],
                "shortcuts": list(workspace.manifest.shortcuts),
                "hint": self._hint(),
            }
        return Reply.of(state)

    def file(self, file_id: str) -> Reply:
        """Sends a file to be saved and never shown, so that none can run as a part of this page."""
        if (file := self._workspace.files.get(file_id)) is None:
            return Reply.of({"error": "There is no such file."}, 404)
        saved_as = f"attachment; filename*=UTF-8''{quote(file.name, safe='', errors='replace')}"
        return Reply(200, file.data, "application/octet-stream", {"Content-Disposition": saved_as})

    def act(self, body: Json) -> Reply:
        try:
            return Reply.of({"errors": self._perform(self._person(str(body.get("user"))), body)})
        except NotAcknowledged as error:
            return Reply.of({"error": f"The app did not respond. {error}"}, 502)
        except (NotOnScreen, ApiError) as error:
            return Reply.of({"error": str(error)}, 400)

    def _perform(self, person: Person, body: Json) -> dict[str, str]:
        match body:
            case {"do": "send", "text": str(text), "channel": str(channel)} if text.startswith("/"):
                name, *rest = text.split(maxsplit=1)
                person.command("".join(rest), name=name, channel=channel)
            case {"do": "send", "text": str(text), "channel": str(channel)} if text or body.get("files"):
                person.say(text, channel=channel, files=_picked(body.get("files", [])))
            case {"do": "click", "button": dict(button), "channel": str(channel), "ts": str(ts)}:
                person.press(self._message(channel, ts), button)
            case {"do": "shortcut", "name": str(name), "channel": str(channel), "ts": str(ts)}:
                person.shortcut(self._message(channel, ts), name)
            case {"do": "open_home"}:
                person.open_home()
            case {"do": "click", "button": dict(button), "on": "home"}:
                if (home := person.home) is None:
                    raise NotOnScreen("The app has not published a Home yet.")
                person.press(home, button)
            case {"do": "click", "button": dict(button)}:
                person.press(_open_modal(person), button)
            case {"do": "enter", "values": dict(values)}:
                shown = _open_modal(person).values
                person.enter({block: value for block, value in values.items() if block in shown})
            case {"do": "submit", "values": dict(values)}:
                _open_modal(person)
                return person.submit({block: _decoded(value) for block, value in values.items()}).errors
            case {"do": "dismiss"}:
                person.dismiss()
            case _:
                raise NotOnScreen("The sandbox does not know that action.")
        return {}

    def _message(self, channel: str, ts: str) -> Message:
        if (message := self._workspace.channel(channel).get(ts)) is None:
            raise NotOnScreen("That message was deleted.")
        return message

    def _person(self, user_id: str) -> Person:
        return Person(self._workspace, self._courier, self._workspace.user(user_id))

    def _seen_by(self, person: Person, channel: Channel, thread_ts: str | None) -> list[Json]:
        public, private = channel.timeline(thread_ts), channel.timeline(thread_ts, person.id)
        merged = sorted(public[-NEWEST_SHOWN:] + private[-NEWEST_SHOWN:], key=lambda message: message.ts)
        return [self._describe(message) for message in merged[-NEWEST_SHOWN:]]

    def _describe(self, message: Message) -> Json:
        extras = {"channel": message.channel, "ephemeral": message.only_for is not None}
        return self._workspace.message_json(message, metadata=False) | extras


def _decoded(value: Any) -> Any:
    """Decodes the picked files, each of which the page sends as its name and its content in base64."""
    match value:
        case list():
            return [_decoded(each) for each in value]
        case {"name": str(name), "base64": str(content)}:
            try:
                return name, b64decode(content, validate=True)
            except ValueError:
                raise NotOnScreen(f"{name} did not arrive whole. Pick it again.") from None
        case _:
            return value


def _picked(sent: object) -> list[Picked]:
    picked = _decoded(sent)
    if not isinstance(picked, list) or not all(isinstance(file, tuple) for file in picked):
        raise NotOnScreen("The files did not arrive whole. Pick them again.")
    if any(len(data) > PICKED_BYTES for _, data in picked):
        raise NotOnScreen(f"The sandbox takes files of up to {PICKED_BYTES // 2**20} MB.")
    return picked


def _open_modal(person: Person) -> Modal:
    if (modal := person.open_modal) is None:
        raise NotOnScreen("That form was closed.")
    return modal
