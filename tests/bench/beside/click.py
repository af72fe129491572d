"""From a stored click to its record, beside the resume of a plain LangGraph approval graph."""

import importlib.util
import sys
import uuid

from tests.bench.beside.release import level, programs
from tests.bench.beside.stores import stores_of
from tests.bench.report import SkippedError
from tests.bench.rig import serving
from tests.bench.timings import OneRequest, medians, timed
from tests.shared_data import SHARED

BASELINE = SHARED.parent / "baseline" / "plain_graph.py"


def load_baseline():
    spec = importlib.util.spec_from_file_location("plain_graph", BASELINE)
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    exec(compile(BASELINE.read_text(), BASELINE, "exec"), module.__dict__)  # Leaves no bytecode beside the file.
    return module


def _compare(records, quick, target):
    if not BASELINE.exists():
        raise SkippedError("needs the baseline, ../shared/baseline/plain_graph.py")
    plain, stores = load_baseline(), stores_of(records) if records else (None, None)
    ours, theirs = (serving(store, program=program) for program, store in zip(programs(), stores, strict=True))
    with ours as office, theirs as older, plain.opened(office.folder) as graph:
        (office.folder / "records.jsonl").write_text("".join(plain.record_line(f"old{n}") for n in range(records)))

        def resume():
            name = uuid.uuid4().hex
            plain.submit(graph, name)
            return {"click": timed(plain.click, graph, name, True)}

        times = medians(10 if quick else 40, now=OneRequest(office), release=OneRequest(older), plain=resume)
    now, release, bare = (each["click"] for each in times.values())
    detail = f"{now:.1f} ms and {release:.1f} ms against the plain graph's {bare:.1f} ms"
    yield level(f"Click to record, {records:,} records", now / bare, release / bare, "×", detail, at_most=target)


def on_empty_store(quick):
    return _compare(0, quick, target=3)


def on_large_store(quick):
    return _compare(100_000, quick, target=0.25)
