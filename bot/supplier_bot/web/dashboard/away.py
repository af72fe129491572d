"""The page on which a person names a delegate, and ends that."""

from datetime import timedelta

from fastapi import APIRouter, Response

from supplier_agent.text.errors import InputError
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor

routes = APIRouter()


@routes.get("/away")
def show(visit: Visitor) -> Response:
    return _page(visit, {})


@routes.post("/away")
def begin(post: Poster) -> Response:
    post.count()
    typed = post.typed
    try:
        post.service.delegations.begin(post.caller, typed.get("to", ""), typed.get("first"), typed.get("last", ""))
    except InputError as error:
        return _page(post, typed, str(error))
    return post.site.redirect("/away")


@routes.post("/back")
def end(post: Poster) -> Response:
    post.count()
    post.service.delegations.end(post.caller)
    return post.site.redirect("/away")


def _page(visit: Visit, typed: dict[str, str], error: str = "") -> Response:
    current = visit.service.delegations.current(visit.caller)
    last = current.ends.date() - timedelta(1) if current else None
    return visit.page("away", 400 if error else 200, current=current, last=last, typed=typed, error=error)
