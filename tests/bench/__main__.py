"""Print each measure beside its target: uv run python -m tests.bench [MEASURE…] [--beside] [--quick]"""

import argparse
import os
import platform
import sqlite3
import sys
import traceback

from supplier_agent.store.engines import journal_mode
from supplier_bot.settings import Settings
from tests.bench import (
    books,
    contracts,
    dashboard,
    memory,
    payments,
    retrieval,
    scale,
    screening,
)
from tests.bench.beside import acknowledgement, audit, click, commands, peak, requests, stores
from tests.bench.report import SkippedError, row, skipped

BESIDE = {
    "requests": requests.with_model,
    "requests-no-model": requests.without_model,
    "requests-postgres": requests.on_postgres,
    "click": click.on_empty_store,
    "commands": commands.measure,
    "acknowledgement": acknowledgement.measure,
    "peak": peak.measure,
    "backtest": audit.backtest,
    "verify": audit.verify,
}
MEASURES = {
    "stores": stores.build,
    **BESIDE,
    "click-large": click.on_large_store,
    "scale": scale.measure,
    "retrieval": retrieval.measure,
    "screening": screening.measure,
    "contracts": contracts.measure,
    "dashboard": dashboard.measure,
    "payments": payments.measure,
    "books": books.measure,
    "memory": memory.measure,
}


def forget_ambient_settings():
    """A developer's own keys, database and proxies must never reach the bot under test."""
    for name in list(os.environ):
        if name.lower() in Settings.model_fields or name.upper().startswith(("GROUP_", "LANGSMITH_", "LANGCHAIN_")):
            del os.environ[name]
    os.environ |= {"no_proxy": "127.0.0.1,localhost", "HF_HUB_OFFLINE": "1"}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each start would time Python's compiler.


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description="Print each measure beside its target.")
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"any of {', '.join(MEASURES)}; default: all")
    parser.add_argument("--beside", action="store_true", help=f"add {', '.join(BESIDE)}")
    parser.add_argument("--quick", action="store_true", help="take fewer samples, of smaller stores")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.measures if name not in MEASURES]:
        parser.error(f"there is no measure {unknown[0]}. Choose from {', '.join(MEASURES)}.")
    forget_ambient_settings()
    print(
        f"{os.cpu_count()} cores, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version} "
        f"with journal_mode={journal_mode()}, load average {os.getloadavg()[0]:.1f}\n"
    )
    print(row("Measure", "Figure", "Target", load="Load"), flush=True)
    failed = False
    for name in [*arguments.measures, *(BESIDE if arguments.beside else ())] or MEASURES:
        try:
            for figure in MEASURES[name](arguments.quick):
                print(figure, flush=True)
        except SkippedError as reason:
            print(skipped(name, str(reason)), flush=True)
        except Exception:  # A long run must not lose its later measures to one that broke.
            traceback.print_exc()
            print(row(name, verdict="FAILED"), flush=True)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
