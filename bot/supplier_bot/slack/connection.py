"""The two ways in from Slack: Socket Mode, and signed HTTP."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from slack_bolt import App, BoltRequest
from slack_bolt.adapter.socket_mode import SocketModeHandler

from supplier_agent.text.errors import SetupError
from supplier_bot.monitoring.health import DEGRADED, OK
from supplier_bot.slack.api import SlackApi, SlackFault


@contextmanager
def open_socket(app: App, api: SlackApi, app_token: str) -> Iterator[SocketModeHandler]:
    try:
        url = api.call("apps.connections.open", app_token=app_token)["url"]
    except SlackFault as fault:
        raise SetupError(f"Cannot open Socket Mode with SLACK_APP_TOKEN. {fault}") from fault
    handler = SocketModeHandler(app, app_token, ping_interval=2, concurrency=32)
    try:
        handler.client.wss_uri = url
        handler.connect()  # type: ignore[no-untyped-call]
        yield handler
    finally:
        handler.close()  # type: ignore[no-untyped-call]


def link_state(api: SlackApi, socket: SocketModeHandler | None) -> str:
    if socket and not socket.client.is_connected():
        return "disconnected"
    if api.signed_out:
        return "token refused"
    return DEGRADED if api.last_fault == "no_answer" else OK


def dispatch_signed(app: App, body: bytes, headers: Mapping[str, str]) -> tuple[int, str, str]:
    """Status, body and content type. Bolt checks the signature."""
    try:
        response = app.dispatch(BoltRequest(body=body.decode(), headers=dict(headers)))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return 400, "This is not a request from Slack.", "text/plain"
    return response.status, response.body, response.first_headers().get("content-type", "text/plain")
