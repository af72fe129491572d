"""Keeps the books in step: daily, and soon after an approval. Their faults never reach a request."""

import time
from collections.abc import Callable
from dataclasses import asdict

from supplier_agent.domain.books.system import Busy, Disconnected
from supplier_agent.service.books.sync import NotPreviewed, Sync
from supplier_agent.store.queue.lease import Held
from supplier_agent.text.errors import SupplierError, Unavailable
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.doors import Door, Job, Later
from supplier_bot.jobs.kinds import HOUR
from supplier_bot.jobs.queue import Queue
from supplier_bot.wording.payables import books_sync as words

AFTER_ANOTHER_RUN = 2


def books_door(sync: Sync, queue: Queue, keep_alive: Callable[[], None]) -> Door:
    def hourly(_: Job) -> None:
        catch_up(again_in=None)

    def promptly(job: Job) -> None:
        """Waits longer as an outage lasts, so that trying does not use up the day's calls."""
        catch_up(again_in=min(max(time.time() - job.queued_at, 5), HOUR))

    def catch_up(again_in: float | None) -> None:
        try:
            keep_alive()  # Until a dry run has been seen, no sync uses the connection.
            sync.catch_up()
        except Disconnected:
            return  # The connection tells the admins itself.
        except NotPreviewed as refusal:
            alert = Alert(words.awaits_preview(sync.books.name), str(refusal))
            queue.add("alert", "books_preview", asdict(alert), once=f"books_preview:{sync.company}")
        except Held:
            raise Later(AFTER_ANOTHER_RUN) from None
        except Busy as busy:
            raise Later(busy.seconds) from None
        except SupplierError as fault:
            if again_in is None:
                alert, today = Alert(words.failed(sync.books.name), str(fault)), sync.suppliers.clock().date()
                queue.add("alert", f"books_failed:{today}", asdict(alert), once=f"books_failed:{today}")
            elif isinstance(fault, Unavailable):
                raise Later(again_in) from None

    def after_publish(job: Job) -> None:
        about = job.payload["request_id"]
        if (seconds := sync.news_in(about)) is not None:
            queue.add_later("books_write", about if seconds else "now", {}, seconds)

    return Door({"books": hourly, "books_write": promptly, "books_news": after_publish})
