"""Finished requests, from the command to the last message: the CPU of `serve` for each, and how many a second."""

import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from supplier_agent.store.ledger.keys import new_secret
from tests.bench.beside.processes import cpu_seconds
from tests.bench.beside.release import level, programs, share
from tests.bench.report import SkippedError
from tests.bench.rig import finish_requests, scalar, serving
from tests.harness import Office, honest_draft
from tests.postgres import Postgres, find_programs
from tests.standins.gemini import GeminiStandIn

WARM_UP = 10
TURN = 50


@dataclass
class Side:
    office: Office
    seconds: float = 0
    cpu: float = 0

    def take_turn(self):
        started, cpu = time.perf_counter(), cpu_seconds(self.office.process.pid)
        finish_requests(self.office, TURN)
        self.seconds += time.perf_counter() - started
        self.cpu += cpu_seconds(self.office.process.pid) - cpu


@contextmanager
def _side(program, count, model, server):
    with ExitStack() as stack:
        gemini = stack.enter_context(GeminiStandIn())
        gemini.answer = honest_draft
        settings = gemini.env() | {"EMBEDDINGS": "auto"} if model else {}
        if server:
            settings |= {"DATABASE_URL": stack.enter_context(server.database()), "LEDGER_SIGNING_KEY": new_secret()}
        office = stack.enter_context(serving(program=program, **settings))
        finish_requests(office, WARM_UP)
        yield Side(office)
        assert scalar(office, "SELECT count(*) FROM records") == count + WARM_UP
        assert len(gemini.requests) == (count + WARM_UP if model else 0)


def _compare(name, quick, model=True, server=None):
    turns = 1 if quick else 3
    count = turns * TURN
    with ExitStack() as stack:
        now, release = (stack.enter_context(_side(program, count, model, server)) for program in programs())
        for _ in range(turns):
            now.take_turn()
            release.take_turn()
    yield share(f"CPU for a request, {name}", now.cpu / count * 1000, release.cpu / count * 1000, " ms", at_most=0.5)
    rates = count / now.seconds, count / release.seconds
    yield level(f"Finished requests, {name}", *rates, "/s", at_least=10, detail=f"{count} each")


def with_model(quick):
    return _compare("SQLite", quick)


def without_model(quick):
    return _compare("SQLite, no model", quick, model=False)


def on_postgres(quick):
    if not find_programs():
        raise SkippedError("needs PostgreSQL's server programs")
    with Postgres() as server:
        yield from _compare("PostgreSQL", quick, server=server)
