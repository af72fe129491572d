"""The HTTP routes."""

import re
from collections.abc import Callable, Mapping

from anyio import Lock, to_thread
from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse, RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from supplier_agent.people.look_ups import one_look_up
from supplier_agent.service.payables import links
from supplier_bot.jobs.doors import Door, Parts
from supplier_bot.mail.links import LINK_PATH, Links
from supplier_bot.mail.smtp import Smtp
from supplier_bot.monitoring.health import Health
from supplier_bot.monitoring.metrics import Metrics
from supplier_bot.web.dashboard.entry import PATH, Entry
from supplier_bot.web.links import link_door
from supplier_bot.web.supplier.pages import supplier_door


def build_web(health: Health, metrics: Metrics, doors: Mapping[str, ASGIApp]) -> FastAPI:
    """Mounts each door under its own path, with its own limits and its own way of knowing people."""
    web = FastAPI(openapi_url=None)

    @web.get("/")
    def go_to_dashboard() -> Response:
        return RedirectResponse("dashboard/")

    @web.get("/health")
    def report_health() -> Response:
        ready, parts = health.report()
        return JSONResponse(parts, 200 if ready else 503)

    @web.get("/metrics")
    def report_metrics() -> Response:
        return Response(metrics.render(), media_type=CONTENT_TYPE_LATEST)

    for path, door in doors.items():
        mount = Mount(path, _with_one_look_up(door))
        mount.path_regex = re.compile(mount.path_regex.pattern, re.DOTALL)  # Or a path with %0A would miss its door.
        web.routes.append(mount)
        web.routes.append(Route(path, door))  # The usual redirect to a final slash would drop https behind a proxy.
    return web


def _with_one_look_up(door: ASGIApp) -> ASGIApp:
    """Lets all that one page needs to know of people's groups cost one call to Slack."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        with one_look_up():
            await door(scope, receive, send)

    return serve


class _BuiltOnFirstUse:
    """A door that is large and slow to build, so that neither a start nor memory pays for it until it is used."""

    def __init__(self, build: Callable[[], ASGIApp]) -> None:
        self._build = build
        self._door: ASGIApp | None = None
        self._building = Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._building:
            if self._door is None:
                self._door = await to_thread.run_sync(self._build)  # Slack's acknowledgements share this event loop.
        await self._door(scope, receive, send)


def web_door(parts: Parts, entry: Entry, smtp: Smtp | None) -> Door:
    """Returns the API, the dashboard and, where they are set up, the pages behind links."""

    def api() -> ASGIApp:
        from supplier_bot.web.api.app import api_door

        return api_door(parts.service, parts.asker, parts.tokens, parts.limit, parts.public_url)

    def dashboard() -> ASGIApp:
        from supplier_bot.web.dashboard.app import dashboard_door

        return dashboard_door(parts, entry)

    routes: dict[str, ASGIApp] = {"/api": _BuiltOnFirstUse(api), PATH: _BuiltOnFirstUse(dashboard)}
    if smtp:
        routes[LINK_PATH] = link_door(Links(parts), parts.service, parts.limit, smtp.company, parts.directory.name)
    if parts.contacts.is_on:
        routes[links.PATH] = supplier_door(parts.contacts.links, parts.limit, smtp.company if smtp else "")
    return Door(routes=routes)
