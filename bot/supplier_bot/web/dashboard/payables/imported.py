"""Imported accounts and phones, for a second member of payables to accept or decline."""

from fastapi import APIRouter, HTTPException, Response

from supplier_agent.payables.imported import Batch, Taken
from supplier_agent.text.errors import NotFound
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor
from supplier_bot.wording.imports import DECLINED, accepted

routes = APIRouter(prefix="/imported")


@routes.get("")
def waiting(visit: Visitor) -> Response:
    return _page(visit)


@routes.get("/{import_id}")
def review(visit: Visitor, import_id: str) -> Response:
    acceptance, batch = visit.site.parts.imports.details, _batch(visit, import_id)
    lines = sorted(acceptance.lines(batch, visit.caller), key=lambda line: not line.warnings)
    why_not = acceptance.why_not(batch, visit.caller)
    return visit.page("payables/imported_one", batch=batch, lines=lines, why_not=why_not)


@routes.post("/{import_id}")
def decide(post: Poster, import_id: str) -> Response:
    acceptance, batch = post.site.parts.imports.details, _batch(post, import_id)
    post.count()
    if post.typed.get("do") == "accept":
        taken = acceptance.accept(batch, post.caller)
        return _page(post, accepted(taken), taken)
    acceptance.decline(batch, post.caller)
    return _page(post, DECLINED)


def _page(visit: Visit, done: str = "", taken: Taken | None = None) -> Response:
    batches = visit.site.parts.imports.details.waiting(visit.caller)
    return visit.page("payables/imported", batches=batches, done=done, skipped=taken.skipped if taken else [])


def _batch(visit: Visit, import_id: str) -> Batch:
    try:
        return visit.site.parts.imports.details.one(import_id, visit.caller)
    except NotFound as error:
        raise HTTPException(404, str(error)) from error
