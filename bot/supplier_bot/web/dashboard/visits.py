"""Who is asking for a page. Every route but the entry takes a `Visitor`, a `Poster` or an `Uploader`."""

import hashlib
import json
import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData

from supplier_agent.domain.approval.people import PAYABLES, Caller
from supplier_agent.service.changes import READERS
from supplier_agent.service.requests import Once, Service
from supplier_agent.service.uploads import Upload
from supplier_bot.jobs.doors import Parts, Token
from supplier_bot.web.dashboard.entry import Entry
from supplier_bot.web.pages import HEADERS, MAX_FORM_BYTES, page, texts
from supplier_bot.web.posted_forms import posted

COOKIE = "supplier_session"
PEOPLE_SEARCHED = 50  # Each name costs a call to Slack once an hour.
MAX_FIELDS = 41_000  # The largest matrix has one for each cell.
HOW_TO_ENTER = (
    "To get a link, send `/supplier-request dashboard` in Slack, "
    "or ask an admin to run `supplier-bot dashboard --as USER` for you."
)
FOREIGN_FORM = "Nothing was done: that form is not from this sign-in. Open the page again, and repeat it there."


class Tab(NamedTuple):
    """An entry of the navigation. With `groups`, only their members see it; the page must still check for itself."""

    path: str
    label: str
    groups: tuple[str, ...] = ()
    needs: str = ""  # A group without which nobody sees it.


TABS = (
    Tab("/", "Requests"),
    Tab("/suppliers", "Suppliers"),
    Tab("/payables", "Payables", (PAYABLES, "auditors"), needs=PAYABLES),
    Tab("/books", "Books", (PAYABLES, "admins", "auditors")),
    Tab("/charts", "Charts"),
    Tab("/rules", "Rules", READERS),
    Tab("/month", "Month end", ("admins", "auditors")),
    Tab("/away", "Away"),
    Tab("/notices", "Notices"),
)


@dataclass(frozen=True)
class Site:
    parts: Parts
    entry: Entry
    name: Callable[[str], str]
    tabs: Callable[[Caller], list[Tab]]

    @property
    def service(self) -> Service:
        return self.parts.service

    @property
    def has_mail(self) -> bool:
        return self.parts.directory.has_mail

    @property
    def root(self) -> str:
        return urlsplit(self.entry.url).path

    def redirect(self, path: str) -> Response:
        return RedirectResponse(self.root + path, 303, HEADERS)


@dataclass(frozen=True)
class Visit:
    site: Site
    session: Token

    @property
    def caller(self) -> Caller:
        return Caller(self.session.person, "dashboard")

    @property
    def service(self) -> Service:
        return self.site.service

    def count(self) -> None:
        """Counts a call that changes something, or costs much, against the rate limit."""
        if not self.site.parts.limit.allows(self.session.person):
            raise HTTPException(429, "That is too much for one minute. Wait a little, and try again.")

    def people_named(self, text: str) -> list[str]:
        """Finds the requesters and owners who have the text in their name or address."""
        if not (text := text.strip().casefold()):
            return []
        people = self.service.queries.people(PEOPLE_SEARCHED)
        return [text, *(person for person in people if text in self.site.name(person).casefold())]

    def page(self, template: str, status: int = 200, /, **values: object) -> Response:
        hidden = {"_csrf": self.session.terms["csrf"], "_once": secrets.token_urlsafe(12)}
        common = {"root": self.site.root, "name": self.site.name, "me": self.session.person, "hidden": hidden}
        common["has_payables"] = self.site.parts.contacts.is_on
        return page(f"dashboard/{template}.html", status, tabs=self.site.tabs(self.caller), **common, **values)


@dataclass(frozen=True)
class Post(Visit):
    form: FormData
    too_large: str  # As in `Posted`.

    @property
    def typed(self) -> dict[str, str]:
        return texts(self.form)

    def once(self, target: str, *files: Upload) -> Once:
        """Makes a key that is the same for a double click, but not for a form that was changed and sent again."""
        content = json.dumps([target, self.typed, [file.attachment.hash for file in files]])
        return Once(f"dashboard:{self.session.id}:{hashlib.sha256(content.encode()).hexdigest()}")


def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    if request.method == "POST" and request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise HTTPException(403, FOREIGN_FORM)
    return site


TheSite = Annotated[Site, Depends(_site)]


def _visit(request: Request, site: TheSite) -> Visit:
    if (session := site.entry.session(request.cookies.get(COOKIE, ""))) is None:
        raise HTTPException(401, f"You are not signed in, or your session has ended. {HOW_TO_ENTER}")
    visit = Visit(site, session)
    site.service.queries.member(visit.caller)
    return visit


Visitor = Annotated[Visit, Depends(_visit)]


async def _post(request: Request, visit: Visitor) -> AsyncIterator[Post]:
    """Reads the posted form, once its sender is known."""
    async with posted(request, MAX_FORM_BYTES, MAX_FIELDS) as sent:
        if not secrets.compare_digest(ascii(sent.form.get("_csrf")), ascii(visit.session.terms["csrf"])):
            raise HTTPException(403, FOREIGN_FORM)
        yield Post(visit.site, visit.session, sent.form, sent.too_large)


Uploader = Annotated[Post, Depends(_post)]  # Its route must look at `too_large`.


def _whole(post: Uploader) -> Post:
    if post.too_large:
        raise HTTPException(413, post.too_large)
    return post


Poster = Annotated[Post, Depends(_whole)]
