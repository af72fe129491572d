"""Puts the REST door together."""

from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from supplier_agent.policy.questions import Asker
from supplier_agent.service.requests import Service
from supplier_bot.jobs.doors import Tokens
from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.web.api import details, lookups, requests
from supplier_bot.web.api.access import Guard
from supplier_bot.web.api.document import ERRORS, describe
from supplier_bot.web.api.errors import respond


def api_routes(with_details: bool) -> APIRouter:
    routes = APIRouter(responses=ERRORS, generate_unique_id_function=lambda route: route.name)
    routes.include_router(requests.router)
    routes.include_router(lookups.router)
    if with_details:
        routes.include_router(details.router)
    return routes


def api_door(service: Service, asker: Asker, tokens: Tokens, limit: RateLimit, public_url: str) -> FastAPI:
    door = FastAPI(openapi_url=None, redirect_slashes=False)
    door.add_middleware(Guard, tokens=tokens, limit=limit, service=service, asker=asker)
    for kind in (HTTPException, RequestValidationError):
        door.add_exception_handler(kind, lambda _, error: respond(error))
    door.add_exception_handler(405, _wrong_method)
    routes = api_routes(service.details.enabled)
    door.include_router(routes)

    @door.get("/openapi.json")
    def document() -> dict[str, Any]:
        return describe(routes, service.form.fields, public_url)

    return door


async def _wrong_method(request: Request, error: Exception) -> Response:
    response = respond(error)
    if request.url.path in ("/api/requests", "/api/details"):  # The framework names only the first of two routes.
        response.headers["Allow"] = "GET, POST"
    return response
