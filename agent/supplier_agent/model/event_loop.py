"""Run a coroutine from any thread, even one that has an event loop of its own."""

import asyncio
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_starting = threading.Lock()


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(work, loop).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Start one loop for the process, so that connections are reused. Its thread never holds up exit."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="outside-calls", daemon=True).start()
    return loop
