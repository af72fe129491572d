"""Queues jobs by their kind, and gives every kind a handler."""

import hashlib
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

from supplier_agent.store.cases import Cases
from supplier_agent.store.queue.jobs import Job, Later
from supplier_agent.store.queue.kinds import RECURRING
from supplier_agent.store.queue.receipts import remember
from supplier_agent.text.errors import SetupError
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.kinds import HOUR, KINDS
from supplier_bot.jobs.worker import Handler

HasWork = Callable[[Job], bool]  # Looks at the job that leads, and may only read the store.


class Queue:
    def __init__(self, cases: Cases) -> None:
        self._database, self._jobs = cases.database, cases.jobs
        self.holds = cases.jobs.holds

    def add(
        self, kind: str, name: str, payload: Mapping[str, Any], once: str | None = None, within: float = math.inf
    ) -> None:
        """Queues a job in its kind's lane. Of several with the same `once`, only the first is queued."""
        if missing := KINDS[kind].payload.keys() - payload.keys():
            raise TypeError(f"A {kind} job needs {sorted(missing)}.")
        lane = "files" if "files" in payload else KINDS[kind].lane
        if once is None:
            self._jobs.add(kind, name, payload, lane, within)
            return
        with self._database.write() as connection:
            if remember(connection, once, {}):
                self._jobs.queue(connection, kind, name, payload, lane)

    def add_later(self, kind: str, name: str, payload: Mapping[str, Any], seconds: float) -> None:
        with self._database.write() as connection:
            self._jobs.queue(connection, kind, name, payload, KINDS[kind].lane, seconds)

    def alert(self, alert: Alert, topic: str = "") -> None:
        """Gives the admins a notice, at most once an hour for each topic. Without one, its words are its topic."""
        digest = hashlib.sha256((topic or alert.text + alert.detail).encode()).hexdigest()
        name = f"{digest[:16]}:{int(time.time() // HOUR)}"
        self.add("alert", name, asdict(alert), once=f"alert:{name}")

    def start(self, offered: Mapping[str, Handler], has_work: Mapping[str, HasWork]) -> dict[str, Handler]:
        """Starts the offered jobs that recur, and returns a handler for every kind, offered or not."""
        with self._database.write() as connection:
            for kind in (KINDS[name] for name in offered):
                if kind.first_in is not None:
                    self._jobs.queue(connection, kind.name, RECURRING, {}, kind.lane, kind.first_in)
        return dict.fromkeys(KINDS, partial(self._run, offered, has_work))

    def _run(self, offered: Mapping[str, Handler], has_work: Mapping[str, HasWork], job: Job) -> None:
        kind = KINDS[job.kind]
        for follower in (name for name in offered if KINDS[name].follows == kind.name):
            if follower not in has_work or _may_have(has_work[follower], job):
                self.add(follower, job.key.partition(":")[2], job.payload)
        if kind.name in offered:
            offered[kind.name](job)
            if kind.period:
                raise Later(kind.period)
        elif kind.when_off == "wait":
            raise SetupError("This job came from Slack, which is no longer set up. Set SLACK_BOT_TOKEN to finish it.")


def _may_have(has_work: HasWork, job: Job) -> bool:
    try:
        return has_work(job)
    except Exception:  # The follower then meets the fault itself, and holds up no other job.
        return True
