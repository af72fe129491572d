"""Reads a form that a browser posted, and keeps what was typed when its files are too large."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fastapi import HTTPException, Request
from python_multipart.multipart import parse_options_header
from starlette.datastructures import FormData
from starlette.types import Message

from supplier_bot.web.pages import MAX_FILE_PARTS

MAX_RECEIVED_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Posted:
    form: FormData
    too_large: str  # If set, the form is cut short: it may be shown again with these words, and never acted on.


@asynccontextmanager
async def posted(request: Request, limit: int, fields: int = 1000) -> AsyncIterator[Posted]:
    """Ends the form at `limit` bytes. The rest is received and dropped, or a browser would show no answer."""
    too_large = f"That is too large: a form can carry {limit // 10**6} MB. Send fewer or smaller files."
    boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary", b"")
    seen, ending = 0, b"\r\n--" + boundary + b"--\r\n"

    async def receive() -> Message:
        nonlocal seen, ending
        message = await request.receive()
        body = message.get("body", b"")
        room, seen = max(limit - seen, 0), seen + len(body)
        if seen > MAX_RECEIVED_BYTES:
            raise HTTPException(413, too_large)
        if seen > limit:
            body, ending = body[:room] + ending, b""
        return {**message, "body": body}

    async with Request(request.scope, receive).form(max_files=MAX_FILE_PARTS, max_fields=fields) as form:
        yield Posted(form, too_large if seen > limit else "")
