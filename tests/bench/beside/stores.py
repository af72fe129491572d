"""The same requests for both sides: the release's own benchmark makes the store, and today's code upgrades a copy."""

import shutil
import tempfile
from pathlib import Path

from supplier_agent.store.schema import REVISION
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.bench.beside.release import CACHE, programs, run_in_source
from tests.bench.report import row


def large(quick):
    return 5_000 if quick else 100_000


def stores_of(count):
    """Today's DATA_DIR and the release's, in that order, each with `count` approved requests."""
    programs()
    theirs = Path(run_in_source(f"from tests.bench.stores import store_of; print(store_of({count}))"))
    ours = CACHE / f"upgraded-{REVISION}-{count}"
    if not ours.exists():
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            draft = shutil.copytree(theirs, Path(scratch) / "data")
            with Runtime(parse_settings({"DATA_DIR": str(draft)})) as run:
                assert run.service.queries.requests(1)
            draft.rename(ours)
    return ours, theirs


def build(quick):
    """Install the release and make the stores, so that a later run only measures."""
    for count in (1_000, large(quick) // 10, large(quick)):
        yield row(f"Stores of {count:,}", verdict="ready", detail=str(stores_of(count)[0]))
