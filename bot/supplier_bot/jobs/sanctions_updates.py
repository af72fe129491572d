"""The timer that keeps the sanctions lists fresh."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from supplier_agent.diligence.sanctions.lists import Sanctions
from supplier_agent.payables.rescreen import Rescreened
from supplier_agent.store.queue.jobs import Job, Later
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.queue import Queue

RETRY_SECONDS = 3600


@dataclass(frozen=True)
class SanctionsUpdates:
    sanctions: Sanctions
    addresses: Mapping[str, str]
    hours: float
    rescreen: Callable[[], object]
    rescreen_details: Callable[[], Rescreened]
    queue: Queue

    def run(self, job: Job) -> None:
        if not self.hours:
            return  # Switched off, so the timer ends.
        if job.attempts:  # A job that failed is tried again every few seconds, and must not download each time.
            faults = "The update was interrupted. The log has the cause."
        else:
            results = self.sanctions.update(self.addresses)
            faults = "\n".join(f"{result.source}: {result.fault}" for result in results if result.fault)
        if faults:
            line = "⚠️ A sanctions list was not updated. The stored one stands, and the bot tries again within an hour."
            self.queue.alert(Alert(line, faults), "sanctions update")
        self.sanctions.warm()
        self.rescreen()
        if fault := self.rescreen_details().fault:
            self.queue.alert(Alert("⚠️ Screening against the sanctions lists is incomplete.", fault), "rescreen")
        seconds = self.hours * 3600
        raise Later(min(seconds, RETRY_SECONDS) if faults else seconds)
