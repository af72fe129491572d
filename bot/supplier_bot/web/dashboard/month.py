"""The Month end page: a period's files, the imports that stand, and the payees of the spend check."""

import io
from datetime import timedelta
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, HTTPException, Response

from supplier_agent.audit.report.contents import Period
from supplier_agent.register.imports.history import Import
from supplier_agent.register.imports.payees import likeliest
from supplier_agent.service.imports import KINDS, Read
from supplier_agent.text.clock import today
from supplier_agent.text.errors import InputError, NotFound
from supplier_bot.exports import audit_report, requests
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor
from supplier_bot.web.downloads import download
from supplier_bot.web.pages import notice
from supplier_bot.wording.imports import on_a_page, payee_in_words, rows, told, total

MAX_UPLOAD_BYTES = 10_000_000
MAX_LINES = 100  # Of each section of a report.
MAX_OFFERED = 2_000  # Suppliers to choose from. Any other can be typed.
File = Literal["requests.xlsx", "requests.csv", "audit.xlsx", "audit.html"]
routes = APIRouter(prefix="/month")


@routes.get("")
def show(visit: Visitor) -> Response:
    return month_page(visit)


def month_page(visit: Visit, error: str = "", typed: dict[str, str] | None = None, status: int = 400) -> Response:
    parts, last = visit.site.parts, today().replace(day=1) - timedelta(1)
    is_admin = "admins" in parts.reports.reader(visit.caller).groups
    payees = parts.imports.payees(visit.caller) if is_admin else []
    return visit.page(
        "month",
        status if error else 200,
        error=error,
        typed={"first": str(last.replace(day=1)), "last": str(last), "kind": "spend"} | (typed or {}),
        is_admin=is_admin,
        kinds=KINDS,
        limit=MAX_UPLOAD_BYTES // 10**6,
        imports=parts.imports.standing(visit.caller) if is_admin else [],
        payees={payee.name: payee_in_words(payee, visit.site.name) for payee in payees},
        rows=rows,
    )


@routes.get("/download")
def take_away(visit: Visitor, file: File, first: str = "", last: str = "") -> Response:
    reports, out, path = visit.site.parts.reports, io.BytesIO(), Path(file)
    reports.reader(visit.caller)
    visit.count()
    try:
        period = Period.typed(first, last)
    except InputError as error:
        return month_page(visit, str(error), {"first": first, "last": last})
    if path.stem == "audit":
        with reports.audit(period, visit.caller) as (report, summary):
            audit_report.writer_for(path)(report, summary, out)
    else:
        requests.writer_for(path.suffix)(requests.sheet(reports.requests(period, visit.caller)), out)
    since = f"-{period.first}" if first else ""
    return download(f"{path.stem}{since}-to-{period.last}{path.suffix}", out.getvalue())


@routes.get("/imports/{import_id}")
def spend_check(visit: Visitor, import_id: str, skip: int = 0) -> Response:
    return _check_page(visit, _import(visit, import_id), max(skip, 0))


@routes.post("/imports/{import_id}")
def settle_payee(post: Poster, import_id: str, skip: int = 0) -> Response:
    found, imports, typed = _import(post, import_id), post.site.parts.imports, post.typed
    post.count()
    payee, reason = typed.get("payee", ""), typed.get("reason", "")
    try:
        if typed.get("do") == "ignore":
            said = imports.ignore(payee, reason, post.caller)
        else:
            said = imports.match(payee, typed.get("supplier", ""), reason, post.caller)
    except InputError as error:
        return _check_page(post, found, max(skip, 0), error=str(error))
    return _check_page(post, found, max(skip, 0), done=payee_in_words(said, post.site.name))


@routes.post("/payees")
def forget_payee(post: Poster) -> Response:
    post.count()
    try:
        post.site.parts.imports.forget(post.typed.get("payee", ""), post.caller)
    except InputError as error:
        return month_page(post, str(error))
    return post.site.redirect("/month#payees")


@routes.post("/imports/{import_id}/undo")
def take_back(post: Poster, import_id: str) -> Response:
    found = _import(post, import_id)
    post.count()
    try:
        loaded = post.site.parts.imports.take_back(found, post.typed.get("reason", ""), post.caller)
    except InputError as error:
        return month_page(post, str(error))
    if loaded and loaded.outcome == "waiting":
        return post.site.redirect(f"/changes/{loaded.change}")
    text = "The ledger keeps it, and says that it no longer counts."
    return notice(f"{found.event.file} is taken back", text, home=f"{post.site.root}/month")


def _import(visit: Visit, import_id: str) -> Import:
    try:
        return visit.site.parts.imports.one(import_id, visit.caller)
    except NotFound as error:
        raise HTTPException(404, str(error)) from error


def _check_page(visit: Visit, found: Import, skip: int, error: str = "", done: str = "") -> Response:
    imports = visit.site.parts.imports
    report, suppliers = imports.check_again(found, visit.caller), imports.supplier_names(visit.caller)
    said = told(Read(report), False, visit.site.name)
    return visit.page(
        "spend_check",
        400 if error else 200,
        found=found,
        lead=[f"{rows(report.rows)}: {total(report)}.", *said.lead[1:]],
        sections=said.sections,
        suppliers=sorted(suppliers.values())[:MAX_OFFERED],
        guess=lambda payee: likeliest(payee, suppliers),
        most=MAX_LINES,
        skip=skip,
        on_a_page=on_a_page,
        error=error,
        done=done,
    )
