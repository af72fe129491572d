"""Slack's Web API: one client, no hidden retries, and errors that name their remedy."""

import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, cached_property
from http.client import HTTPException
from typing import Any

from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError, SlackClientError

from supplier_agent.text.errors import SetupError, Unavailable
from supplier_bot.jobs.doors import Later

TIMEOUT_SECONDS = 20
SHORT_HOLD_SECONDS = 5
_FAR_AHEAD_SECONDS = 86400  # Later than any message, even if our clock is behind Slack's.
_trusted = cache(ssl.create_default_context)
_may_wait = ContextVar("may_wait", default=False)
_BAD_TOKEN = "Copy a current token from the app's settings into .env."
_REMEDIES = {
    "invalid_auth": _BAD_TOKEN,
    "not_authed": _BAD_TOKEN,
    "token_revoked": _BAD_TOKEN,
    "account_inactive": _BAD_TOKEN,
    "not_allowed_token_type": "SLACK_BOT_TOKEN starts with xoxb- and SLACK_APP_TOKEN with xapp-. Check both.",
    "missing_scope": "Paste manifest.yml into the app's settings again, and reinstall the app.",
    "not_in_channel": "Invite the bot: type /invite @approvals in the approval channel.",
    "channel_not_found": "Check APPROVAL_CHANNEL. If the channel is private, type /invite @approvals in it.",
    "is_archived": "Unarchive the approval channel, or set APPROVAL_CHANNEL to another.",
    "no_such_subteam": "Check the user group's id or handle in the GROUP_ setting.",
    "plan_upgrade_required": "User groups need a paid Slack plan. List user ids instead.",
    "messages_tab_disabled": "Switch on the Messages tab under App Home in the app's settings.",
    "no_answer": "Check the network and SLACK_API_URL.",
}


class SlackFault(Unavailable):
    def __init__(self, method: str, code: str, retry_after: float = 0) -> None:
        super().__init__(f"Slack's {method} failed: {code}. {_REMEDIES.get(code, 'It will be tried again.')}")
        self.code, self.retry_after = code, retry_after

    @property
    def maybe_done(self) -> bool:
        """Says whether the call may have taken effect all the same."""
        return self.code in ("no_answer", "internal_error", "fatal_error", "request_timeout", "service_unavailable")


@contextmanager
def waiting_out_limits() -> Iterator[None]:
    """Makes a rate limit postpone the job until `Retry-After`, where it would otherwise count as a failure."""
    token = _may_wait.set(True)
    try:
        yield
    finally:
        _may_wait.reset(token)


def postpone_if_limited(fault: SlackFault) -> None:
    if fault.retry_after and _may_wait.get():
        raise Later(fault.retry_after) from fault


@dataclass(frozen=True)
class Identity:
    team_id: str
    user_id: str
    bot_id: str
    scopes: frozenset[str] | None  # None: Slack did not say.


class SlackApi:
    def __init__(self, token: str, base_url: str) -> None:
        # The SDK's default retry posts twice when a connection drops.
        url = base_url.rstrip("/") + "/"
        self.client = WebClient(token, url, timeout=TIMEOUT_SECONDS, ssl=_tls_for(url), retry_handlers=[])
        self._held_until: dict[str, float] = {}
        self.last_fault: str | None = None  # Of the latest call.

    @cached_property
    def identity(self) -> Identity:
        reply = self._send("auth.test", {})
        scopes = _header(reply.headers, "x-oauth-scopes")
        granted = frozenset(scopes.replace(" ", "").split(",")) if scopes else None
        return Identity(reply["team_id"], reply["user_id"], reply.get("bot_id", ""), granted)

    def sign_in(self) -> Identity:
        try:
            return self.identity
        except SlackFault as fault:
            raise SetupError(f"Cannot sign in with SLACK_BOT_TOKEN. {fault}") from fault

    def call(self, method: str, **arguments: Any) -> dict[str, Any]:
        return dict(self._send(method, {key: value for key, value in arguments.items() if value is not None}).data)

    def pages(self, method: str, items: str, **arguments: Any) -> Iterator[dict[str, Any]]:
        """Yields the items of every page. A channel's history comes newest first."""
        if method == "conversations.history":  # Given only `oldest`, Slack would start at the old end.
            arguments.setdefault("latest", f"{time.time() + _FAR_AHEAD_SECONDS:.6f}")
        cursor = None
        while True:
            page = self.call(method, limit=200, cursor=cursor, **arguments)
            yield from page.get(items, [])
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return

    def _send(self, method: str, arguments: dict[str, Any]) -> Any:
        try:
            reply = self._attempt(method, arguments)
        except SlackFault as fault:
            self.last_fault = fault.code
            postpone_if_limited(fault)
            raise
        self.last_fault = None
        return reply

    @property
    def signed_out(self) -> bool:
        return _REMEDIES.get(self.last_fault or "") == _BAD_TOKEN

    def _attempt(self, method: str, arguments: dict[str, Any]) -> Any:
        hold = self._held_until.get(method, 0) - time.monotonic()
        if hold > SHORT_HOLD_SECONDS:
            raise SlackFault(method, "ratelimited", hold)
        if hold > 0:
            time.sleep(hold)
        try:
            return getattr(self.client, method.replace(".", "_"))(**arguments)
        except SlackApiError as error:
            reply = error.response
            status = getattr(reply, "status_code", 500)
            if status == 429:
                seconds = _header(reply.headers, "retry-after")
                wait = float(seconds) if seconds.isdigit() else 1.0
                self._held_until[method] = time.monotonic() + wait
                raise SlackFault(method, "ratelimited", wait) from None
            code = reply.get("error") if status == 200 else None
            raise SlackFault(method, str(code or "no_answer")[:60]) from None
        except (OSError, HTTPException, SlackClientError, ValueError):
            raise SlackFault(method, "no_answer") from None

    def respond(self, response_url: str, body: dict[str, Any]) -> None:
        client = WebhookClient(response_url, TIMEOUT_SECONDS, ssl=_tls_for(response_url), retry_handlers=[])
        try:
            status = client.send_dict(body).status_code
        except (OSError, HTTPException, SlackClientError):
            raise SlackFault("response_url", "no_answer") from None
        if status != 200:
            raise SlackFault("response_url", "no_answer" if status >= 500 else f"http_{status}")


def _tls_for(url: str) -> ssl.SSLContext | None:
    """Gives one context for every call. Left alone, each would read all trusted certificates again."""
    return _trusted() if url.startswith("https:") else None


def _header(headers: dict[str, Any], name: str) -> str:
    return next((str(value) for key, value in headers.items() if key.lower() == name), "")
