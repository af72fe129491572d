"""Routes on the policies, the supplier register and one's tasks."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from supplier_agent.policy.questions import Answer
from supplier_bot.web.api import shapes
from supplier_bot.web.api.access import Reading
from supplier_bot.web.api.bodies import json_body
from supplier_bot.web.api.document import takes
from supplier_bot.wording.json import supplier_json, task_json

router = APIRouter(tags=["look-ups"])


@router.post("/ask", openapi_extra=takes("Question"))
async def ask(call: Reading, request: Request) -> Answer:
    """An answer that quotes the policies or, failing that, the closest passages."""
    await call.run(call.service.queries.member, call.caller)
    return await call.run_slow(call.asker.ask, (await json_body(request, shapes.Question)).question)


@router.get("/suppliers")
async def suppliers(
    call: Reading,
    name: Annotated[str, Query(max_length=200, description="A name, or a part of it: the five closest.")] = "",
    cursor: shapes.Cursor = "",
    limit: shapes.Limit = 50,
) -> shapes.Suppliers:
    """The suppliers that were approved or imported, from A to Z. By name, any that the register knows."""
    if name:
        found, following = (await call.run(call.service.suppliers.find, name, call.caller))[:limit], None
    else:
        found, following = await call.run(call.service.suppliers.browse, cursor, limit, call.caller)
    return shapes.Suppliers(items=[shapes.Supplier(**supplier_json(each)) for each in found], next=following)


@router.get("/tasks")
async def tasks(call: Reading, limit: shapes.Limit = 200) -> shapes.Tasks:
    """Your open tasks, the soonest due first."""
    found = await call.run(call.service.queries.tasks, call.caller, limit)
    return shapes.Tasks(items=[shapes.Task(**task_json(case, task)) for case, task in found])
