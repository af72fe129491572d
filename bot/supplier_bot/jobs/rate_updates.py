"""The timer that keeps the exchange rates fresh."""

from dataclasses import dataclass

from supplier_agent.register.rates import FetchedRates
from supplier_agent.store.queue.jobs import Job, Later
from supplier_agent.text.errors import Unavailable
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.kinds import HOUR
from supplier_bot.jobs.queue import Queue


@dataclass(frozen=True)
class RateUpdates:
    rates: FetchedRates
    address: str
    hours: float
    queue: Queue

    def run(self, _: Job) -> None:
        if not self.hours:
            return  # Switched off, so the timer ends.
        try:
            self.rates.update(self.address)
        except Unavailable as fault:
            line = (
                "⚠️ The exchange rates were not updated. The earlier ones stand, and the bot tries again within an hour."
            )
            self.queue.alert(Alert(line, str(fault)), "rates update")
            raise Later(min(self.hours, 1) * HOUR) from fault
        raise Later(self.hours * HOUR)
