"""How soon a burst of commands is acknowledged while the model and Slack are slow."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench.beside.release import level, programs
from tests.bench.rig import finish_requests, fresh_request, serving
from tests.harness import honest_draft
from tests.standins.gemini import GeminiStandIn

AT_ONCE = 50
SLOW_SECONDS = 10
PAUSE_SECONDS = 3  # The later bursts arrive while the earlier ones wait for Slack and the model.


def burst(people):
    together = threading.Barrier(len(people))

    def send(person):
        together.wait()
        return person.command(fresh_request()).seconds * 1000

    with ThreadPoolExecutor(len(people)) as pool:
        return list(pool.map(send, people))


def _p99(program, mode, bursts):
    with GeminiStandIn() as gemini, serving(mode=mode, program=program, **gemini.env()) as office:
        gemini.answer = honest_draft
        finish_requests(office, 1)
        people = [office.slack.add_user(f"UPERSON{n}", f"Person {n}") for n in range(AT_ONCE)]
        gemini.latency = office.slack.latency = SLOW_SECONDS
        times = burst(people)
        for _ in range(bursts - 1):
            time.sleep(PAUSE_SECONDS)
            times += burst(people)
    return sorted(times)[math.ceil(len(times) * 0.99) - 1]


def measure(quick):
    bursts = 1 if quick else 6
    for mode, door in (("socket", "Socket Mode"), ("http", "HTTP")):
        both = [_p99(program, mode, bursts) for program in programs()]
        yield level(f"Acknowledgement p99, {door}", *both, " ms", at_most=250, detail=f"of {bursts * AT_ONCE}")
