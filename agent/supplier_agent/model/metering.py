"""What each call to a model used, what that costs, and which request it was for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Protocol

_request: ContextVar[str | None] = ContextVar("charged_request", default=None)


@dataclass(frozen=True)
class Tokens:
    purpose: str
    model: str
    input_tokens: int
    output_tokens: int  # With thought tokens, which are billed as output.
    estimated: bool = False


class Meter(Protocol):
    def admit(self) -> None:
        """Raise ModelError unless another call may be made."""

    def record(self, tokens: Tokens, request_id: str | None) -> None: ...


@contextmanager
def charging(request_id: str | None) -> Iterator[None]:
    """List the calls made inside under this request."""
    token = _request.set(request_id)
    try:
        yield
    finally:
        _request.reset(token)


@contextmanager
def metered(meter: Meter | None) -> Iterator[list[Tokens]]:
    """Record what is put in the list, even if the call then fails: a reply that we cannot use is still billed."""
    if meter:
        meter.admit()
    used: list[Tokens] = []
    try:
        yield used
    finally:
        if meter:
            for tokens in used:
                meter.record(tokens, _request.get())


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return round((input_tokens * self.input + output_tokens * self.output) / 1e6, 9)


ASSUMED = Price(5, 25)  # For a model with no known price. High, so that the cap errs towards stopping early.
_LISTED = {  # Google's prices, each with its first day, newest first.
    "gemini-3.8-flash": ((date(2027, 1, 1), Price(1.5, 7.5)), (date.min, Price(0.75, 3.75))),
    "gemini-embedding-2": ((date.min, Price(0.2, 0)),),
}


def list_price(model: str, day: date) -> Price | None:
    return next((price for since, price in _LISTED.get(model.removeprefix("models/"), ()) if since <= day), None)
