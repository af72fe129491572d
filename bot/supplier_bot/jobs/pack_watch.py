"""Follows edits to the policy pack. Each replica has its own copy of the files, so each watches for itself."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from supplier_agent.policy.versions import PackVersions
from supplier_agent.workflow.reassessing import Reassessing
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.queue import Queue
from supplier_bot.jobs.repeating import repeating
from supplier_bot.wording.labels import GATE_WORDS

INTERVAL_SECONDS = 2
MAX_NAMED = 50
_DIFFER = (
    "The rules have changed. Waiting requests that would now differ: {}. To apply the new rules, which voids their "
    "approvals so far, send /supplier-request reassess, or run supplier-bot reassess."
)
log = logging.getLogger(__name__)


@contextmanager
def watch_pack(reassessing: Reassessing, versions: PackVersions, queue: Queue) -> Iterator[None]:
    live_pack, compared = reassessing.live_pack, ""
    indexed, told = live_pack.pack.version, set[tuple[str, str]]()

    def look() -> None:
        nonlocal compared, indexed, told
        pack = live_pack.pack
        troubles = {
            ("⚠️ The edited policy pack cannot be used, so the last good version stays in force.", live_pack.fault),
            ("⚠️ Some policy files cannot be read, so answers and cards leave them out.", "\n".join(pack.skipped)),
            (f"⚠️ {live_pack.held}", f"Folder version {live_pack.folder_version()[:12]}" if live_pack.held else ""),
        }
        for line, detail in troubles - told:
            if detail:
                queue.alert(Alert(line, detail))
        told = troubles
        if pack.version != compared:
            if changes := list(reassessing.differing()):
                lines = [f"{c.request_id}: {GATE_WORDS[c.after.gate_status]}." for c in changes[:MAX_NAMED]]
                queue.alert(Alert(_DIFFER.format(len(changes)), "\n".join(lines)))
            compared = pack.version
        if pack.version != indexed:
            versions.pin(pack)  # So that it is the last good one after a restart.
            live_pack.warm()
            indexed = pack.version

    def try_to_look() -> None:
        try:
            look()
        except Exception:
            log.exception("The policy pack could not be followed")

    with repeating(try_to_look, INTERVAL_SECONDS, "pack-watch"):
        yield
