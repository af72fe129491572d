"""The table of methods, and what each one is handed."""

from collections.abc import Callable
from dataclasses import dataclass

from supplier_bot.sandbox.errors import ApiError, Breach
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.workspace import Channel, Workspace


@dataclass(frozen=True)
class Request:
    workspace: Workspace
    args: Json
    at: float
    """When it arrived, so that injected latency is not held against the app."""

    def __getitem__(self, name: str) -> str:
        value = self.args.get(name)
        if not value or not isinstance(value, str):
            raise Breach("invalid_arguments", f"missing required field, or not a string: {name}")
        return value

    def require_scope(self, scope: str) -> None:
        granted = self.workspace.manifest.scopes
        if scope not in granted:
            raise Breach("missing_scope", f"needs {scope}", needed=scope, provided=",".join(sorted(granted)))

    def joined_channel(self, channel_id: str | None = None) -> Channel:
        channel = self.workspace.channel(channel_id or self["channel"])
        if not channel.has_bot:
            raise ApiError("not_in_channel")
        return channel


Handler = Callable[[Request], Json]


@dataclass(frozen=True)
class Method:
    handle: Handler
    scope: str | None
    app_level: bool


METHODS: dict[str, Method] = {}


def method(name: str, scope: str | None = None, *, app_level: bool = False) -> Callable[[Handler], Handler]:
    """Registers a handler. It runs under the workspace's lock, once the token and the scope have been checked."""

    def register(handle: Handler) -> Handler:
        METHODS[name] = Method(handle, scope, app_level)
        return handle

    return register
