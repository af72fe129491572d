"""What all pages share: the templates, the headers that guard them, posted forms, and how an error is shown."""

import base64
import hashlib
import logging
from datetime import date
from http import HTTPStatus
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from supplier_agent.domain.approval.actions import MAX_COMMENT_CHARS, MAX_REFERENCE_CHARS
from supplier_agent.domain.approval.attachments import all_files, current_files
from supplier_agent.domain.approval.case import Status
from supplier_agent.domain.form.fields import BETWEEN_CHOICES
from supplier_agent.service.uploads import Upload
from supplier_agent.text.clock import today
from supplier_agent.text.errors import Denied, InputError, LedgerError, SupplierError, Unavailable
from supplier_agent.text.money import show_amount
from supplier_bot.jobs.doors import database_fault
from supplier_bot.wording import findings, forms, labels, remedies, standing, tasks
from supplier_bot.wording.actions import LABELS
from supplier_bot.wording.brief import brief
from supplier_bot.wording.evidence import what_changed
from supplier_bot.wording.payables import requests as accounts

_FOLDER = Path(__file__).parent / "templates"
_STYLE = (_FOLDER / "style.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
HEADERS = {
    "Content-Security-Policy": f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Cross-Origin-Opener-Policy": "same-origin",
}
STATUS_WORDS: dict[Status, str] = {
    "ASSESSING": "Being assessed",
    "PENDING": "Pending",
    "NEEDS_INFO": "Needs an answer",
    "BLOCKED": "Blocked",
    "APPROVED_AND_RECORDED": "Approved",
    "REJECTED_BY_HUMAN": "Rejected",
    "WITHDRAWN": "Withdrawn",
    "HALTED": "Halted",
}
TOO_MUCH = "That was too much at once. Wait a minute, and try again."
_STATUS_OF = {LedgerError: 409, Denied: 403, InputError: 400, Unavailable: 503}
_TITLES = {
    400: "That did not work",
    401: "Please sign in",
    403: "Not possible",
    404: "Not found",
    410: "No longer valid",
    413: "Too large",
}
log = logging.getLogger(__name__)
MAX_FORM_BYTES = 50_000_000
MAX_FILE_PARTS = 100  # Above the limit on attachments, so that the service can word that one.


def _day(when: date | str) -> str:
    return when[:10] if isinstance(when, str) else f"{when:%Y-%m-%d}"


_templates = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"day": _day, "amount": show_amount, "sentence": lambda text: text[:1].upper() + text[1:]}
_templates.globals |= {"findings": findings, "what_changed": what_changed, "forms": forms, "labels": labels}
_templates.globals |= {"remedies": remedies, "today": today}
_templates.globals |= {"STATUS_WORDS": STATUS_WORDS, "LABELS": LABELS, "MAX_COMMENT_CHARS": MAX_COMMENT_CHARS}
_templates.globals |= {"all_files": all_files, "current_files": current_files}
_templates.globals |= {"standing": standing, "brief": brief, "accounts": accounts}
_templates.globals |= {"task_words": tasks, "MAX_REFERENCE_CHARS": MAX_REFERENCE_CHARS}
_templates.globals["STYLE"] = Markup(_STYLE)
_templates.globals["markup"] = _templates.get_template("markup.html").module


def page(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(values), status, HEADERS)


def notice(title: str, text: str, status: int = 200, home: str = "") -> HTMLResponse:
    return page("notice.html", status, title=title, text=text, home=home)


def pages_app(home: str = "") -> FastAPI:
    """Makes an app whose every error is a page. Those pages lead back to `home`."""
    app = FastAPI(openapi_url=None)

    def explain(_: Request, error: Exception) -> HTMLResponse:
        status, text = _explained(error)
        return notice(_TITLES.get(status, "Not possible now"), text, status, "" if status == 401 else home)

    for kind in (SupplierError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, explain)
    return app


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        unworded = error.detail == HTTPStatus(error.status_code).phrase
        return error.status_code, "There is no such page. Check the address." if unworded else error.detail
    if isinstance(error, RequestValidationError):
        return 400, "The address holds a value that this page does not know. Check it."
    for kind, status in _STATUS_OF.items():
        if isinstance(error, kind):
            return status, str(error)
    log.error("A page could not be shown. %s", database_fault(error) or error)
    return 503, "Something went wrong on our side. Try again in a minute; if it goes on, tell an admin."


def texts(form: FormData) -> dict[str, str]:
    """Gives the typed values. The ticked boxes of a multiple choice, which are named `name[]`, become one text."""
    typed: dict[str, str] = {}
    ticked: dict[str, list[str]] = {}
    for name, value in form.multi_items():
        if isinstance(value, str) and name.endswith("[]"):
            ticked.setdefault(name.removesuffix("[]"), []).append(value)
        elif isinstance(value, str):
            typed[name] = value.replace("\r\n", "\n")  # A browser counted each line break as one character.
    return typed | {name: BETWEEN_CHOICES.join(filter(None, values)) for name, values in ticked.items()}


def uploads(form: FormData, name: str) -> list[Upload]:
    """Reads the files from disk. A browser sends one part with no file name when nothing was chosen."""
    files = [file for file in form.getlist(name) if isinstance(file, UploadFile)]
    return [Upload(file.filename or "", file.file.read()) for file in files if file.filename or file.size]
