"""The daily round: verify the ledger, seal it, and post the seal."""

from datetime import UTC, datetime, timedelta
from typing import Protocol

from supplier_agent.audit.verify.seals import Seal, make_seal, seals_in
from supplier_agent.audit.verify.whole_store import Verification, verify
from supplier_agent.domain.approval.events import SealLost
from supplier_agent.store.cases import Cases
from supplier_agent.store.queue.jobs import Job, Later
from supplier_agent.store.queue.kinds import RECURRING
from supplier_agent.store.rebuild import rebuild
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.queue import Queue

EVERY = timedelta(days=1)
FAULTS_SHOWN = 20


class SealPosts(Protocol):
    def latest(self) -> str | None: ...

    def post(self, seal: Seal, fingerprint: str, signature: str) -> None: ...


def seal_soon(cases: Cases) -> None:
    Queue(cases).add("seal", RECURRING, {})


def report(cases: Cases, result: Verification) -> None:
    if result.failed:
        line = "🛑 The ledger failed verification. The command “supplier-bot verify” lists every fault, and the remedy."
        detail = "\n".join(map(str, result.faults[:FAULTS_SHOWN]))
        Queue(cases).alert(Alert(line, detail), f"verify:{detail}")


class Sealing:
    def __init__(self, cases: Cases, board: SealPosts | None) -> None:
        self._cases, self._board = cases, board

    def attend(self, _: Job) -> None:
        cases, now = self._cases, datetime.now(UTC)
        posted = self._board.latest() if self._board else None
        with cases.database.read() as connection:
            system = cases.ledger.read(connection, "system")
        seals = seals_in(system.entries)
        began = system.entries[0].at if system.entries else now - EVERY
        last = seals[-1].at if seals else began
        known = [e.event.hash if isinstance(e.event, SealLost) else e.hash for e in system.entries]
        if system.fault or now >= last + EVERY or posted not in (None, *known):
            result = verify(cases, posted)
            report(cases, result)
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
