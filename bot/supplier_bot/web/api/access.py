"""Who is calling, and what their token allows. Nothing else runs, and no body is read, until that is known."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request, Security
from fastapi.security import HTTPBearer, SecurityScopes
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from supplier_agent.domain.approval.people import Caller
from supplier_agent.policy.questions import Asker
from supplier_agent.service.requests import Service
from supplier_bot.jobs.doors import API, Token, Tokens
from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.web.api.errors import Failure, respond

P = ParamSpec("P")
T = TypeVar("T")
_BEARER = HTTPBearer(scheme_name="token", description="From `supplier-bot tokens create`.", auto_error=False)


class Threads:
    """Apart from the server's own, so that no number of calls can hold up Slack or the health check."""

    def __init__(self, count: int) -> None:
        self._limiter = CapacityLimiter(count)

    async def __call__(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await to_thread.run_sync(partial(work, *args, **kwargs), limiter=self._limiter)


@dataclass(frozen=True)
class Call:
    """What a route has to work with."""

    caller: Caller
    scopes: list[str]
    service: Service
    asker: Asker
    run: Threads
    run_slow: Threads  # For work that may wait for a model.


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    tokens: Tokens
    limit: RateLimit
    service: Service
    asker: Asker
    run: Threads = field(default_factory=lambda: Threads(8))
    run_slow: Threads = field(default_factory=lambda: Threads(4))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            token = await self._admit(Headers(scope=scope).get("authorization", ""))
            caller, scopes = Caller(token.person, "rest"), token.terms["scopes"]
            scope["call"] = Call(caller, scopes, self.service, self.asker, self.run, self.run_slow)
            await self.app(scope, receive, send)
        except Exception as error:
            await respond(error)(scope, receive, send)

    async def _admit(self, header: str) -> Token:
        scheme, _, secret = header.partition(" ")
        token = await self.run(self.tokens.find, API, secret.strip()) if scheme.lower() == "bearer" else None
        if token is None:
            words = "Send `Authorization: Bearer TOKEN`, with a token that is in force. "
            raise Failure(401, "no_token", f"{words}An admin makes one with `supplier-bot tokens create`.")
        if not self.limit.allows(token.person):
            words = f"Nothing was done: that is over {self.limit.per_minute:,} calls in a minute. Wait, then try again."
            raise Failure(429, "too_many", words)
        return token


async def _allowed(request: Request, needed: SecurityScopes, _: Annotated[object, Depends(_BEARER)]) -> Call:
    call: Call = request.scope["call"]
    if not set(needed.scopes) <= set(call.scopes):
        raise Failure(403, "scope", f"This needs a token with the scope {needed.scope_str}. Ask an admin for one.")
    return call


Reading = Annotated[Call, Security(_allowed, scopes=["read"])]
Submitting = Annotated[Call, Security(_allowed, scopes=["submit"])]
Deciding = Annotated[Call, Security(_allowed, scopes=["decide"])]
