"""Follows edits to the policy pack. Each replica has its own copy of the files, so each watches for itself."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from supplier_agent.policy.live_pack import LivePack
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.queue import Queue

INTERVAL_SECONDS = 2
log = logging.getLogger(__name__)


@contextmanager
def watch_pack(live_pack: LivePack, queue: Queue) -> Iterator[None]:
    stop, indexed, told = threading.Event(), live_pack.pack.version, set[tuple[str, str]]()

    def look() -> None:
        nonlocal indexed, told
        pack = live_pack.pack
        troubles = {
            ("⚠️ The edited policy pack cannot be used, so the last good version stays in force.", live_pack.fault),
            ("⚠️ Some policy files cannot be read, so answers and cards leave them out.", "\n".join(pack.skipped)),
        }
        for line, detail in troubles - told:
            if detail:
                queue.alert(Alert(line, detail))
        told = troubles
        if pack.version != indexed:
            live_pack.warm()
            indexed = pack.version

    def loop() -> None:
        while not stop.wait(INTERVAL_SECONDS):
            try:
                look()
            except Exception:
                log.exception("The policy pack could not be followed")

    thread = threading.Thread(target=loop, name="pack-watch", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(5)
