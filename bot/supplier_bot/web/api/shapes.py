"""What the routes take and give."""

from typing import Annotated, Any, Literal

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from supplier_agent.domain.approval.actions import MAX_COMMENT_CHARS, MAX_REFERENCE_CHARS, VERDICTS
from supplier_agent.domain.approval.case import Status
from supplier_agent.domain.approval.standing import State
from supplier_agent.domain.rules.assessment import GateStatus
from supplier_agent.policy.questions import MAX_QUESTION_CHARS

Words = Annotated[str, Field(max_length=MAX_COMMENT_CHARS)]
Person = Annotated[str, Field(max_length=254, description="A Slack user id or a mail address.")]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$", description="Of the request as you read it.")]
Limit = Annotated[int, Query(ge=1, le=200, description="The most items on one page.")]
Cursor = Annotated[str, Query(max_length=1000, description="The `next` of the page before.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Decision(Body):
    verdict: str = Field(pattern=f"^({'|'.join(VERDICTS)})$", json_schema_extra={"enum": [*VERDICTS]})
    digest: Digest
    comment: Words = ""
    until: str | None = Field(None, max_length=40, description="The last day of an exception or a confirmation.")
    term: str | None = Field(None, max_length=100, description="For `correct`: the contract's term that was misread.")
    value: str | bool | int | float | None = Field(None, description="For `correct`: what the contract says.")


class Reply(Body):
    text: Words
    question_key: str = Field(max_length=200, description="Of the request as you read it.")


class Amendment(Body):
    changes: dict[str, Any] = Field({}, description="The answers that change. null clears one.")
    revision: int | None = Field(None, ge=1, description="The one that you read. If there is a newer, it is refused.")
    comment: Words = ""
    detach: list[str] = Field([], description="Names of attachments to remove.")


class Withdrawal(Body):
    comment: Words = ""


class Completion(Body):
    reference: str = Field(max_length=MAX_REFERENCE_CHARS, description="Such as the number of the purchase order.")
    task: int | None = Field(None, ge=1, description="Its `number`. Needed only if you have several on this request.")


class Reason(Body):
    comment: Words = Field(description="The reason, which the ledger keeps.")


class Recoding(Body):
    department: str = Field(max_length=200)
    comment: Words


class NewOwner(Body):
    to: Person
    comment: Words


class Reassignment(Body):
    step: str = Field("", max_length=1000, description="Its key, or one of its groups. Default: the open step.")
    to: Person
    comment: Words


class HandOver(Body):
    leaver: Person
    to: Person
    comment: Words


class HandedOver(BaseModel):
    ok: bool = Field(description="false if anything stays with the leaver.")
    items: list[dict[str, str | None]] = Field(description="Each has id, supplier_name, what, refusal and text.")


class Question(Body):
    question: str = Field(min_length=1, max_length=MAX_QUESTION_CHARS)


class Summary(BaseModel):
    request_id: str
    supplier_name: str
    requester: str
    status: Status | Literal["APPROVED_ALREADY_RECORDED"]
    standing: State | None = Field(description="Whether an approval still holds. null for any other request.")
    gate_status: GateStatus | None
    cited_policy_ids: list[str]


class Row(Summary):
    annual_spend: str = Field(description="In `currency`.")
    currency: str = Field(description="The company's, when the request was assessed.")
    annual_spend_usd: str | None = Field(description="null where no rate to US dollars is known.")
    submitted_at: str
    confidential: bool | None


class Detail(Summary):
    """It also holds the checks, facts, documents, draft and events, as `supplier-bot show --json` gives them."""

    model_config = ConfigDict(extra="allow")

    digest: str | None = Field(description="A decision must quote it. null while the request is being assessed.")
    revision: int
    request: dict[str, Any] = Field(description="Its answers.")
    waiting_for: list[str] = Field(description="The open steps.")
    question: str | None = Field(description="What the requester is asked.")
    question_key: str | None = Field(description="An answer must quote it.")
    record: dict[str, Any] | None


class Requests(BaseModel):
    items: list[Row]
    next: str | None = Field(description="Pass it as `cursor`. null on the last page.")


class Task(BaseModel):
    request_id: str
    supplier_name: str
    number: int
    what: str
    groups: list[str]
    due: str | None = Field(description="Its last day.")
    state: str = Field(description="open or overdue.")


class Tasks(BaseModel):
    items: list[Task]


class Approval(BaseModel):
    request_id: str
    purpose: str
    until: str | None
    owner: str
    exception_until: str | None = Field(description="The last day of an exception that ends sooner.")


class Supplier(BaseModel):
    name: str
    standing: str = Field(description="APPROVED, EXPIRED, IMPORTED, PENDING, SUSPENDED or NOT_APPROVED.")
    suspended: str | None = Field(description="The reason.")
    approvals: list[Approval]
    imported: dict[str, str | None] | None


class Suppliers(BaseModel):
    items: list[Supplier]
    next: str | None = Field(description="Pass it as `cursor`. null on the last page.")


class Error(BaseModel):
    code: str = Field(description="For programs, such as `stale` or `own_request`.")
    error: str = Field(description="For people: the cause and the remedy.")
    fields: dict[str, str] = Field(description="What is wrong with each faulty field.")
