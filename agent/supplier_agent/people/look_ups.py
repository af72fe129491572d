"""Lets questions about authority share one look-up, though never one that began before they were asked."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Generic, TypeVar

from supplier_agent.text.errors import Unavailable

T = TypeVar("T")
_asked_at: ContextVar[float | None] = ContextVar("asked_at", default=None)


@contextmanager
def one_look_up(*, joining: bool = False) -> Iterator[None]:
    """Counts every question inside as asked now or, with `joining`, when the job or page around it began."""
    enclosing = _asked_at.get() if joining else None
    token = _asked_at.set(enclosing or time.monotonic())
    try:
        yield
    finally:
        _asked_at.reset(token)


@dataclass(frozen=True)
class _Result(Generic[T]):
    began_at: float
    answer: T | Unavailable


class SharedLookUp(Generic[T]):
    """Makes one call at a time. Its answer, or its failure, serves everyone who asked before it began."""

    def __init__(self, ask: Callable[[], T]) -> None:
        self._ask, self._lock = ask, threading.Lock()
        self._last: _Result[T] | None = None

    def __call__(self) -> T:
        asked_at = _asked_at.get() or time.monotonic()
        with self._lock:
            if self._last is None or self._last.began_at <= asked_at:
                self._last = self._look_up()
            answer = self._last.answer
        if isinstance(answer, Unavailable):
            raise answer
        return answer

    def _look_up(self) -> _Result[T]:
        began_at = time.monotonic()
        try:
            return _Result(began_at, self._ask())
        except Unavailable as fault:
            return _Result(began_at, fault)
