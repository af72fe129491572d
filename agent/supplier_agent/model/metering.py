"""What each call to a model used, what that costs, and which request it was for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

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
