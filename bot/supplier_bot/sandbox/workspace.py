"""The workspace's state, behind one lock."""

import secrets
import threading
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

import yaml

from supplier_bot.sandbox.errors import ApiError
from supplier_bot.sandbox.files import File, Upload
from supplier_bot.sandbox.forms import Value
from supplier_bot.sandbox.screens import Message, Modal, with_ids
from supplier_bot.sandbox.shapes import Json

T = TypeVar("T")

TEAM_ID = "TSANDBOX"
TEAM_DOMAIN = "sandbox"
APP_ID = "ASANDBOX"
BOT_ID = "BSANDBOX"
BOT_USER_ID = "USUPPLIERBOT"
CHANNEL_ID = "CAPPROVALS"
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Manifest:
    """Says what the app may do. Slack's own schema passes made-up scopes, so the sandbox enforces them."""

    app_name: str
    bot_name: str
    scopes: frozenset[str]
    commands: frozenset[str]
    shortcuts: Mapping[str, str]  # The callback id of each message shortcut, by its name.
    events: frozenset[str]
    interactive: bool
    home_tab: bool
    messages_tab: bool


@lru_cache
def parse_manifest(text: str) -> Manifest:
    manifest = yaml.safe_load(text)
    features, settings = manifest.get("features", {}), manifest.get("settings", {})
    return Manifest(
        app_name=manifest["display_information"]["name"],
        bot_name=features["bot_user"]["display_name"],
        scopes=frozenset(manifest["oauth_config"]["scopes"]["bot"]),
        commands=frozenset(entry["command"] for entry in features.get("slash_commands", [])),
        shortcuts={s["name"]: s["callback_id"] for s in features.get("shortcuts", []) if s["type"] == "message"},
        events=frozenset(settings.get("event_subscriptions", {}).get("bot_events", [])),
        interactive=settings.get("interactivity", {}).get("is_enabled", False),
        home_tab=features.get("app_home", {}).get("home_tab_enabled", False),
        messages_tab=features.get("app_home", {}).get("messages_tab_enabled", False),
    )


@dataclass
class Channel:
    """Holds a conversation's messages, indexed so that no look-up grows with their number."""

    id: str
    name: str
    dm_with: str | None = None
    has_bot: bool = True
    _by_ts: dict[str, Message] = field(default_factory=dict)
    _timelines: dict[tuple[str | None, str | None], list[Message]] = field(default_factory=dict)

    def get(self, ts: str) -> Message | None:
        return self._by_ts.get(ts)

    def timeline(self, thread_ts: str | None = None, only_for: str | None = None) -> list[Message]:
        """Lists the top level or one thread, oldest first: what all see, or else one person's ephemerals."""
        return self._timelines.get((thread_ts, only_for), [])

    def add(self, message: Message) -> None:
        self._by_ts[message.ts] = message
        self._timelines.setdefault((message.thread_ts, message.only_for), []).append(message)

    def replace(self, message: Message) -> None:
        timeline, index = self._locate(message)
        timeline[index] = self._by_ts[message.ts] = message

    def remove(self, message: Message) -> None:
        """Removes a message and its thread."""
        if self._by_ts.pop(message.ts, None):
            timeline, index = self._locate(message)
            del timeline[index]
            for reply in self._timelines.pop((message.ts, None), []):
                del self._by_ts[reply.ts]

    def _locate(self, message: Message) -> tuple[list[Message], int]:
        timeline = self.timeline(message.thread_ts, message.only_for)
        return timeline, bisect_left(timeline, message.ts, key=lambda each: each.ts)


@dataclass
class Deadlines:
    """Slack's clocks, in seconds."""

    ack: float = 3.0
    trigger: float = 3.0
    response_url: float = 30 * 60.0


@dataclass(frozen=True)
class User:
    id: str
    name: str
    email: str | None = None
    title: str = ""
    guest: bool = False
    bot: bool = False
    deleted: bool = False
    team: str = TEAM_ID
    tz: str = "UTC"
    manager: str = ""

    @property
    def handle(self) -> str:
        return self.name.lower().replace(" ", ".")


