"""The dashboard's app, with signing in and out."""

from cachetools.func import ttl_cache
from fastapi import APIRouter, FastAPI, HTTPException, Response

from supplier_agent.domain.approval.people import Caller
from supplier_bot.jobs.doors import Parts
from supplier_bot.web.dashboard import (
    away,
    charts,
    contact,
    desk,
    forms,
    importing,
    lists,
    month,
    namesakes,
    payment_runs,
    request,
    suppliers,
)
from supplier_bot.web.dashboard.entry import PATH, SESSION_SECONDS, Entry
from supplier_bot.web.dashboard.payables import books, imported, sending
from supplier_bot.web.dashboard.payables import requests as account_requests
from supplier_bot.web.dashboard.payables import suppliers as accounts
from supplier_bot.web.dashboard.rules.app import routes as rules_routes
from supplier_bot.web.dashboard.visits import COOKIE, HOW_TO_ENTER, TABS, Poster, Site, Tab, TheSite, Visitor
from supplier_bot.web.pages import notice, page, pages_app

_SPENT = f"This link has been used, or has expired. {HOW_TO_ENTER}"
routes = APIRouter()


def dashboard_door(parts: Parts, entry: Entry) -> FastAPI:
    set_up = [tab for tab in TABS if not tab.needs or parts.directory.groups.get(tab.needs)]
    set_up = [tab for tab in set_up if parts.books_sync or tab.path != books.routes.prefix]

    @ttl_cache(10_000, 60)
    def tabs(caller: Caller) -> list[Tab]:
        held = parts.directory.actor(caller, {group for tab in set_up for group in tab.groups}).groups
        return [tab for tab in set_up if not tab.groups or held.intersection(tab.groups)]

    site = Site(parts, entry, ttl_cache(10_000, 3600)(parts.directory.name), tabs)
    door = pages_app(f"{site.root}/")
    door.state.site = site
    for router in (
        rules_routes,
        month.routes,
        importing.routes,
        imported.routes,
        payment_runs.routes,
        lists.routes,
        suppliers.routes,
        accounts.routes,
        account_requests.routes,
        away.routes,
        namesakes.routes,
        contact.routes,
        sending.routes,
        books.routes,
        request.routes,
        desk.routes,
        forms.routes,
        charts.routes,
        routes,
    ):
        door.include_router(router)
    return door


@routes.api_route("/enter/{secret}", methods=["GET", "HEAD"])
def welcome(site: TheSite, secret: str) -> Response:
    """Shows the button that signs in. The link alone must not, since previews and scanners open it too."""
    if (link := site.entry.invited(secret)) is None:
        return notice("Please sign in", _SPENT, 401)
    return page("dashboard/enter.html", person=site.name(link.person))


@routes.post("/enter/{secret}")
def sign_in(site: TheSite, secret: str) -> Response:
    link = site.entry.invited(secret)
    if not link or not (session := site.entry.begin(link)):
        return notice("Please sign in", _SPENT, 401)
    response, secure = site.redirect("/"), site.entry.url.startswith("https:")
    response.set_cookie(COOKIE, session, SESSION_SECONDS, path=site.root, secure=secure, httponly=True, samesite="lax")
    return response


@routes.post("/leave")
def sign_out(post: Poster) -> Response:
    post.site.entry.end(post.session)
    response = notice("You are signed out", HOW_TO_ENTER)
    response.delete_cookie(COOKIE, post.site.root)
    return response


@routes.get(PATH)
def without_slash(visit: Visitor) -> Response:
    return visit.site.redirect("/")


@routes.api_route("/{path:path}", methods=["GET", "HEAD", "POST"])
def unknown(_: Visitor) -> Response:
    raise HTTPException(404)
