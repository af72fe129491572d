"""One action at a time on an idle bot, in milliseconds."""

import sqlite3
import statistics
import time
from collections import defaultdict
from contextlib import closing

from tests.bench.rig import fresh_request, settle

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


def medians(rounds, **contenders):
    """Each contender returns its times by name. They take turns, so a busy spell weighs on all alike."""
    samples = {name: defaultdict(list) for name in contenders}
    for _ in range(WARM_UP + rounds):
        for name, run in contenders.items():
            for action, milliseconds in run().items():
                samples[name][action].append(milliseconds)
    return {
        name: {action: statistics.median(times[WARM_UP:]) for action, times in actions.items()}
        for name, actions in samples.items()
    }


class OneRequest:
    """Submit: command to card. Click: stored click to the Recorded event. List: the newest 100."""

    def __init__(self, office):
        self._office = office
        with self._store() as db:
            db.executescript(NOTE_CLICKS)

    def __call__(self):
        office, service = self._office, self._office.run.service
        submit = timed(office.ask, fresh_request())
        settle(office)
        card = office.slack.messages()[-1]
        office.dana.click(card, "Approve")
        office.slack.wait(lambda: "Approve" not in office.slack.current(card).buttons)
        settle(office)
        case = service.queries.case(service.queries.requests(1)[0]["request_id"])
        assert case.entries[-1].event is case.record
        with self._store() as db:
            (stored,) = db.execute("SELECT max(at) FROM stored_clicks").fetchone()
        click = (case.entries[-1].at.timestamp() - stored) * 1000
        return {"submit": submit, "click": click, "list": timed(service.queries.requests, 100)}

    def _store(self):
        return closing(sqlite3.connect(self._office.folder / "data" / "ledger.db", timeout=30))
