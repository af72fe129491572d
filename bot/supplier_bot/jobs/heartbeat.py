"""Shows other processes that `serve` runs, and notices when its signing key is taken away."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from supplier_agent.store import upkeep
from supplier_agent.store.database import Database
from supplier_agent.store.engines import STORE_FAULTS
from supplier_agent.text.errors import SetupError
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.doors import Door
from supplier_bot.jobs.repeating import repeating
from supplier_bot.monitoring.health import MISSING

_NO_KEY = Alert(
    "The ledger's signing key is gone. Put it back from a backup now: without it the bot cannot start again."
)


def heartbeat_door(database: Database, read_key: Callable[[], object], alert: Callable[[Alert], None]) -> Door:
    def key_state() -> str:
        try:
            read_key()
        except (SetupError, OSError):
            return MISSING
        return ""

    def beat() -> None:
        with suppress(*STORE_FAULTS):  # /health reports the database.
            upkeep.mark_served(database)
            if key_state():
                alert(_NO_KEY)

    @contextmanager
    def beating() -> Iterator[None]:
        beat()
        try:
            with repeating(beat, upkeep.BEAT_SECONDS, "heartbeat"):
                yield
        finally:
            with suppress(*STORE_FAULTS):
                upkeep.mark_stopped(database)

    return Door(connect=lambda cleanup: cleanup.enter_context(beating()), health={"signing_key": key_state})
