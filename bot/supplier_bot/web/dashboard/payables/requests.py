"""The page of a request for an account, with revealing its values and stopping it."""

from collections.abc import Mapping

from fastapi import APIRouter, HTTPException, Response

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.people import PAYABLES
from supplier_agent.payables.stored import TAX_FORM
from supplier_agent.service.payables.revealing import Revealed
from supplier_agent.service.payables.showing import Last4
from supplier_agent.text.errors import Denied
from supplier_bot.web.dashboard.visits import Poster, Visit
from supplier_bot.web.decisions import choices
from supplier_bot.web.downloads import download
from supplier_bot.wording.history import history, last_act
from supplier_bot.wording.payables.suppliers import REVEALED, values
from supplier_bot.wording.refusals import refusal_in_words

_ENDINGS = {b"\xff\xd8\xff": "jpg", b"\x89PNG": "png"}
routes = APIRouter(prefix="/payables/requests/{request_id}")


def is_payables(visit: Visit) -> bool:
    """Lets in payables and auditors, and says which this is. Until payables are named, there is no such page."""
    if not visit.service.details.enabled:
        raise HTTPException(404)
    return PAYABLES in visit.service.details.member(visit.caller, "auditors").groups


@routes.post("/reveal")
def reveal(post: Poster, request_id: str) -> Response:
    is_payables(post)
    post.count()
    revealed = post.service.revealing.reveal_request(request_id, post.caller)
    if post.typed.get("what") == TAX_FORM:
        return tax_form(revealed)
    return account_page(post, post.service.queries.read(request_id, post.caller), revealed=revealed)


@routes.post("/stop")
def stop(post: Poster, request_id: str) -> Response:
    is_payables(post)
    post.count()
    outcome = post.service.details.stop(request_id, post.caller, post.typed.get("comment", ""))
    if outcome.refusal:
        raise HTTPException(409, refusal_in_words(outcome.refusal, outcome.case, post.site.name, view="page"))
    return post.site.redirect(f"/requests/{outcome.case.id}?done=1")


def tax_form(revealed: Revealed) -> Response:
    if TAX_FORM not in revealed.entries:
        raise Denied("No tax form came with these details.")
    data = revealed.entries[TAX_FORM].file
    ending = next((ending for start, ending in _ENDINGS.items() if data.startswith(start)), "pdf")
    return download(f"tax-form.{ending}", data)


def shown_values(revealed: Revealed | None) -> dict[str, object]:
    """Gives what the macro `revealing` needs."""
    has_form = bool(revealed and TAX_FORM in revealed.entries)
    return {"revealed": values(revealed) if revealed else {}, "has_tax_form": has_form, "REVEALED": REVEALED}


def account_page(
    visit: Visit,
    case: Case,
    status: int = 200,
    error: str = "",
    typed: Mapping[str, str] | None = None,
    *,
    done: bool = False,
    reloads: bool = False,
    revealed: Revealed | None = None,
) -> Response:
    try:
        may_see = bool(visit.service.details.enabled and visit.service.details.member(visit.caller))
    except Denied:
        may_see = False
    offers = [] if reloads else visit.service.queries.offers(case, visit.caller)
    lines = history(case, visit.site.name)
    return visit.page(
        "payables/request",
        status,
        case=case,
        may_see=may_see,
        ends=visit.service.showing.last4(case) if may_see else Last4(),
        lines=lines,
        done=last_act(case, lines, visit.caller.id) if done else "",
        error=error,
        typed=typed or {},
        reloads=reloads,
        choices=choices(case, offers),
        **shown_values(revealed),
    )
