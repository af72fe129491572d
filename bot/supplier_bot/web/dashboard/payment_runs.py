"""Checking a payment run. The file is neither kept nor sent back, so another try needs another upload."""

from fastapi import APIRouter, Response

from supplier_agent.domain.approval.people import PAYABLES
from supplier_agent.files.payments.spreadsheet import COLUMNS
from supplier_agent.files.tables.table import TableFile
from supplier_agent.payables.payments.check import CheckedRun
from supplier_agent.payables.vault_keys import VaultError
from supplier_agent.text.errors import InputError
from supplier_bot.web.dashboard.importing import ENCODINGS
from supplier_bot.web.dashboard.month import MAX_LINES
from supplier_bot.web.dashboard.visits import Post, Uploader, Visit, Visitor
from supplier_bot.web.pages import uploads
from supplier_bot.wording.imports import on_a_page
from supplier_bot.wording.payables import payments as words

_LABELS = {"iban": "IBAN", "bic": "BIC"}
routes = APIRouter()


@routes.get("/payments")
def form(visit: Visitor) -> Response:
    visit.service.queries.member(visit.caller, PAYABLES)
    return _page(visit, {})


@routes.post("/payments")
def check(post: Uploader) -> Response:
    post.service.queries.member(post.caller, PAYABLES)
    post.count()
    if post.too_large:
        return _page(post, post.typed, error=post.too_large, status=413)
    try:
        file = _file(post)
        return _page(post, post.typed, post.site.parts.payments.check(file, post.caller), file.name)
    except InputError as error:
        return _page(post, post.typed, error=on_a_page(error), status=400)
    except VaultError as error:
        return _page(post, post.typed, error=f"Nothing was checked. {error}", status=503)


def _file(post: Post) -> TableFile:
    if not (chosen := uploads(post.form, "file")):
        raise InputError("No file was chosen. Choose the file that goes to the bank.")
    headers = {column.key: post.typed.get(f"column_{column.key}", "").strip() for column in COLUMNS}
    choices = [f"{key}={header}" for key, header in headers.items() if header]
    return TableFile(chosen[0].data, chosen[0].attachment.name, post.typed.get("encoding", ""), choices)


def _page(
    visit: Visit,
    typed: dict[str, str],
    run: CheckedRun | None = None,
    file_name: str = "",
    error: str = "",
    status: int = 200,
) -> Response:
    labels = {each.key: _LABELS.get(each.key, each.key.replace("_", " ").capitalize()) for each in COLUMNS}
    return visit.page(
        "payment_run",
        status,
        run=run,
        file_name=file_name,
        error=error,
        typed=typed,
        words=words,
        labels=labels,
        encodings=ENCODINGS,
        most=MAX_LINES,
    )
