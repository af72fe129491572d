"""How the process gives back the memory that it no longer needs."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # See mallopt(3).
_LARGE_BYTES = 128 * 1024


def allocate_sparingly() -> None:
    """Has all threads share one heap, and gives large blocks back at once. It must run before any thread starts.

    Left alone, glibc keeps a heap for each busy thread, and counts ever larger blocks as small.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)


@contextmanager
def collecting_once() -> Iterator[None]:
    """Collects garbage at the end only. While code loads, nearly all that a collection scans is there to stay."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
    gc.collect()
