"""Large stores, made in bulk from one request that the real bot finished, and kept in the system's temp folder."""

import hashlib
import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from supplier_agent.domain.approval.events import stamp
from supplier_agent.store.ledger.chain import FORMAT_VERSION
from supplier_agent.store.schema import REVISION
from supplier_agent.text.company_names import name_key, supplier_id_for
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.bench.rig import finish_requests, serving

CACHE = Path(tempfile.gettempdir()) / f"supplier-bench-stores-{REVISION}-{FORMAT_VERSION}"
STAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{15}Z")


def store_of(count):
    """A DATA_DIR that holds `count` approved requests."""
    folder = CACHE / str(count)
    if not folder.exists():
        CACHE.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            draft = Path(scratch) / "data"
            with serving() as office:
                finish_requests(office, 1)
                shutil.copytree(office.folder / "data", draft)
            with Runtime(parse_settings({"DATA_DIR": str(draft)})) as run:
                run.renewals.warn(30)  # As the hourly job would have.
                _multiply(run, count)
                _check(run, count)
            draft.rename(folder)
    return folder


def _multiply(run, count):
    case = run.service.queries.case(run.service.queries.requests(1)[0]["request_id"])
    prefix, now = case.id.rpartition("-")[0], datetime.now(UTC)
    with closing(sqlite3.connect(run.data_dir / "ledger.db")) as db, db:
        db.execute("PRAGMA cache_size=-200000")
        bodies = [row[0] for row in db.execute("SELECT body FROM events WHERE stream LIKE 'request/%' ORDER BY seq")]
        bodies = [STAMP.sub("<at>", body) for body in bodies]
        tables = ("requests", "records", "register", "messages", "receipts", "deadlines")
        rows = {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in tables}
        template = STAMP.sub("<at>", json.dumps(rows))
        for number in range(2, count + 1):
            request_id = f"{prefix}-{number:03}"
            at = stamp(now - timedelta(minutes=count - number + 1))
            swaps = {case.id: request_id, case.supplier_name: f"Supplier {number}", "<at>": at}
            swaps[f'"{name_key(case.supplier_name)}"'] = f'"supplier{number}"'
            swaps[case.context.supplier_id] = supplier_id_for(f"Supplier {number}")
            db.executemany(
                "INSERT INTO events VALUES (?, ?, ?, ?, ?)", _chain(case, bodies, swaps, run.cases.ledger.key)
            )
            for table, copies in json.loads(_swap(template, swaps)).items():
                for copy in copies:
                    if table == "receipts":
                        copy[0] = f"{copy[0]}:{number}"
                    db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(copy))})", copy)
        db.execute("UPDATE counters SET value = ? WHERE name = ?", (count, prefix))


def _chain(case, bodies, swaps, key):
    """The case's events under another id, hashed and signed afresh. It adds each new hash to `swaps`."""
    for entry, template in zip(case.entries, bodies, strict=True):
        body = _swap(template, swaps)
        swaps[entry.hash] = event_hash = hashlib.sha256(body.encode()).hexdigest()
        if entry.hash == case.basis[-1]:
            swaps[case.digest] = hashlib.sha256("".join(swaps[old] for old in case.basis).encode()).hexdigest()
        yield f"request/{swaps[case.id]}", entry.seq, body, event_hash, key.sign(event_hash)


def _swap(text, swaps):
    for old, new in swaps.items():
        text = text.replace(old, new)
    return text


def _check(run, count):
    """The bot's own verification must accept a sample."""
    rows = run.service.queries.requests(count + 1)
    assert len(rows) == count
    for row in rows[:: max(1, count // 200)]:
        case = run.service.queries.case(row["request_id"])
        assert (case.status, case.digest) == ("APPROVED_AND_RECORDED", case.content_digest), case.halted
