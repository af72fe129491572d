"""Routes on requests."""

import time
from dataclasses import replace
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Header, Query, Request, Response

from supplier_agent.domain.approval.actions import ACTIONS, Command
from supplier_agent.domain.approval.case import Case
from supplier_agent.service.requests import Once, Outcome
from supplier_agent.text.errors import Denied, FieldErrors, NotFound
from supplier_bot.jobs.doors import database_fault
from supplier_bot.web.api import shapes
from supplier_bot.web.api.access import Call, Deciding, Reading, Submitting
from supplier_bot.web.api.bodies import body_with_files, json_body, shaped
from supplier_bot.web.api.document import takes
from supplier_bot.web.api.errors import Failure, refused
from supplier_bot.web.downloads import download
from supplier_bot.wording.desk import hand_over_json
from supplier_bot.wording.json import case_json

SETTLE_SECONDS = 5
Key = Annotated[
    str, Header(alias="Idempotency-Key", max_length=255, description="A repeat with this key makes no second request.")
]
Detach = Annotated[list[str] | None, Query(description="Names of the superseded request's files to leave out.")]
router = APIRouter(prefix="/requests", tags=["requests"])


@router.post(
    "",
    status_code=201,
    responses={200: {"model": shapes.Detail, "description": "That id is there already, with the same content."}},
    openapi_extra=takes("Request", files=True),
)
async def submit(
    call: Submitting, request: Request, response: Response, key: Key = "", detach: Detach = None
) -> shapes.Detail:
    """Submit a request as the token's person."""
    raw, files = await body_with_files(request)
    once = Once(f"rest:{call.caller.id.casefold()!r}:{key}", checks_content=True) if key else None
    outcome = await call.run(call.service.submit, raw, call.caller, once, files=files, detach=detach or ())
    if outcome.refusal or outcome.repeated:
        response.status_code = 200
        try:
            await call.run(call.service.queries.read, outcome.case.id, call.caller)
        except Denied:  # Someone else's, of which nothing may show.
            raise refused("id_taken", Case(outcome.case.id)) from None
    response.headers["Location"] = f"/api/requests/{outcome.case.id}"
    return await _settled(call, outcome)


@router.get("")
async def list_requests(
    call: Reading,
    q: Annotated[str, Query(max_length=200, description="Part of an id or of a supplier's name.")] = "",
    status: Annotated[str, Query(description="Only this status, such as PENDING.")] = "",
    mine: Annotated[bool, Query(description="Only those made by you or for you.")] = False,
    cursor: shapes.Cursor = "",
    limit: shapes.Limit = 50,
) -> shapes.Requests:
    """The requests that you may read, newest first."""
    page = await call.run(
        call.service.queries.search, call.caller, text=q, status=status, mine=mine, before=cursor, limit=limit
    )
    return shapes.Requests(items=[shapes.Row(**row) for row in page.rows], next=page.next)


@router.get("/{request_id}")
async def read(call: Reading, request_id: str) -> shapes.Detail:
    """One request, with the digest that a decision must quote."""
    return shapes.Detail(**case_json(await readable(call, request_id)))


@router.post("/{request_id}/decide", openapi_extra=takes("Decision"))
async def decide(call: Deciding, request_id: str, request: Request) -> shapes.Detail:
    """Decide your step. `approve` also confirms a fact and accepts an exception."""
    case, body = await readable(call, request_id), await json_body(request, shapes.Decision)
    action = ACTIONS[body.verdict]
    if body.until and "until" not in action.inputs:
        raise FieldErrors({"until": "Only an approval has a last day. Leave it out."})
    if (body.term or body.value is not None) and "term" not in action.inputs:
        raise FieldErrors({"term": "Only `correct` takes a term and a value. Leave them out."})
    command = action.build(body.model_dump(), kind=None, value="" if body.value is None else str(body.value))
    return await _execute(call, case, command)


@router.post("/{request_id}/answer", openapi_extra=takes("Reply"))
async def answer(call: Submitting, request_id: str, request: Request) -> shapes.Detail:
    """Answer the question that your request waits for: of several, the first."""
    case, body = await readable(call, request_id), await json_body(request, shapes.Reply)
    command = ACTIONS["answer"].build({"comment": body.text, "question": body.question_key})
    return await _execute(call, case, command)


@router.post("/{request_id}/amend", openapi_extra=takes("Amendment", files=True))
async def amend(call: Submitting, request_id: str, request: Request) -> shapes.Detail:
    """Change your open request. It is assessed again, and earlier approvals are void."""
    case = await readable(call, request_id)
    raw, files = await body_with_files(request)
    body = shaped(raw, shapes.Amendment)
    more: dict[str, Any] = {"files": files, **body.model_dump(exclude={"changes"})}
    return await _settled(call, await call.run(call.service.amend, case.id, body.changes, call.caller, **more))


@router.post("/{request_id}/withdraw", openapi_extra=takes("Withdrawal", required=False))
async def withdraw(call: Submitting, request_id: str, request: Request) -> shapes.Detail:
    """Close an open request, as its requester or an admin."""
    case, body = await readable(call, request_id), await json_body(request, shapes.Withdrawal)
    command = ACTIONS["withdraw"].build(body.model_dump())
    return await _execute(call, case, command)


