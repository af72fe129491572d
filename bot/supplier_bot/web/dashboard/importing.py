"""Uploading a table: its preview, the choices on how to read it, and the confirmation.

Between those steps the file travels in the form. So any replica can take the next step, and no file is stored that
may hold bank details.
"""

import base64
import zlib
from collections.abc import Mapping, Sequence

from fastapi import APIRouter, Response

from supplier_agent.files.tables.header_row import likely_headers
from supplier_agent.files.tables.table import Column, Layout, TableFile
from supplier_agent.register.imports.spend import SpendReport
from supplier_agent.service.imports import KINDS, Read, Report, Sent
from supplier_agent.service.lists import Loaded
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import InputError
from supplier_bot.web.dashboard.month import MAX_LINES, MAX_UPLOAD_BYTES, month_page
from supplier_bot.web.dashboard.visits import Post, Uploader
from supplier_bot.web.pages import uploads
from supplier_bot.wording.imports import on_a_page, told

PART_CHARS = 900_000  # The form's parser takes a megabyte in one field.
NO_COLUMN = "(none)"
ENCODINGS = {
    "cp1252": "Western European", "cp1250": "Central European", "cp1251": "Cyrillic", "cp1253": "Greek",
    "cp1254": "Turkish", "cp1257": "Baltic", "cp932": "Japanese", "gb18030": "Chinese", "mac_roman": "Old Mac",
}  # fmt: skip
_TOO_LARGE = f"This page takes a file of up to {MAX_UPLOAD_BYTES // 10**6} MB. Split it, and import each part."
_CHANGED = "You changed how the file is read, so nothing is imported yet. Check the result, and confirm again."
routes = APIRouter()


@routes.post("/month/import")
def upload(post: Uploader) -> Response:
    post.service.queries.member(post.caller, "admins")
    post.count()
    typed = post.typed
    if post.too_large:
        return month_page(post, _TOO_LARGE, status=413)
    try:
        file = _file(post)
    except InputError as error:
        return month_page(post, str(error), {"kind": typed.get("kind", "")})
    confirmed = typed.get("do") == "import"
    as_seen = typed.get("_seen") == _choices(typed)
    sent = _sent(file, typed, post.site.parts.imports.columns(typed["kind"]), dry_run=not (confirmed and as_seen))
    try:
        read = post.site.parts.imports.load(typed["kind"], sent, post.caller)
    except InputError as error:
        return _page(post, sent, None, on_a_page(error))
    if not sent.dry_run and isinstance(read.report, Loaded) and read.report.outcome == "waiting":
        return post.site.redirect(f"/changes/{read.report.change}")
    if not sent.dry_run and isinstance(read.report, SpendReport) and read.report.rows:
        return post.site.redirect(f"/month/imports/{read.report.source[:8]}")
    return _page(post, sent, read, _CHANGED if confirmed and not as_seen else "")


def _file(post: Post) -> Upload:
    if post.typed.get("kind") not in KINDS:
        raise InputError("Choose what the file holds.")
    if carried := "".join(str(part) for part in post.form.getlist("_part")):
        file = Upload(post.typed.get("_name", ""), _unpacked(carried))
    elif chosen := uploads(post.form, "file"):
        file = chosen[0]
    else:
        raise InputError("No file was chosen. Choose a CSV or Excel file.")
    if len(file.data) > MAX_UPLOAD_BYTES:
        raise InputError(_TOO_LARGE)
    return file


def _packed(data: bytes) -> list[str]:
    text = base64.urlsafe_b64encode(zlib.compress(data)).decode()
    return [text[start : start + PART_CHARS] for start in range(0, len(text), PART_CHARS)]


def _unpacked(text: str) -> bytes:
    damaged, unpacker = "The file did not arrive whole. Upload it again.", zlib.decompressobj()
    try:
        data = unpacker.decompress(base64.urlsafe_b64decode(text), MAX_UPLOAD_BYTES + 1)
    except (ValueError, zlib.error) as error:
        raise InputError(damaged) from error
    if not unpacker.eof:
        raise InputError(damaged)
    return data


def _choices(typed: Mapping[str, str]) -> str:
    """Sums up how the file is to be read, so that only what was previewed can be confirmed."""
    keys = [key for key in typed if key in ("kind", "currency", "order", "encoding") or key.startswith("column_")]
    return repr(sorted((key, typed[key]) for key in keys if typed[key]))


def _sent(file: Upload, typed: Mapping[str, str], known: Sequence[Column], dry_run: bool) -> Sent:
    chosen = {column.key: typed.get(f"column_{column.key}") for column in known}
    columns = [f"{key}={'' if header == NO_COLUMN else header}" for key, header in chosen.items() if header]
    table = TableFile(file.data, file.attachment.name, typed.get("encoding", ""), columns)
    day_first = {"day": True, "month": False}.get(typed.get("order", ""))
    return Sent(table, dry_run, typed.get("currency", "").strip(), day_first, typed.get("reason", ""))


def _page(post: Post, sent: Sent, read: Read[Report] | None, error: str) -> Response:
    layout, report = (read.layout, read.report) if read else (Layout(), None)
    headers = [*(header for _, _, header in layout.taken), *layout.columns_left_out] or likely_headers(sent.file)
    return post.page(
        "import",
        200 if read else 400,
        kind=KINDS[post.typed["kind"]],
        columns=post.site.parts.imports.columns(post.typed["kind"]),
        file=sent.file,
        typed=post.typed,
        error=error,
        read=read,
        stored=bool(read) and not sent.dry_run,
        told=told(read, sent.dry_run, post.site.name) if read else None,
        layout=layout,
        headers=list(dict.fromkeys(headers)),
        no_column=NO_COLUMN,
        encodings={} if read and not layout.code_page else ENCODINGS,
        needs_currency=isinstance(report, SpendReport) and "" in report.totals,
        needs_reason=isinstance(report, Loaded) and report.needs_approval,
        parts=_packed(sent.file.data),
        seen=_choices(post.typed),
        most=MAX_LINES,
        on_a_page=on_a_page,
    )
