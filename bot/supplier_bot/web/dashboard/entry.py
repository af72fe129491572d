"""How a person gets in: a single-use link, which becomes a session."""

import secrets

from supplier_agent.domain.approval.people import Caller
from supplier_agent.service.requests import Service
from supplier_bot.jobs.doors import Token, Tokens
from supplier_bot.wording.labels import LINK_MINUTES

PATH = "/dashboard"
SESSION_SECONDS = 8 * 3600
_LINK, _SESSION = "dashboard_link", "dashboard_session"


class Entry:
    def __init__(self, service: Service, tokens: Tokens, public_url: str) -> None:
        self._service, self._tokens, self.url = service, tokens, public_url + PATH

    def link(self, person: str) -> str:
        member = self._service.queries.member(Caller(person, "dashboard"))
        return f"{self.url}/enter/{self._tokens.issue(_LINK, member.id, {}, LINK_MINUTES * 60)[0]}"

    def invited(self, link_secret: str) -> Token | None:
        """Finds the link, without using it up."""
        return self._tokens.find(_LINK, link_secret)

    def begin(self, link: Token) -> str | None:
        """Starts a session and gives its secret, unless someone else has just used the link."""
        self._service.queries.member(Caller(link.person, "dashboard"))
        if not self._tokens.revoke(_LINK, link.id):
            return None
        return self._tokens.issue(_SESSION, link.person, {"csrf": secrets.token_urlsafe()}, SESSION_SECONDS)[0]

    def session(self, secret: str) -> Token | None:
        return self._tokens.find(_SESSION, secret)

    def end(self, session: Token) -> None:
        self._tokens.revoke(_SESSION, session.id)
