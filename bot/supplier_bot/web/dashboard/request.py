"""One request's page, what is decided on it, and its evidence."""

from datetime import UTC, datetime, timedelta

from fastapi import APIRouter, HTTPException, Response

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.supplier_questions import forwards, question_for_supplier
from supplier_agent.text.errors import Denied, InputError, NotFound, Unavailable
from supplier_bot.web.dashboard.desk import corrections
from supplier_bot.web.dashboard.payables.requests import account_page
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor
from supplier_bot.web.decisions import choices, command_from
from supplier_bot.web.downloads import download
from supplier_bot.wording.history import history, last_act
from supplier_bot.wording.refusals import refusal_in_words

REFRESH_FOR = timedelta(seconds=30)
routes = APIRouter(prefix="/requests/{request_id}")


def read(visit: Visit, request_id: str) -> Case:
    try:
        case = visit.service.queries.read(request_id, visit.caller)
    except Denied as error:
        raise HTTPException(404, str(error)) from error
    if case.halted:
        raise HTTPException(409, refusal_in_words("halted", case))
    return case


@routes.get("")
def show(visit: Visitor, request_id: str, done: bool = False) -> Response:
    return _page(visit, read(visit, request_id), done=done)


@routes.post("")
def act(post: Poster, request_id: str) -> Response:
    case = read(post, request_id)
    post.count()
    try:
        outcome = post.service.execute(case.id, command_from(post.typed), post.caller, post.once(case.id))
    except (InputError, Unavailable) as error:
        return _page(post, case, 400, str(error), post.typed)
    if outcome.refusal:
        why = refusal_in_words(outcome.refusal, outcome.case, post.site.name, view="page")
        return _page(post, read(post, case.id), 409, why, post.typed)
    return post.site.redirect(f"/requests/{case.id}?done=1")


@routes.get("/evidence")
def evidence(visit: Visitor, request_id: str, with_files: bool = False) -> Response:
    case = read(visit, request_id)
    visit.count()
    bundle = visit.service.queries.evidence(case.id, visit.caller, with_files)
    return download(f"{case.id}-evidence.json", bundle, "application/json")


@routes.get("/attachments/{name:path}")
def attachment(visit: Visitor, request_id: str, name: str) -> Response:
    visit.count()
    try:
        file = visit.service.queries.attachment(request_id, name, visit.caller)
    except NotFound as error:
        raise HTTPException(404, str(error)) from error
    return download(file.name, file.data)


def _page(
    visit: Visit,
    case: Case,
    status: int = 200,
    error: str = "",
    typed: dict[str, str] | None = None,
    done: bool = False,
) -> Response:
    """Draws the request. While the bot works on it, the page reloads itself, and so has no form to type in."""
    reloads = case.in_work and not error and datetime.now(UTC) - case.entries[-1].at < REFRESH_FOR
    if case.is_details:
        return account_page(visit, case, status, error, typed, done=done, reloads=reloads)
    offers = [] if reloads else visit.service.queries.offers(case, visit.caller)
    open_now = [(offer.action.name, offer.forward) for offer in offers]
    lines = history(case, visit.site.name)
    return visit.page(
        "request",
        status,
        case=case,
        lines=lines,
        done=last_act(case, lines, visit.caller.id) if done else "",
        error=error,
        typed=typed or {},
        reloads=reloads,
        choices=choices(case, offers),
        mails=[sent for sent in forwards(case).values() if sent.current],
        for_supplier=question_for_supplier(case) if ("send_on", None) in open_now else None,
        open=open_now,
        corrections=corrections(visit, case, offers),
        own_tasks=[case.tasks[offer.task - 1] for offer in offers if offer.task],
        renewable=bool(case.record) and _is_renewable(visit, case),
    )


def _is_renewable(visit: Visit, case: Case) -> bool:
    try:
        visit.service.suppliers.renewable(case.id, visit.caller)
    except Denied:
        return False
    return True