@router.post("/{request_id}/done", openapi_extra=takes("Completion"))
async def done(call: Deciding, request_id: str, request: Request) -> shapes.Detail:
    """Close your task on an approved request, with a reference."""
    case, body = await readable(call, request_id), await json_body(request, shapes.Completion)
    command = ACTIONS["done"].build(body.model_dump())
    return await _execute(call, case, command)


@router.post("/{request_id}/recode", openapi_extra=takes("Recoding"))
async def recode(call: Deciding, request_id: str, request: Request) -> shapes.Detail:
    """Move a request or an approval to another department, as an admin."""
    return await _correct(call, "recode", request_id, await json_body(request, shapes.Recoding))


@router.post("/{request_id}/reassign", openapi_extra=takes("Reassignment"))
async def reassign(call: Deciding, request_id: str, request: Request) -> shapes.Detail:
    """Give a step to a named person, as an admin."""
    return await _correct(call, "reassign", request_id, await json_body(request, shapes.Reassignment))


@router.post("/{request_id}/change_owner", openapi_extra=takes("NewOwner"))
async def change_owner(call: Deciding, request_id: str, request: Request) -> shapes.Detail:
    """Give a request or an approval another owner, as an admin."""
    return await _correct(call, "change_owner", request_id, await json_body(request, shapes.NewOwner))


@router.post("/{request_id}/cancel", openapi_extra=takes("Reason"))
async def cancel(call: Deciding, request_id: str, request: Request) -> shapes.Detail:
    """Cancel an approval against which no spend was imported, as an admin. Its `standing` becomes CANCELLED."""
    return await _correct(call, "cancel", request_id, await json_body(request, shapes.Reason))


@router.post("/hand_over", openapi_extra=takes("HandOver"))
async def hand_over(call: Deciding, request: Request) -> shapes.HandedOver:
    """Give another person all that a leaver owns, and the steps that wait for them by name, as an admin."""
    body = await json_body(request, shapes.HandOver)
    handed = await call.run(call.service.desk.hand_over, body.leaver, body.to, body.comment, call.caller)
    return shapes.HandedOver(**hand_over_json(handed))


async def _execute(call: Call, case: Case, command: Command) -> shapes.Detail:
    return await _settled(call, await call.run(call.service.execute, case.id, command, call.caller))


async def _correct(call: Call, action: str, request_id: str, body: shapes.Body) -> shapes.Detail:
    case, command = await readable(call, request_id), ACTIONS[action].build(body.model_dump())
    outcome = await call.run(call.service.execute, case.id, command, call.caller)
    return await _settled(call, replace(outcome, case=await call.run(call.service.queries.case, case.id)))


@router.get("/{request_id}/evidence")
async def evidence(
    call: Reading,
    request_id: str,
    with_files: Annotated[bool, Query(description="Include the attached files.")] = False,
) -> Response:
    """The signed bundle, which `supplier-bot verify` checks."""
    case = await readable(call, request_id)
    bundle = await call.run(call.service.queries.evidence, case.id, call.caller, with_files)
    return download(f"{case.id}-evidence.json", bundle, "application/json")


@router.get(
    "/{request_id}/attachments/{name:path}",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
async def attachment(call: Reading, request_id: str, name: str) -> Response:
    """One of the request's `attachments`, by its name or its hash."""
    try:
        file = await call.run(call.service.queries.attachment, request_id, name, call.caller)
    except NotFound as error:
        raise Failure(404, "not_found", str(error)) from None
    return download(file.name, file.data)


async def readable(call: Call, request_id: str, *, is_details: bool = False) -> Case:
    """Loads a purchase, or a request for an account. Neither shows under the other's routes."""
    try:
        case = await call.run(call.service.queries.read, request_id, call.caller)
    except NotFound as error:
        raise Failure(404, "not_found", str(error)) from None
    if case.is_details != is_details:
        place = "/api/details/requests" if case.is_details else "/api/requests"
        raise Failure(404, "not_found", f"There is no such request here. Look under {place}.")
    return case


async def _settled(call: Call, outcome: Outcome) -> shapes.Detail:
    case = await settled_case(call, outcome)
    return shapes.Detail(**case_json(case) | {"status": replace(outcome, case=case).status})


async def settled_case(call: Call, outcome: Outcome) -> Case:
    """Gives the graph a few seconds to catch up. No thread is held meanwhile."""
    case, pause, deadline = outcome.case, 0.03, time.monotonic() + SETTLE_SECONDS
    if outcome.refusal:
        raise refused(outcome.refusal, case)
    while case.in_work and time.monotonic() < deadline:
        await anyio.sleep(pause)
        pause = min(pause * 1.5, 0.5)
        try:
            case = await call.run(call.service.queries.case, case.id)
        except Exception as error:
            if not database_fault(error):
                raise
            break  # The change is stored, and the caller must hear so.
    return case
