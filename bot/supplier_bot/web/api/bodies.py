"""Reads a body, within its limits: JSON or, with attachments, a form."""

from typing import Any, TypeVar

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.types import Message

from supplier_agent.files.json_files import MAX_JSON_BYTES, read_json
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import InputError
from supplier_bot.web.api.errors import Failure
from supplier_bot.web.pages import MAX_FILE_PARTS, MAX_FORM_BYTES, uploads

FORM = "multipart/form-data"
MAX_DEPTH = 2
M = TypeVar("M", bound=BaseModel)


async def json_body(request: Request, shape: type[M]) -> M:
    return shaped(_object(await json_bytes(request)), shape)


async def json_bytes(request: Request) -> bytes:
    return await _within(request, MAX_JSON_BYTES).body()


async def body_with_files(request: Request) -> tuple[dict[str, Any], list[Upload]]:
    if not request.headers.get("content-type", "").lower().startswith(FORM):
        return _object(await json_bytes(request)), []
    async with _within(request, MAX_FORM_BYTES).form(max_files=MAX_FILE_PARTS, max_fields=10) as form:
        texts, parts = form.getlist("request"), form.getlist("files")
        files = [part for part in parts if isinstance(part, UploadFile)]
        if set(form) - {"request", "files"} or len(texts) > 1 or files != parts:
            raise InputError("Put the JSON in one part named `request`, and each file, with its name, in `files`.")
        text = texts[0] if texts else ""
        data = text.encode(errors="replace") if isinstance(text, str) else await text.read(MAX_JSON_BYTES + 1)
        return _object(data), await run_in_threadpool(uploads, form, "files")


def shaped(body: dict[str, Any], shape: type[M]) -> M:
    try:
        return shape.model_validate(body)
    except ValidationError as error:
        raise RequestValidationError([fault | {"loc": fault["loc"][:1]} for fault in error.errors()]) from None


def _within(request: Request, limit: int) -> Request:
    """Limits the body's size here, since Starlette's own limit answers in plain text."""
    declared, seen = int(request.headers.get("content-length", 0)), 0

    async def receive() -> Message:
        nonlocal seen
        if declared <= limit:
            message = await request.receive()
            if (seen := seen + len(message.get("body", b""))) <= limit:
                return message
        raise Failure(413, "too_large", f"The body is over the limit of {limit:,} bytes. Send less at once.")

    return Request(request.scope, receive)


def _object(data: bytes) -> dict[str, Any]:
    try:
        items = read_json(data, "The body") if data.strip() else [{}]
    except InputError as error:
        raise Failure(400, "unreadable", str(error)) from None
    if len(items) != 1 or not isinstance(items[0], dict):
        raise InputError("The body must be one JSON object. /api/openapi.json gives its keys.")
    _check(items[0], MAX_DEPTH)
    return items[0]


def _check(value: object, depth: int) -> None:
    if isinstance(value, dict | list):
        if not depth:
            raise InputError(f"The body is nested more than {MAX_DEPTH} deep. Give each answer as a plain value.")
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(part, depth - 1)
    elif isinstance(value, str) and value.encode(errors="replace").decode() != value:
        raise InputError("The body holds half of a \\u pair, so some text was cut. Send whole characters.")
