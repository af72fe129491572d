"""Shares long work on a big store among the machine's cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from supplier_agent.text.errors import SetupError

MOST = 4  # Each process takes memory of its own.
Page = TypeVar("Page")
Result = TypeVar("Result")
_work: Callable[[Any], Any]  # Set only in a process of the pool.


@dataclass(frozen=True)
class Cores:
    count: int = 1
    least: int = 4000  # Fewer things than this are done before other processes would have started.

    @classmethod
    def available(cls) -> Self:
        if sys.platform == "win32":  # It cannot keep Ctrl-C from a process that is starting.
            return cls()
        count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return cls(min(count or 1, MOST))

    def help_with(self, things: int) -> bool:
        return self.count > 1 and things >= self.least

    def map(
        self, prepare: Callable[[], Callable[[Page], Result]], pages: Iterable[Page]
    ) -> Generator[tuple[Page, Result], None, None]:
        """Yield each page with its result, in order, reading only a few pages ahead.

        Each process calls `prepare` once, for the function that does a page. It starts afresh and is not forked,
        so it shares no thread, lock or connection with this one. Close the iterator to end the processes.
        """
        pool = ProcessPoolExecutor(self.count, multiprocessing.get_context("spawn"), _start, (prepare,))
        waiting: deque[tuple[Page, Future[Result]]] = deque()
        try:
            for page in pages:
                waiting.append((page, _submit(pool, page)))
                if len(waiting) > 3 * self.count:
                    oldest, future = waiting.popleft()
                    yield oldest, future.result()
            yield from ((page, future.result()) for page, future in waiting)
        except BrokenProcessPool:
            raise SetupError(
                "A process that shared the work stopped. Check that the machine has free memory, then try again."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _submit(pool: ProcessPoolExecutor, page: object) -> Future[Any]:
    """Hand over a page. A process that starts here inherits deafness to Ctrl-C, so only this one answers it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return pool.submit(_do, page)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(prepare: Callable[[], Callable[[Any], Any]]) -> None:
    global _work
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _work = prepare()
    gc.freeze()
    gc.set_threshold(20_000)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(page: object) -> Any:
    return _work(page)


ONE_CORE = Cores()
