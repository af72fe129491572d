"""Calls an accounting system. No address, token or body reaches a log or an error."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Protocol

import httpx

from supplier_agent.domain.books.system import Busy, Disconnected
from supplier_agent.text.errors import Unavailable

TIMEOUT = 30.0
SHORT_PAUSE = 5.0  # A longer one is left to the job's timer.
MAX_REPLY_BYTES = 50_000_000


@dataclass(frozen=True)
class Reply:
    status: int
    body: Any = field(repr=False)  # JSON, with fractions as Decimal. None if the reply is not JSON.
    headers: Mapping[str, str] = field(repr=False)


class Access(Protocol):
    @property
    def company_id(self) -> str: ...

    def token(self, refused: str = "") -> str:
        """Gives a token other than the one that was refused, or raises `Disconnected`."""

    def lost(self) -> Disconnected:
        """Notes that even a new token was refused, and gives the error to raise."""

    def works(self) -> None:
        """Notes that a call succeeded."""


class Line:
    """Sends requests to one system, and counts them."""

    def __init__(self, name: str) -> None:
        self.name, self.calls = name, 0
        self._client = httpx.Client(headers={"Accept": "application/json"})

    def close(self) -> None:
        self._client.close()

    def send(self, method: str, url: str, seconds: float = TIMEOUT, **request: Any) -> Reply:
        """Sends once, with httpx's arguments. A pause, a redirect and an outage raise; any other reply is returned."""
        self.calls += 1
        deadline, content = time.monotonic() + seconds, bytearray()
        try:
            with self._client.stream(method, url, timeout=seconds, **request) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise Unavailable(f"{self.name}'s reply is over the limit of {MAX_REPLY_BYTES:,} bytes.")
                    if time.monotonic() > deadline:
                        raise Unavailable(f"{self.name} took over {seconds:g} seconds to answer. Try again later.")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = type(error).__name__
            raise Unavailable(f"{self.name} did not answer ({cause}). Check the network, or try later.") from None
        status = response.status_code
        if status == 429:
            pause = _pause(response.headers.get("Retry-After", ""))
            raise Busy(f"{self.name} asks for a pause of {pause:,.0f} seconds. Try again then.", pause)
        if status >= 500 or status == 408:
            raise Unavailable(f"{self.name} is out of order (HTTP {status}). Try again later.")
        if response.has_redirect_location:
            raise Unavailable(f"{self.name} answered with a redirect, which is not followed. Check BOOKS_URL.")
        return Reply(status, _parsed(content), response.headers)


@dataclass(frozen=True)
class Caller:
    """What a client calls its system through."""

    line: Line
    url: str  # Has no slash at its end.
    access: Access
    sleep: Callable[[float], None] = time.sleep

    @property
    def company_id(self) -> str:
        """Gives Xero's tenant or QuickBooks' realm, or raises `Disconnected`."""
        return self.access.company_id

    def call(
        self, method: str, path: str, *, params: Any = None, json: Any = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """Calls with the token. The client must judge any 4xx but 401, 408 and 429."""
        request = {"params": params, "json": json}
        token = self.access.token()
        reply = self._patiently(method, path, token, headers or {}, request)
        if reply.status == 401:
            reply = self._patiently(method, path, self.access.token(refused=token), headers or {}, request)
        if reply.status == 401:
            raise self.access.lost()
        if reply.status < 300:
            self.access.works()
        return reply

    def _patiently(
        self, method: str, path: str, token: str, headers: Mapping[str, str], request: Mapping[str, Any]
    ) -> Reply:
        signed, pauses = {**headers, "Authorization": f"Bearer {token}"}, 0
        while True:
            try:
                return self.line.send(method, self.url + path, headers=signed, **request)
            except Busy as busy:
                pauses += 1
                if busy.seconds > SHORT_PAUSE or pauses > 2:
                    raise
                self.sleep(busy.seconds)


def _pause(header: str) -> float:
    is_seconds = header.isascii() and header.isdigit()
    return min(float(header), 86_400) if is_seconds else 60


def _parsed(content: bytearray) -> Any:
    try:
        return json.loads(content, parse_float=Decimal)
    except (ValueError, RecursionError):
        return None
