"""The real `serve` in its own process, on a store that is thrown away, and people who use it through the sandbox."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import create_engine, text

from supplier_agent.store.engines import postgres_engine
from supplier_agent.store.queue.jobs import TIMERS
from tests.harness import PROGRAM, Office

SETTINGS = {"SLACK_POST_INTERVAL": "0", "RATE_LIMIT_PER_MINUTE": "1000000"}
IN_FLIGHT = 20


def fresh_request():
    """No two are alike, so no cache can answer for the search."""
    mark = uuid.uuid4().hex[:10]
    return f'supplier="Supplier {mark}" spend=75k data=yes security=yes sanctions=clear purpose="Reports for {mark}"'


@contextmanager
def serving(store=None, mode="http", program=PROGRAM, **settings):
    """An office whose bot runs on a copy of the folder `store`, or else on an empty one.

    Only today's program has `office.run`, since opening a store upgrades it.
    """
    with tempfile.TemporaryDirectory(prefix="supplier-bench-") as name:
        folder = Path(name)
        if store:
            shutil.copytree(store, folder / "data")
            os.sync()  # Or the first commits would wait for the copy to reach the disk.
        office = Office(folder, mode, **SETTINGS | settings)
        url = settings.get("DATABASE_URL")
        office.engine = postgres_engine(url) if url else create_engine(f"sqlite:///{folder}/data/ledger.db?timeout=30")
        try:
            with _serve(office, program) as office.process:
                office.run = office.open() if program is PROGRAM else None
                yield office
        finally:
            office.engine.dispose()
            office.close()


@contextmanager
def _serve(office, program):
    log = office.folder / "serve.log"
    office.started = time.perf_counter()
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [*program, "serve"],
            env=os.environ | office.env,
            cwd=office.folder,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        try:
            if not (ready := re.search(r"Health: (\S+)/health", process.stdout.readline())):
                raise RuntimeError(f"serve did not start:\n{log.read_text()}")
            office.url = ready[1]
            office.slack.request_urls = [f"{office.url}/slack/events"]
            office.slack.wait(lambda: office.slack.mode == "http" or office.slack.connections)
            yield process
        finally:
            process.kill()


def scalar(office, query):
    with office.engine.connect() as connection:
        return connection.scalar(text(query))


def newest_event(office, kind):
    """The body of the event of this kind that SQLite stored last."""
    query = f"""SELECT body FROM events WHERE body LIKE '%"type":"{kind}",%' ORDER BY rowid DESC LIMIT 1"""
    return json.loads(scalar(office, query))


def settle(office):
    """Wait until no job is left. It looks seldom, because a reader of the store holds up its writer."""
    deadline = time.monotonic() + 120
    while scalar(office, f"SELECT count(*) FROM jobs WHERE lane != '{TIMERS}'"):
        if time.monotonic() > deadline:
            raise TimeoutError("The bot still has jobs after two minutes.")
        time.sleep(0.05)


def finish_requests(office, count):
    """Submit and approve `count` requests, a bounded number at a time, until every message is posted."""
    slack, rita = office.slack, office.rita
    cards_before, dms_before = len(slack.messages()), len(rita.dms())
    submitted = clicked = finished = 0
    while finished < count:
        if submitted < count and submitted - finished < IN_FLIGHT:
            rita.command(fresh_request())
            submitted += 1
        else:
            time.sleep(0.02)
        for card in slack.messages()[cards_before + clicked :]:
            office.dana.click(card, "Approve")
            clicked += 1
        if news := rita.dms()[dms_before:]:
            finished += sum("and recorded" in message.text for message in news)
            dms_before += len(news)
        if office.process.poll() is not None:
            raise RuntimeError("serve has stopped.")
    settle(office)
    assert slack.violations == []
