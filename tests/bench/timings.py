"""One action at a time on an idle bot, in milliseconds."""

import sqlite3
import statistics
import time
from collections import defaultdict
from contextlib import closing
from datetime import datetime

from tests.bench.rig import fresh_request, newest_event, settle

WARM_UP = 3
# A job's row is gone once it has run, so the store itself notes when each click was written.
NOTE_CLICKS = """
CREATE TABLE stored_clicks (at REAL);
CREATE TRIGGER note_click AFTER INSERT ON jobs WHEN new.kind = 'click'
BEGIN INSERT INTO stored_clicks VALUES (new.queued_at); END;
"""


def timed(call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    return (time.perf_counter() - started) * 1000


def medians(rounds, warm_up=WARM_UP, **contenders):
    """Each contender returns its times by name. They take turns, so a busy spell weighs on all alike."""
    samples = {name: defaultdict(list) for name in contenders}
    for _ in range(warm_up + rounds):
        for name, run in contenders.items():
            for action, milliseconds in run().items():
                samples[name][action].append(milliseconds)
    return {
        name: {action: statistics.median(times[warm_up:]) for action, times in actions.items()}
        for name, actions in samples.items()
    }


class OneRequest:
    """Submit: command to card. Click: stored click to the Recorded event. List: the newest 100."""

    def __init__(self, office):
        self._office = office
        with self._store() as db:
            db.executescript(NOTE_CLICKS)

    def __call__(self):
        office = self._office
        submit = timed(office.ask, fresh_request())
        settle(office)
        card = office.slack.messages()[-1]
        office.dana.click(card, "Approve")
        office.slack.wait(lambda: "Approve" not in office.slack.current(card).buttons)
        settle(office)
        with self._store() as db:
            (stored,) = db.execute("SELECT max(at) FROM stored_clicks").fetchone()
        click = (datetime.fromisoformat(newest_event(office, "Recorded")["at"]).timestamp() - stored) * 1000
        assert click > 0
        listing = {"list": timed(office.run.service.queries.requests, 100)} if office.run else {}
        return {"submit": submit, "click": click} | listing

    def _store(self):
        return closing(sqlite3.connect(self._office.folder / "data" / "ledger.db", timeout=30))
