"""Asks a system for consent and for tokens."""

import base64
import hashlib
import secrets
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, urlencode

from supplier_agent.domain.books.system import Disconnected
from supplier_agent.text.errors import InputError, SetupError, Unavailable
from supplier_bot.books.http import Line
from supplier_bot.books.systems import OAuth

TOKEN_SECONDS = 15.0
MAX_ADDRESS = 8_000


@dataclass(frozen=True, repr=False)
class Grant:
    access: str
    refresh: str = ""
    seconds: float = 0  # How long `access` lasts. 0 is for ever.


@dataclass(frozen=True, repr=False)
class App:
    """The app that the company registered with the system."""

    line: Line
    oauth: OAuth
    id: str
    secret: str

    def renew(self, refresh: str) -> Grant:
        """Gets the next tokens. A custom connection has no refresh token, and shows only the app's secret."""
        if refresh:
            return self.grant(grant_type="refresh_token", refresh_token=refresh)
        scopes = " ".join(scope for scope in self.oauth.scopes.split() if scope != "offline_access")
        return self.grant(grant_type="client_credentials", scope=scopes)

    def grant(self, **form: str) -> Grant:
        name = self.line.name
        reply = self.line.send("POST", self.oauth.token_url, TOKEN_SECONDS, data=form, auth=(self.id, self.secret))
        body = reply.body if isinstance(reply.body, dict) else {}
        if reply.status == 200 and _is_token(body.get("access_token")):
            lasts = str(body.get("expires_in"))
            refresh = body.get("refresh_token") or form.get("refresh_token", "")
            return Grant(body["access_token"], str(refresh), int(lasts) if lasts.isdecimal() else 1800)
        if body.get("error") == "invalid_grant":
            raise Disconnected(f"{name}'s consent has expired or was withdrawn. Run `supplier-bot books connect`.")
        if reply.status == 401 or (reply.status == 400 and "error" in body):
            raise Disconnected(
                f"{name} refuses the app. Check BOOKS_CLIENT_ID and BOOKS_CLIENT_SECRET, and the app's kind and "
                "scopes. Then run `supplier-bot books connect`."
            )
        raise Unavailable(f"{name} gave no token (HTTP {reply.status}). Try again later.")


@dataclass(frozen=True, repr=False)
class Consent:
    """One pass through the code flow. Nothing listens at `redirect`: the admin pastes where the browser lands."""

    app: App
    redirect: str
    state: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(48))

    @property
    def address(self) -> str:
        query = {"response_type": "code", "client_id": self.app.id, "redirect_uri": self.redirect}
        query |= {"scope": self.app.oauth.scopes, "state": self.state}
        if self.app.oauth.pkce:
            challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest())
            query |= {"code_challenge": challenge.decode().rstrip("="), "code_challenge_method": "S256"}
        return f"{self.app.oauth.consent_url}?{urlencode(query, quote_via=quote)}"

    def read(self, pasted: str) -> dict[str, str]:
        """Gives the query of the address that the browser landed on."""
        if len(pasted) > MAX_ADDRESS:
            raise InputError(f"That is over the limit of {MAX_ADDRESS:,} characters. Paste only the address.")
        address = "".join(pasted.split()).strip("<>\"'`“”‘’\u200b\ufeff").replace("&amp;", "&")
        query = dict(parse_qsl(address.partition("#")[0].rpartition("?")[2]))
        if query.get("error") == "access_denied":
            raise SetupError(f"Access was not allowed in {self.app.line.name}. Run this again, and allow it.")
        if "error" in query:
            raise SetupError(f"{self.app.line.name} refused ({query['error'][:40]}). Check the app's settings there.")
        if "code" not in query or "state" not in query:
            raise InputError("That lacks code= or state=. Allow access first, then copy the whole address bar.")
        if query["state"] != self.state:
            raise InputError("That address is cut short, or from another attempt. Open the link above again.")
        return query

    def finish(self, code: str) -> Grant:
        proof = {"code_verifier": self.verifier} if self.app.oauth.pkce else {}
        return self.app.grant(grant_type="authorization_code", code=code, redirect_uri=self.redirect, **proof)


def _is_token(value: object) -> bool:
    return isinstance(value, str) and value.isascii() and value.isprintable() and bool(value)
