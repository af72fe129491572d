"""Delivery to the app's request URL, signed as Slack signs it."""

import hmac
import itertools
import json
import secrets
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode, urlsplit

from supplier_bot.sandbox.delivery import Kind
from supplier_bot.sandbox.errors import NotAcknowledged
from supplier_bot.sandbox.shapes import Json


class SignedHttp:
    def __init__(self, urls: Callable[[], list[str]]) -> None:
        self.secret = secrets.token_hex(16)
        self._urls = urls
        self._turns = itertools.count()

    def send(self, kind: Kind, payload: Json, timeout: float) -> Json:
        urls = list(self._urls())
        if not urls:
            raise NotAcknowledged("Nobody is listening: set request_urls to the app's address.")
        url = urlsplit(urls[next(self._turns) % len(urls)])
        content_type, body = _encode(kind, payload)
        started = time.monotonic()
        try:
            # http.client, unlike urllib, never sends a loopback request through a proxy.
            with closing(HTTPConnection(url.netloc, timeout=timeout)) as connection:
                connection.request("POST", url.path, body, {"Content-Type": content_type, **self._sign(body)})
                response = connection.getresponse()
                text = response.read().decode()
        except TimeoutError:
            raise
        except (OSError, HTTPException) as error:
            raise NotAcknowledged(f"Nobody answered at {url.geturl()}: {error}") from error
        if time.monotonic() - started > timeout:
            raise TimeoutError
        if response.status != 200:
            raise NotAcknowledged(f"The app answered HTTP {response.status}.")
        if not text:
            return {}
        return dict(json.loads(text)) if "json" in response.getheader("Content-Type", "") else {"text": text}

    def _sign(self, body: str) -> dict[str, str]:
        now = str(int(time.time()))
        digest = hmac.digest(self.secret.encode(), f"v0:{now}:{body}".encode(), "sha256")
        return {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": f"v0={digest.hex()}"}


def _encode(kind: Kind, payload: Json) -> tuple[str, str]:
    if kind == "events_api":
        return "application/json", json.dumps(payload)
    fields = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
    return "application/x-www-form-urlencoded", urlencode(fields)
