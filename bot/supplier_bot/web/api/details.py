"""Routes on suppliers' bank details. They exist only once GROUP_PAYABLES is set, and never give a whole value."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from supplier_agent.domain.approval.actions import ACTIONS
from supplier_agent.domain.approval.case import Case, Status
from supplier_agent.domain.details.form import AGAIN
from supplier_agent.domain.details.parse import KEYS
from supplier_agent.files.json_files import read_details
from supplier_agent.service.requests import Once, Outcome
from supplier_bot.web.api.access import Call, Deciding, Reading, Submitting
from supplier_bot.web.api.bodies import json_body, json_bytes
from supplier_bot.web.api.requests import Key, readable, settled_case
from supplier_bot.web.api.shapes import Digest, Limit, Words
from supplier_bot.wording.payables.requests import request_json
from supplier_bot.wording.payables.suppliers import shown_json

Supplier = Annotated[str, Query(max_length=200, description="Its name, or the id of a request for it.")]
router = APIRouter(prefix="/details", tags=["bank details"])


class DetailsDecision(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    verdict: str = Field(pattern="^(approve|reject)$", json_schema_extra={"enum": ["approve", "reject"]})
    digest: Digest
    comment: Words = ""
    called: str = Field("", max_length=40, description="For the call-back: the number that you called.")
    found_at: str = Field("", max_length=200, description="Where else you found that number.")


class DetailsStop(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    comment: Words = ""


class DetailsRequest(BaseModel):
    model_config = ConfigDict(extra="allow")

    request_id: str
    supplier_name: str
    status: Status
    flags: list[str] = Field(description="Codes, such as `bank_country`. `warnings` has their words.")
    next_step: str
    digest: str | None = Field(description="A decision must quote it.")


class DetailsRequests(BaseModel):
    items: list[DetailsRequest]


class Payable(BaseModel):
    model_config = ConfigDict(extra="allow")

    supplier_name: str
    payable: bool
    why_not: str | None
    account_last4: str | None = Field(description="null for an auditor.")
    waiting: DetailsRequest | None


def _takes(schema: dict[str, Any], *, required: bool = True) -> dict[str, Any]:
    return {"requestBody": {"required": required, "content": {"application/json": {"schema": schema}}}}


_OWNERS = {"type": "array", "items": {"type": "object"}, "description": "Each has name, percent and perhaps owners."}
_DETAILS = {
    "type": "object",
    "description": "Give iban, or routing_number or sort_code with account_number.",
    "properties": {key: {"type": "string"} for key in KEYS if key != AGAIN} | {"owners": _OWNERS},
    "required": ["account_holder", "country"],
}


@router.post("", status_code=201, openapi_extra=_takes(_DETAILS))
async def enter_details(call: Submitting, supplier: Supplier, request: Request, key: Key = "") -> DetailsRequest:
    """Ask for a first or changed account, as a member of payables. If a request is open, this edits it."""
    await call.run(call.service.details.member, call.caller)
    given = read_details(await json_bytes(request), "The body")
    once = Once(f"rest-details:{call.caller.id.casefold()!r}:{key}") if key else None
    return await _settled(call, await call.run(call.service.details.submit, supplier, given, call.caller, once))


@router.get("")
async def show_details(call: Reading, supplier: Supplier) -> Payable:
    """Whether a supplier is payable, and why not."""
    return Payable(**shown_json(await call.run(call.service.showing.show, supplier, call.caller)))


@router.get("/requests")
async def list_details_requests(call: Reading, limit: Limit = 200) -> DetailsRequests:
    """The open requests for accounts, oldest first."""
    cases = await call.run(call.service.details.waiting, call.caller, limit)
    return DetailsRequests(items=[_shaped(case) for case in cases])


@router.get("/requests/{request_id}")
async def read_details_request(call: Reading, request_id: str) -> DetailsRequest:
    """One request for an account, with the digest that a decision must quote."""
    return _shaped(await readable(call, request_id, is_details=True))


@router.post("/requests/{request_id}/decide", openapi_extra=_takes(DetailsDecision.model_json_schema()))
async def decide_details(call: Deciding, request_id: str, request: Request) -> DetailsRequest:
    """Record the call-back (`approve` with `called`), give the second approval, or reject."""
    case, body = await readable(call, request_id, is_details=True), await json_body(request, DetailsDecision)
    command = ACTIONS[body.verdict].build(body.model_dump(), kind=None)
    return await _settled(call, await call.run(call.service.execute, case.id, command, call.caller))


@router.post("/requests/{request_id}/stop", openapi_extra=_takes(DetailsStop.model_json_schema(), required=False))
async def stop_details(call: Deciding, request_id: str, request: Request) -> DetailsRequest:
    """Stop an account, even after it was approved."""
    case, body = await readable(call, request_id, is_details=True), await json_body(request, DetailsStop)
    return await _settled(call, await call.run(call.service.details.stop, case.id, call.caller, body.comment))


def _shaped(case: Case) -> DetailsRequest:
    return DetailsRequest(**request_json(case))


async def _settled(call: Call, outcome: Outcome) -> DetailsRequest:
    return _shaped(await settled_case(call, outcome))
