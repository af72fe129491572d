"""The register and its renewals, with declining a renewal and suspending a supplier."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from supplier_agent.register.renewals import Due
from supplier_agent.text.clock import utc_now
from supplier_agent.text.errors import Denied, InputError
from supplier_bot.web.dashboard.lists import PAGE
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor
from supplier_bot.web.pages import notice
from supplier_bot.wording.labels import notice_in_words

RENEWAL_DAYS = 90
FEW = 10  # Of each list of renewals, above the register.
routes = APIRouter()


@routes.get("/suppliers")
def suppliers(visit: Visitor, q: str = "", after: str = "") -> Response:
    service, caller, q = visit.service, visit.caller, q.strip()
    if q:
        found, following = service.suppliers.search(q, visit.people_named(q), after, PAGE, caller)
    else:
        found, following = service.suppliers.browse(after, PAGE, caller)
    visitor = service.suppliers.member_or_admin(caller)
    return visit.page(
        "suppliers",
        q=q,
        after=after,
        found=found,
        following=following,
        paid=service.suppliers.paid(found, caller),
        payable=[shown.payable for shown in service.showing.standings(found)] if service.details.enabled else None,
        readable=service.queries.readable([row.request_id for supplier in found for row in supplier.approvals], caller),
        renewals={} if q or after else {overdue: _due(visit, overdue, 0, FEW) for overdue in (False, True)},
        days=RENEWAL_DAYS,
        most=FEW,
        is_admin="admins" in visitor.groups,
        is_me=visitor.is_,
    )


@routes.get("/renewals")
def renewals(visit: Visitor, overdue: bool = False, skip: Annotated[int, Query(ge=0, le=10**9)] = 0) -> Response:
    due = _due(visit, overdue, skip, PAGE)
    return visit.page("renewals", due=due, overdue=overdue, skip=skip, days=RENEWAL_DAYS, most=PAGE)


def _due(visit: Visit, overdue: bool, skip: int, most: int) -> list[Due]:
    """Reads one more than is shown, to tell whether there are more."""
    return visit.service.suppliers.due(RENEWAL_DAYS, visit.caller, overdue=overdue, skip=skip, limit=most + 1)


@routes.post("/renewals")
def decline_renewal(post: Poster) -> Response:
    post.count()
    if post.typed.get("do") != "decline_renewal":
        raise InputError("That form names no action. Open the page again, and use one of its buttons.")
    agreement = post.service.suppliers.renewable(post.typed.get("id", ""), post.caller)
    post.service.decline_renewal(agreement.id, post.caller, post.once(agreement.id))
    said = [notice_in_words(event, utc_now()) for event in agreement.decline()]
    text = " ".join(said) or "It was marked so before. The bot gives no notice to the supplier: you must."
    return notice(f"{agreement.supplier} is marked not to renew", text, home=f"{post.site.root}/")


@routes.get("/suspension")
def suspension(visit: Visitor, name: str = "", lift: bool = False) -> Response:
    visit.service.queries.member(visit.caller, "admins")
    return visit.page("suspension", typed={"name": name}, lift=lift, error="")


@routes.post("/suspension")
def suspend(post: Poster, lift: bool = False) -> Response:
    post.service.queries.member(post.caller, "admins")
    post.count()
    name, reason = post.typed.get("name", ""), post.typed.get("reason", "")
    try:
        supplier = post.service.suppliers.suspend(name, reason, post.caller, suspended=not lift)
    except (Denied, InputError) as error:
        return post.page("suspension", 400, typed=post.typed, lift=lift, error=str(error))
    title = f"{supplier.name} is {'suspended' if supplier.suspended else 'not suspended'}"
    return notice(title, supplier.suspended or "Requests for it can be approved.", home=f"{post.site.root}/")
