"""Say why a Gemini call failed in our own words. Google's can repeat the key or the prompt."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from email.utils import parsedate_to_datetime

from supplier_agent.text.errors import Unavailable


class ModelError(Unavailable):
    """The message is fit for a card; the remedy is for an admin."""

    def __init__(self, cause: str, remedy: str, *, may_pass: bool = False, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.remedy = remedy
        self.may_pass = may_pass  # The same call could work a moment later.
        self.retry_after = retry_after


RETRY = "Try again. If it keeps happening, choose another model with GEMINI_MODEL."
_NETWORK = "Check that this machine can reach Gemini, and GOOGLE_GEMINI_BASE_URL if it is set."
_BAD_KEY = ("Gemini refused the API key.", "Set GEMINI_API_KEY to a valid key from Google AI Studio.")
_BLOCKED = ("Gemini's content filter blocked the reply.", "Nothing needs mending unless it happens to most requests.")
_LIMITED = ("Gemini's rate limit or quota is used up.", "Wait, or raise the key's limits in Google AI Studio.")
_BLOCK_CODES = {"safety", "recitation", "language", "prohibited_content", "spii", "blocklist", "content_blocked"}
_BY_STATUS = {
    401: _BAD_KEY,
    402: ("Gemini needs payment.", "Check the billing of the project that owns GEMINI_API_KEY."),
    403: ("Gemini denied access.", "Check that GEMINI_API_KEY is valid and may use the Gemini API from here."),
    404: ("Gemini does not know the model.", "Check GEMINI_MODEL, and GOOGLE_GEMINI_BASE_URL if it is set."),
}


def failed_call(exc: Exception) -> ModelError:
    """Word a failure. It is read by attribute: the SDK's two APIs raise unrelated classes, some of them private."""
    status = getattr(exc, "status_code", None) or getattr(exc, "code", None)
    if not isinstance(status, int) or status < 300:
        if "Timeout" in type(exc).__name__:
            return timed_out()
        if status or isinstance(exc, ValueError | TypeError | AttributeError):
            return ModelError("Gemini's reply could not be read.", _NETWORK)
        return ModelError("Gemini could not be reached.", _NETWORK, may_pass=True)
    error = _error_in(getattr(exc, "body", None) or getattr(exc, "details", None))
    if str(error.get("code")) in _BLOCK_CODES:
        return ModelError(*_BLOCKED)
    if status == 400 and "api key" in str(error.get("message")).lower():
        return ModelError(*_BAD_KEY)
    if status in _BY_STATUS:
        return ModelError(*_BY_STATUS[status])
    wait = max(_retry_after(exc), _retry_delay(error))
    if status == 429 and _is_spent(error):
        return ModelError(*_LIMITED)
    if status == 429:
        return ModelError(*_LIMITED, may_pass=True, retry_after=wait)
    if status >= 500 or status == 408:
        cause = f"Gemini is unavailable (HTTP {status})."
        return ModelError(cause, "Try again later.", may_pass=True, retry_after=wait)
    return ModelError(
        f"Gemini refused the call (HTTP {status}).",
        "Check that GEMINI_MODEL supports structured output and that Gemini is offered in your region.",
    )


def unfinished_reply(error_codes: Iterable[str]) -> ModelError:
    if _BLOCK_CODES.intersection(error_codes):
        return ModelError(*_BLOCKED)
    return ModelError("Gemini did not finish its reply.", RETRY, may_pass=True)


def timed_out() -> ModelError:
    return ModelError("Gemini did not answer in time.", f"{_NETWORK} GEMINI_DEADLINE sets the limit.", may_pass=True)


def _retry_after(exc: Exception) -> float:
    """Read the wait from the header, which holds either seconds or a date."""
    value = getattr(getattr(exc, "response", None), "headers", {}).get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return 0


def _retry_delay(error: dict[str, object]) -> float:
    """Reads the wait from the error's details, where Gemini writes it like "34.5s"."""
    for detail in _details(error):
        if found := re.fullmatch(r"(\d+(?:\.\d+)?)s", str(detail.get("retryDelay"))):
            return float(found[1])
    return 0


def _is_spent(error: dict[str, object]) -> bool:
    """Says whether the day's quota is gone. Gemini names a wait of seconds even then."""
    daily = any("PerDay" in str(detail.get("violations")) for detail in _details(error))
    return daily or error.get("code") == "quota_exceeded"


def _details(error: dict[str, object]) -> list[dict[str, object]]:
    details = error.get("details")
    return [detail for detail in details if isinstance(detail, dict)] if isinstance(details, list) else []


def _error_in(body: object) -> dict[str, object]:
    if isinstance(body, list) and body:
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else None
    return error if isinstance(error, dict) else {}
