"""The peak resident memory of `serve` with the local embedder."""

from tests.bench.beside.processes import peak_megabytes
from tests.bench.beside.release import level, programs
from tests.bench.report import SkippedError
from tests.bench.rig import finish_requests, newest_event, serving
from tests.shared_data import MODEL_CACHE


def _peak(program, count):
    with serving(program=program, EMBEDDINGS="local", MODEL_CACHE_DIR=str(MODEL_CACHE)) as office:
        finish_requests(office, count)
        drafted = newest_event(office, "Drafted")["data"]
        assert not drafted["search_note"], drafted
        return sum(peak_megabytes(office.process.pid).values())


def measure(quick):
    if not any(MODEL_CACHE.rglob("*.onnx")):
        raise SkippedError("the local model is not cached: run `supplier-bot policies search spend` once")
    count = 30 if quick else 150
    peaks = [_peak(program, count) for program in programs()]
    yield level("Peak memory of serve, local embedder", *peaks, " MB", at_most=400, detail=f"{count} requests")
