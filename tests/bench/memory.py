"""Resident memory of `serve` with the local embedder, and how it grows."""

import re
from pathlib import Path

from tests.bench.report import Figure, skipped
from tests.bench.rig import finish_requests, serving
from tests.shared_data import MODEL_CACHE

BATCH = 100


def megabytes(process, field):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+) kB", status)[1]) * 1024 / 1e6


def measure(quick, progress=lambda done, resident: None):
    if not Path("/proc/self/status").exists():
        yield skipped("Memory", "needs Linux's /proc")
        return
    if not any(MODEL_CACHE.rglob("*.onnx")):
        yield skipped("Memory", "the local model is not cached: run `supplier-bot policies search spend` once")
        return
    count = 200 if quick else 10_000
    with serving(EMBEDDINGS="local", MODEL_CACHE_DIR=str(MODEL_CACHE)) as office:
        finish_requests(office, BATCH)
        before = megabytes(office.process, "VmRSS")
        for done in range(BATCH, count + 1, BATCH):
            finish_requests(office, BATCH)
            progress(done, megabytes(office.process, "VmRSS"))
        after, peak = megabytes(office.process, "VmRSS"), megabytes(office.process, "VmHWM")
        newest = office.run.service.queries.case(office.run.service.queries.requests(1)[0]["request_id"])
        assert not newest.drafted.search_note, newest.drafted.search_note
    yield Figure("Peak memory of serve, local embedder", peak, " MB", at_most=400)
    detail = f"{before:.0f} MB after the first {BATCH}, then {after:.0f} MB"
    yield Figure(f"Growth over {count:,} requests", (after / before - 1) * 100, "%", at_most=10, detail=detail)
