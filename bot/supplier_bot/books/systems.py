"""What a client declares about its system, as `SYSTEM` in its module."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from urllib.parse import urlsplit

from supplier_agent.domain.books.system import Books
from supplier_agent.text.errors import SetupError
from supplier_bot.books.http import Caller, Line

QUICKBOOKS_SANDBOX = "https://sandbox-quickbooks.api.intuit.com"


@dataclass(frozen=True)
class Company:
    id: str
    name: str = ""  # Needed only to choose among several.


@dataclass(frozen=True)
class OAuth:
    consent_url: str
    token_url: str
    scopes: str
    pkce: bool = False
    custom: bool = False  # Whether it also offers a connection by client credentials.


@dataclass(frozen=True)
class ApplicationKey:
    """A key that is asked for here, and that someone then allows in the system."""

    ask: Callable[[Line, str, str], str]  # Takes the line, the system's address and a login.
    how_to_allow: str


@dataclass(frozen=True)
class System:
    name: str
    url: str  # Scheme and host. Empty if each company runs its own.
    sign_in: OAuth | ApplicationKey
    # Lists what a new token reaches, given the query of the address that the consent ended on, if there was one.
    companies: Callable[[Caller, Mapping[str, str]], list[Company]]
    client: Callable[[Caller], Books]  # Makes no call.

    def lasting_id(self, company_id: str) -> str:
        """Tells a company from all others. Each server numbers its own from 1, so there the address counts."""
        if isinstance(self.sign_in, ApplicationKey):
            return f"{company_id}@{hashlib.sha256(self.url.encode()).hexdigest()[:16]}"
        return company_id


def system_named(setting: str, url: str | None) -> System:
    """Loads a system. `url` takes the place of every host that it names, those for consent and tokens too."""
    module, _, sandbox = setting.partition("-")
    system: System = import_module(f"supplier_bot.books.{module}").SYSTEM
    if not url:
        if not system.url:
            raise SetupError(f"BOOKS={setting} needs BOOKS_URL, such as https://erp.example.com/DATABASE. Set it.")
        return replace(system, url=QUICKBOOKS_SANDBOX) if sandbox else system
    url, sign_in = url.rstrip("/"), system.sign_in
    if isinstance(sign_in, OAuth):
        consent, token = (url + urlsplit(each).path for each in (sign_in.consent_url, sign_in.token_url))
        sign_in = replace(sign_in, consent_url=consent, token_url=token)
    return replace(system, url=url, sign_in=sign_in)
