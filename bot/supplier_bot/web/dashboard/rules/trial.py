"""The page on which a request is tried against a draft. Nothing is stored."""

from collections.abc import Mapping

from fastapi import APIRouter, Response

from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.policy.drafts import Draft
from supplier_agent.text.errors import FieldErrors, InputError
from supplier_bot.web.dashboard.rules.drafting import draft_page, opened
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor

routes = APIRouter()


@routes.get("/rules/try")
def show(visit: Visitor, draft: str = "") -> Response:
    return _page(visit, opened(visit, draft), {"supplier_name": "Example supplier"}, {})


@routes.post("/rules/try")
def attempt(post: Poster, draft: str = "") -> Response:
    current, drafts, typed = opened(post, draft), post.site.parts.drafts, post.typed
    post.count()
    form = drafts.form(post.caller, current.id)
    try:
        answers = form.spell_out({f.name: typed[f.name] for f in form.fields if f.name in typed}, ask=True)
        return _page(post, current, typed, {}, drafts.try_request(post.caller, current.id, answers))
    except FieldErrors as faults:
        return _page(post, current, typed, faults.errors)
    except InputError as error:
        return _page(post, current, typed, {"": str(error)})


def _page(
    visit: Visit, draft: Draft, typed: Mapping[str, str], errors: Mapping[str, str], result: Assessment | None = None
) -> Response:
    drafts = visit.site.parts.drafts
    try:
        fields = drafts.form(visit.caller, draft.id).typed_fields(typed)
    except InputError:
        return draft_page(visit, draft, "try", fields=(), findings=drafts.rules.findings(draft))
    asked = {*errors, *(check.asks for check in result.fired("ask"))} if result else {*errors}
    shown = [field for field in fields if field.in_form or field.name in asked or typed.get(field.name)]
    error = errors.get("", "Some answers cannot be read. Each is marked below.") if errors else ""
    return draft_page(
        visit, draft, "try", error, fields=shown, typed=typed, errors=errors, asked=asked, result=result, findings=[]
    )
