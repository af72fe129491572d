"""The HTTP routes."""

import re
from collections.abc import Callable, Mapping

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from supplier_bot.monitoring.health import Health
from supplier_bot.monitoring.metrics import Metrics

SlackDoor = Callable[[bytes, Mapping[str, str]], tuple[int, str, str]]
MAX_BODY_BYTES = 1_000_000


def build_web(health: Health, metrics: Metrics, doors: Mapping[str, ASGIApp]) -> FastAPI:
    """Each door is an app under its own path, with its own limits and its own way of knowing people."""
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
        mount = Mount(path, door)
        mount.path_regex = re.compile(mount.path_regex.pattern, re.DOTALL)  # Or a path with %0A would miss its door.
        web.routes.append(mount)
        web.routes.append(Route(path, door))  # The usual redirect to a final slash would drop https behind a proxy.
    return web


def slack_door(dispatch: SlackDoor) -> FastAPI:
    door = FastAPI(openapi_url=None)
    door.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)

    @door.post("/events")
    async def slack_events(request: Request) -> Response:
        status, body, content_type = await run_in_threadpool(dispatch, await request.body(), request.headers)
        return Response(body, status, media_type=content_type)

    return door
