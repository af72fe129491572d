"""Submit, click and list on a large mixed store, against one of 1,000."""

import ctypes
import time
from contextlib import contextmanager

from tests.bench.report import Figure
from tests.bench.rig import scalar, serving
from tests.bench.stores import PEOPLE, settings_of, store_of
from tests.bench.timings import OneRequest, medians

AT_MOST = 1.3


@contextmanager
def serving_mix(count, **settings):
    """An office on a mixed store, once the bot has done what it does at a start."""
    store = store_of(count)
    with serving(store, **settings_of(store) | settings) as office:
        others = {"ULEA", "UREV", "UPAM", "UPAT", "UPIA", *PEOPLE} - {"URITA"}
        office.staff = {person: office.slack.add_user(person, person[1:].title()) for person in sorted(others)}
        while scalar(office, f"SELECT count(*) FROM jobs WHERE due_at < {time.time() + 5}"):  # Timers too.
            assert office.process.poll() is None
            time.sleep(0.2)
        yield office


def cpu_clock(pid):
    """A function that gives another process's CPU seconds, to the nanosecond. Python has no call for that."""
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
    return lambda: time.clock_gettime(clock.value)


def measure(quick):
    count = 10_000 if quick else 100_000
    with serving_mix(1_000) as small, serving_mix(count) as large:
        times = medians(10 if quick else 40, small=_with_cpu(small), large=_with_cpu(large))
    for action, slow in times["large"].items():
        fast = times["small"][action]
        detail = f"{slow:.1f} ms against {fast:.1f} ms"
        name = f"{action[0].upper()}{action[1:]} at {count:,} against 1,000"
        yield Figure(name, slow / fast, "×", at_most=AT_MOST, detail=detail)


def _with_cpu(office):
    one_request, cpu = OneRequest(office), cpu_clock(office.process.pid)

    def run():
        before = cpu()
        return one_request() | {"CPU of a request": (cpu() - before) * 1000}

    return run
