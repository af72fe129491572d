"""The sandbox as its users hold it: set the scene, act, look, and break things."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self, TypeVar

from supplier_agent.files.assets import asset
from supplier_bot.sandbox.api import DOWNLOAD, RESPONSE_URL, UPLOAD, Api, Fault, Faults
from supplier_bot.sandbox.browser_ui import BrowserUi
from supplier_bot.sandbox.delivery import Courier
from supplier_bot.sandbox.errors import NotOnScreen
from supplier_bot.sandbox.methods import METHODS
from supplier_bot.sandbox.person import Person
from supplier_bot.sandbox.screens import Message
from supplier_bot.sandbox.server import Server
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.signed_http import SignedHttp
from supplier_bot.sandbox.socket_mode import SocketMode
from supplier_bot.sandbox.tiers import Tiers
from supplier_bot.sandbox.workspace import BOT_USER_ID, CHANNEL_ID, TEAM_ID, Group, User, Workspace, parse_manifest

T = TypeVar("T")


class Sandbox:
    channel = CHANNEL_ID
    bot_user_id = BOT_USER_ID

    def __init__(
        self,
        mode: Literal["socket", "http"] = "socket",
        scopes: Iterable[str] | None = None,
        port: int = 0,
        manifest: Path | None = None,
    ) -> None:
        if mode not in ("socket", "http"):
            raise ValueError(f"The mode is 'socket' or 'http', not {mode!r}.")
        declared = parse_manifest((manifest or asset("manifest.yml")).read_text(encoding="utf-8"))
        self._workspace = Workspace(declared if scopes is None else replace(declared, scopes=frozenset(scopes)))
        self._faults = Faults(lambda: self.latency)
        self._sockets = SocketMode(self._workspace)
        self._http = SignedHttp(lambda: self.request_urls)
        self._courier = Courier(self._workspace, self._sockets if mode == "socket" else self._http)
        self._api = Api(self._workspace, self._faults)
        self._ui = BrowserUi(self._workspace, self._courier, lambda: self.hint)
        self._port = port
        self._server: Server | None = None
        self.mode = mode
        self.request_urls: list[str] = []
        self.latency = 0.0
        self.hint = ""  # A getting-started line, shown above the browser's composer.
        self.calls = self._api.calls
        self.violations = self._workspace.violations
        self.deadlines = self._workspace.deadlines

    def start(self) -> Self:
        self._server = Server(self._port, self._api, self._ui)
        self._workspace.url = f"http://127.0.0.1:{self._server.port}"
        self._server.start()
        if self.mode == "socket":
            self._sockets.start()
        return self

    def stop(self) -> None:
        self._faults.stop()
        if self._server:
            self._server.stop()
            self._server = None
        self._sockets.stop()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    # Connecting the app

    @property
    def url(self) -> str:
        return self._workspace.url

    def env(self) -> dict[str, str]:
        settings = {
            "SLACK_API_URL": f"{self.url}/api/",
            "SLACK_BOT_TOKEN": self._workspace.bot_token,
            "APPROVAL_CHANNEL": self.channel,
        }
        if self.mode == "socket":
            return settings | {"SLACK_APP_TOKEN": self._workspace.app_token}
        return settings | {"SLACK_SIGNING_SECRET": self._http.secret}

    @property
    def connections(self) -> int:
        return self._sockets.connections

    # Setting the scene

    def add_user(
        self,
        user_id: str,
        name: str,
        email: str | None = None,
        title: str = "",
        guest: bool = False,
        bot: bool = False,
        deleted: bool = False,
        team: str | None = None,
        tz: str = "UTC",
    ) -> Person:
        """Adds a person. Adding an id again changes that person, as when an account is deactivated."""
        user = User(user_id, name, email, title, guest, bot, deleted, team or TEAM_ID, tz)
        with self._workspace.changing():
            self._workspace.users[user_id] = user
        return Person(self._workspace, self._courier, user)

    def set_group(self, group_id: str, handle: str, members: Iterable[str]) -> None:
        with self._workspace.changing():
            self._workspace.groups[group_id] = Group(group_id, handle, tuple(members))

    def set_bot_in_channel(self, is_member: bool) -> None:
        with self._workspace.changing():
            self._workspace.channels[self.channel].has_bot = is_member

    def revoke_scope(self, scope: str) -> None:
        with self._workspace.changing():
            manifest = self._workspace.manifest
            self._workspace.manifest = replace(manifest, scopes=manifest.scopes - {scope})

    def delete_file(self, file_id: str) -> None:
        with self._workspace.changing():
            self._workspace.files[file_id] = None

    def delete_message(self, message: Message) -> None:
        with self._workspace.changing():
            self._workspace.channels[message.channel].remove(message)

    # Looking

    def messages(self, channel: str | None = None) -> list[Message]:
        return list(self._workspace.channels[channel or self.channel].timeline())

    def replies(self, message: Message) -> list[Message]:
        return list(self._workspace.channels[message.channel].timeline(message.ts))

    def current(self, message: Message) -> Message:
        if (latest := self._workspace.channels[message.channel].get(message.ts)) is None:
            raise NotOnScreen("That message was deleted.")
        return latest

    def wait(self, probe: Callable[[], T | None], timeout: float = 20) -> T:
        """Waits for the probe's first truthy value."""
        return self._workspace.wait(probe, timeout)

    # Breaking things

    def fail(
        self,
        method: str,
        times: int | None = 1,
        error: str = "ratelimited",
        retry_after: int = 2,
        when: Callable[[Json], object] | None = None,
        drop: bool = False,
    ) -> None:
        """Makes a method fail, until `mend()` if `times` is None. With `drop`, it takes effect and gets no reply."""
        if method not in (*METHODS, RESPONSE_URL, DOWNLOAD, UPLOAD):
            raise ValueError(f"The sandbox has no method {method!r}.")
        self._faults.plan(Fault(method, times, error, retry_after, when, drop))

    def enforce_tiers(self, minute: float = 60, burst: int = 0) -> None:
        """Answers 429 to calls beyond Slack's rate limits. A test may shorten the minute."""
        self._faults.tiers = Tiers(minute, burst)

    def mend(self) -> None:
        self._faults.mend()

    def drop_sockets(self, abruptly: bool = False) -> None:
        """Closes the sockets with a close frame, or else as a network would, which takes far longer to notice."""
        self._sockets.drop(abruptly=abruptly)
