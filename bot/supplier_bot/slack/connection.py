"""The two ways in from Slack: Socket Mode, and signed HTTP."""

from contextlib import ExitStack

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from slack_bolt import App, BoltRequest
from slack_bolt.adapter.socket_mode import SocketModeHandler
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from supplier_agent.text.errors import SetupError
from supplier_bot.monitoring.health import DEGRADED, OK
from supplier_bot.slack.api import SlackApi, SlackFault

MAX_BODY_BYTES = 1_000_000


class Connection:
    def __init__(self, app: App, api: SlackApi, app_token: str | None) -> None:
        self._app, self._api, self._app_token = app, api, app_token
        self._socket: SocketModeHandler | None = None
        self.routes = {} if app_token else {"/slack": _signed_http(app)}

    def open(self, cleanup: ExitStack) -> None:
        """Opens Socket Mode, if it is set up."""
        if not self._app_token:
            return
        try:
            url = self._api.call("apps.connections.open", app_token=self._app_token)["url"]
        except SlackFault as fault:
            raise SetupError(f"Cannot open Socket Mode with SLACK_APP_TOKEN. {fault}") from fault
        self._socket = SocketModeHandler(self._app, self._app_token, ping_interval=2, concurrency=32)
        cleanup.callback(self._socket.close)
        self._socket.client.wss_uri = url
        self._socket.connect()  # type: ignore[no-untyped-call]

    def state(self) -> str:
        if self._socket and not self._socket.client.is_connected():
            return "disconnected"
        if self._api.signed_out:
            return "token refused"
        return DEGRADED if self._api.last_fault == "no_answer" else OK


def _signed_http(app: App) -> FastAPI:
    web = FastAPI(openapi_url=None)
    web.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)

    @web.post("/events")
    async def slack_events(request: Request) -> Response:
        body = await request.body()
        try:  # Bolt checks the signature.
            signed = BoltRequest(body=body.decode(), headers=dict(request.headers))
            reply = await run_in_threadpool(app.dispatch, signed)
        except (ValueError, TypeError, AttributeError, RecursionError):
            return Response("This is not a request from Slack.", 400, media_type="text/plain")
        return Response(reply.body, reply.status, media_type=reply.first_headers().get("content-type", "text/plain"))

    return web
