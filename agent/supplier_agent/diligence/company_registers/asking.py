"""What the registers share: the question, the answer, and one bounded call that reaches no log."""

import json
import logging
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol

import httpx

from supplier_agent.domain.details.register_checks import RegisterResult
from supplier_agent.text.company_names import name_key

MAX_REPLY_BYTES = 5_000_000
ALIKE = 90

# httpx logs each address that it calls, and these hold register numbers.
_asking = ContextVar("asking_a_register", default=False)
logging.getLogger("httpx").addFilter(lambda _: not _asking.get())


@dataclass(frozen=True, repr=False)
class Company:
    """A supplier as it describes itself."""

    name: str  # As it was approved.
    country: str
    legal_name: str = ""
    tax_id: str = ""
    company_number: str = ""

    def is_called(self, *names: str) -> bool:
        """Compares with the approved name only: a thief can give a real company's legal name with its number."""
        return _alike(self.name, names)

    def gave(self, *names: str) -> bool:
        return bool(self.legal_name) and _alike(self.legal_name, names)


@dataclass(frozen=True)
class Answer:
    result: RegisterResult
    note: str
    other_name: bool = False


RENAMED = Answer("valid", "the company is active, but not under the name that was approved", other_name=True)


class NoAnswer(Exception):
    """Says why in our own words. If it is `passing`, asking again may help."""

    def __init__(self, why: str, passing: bool = False) -> None:
        super().__init__(why)
        self.passing = passing


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def covers(self, company: Company) -> bool: ...

    async def ask(self, client: httpx.AsyncClient, company: Company) -> Answer: ...

    async def probe(self, client: httpx.AsyncClient) -> None:
        """Makes a call that names no supplier, and raises if it fails."""


async def fetch(client: httpx.AsyncClient, method: str, address: str, **options: Any) -> Any:
    """Returns the reply's JSON, or None for 404."""
    data, quiet = bytearray(), _asking.set(True)
    try:
        async with client.stream(method, address, **options) as response:
            status = response.status_code
            if status == httpx.codes.NOT_FOUND:
                return None
            if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
                raise NoAnswer("it refused access")
            if status != httpx.codes.OK:
                raise NoAnswer(f"it answered with error {status}", passing=response.is_server_error)
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > MAX_REPLY_BYTES:
                    raise NoAnswer("its answer was too large")
    except (httpx.HTTPError, httpx.InvalidURL):
        raise NoAnswer("it could not be reached") from None
    finally:
        _asking.reset(quiet)
    return json.loads(data)


def compact(number: str) -> str:
    return "".join(filter(str.isalnum, number)).upper()


def _alike(name: str, others: tuple[str, ...]) -> bool:
    from rapidfuzz import fuzz

    return any(fuzz.token_sort_ratio(name_key(name), name_key(other[:500])) >= ALIKE for other in others)
