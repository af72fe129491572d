"""Finished requests a second, from the command to the last message."""

import time

from supplier_agent.store.ledger.keys import new_secret
from tests.bench.report import Figure, skipped
from tests.bench.rig import finish_requests, serving
from tests.harness import honest_draft
from tests.postgres import Postgres, find_programs
from tests.standins.gemini import GeminiStandIn


def rate(name, count, model=True, **settings):
    with (
        GeminiStandIn() as gemini,
        serving(**(gemini.env() | {"EMBEDDINGS": "auto"} if model else {}), **settings) as office,
    ):
        gemini.answer = honest_draft
        finish_requests(office, 10)
        started = time.perf_counter()
        finish_requests(office, count)
        seconds = time.perf_counter() - started
        assert len(office.records()) == count + 10
        assert len(gemini.requests) == (count + 10 if model else 0)
    return Figure(name, count / seconds, "/s", at_least=10, detail=f"{count} in {seconds:.1f} s")


def measure(quick):
    count = 50 if quick else 150
    yield rate("Finished requests, SQLite", count)
    yield rate("Finished requests, SQLite, no model", count, model=False)
    name = "Finished requests, PostgreSQL"
    if not find_programs():
        yield skipped(name, "needs PostgreSQL's server programs")
        return
    with Postgres() as server, server.database() as url:
        yield rate(name, count, DATABASE_URL=url, LEDGER_SIGNING_KEY=new_secret())
