"""The page on which a supplier's owner, or payables, give its contact and have its form sent."""

from collections.abc import Mapping

from fastapi import APIRouter, HTTPException, Response

from supplier_agent.service.payables.contacts import Offered, SupplierContacts
from supplier_agent.text.errors import FieldErrors
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor
from supplier_bot.wording.payables import contacts as words

routes = APIRouter(prefix="/contact/{supplier:path}")


@routes.get("")
def show(visit: Visitor, supplier: str) -> Response:
    return _page(visit, supplier)


@routes.post("")
def act(post: Poster, supplier: str) -> Response:
    post.count()
    contacts, typed = _contacts(post), post.typed
    if typed.get("do") == "link":
        offered = contacts.send_link(supplier, post.caller)
        return _page(post, supplier, words.offered_in_words(offered), offered)
    if typed.get("do") == "stop":
        stopped = contacts.stop_change(supplier, post.caller)
        return _page(post, supplier, "The change is stopped." if stopped else "No change was waiting.")
    try:
        given = contacts.give(supplier, typed.get("phone", ""), typed.get("email"), post.caller)
    except FieldErrors as faults:
        return _page(post, supplier, typed=typed, errors=faults.errors)
    return _page(post, supplier, words.given_in_words(given), given.offered)


def _contacts(visit: Visit) -> SupplierContacts:
    if not visit.site.parts.contacts.is_on:
        raise HTTPException(404)
    return visit.site.parts.contacts


def _page(
    visit: Visit,
    supplier: str,
    done: str = "",
    offered: Offered | None = None,
    typed: Mapping[str, str] | None = None,
    errors: Mapping[str, str] | None = None,
) -> Response:
    shown = _contacts(visit).shown(supplier, visit.caller)
    values = {"done": done, "link": offered.link if offered else "", "typed": typed or {}, "errors": errors or {}}
    return visit.page("contact", 400 if errors else 200, shown=shown, words=words, **values)
