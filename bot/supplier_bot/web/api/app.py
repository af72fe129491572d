"""Puts the REST door together."""

from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from supplier_agent.policy.questions import Asker
from supplier_agent.service.requests import Service
from supplier_bot.jobs.doors import Tokens
from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.web.api import lookups, requests
from supplier_bot.web.api.access import Guard
from supplier_bot.web.api.document import ERRORS, describe
from supplier_bot.web.api.errors import respond

ROUTES = APIRouter(responses=ERRORS, generate_unique_id_function=lambda route: route.name)
ROUTES.include_router(requests.router)
ROUTES.include_router(lookups.router)


def api_door(service: Service, asker: Asker, tokens: Tokens, limit: RateLimit, public_url: str) -> FastAPI:
    door = FastAPI(openapi_url=None, redirect_slashes=False)
    door.add_middleware(Guard, tokens=tokens, limit=limit, service=service, asker=asker)
    for kind in (HTTPException, RequestValidationError):
        door.add_exception_handler(kind, lambda _, error: respond(error))
    door.add_exception_handler(405, _wrong_method)
    door.include_router(ROUTES)

    @door.get("/openapi.json")
    def document() -> dict[str, Any]:
        return describe(ROUTES, service.form.fields, public_url)

    return door


async def _wrong_method(request: Request, error: Exception) -> Response:
    response = respond(error)
    if request.url.path == "/api/requests":  # The framework names only the first of this path's two routes.
        response.headers["Allow"] = "GET, POST"
    return response
