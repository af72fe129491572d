"""The page on which compliance, or else a director, clears a supplier's owner as a namesake."""

from fastapi import APIRouter, Response

from supplier_agent.text.errors import Denied, InputError
from supplier_bot.web.dashboard.visits import Poster, Visitor
from supplier_bot.wording.payables.requests import cleared

routes = APIRouter()


@routes.get("/namesake")
def form(visit: Visitor) -> Response:
    visit.site.parts.namesakes.member(visit.caller)
    return visit.page("namesake", typed={}, error="", done="")


@routes.post("/namesake")
def clear(post: Poster) -> Response:
    namesakes, typed = post.site.parts.namesakes, post.typed
    namesakes.member(post.caller)
    post.count()
    try:
        entries = namesakes.clear(typed.get("id", ""), typed.get("owner", ""), typed.get("reason", ""), post.caller)
    except (Denied, InputError) as error:
        return post.page("namesake", 400, typed=typed, error=str(error), done="")
    return post.page("namesake", typed={}, error="", done=cleared(entries))