@dataclass(frozen=True)
class Group:
    id: str
    handle: str
    members: tuple[str, ...]


@dataclass
class Trigger:
    user: str
    expires: float
    used: bool = False


@dataclass
class ResponseUrl:
    user: str
    channel: str
    clicked_ts: str | None
    expires: float
    uses: int = 0


@dataclass
class Screen:
    """What only one person sees."""

    modals: list[Modal] = field(default_factory=list)
    typed: dict[str, dict[str, Value]] = field(default_factory=dict)
    home: Modal | None = None
    ephemerals: list[tuple[str, str]] = field(default_factory=list)


class Workspace:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.deadlines = Deadlines()
        self.bot_token = f"xoxb-sandbox-{secrets.token_hex(12)}"
        self.app_token = f"xapp-sandbox-{secrets.token_hex(12)}"
        self.url = ""
        self.socket_url: str | None = None
        self.users = {BOT_USER_ID: User(BOT_USER_ID, manifest.app_name, bot=True)}
        self.groups: dict[str, Group] = {}
        self.channels = {CHANNEL_ID: Channel(CHANNEL_ID, "supplier-approvals")}
        self.screens: defaultdict[str, Screen] = defaultdict(Screen)
        self.triggers: dict[str, Trigger] = {}
        self.response_urls: dict[str, ResponseUrl] = {}
        self.files: dict[str, File | None] = {}  # None: deleted.
        self.uploads: dict[str, Upload] = {}
        self.violations: list[str] = []
        self.lock = threading.Condition()
        self._changes = 0
        self._last_microsecond = 0

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.lock:
            try:
                yield
            finally:
                self._changes += 1
                self.lock.notify_all()

    def wait(self, probe: Callable[[], T | None], timeout: float) -> T:
        """Waits for the probe's first truthy value. It runs unlocked, since it may be slow or call the app."""
        deadline = time.monotonic() + timeout
        while True:
            seen = self._changes
            if value := probe():
                return value
            if time.monotonic() >= deadline:
                raise TimeoutError(f"Still waiting after {timeout:g} s. Violations: {self.violations or 'none'}")
            with self.lock:
                if seen == self._changes:
                    self.lock.wait(POLL_SECONDS)

    def report(self, violation: str) -> None:
        with self.changing():
            self.violations.append(violation)

    def next_ts(self) -> str:
        with self.lock:
            self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
            return "{}.{:06d}".format(*divmod(self._last_microsecond, 1_000_000))

    def user(self, user_id: str) -> User:
        if user_id not in self.users:
            raise ApiError("user_not_found")
        return self.users[user_id]

    def channel(self, channel_id: str) -> Channel:
        if channel_id not in self.channels:
            raise ApiError("channel_not_found")
        return self.channels[channel_id]

    def file(self, file_id: str) -> File:
        if (file := self.files.get(file_id)) is None:
            raise ApiError("file_deleted" if file_id in self.files else "file_not_found")
        return file

    def dm(self, user_id: str) -> Channel:
        with self.lock:
            channel_id = f"D{user_id}"
            return self.channels.setdefault(channel_id, Channel(channel_id, "directmessage", dm_with=user_id))

    def add(self, message: Message) -> Message:
        self.channels[message.channel].add(message)
        if message.only_for:
            self.screens[message.only_for].ephemerals.append((message.channel, message.ts))
        return message

    def message_json(self, message: Message, *, metadata: bool = True) -> Json:
        """Describes a message as the app is told of it."""
        body: Json = {"type": "message", "ts": message.ts, "user": message.user, "text": message.fallback}
        if message.user == BOT_USER_ID:
            body |= {"bot_id": BOT_ID, "app_id": APP_ID}
        if message.blocks:
            body["blocks"] = with_ids(message.blocks)
        if message.shared:
            body["files"] = [file.describe(self.url) for file in message.shared]
        if message.metadata and metadata:
            body["metadata"] = message.metadata
        if message.thread_ts:
            body["thread_ts"] = message.thread_ts
        elif replies := self.channels[message.channel].timeline(message.ts):
            body |= {"thread_ts": message.ts, "reply_count": len(replies)}
        return body
