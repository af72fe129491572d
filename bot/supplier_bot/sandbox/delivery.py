"""Handing a payload to the app, and holding it to the deadline for acknowledging."""

import time
from dataclasses import dataclass
from typing import Literal, Protocol

from supplier_bot.sandbox import payloads
from supplier_bot.sandbox.errors import NotAcknowledged
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.workspace import Workspace

Kind = Literal["slash_commands", "interactive", "events_api"]


@dataclass(frozen=True)
class Ack:
    body: Json
    seconds: float

    @property
    def errors(self) -> dict[str, str]:
        return dict(self.body.get("errors", {}))


class Transport(Protocol):
    def send(self, kind: Kind, payload: Json, timeout: float) -> Json:
        """Returns the acknowledgement's body. Raises TimeoutError or NotAcknowledged."""


class Courier:
    def __init__(self, workspace: Workspace, transport: Transport) -> None:
        self._workspace = workspace
        self._transport = transport

    def deliver(self, kind: Kind, payload: Json) -> Ack:
        """Hands a payload to the app. Only slowness is a violation: being down or answering an error is not."""
        manifest, deadline = self._workspace.manifest, self._workspace.deadlines.ack
        if kind == "interactive" and not manifest.interactive:
            raise NotAcknowledged("Interactivity is off in the manifest.")
        started = time.monotonic()
        try:
            body = self._transport.send(kind, payload, deadline)
        except TimeoutError:
            late = f"{payload.get('command') or payload['type']} was not acknowledged within {deadline:g} s"
            self._workspace.report(late)
            raise NotAcknowledged(f"{late}.") from None
        return Ack(body, time.monotonic() - started)

    def announce(self, subscription: str, event: Json) -> Ack | None:
        """Tells the app of an event, if its manifest subscribes to it."""
        if subscription not in self._workspace.manifest.events:
            return None
        return self.deliver("events_api", payloads.event(self._workspace, event))
