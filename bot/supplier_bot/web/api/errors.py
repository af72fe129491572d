"""Every failure, as a status code and one shape."""

import json
import logging
from collections.abc import Mapping

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import RefusalReason
from supplier_agent.text import errors
from supplier_bot.jobs.doors import database_fault
from supplier_bot.wording.refusals import refusal_in_words

_SEE = "/api/openapi.json lists what there is."
_FRAMEWORK = {404: ("not_found", f"There is no such path. {_SEE}"), 405: ("wrong_method", f"Wrong method. {_SEE}")}
_OURS: tuple[tuple[type[errors.SupplierError], int, str], ...] = (
    (errors.KeyReused, 422, "key_reused"),
    (errors.InputError, 422, "invalid"),
    (errors.Denied, 403, "denied"),
    (errors.LedgerError, 409, "halted"),
    (errors.Unavailable, 503, "unavailable"),
)
# Any other refusal is a conflict with the request's state.
_REFUSALS: dict[RefusalReason, int] = {
    "outsider": 403,
    "own_request": 403,
    "own_change": 403,
    "own_details": 403,
    "needs_number": 422,
    "wrong_number": 422,
    "already_signed": 403,
    "not_entitled": 403,
    "not_requester": 403,
    "not_admin": 403,
    "own_correction": 403,
    "picks_self": 403,
    "not_your_task": 403,
    "needs_reference": 422,
    "which_task": 422,
    "needs_reason": 422,
    "bad_expiry": 422,
    "fixed_answer": 422,
    "unchecked": 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}, 503: {"Retry-After": "60"}}
log = logging.getLogger(__name__)


class Failure(Exception):
    def __init__(self, status: int, code: str, words: str, fields: Mapping[str, str] | None = None) -> None:
        self.status, self.body = status, {"code": code, "error": words, "fields": dict(fields or {})}


def refused(reason: RefusalReason, case: Case) -> Failure:
    words = refusal_in_words(reason, case)
    if reason == "stale":  # There is no card here.
        words = f"{case.id} has another digest, revision or question by now. Read it again, and quote what you get."
    field = {
        "needs_reason": "comment",
        "bad_expiry": "until",
        "needs_number": "called",
        "wrong_number": "called",
        "needs_reference": "reference",
        "which_task": "task",
    }.get(reason)
    return Failure(_REFUSALS.get(reason, 409), reason, words, {field: words} if field else None)


def respond(error: Exception) -> Response:
    failure = _failure(error)
    headers = error.headers if isinstance(error, HTTPException) else _HEADERS.get(failure.status)
    return Response(json.dumps(failure.body), failure.status, headers, "application/json")


def _failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, HTTPException):
        unreadable = ("unreadable", f"The body cannot be read: {error.detail} Correct it, and send it again.")
        return Failure(error.status_code, *_FRAMEWORK.get(error.status_code, unreadable))
    if isinstance(error, ClientDisconnect):
        return Failure(400, "unreadable", "The body was cut short. Send it again.")
    if isinstance(error, RequestValidationError):
        error = errors.FieldErrors({str(fault["loc"][-1])[:60]: _in_words(fault) for fault in error.errors()[:20]})
    for kind, status, code in _OURS:
        if isinstance(error, kind):
            return Failure(status, code, str(error), error.errors if isinstance(error, errors.FieldErrors) else None)
    if known := error if isinstance(error, errors.SetupError) else database_fault(error):
        log.error("A REST call failed: %s", known)
        words = "The bot needs its admin, whose log has the cause. A change may have been stored all the same: "
        return Failure(503, "unavailable", f"{words}later, look for it, or repeat it with the same Idempotency-Key.")
    log.error("A REST call failed", exc_info=error)
    return Failure(500, "internal", "Something unexpected went wrong. Tell the admin, whose log has its place.")


def _in_words(fault: Mapping[str, object]) -> str:
    remedies = {
        "extra_forbidden": f"This route takes no such key. In an amendment, answers go under `changes`. {_SEE}",
        "string_pattern_mismatch": f"This is not one of its values. A digest must be copied whole. {_SEE}",
    }
    return remedies.get(str(fault["type"]), f"{fault['msg']}.")
