"""The OpenAPI document. Bodies are read by hand, so here they are described by hand."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from fastapi.openapi.utils import get_openapi

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.request import ID_PATTERN
from supplier_agent.domain.rules.findings import MAX_ATTACHMENTS
from supplier_bot.web.api import shapes
from supplier_bot.web.api.bodies import FORM
from supplier_bot.web.api.request_schema import request_schema

_IDS = {"request_id": "Your own id for it. Default: SUP-<year>-<number>.", "supersedes": "The request that it renews."}
ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": shapes.Error, "description": words}
    for status, words in {
        400: "The body cannot be read.",
        401: "The token is missing, unknown, expired or revoked.",
        403: "The token or its person may not do this.",
        404: "There is no such request that you may read.",
        409: "The request's state does not allow this.",
        413: "The body is too large.",
        422: "A value cannot be used.",
        429: "Too many calls in a minute.",
        503: "Slack, the database or the policy pack cannot be used now.",
    }.items()
}


def takes(name: str, *, files: bool = False, required: bool = True) -> dict[str, Any]:
    schema = {"$ref": f"#/components/schemas/{name}"}
    content: dict[str, Any] = {"application/json": {"schema": schema}}
    if files:
        uploads = {"type": "array", "items": {"type": "string", "format": "binary"}, "maxItems": MAX_ATTACHMENTS}
        content[FORM] = {
            "schema": {"type": "object", "properties": {"request": schema, "files": uploads}, "required": ["request"]},
            "encoding": {"request": {"contentType": "application/json"}},
        }
    return {"requestBody": {"required": required, "content": content}}


def describe(router: APIRouter, fields: Sequence[Field], public_url: str) -> dict[str, Any]:
    servers = [{"url": f"{public_url}/api"}]
    document = get_openapi(title="supplier-bot", version=version("supplier-bot"), routes=router.routes, servers=servers)
    schemas = document["components"]["schemas"]
    schemas |= {body.__name__: body.model_json_schema() for body in shapes.Body.__subclasses__()}
    schemas["Request"] = request_schema(fields)
    answers = schemas["Request"]["properties"]
    changes = {name: {"anyOf": [schema, {"type": "null"}]} for name, schema in answers.items()}
    schemas["Amendment"]["properties"]["changes"] |= {"properties": changes, "additionalProperties": False}
    for key, words in _IDS.items():
        answers[key] = {"type": "string", "pattern": f"^{ID_PATTERN.pattern}$", "description": words}
    return document
