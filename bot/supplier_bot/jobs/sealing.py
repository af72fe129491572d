"""The daily round: verify the ledger, seal it, and post the seal."""

from datetime import UTC, datetime, timedelta

from supplier_agent.audit.verify.seals import make_seal, seals_in
from supplier_agent.audit.verify.whole_store import Verification, verify
from supplier_agent.domain.approval.events import SealLost
from supplier_agent.store.cases import Cases
from supplier_agent.store.queue.jobs import TIMERS, Job, Later
from supplier_agent.store.rebuild import rebuild
from supplier_bot.slack.alerts import alert_admins
from supplier_bot.slack.seal_posts import SealPosts
from supplier_bot.slack.views.blocks import note

EVERY = timedelta(days=1)
FAULTS_SHOWN = 20


def seal_soon(cases: Cases) -> None:
    with cases.database.write() as connection:
        cases.jobs.queue(connection, "seal", "recurring", {}, TIMERS)


def report(cases: Cases, result: Verification) -> None:
    if result.failed:
        line = "🛑 *The ledger failed verification.* `supplier-bot verify` lists every fault, and the remedy."
        detail = "\n".join(map(str, result.faults[:FAULTS_SHOWN]))
        alert_admins(cases, f"verify:{detail}", note(line, detail))


class Sealing:
    def __init__(self, cases: Cases, board: SealPosts | None) -> None:
        self._cases, self._board = cases, board

    def attend(self, _: Job) -> None:
        cases, now = self._cases, datetime.now(UTC)
        posted = self._board.latest() if self._board else None
        with cases.database.read() as connection:
            system = cases.ledger.read(connection, "system")
        seals = seals_in(system.entries)
        last = seals[-1].at if seals else system.entries[0].at if system.entries else now - EVERY
        known = [e.event.hash if isinstance(e.event, SealLost) else e.hash for e in system.entries]
        if system.fault or now >= last + EVERY or posted not in (None, *known):
            report(cases, result := verify(cases, posted))
            if result.faults and all(fault.derived for fault in result.faults):
                rebuild(cases)
            if system.fault or not system.entries:  # Nothing is added to a broken chain.
                raise Later(EVERY.total_seconds())
            seals.append(make_seal(cases, lost=result.lost))
            last = seals[-1].at
        if self._board and seals and seals[-1].hash != posted:
            key = cases.ledger.key
            self._board.post(seals[-1], key.fingerprint, key.sign(seals[-1].hash))
        raise Later((last + EVERY - datetime.now(UTC)).total_seconds())
