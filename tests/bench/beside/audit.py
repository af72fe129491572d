"""`verify` and `policies backtest` on a large store, as whole commands with every process that they start."""

import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tests.bench.beside.processes import peak_megabytes
from tests.bench.beside.release import ROOT, SOURCE, programs, share
from tests.bench.beside.stores import large, stores_of
from tests.bench.report import Figure

ONE_MORE_STEP = """
[[rule]]
policy = "spend.md#manager"
when = "annual_spend_usd > 0"
then = "approve"
by = ["buyers"]
"""


@dataclass(frozen=True)
class Usage:
    answer: dict
    seconds: float
    cpu: float
    megabytes: float  # The sum of each process's peak.


def _cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(program, store, *words):
    env, peaks = os.environ | {"DATA_DIR": str(store)}, {}
    started, cpu = time.perf_counter(), _cpu_of_children()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*program, *words, "--json"], env=env, cwd=store, **pipes) as process:
        while process.returncode is None:
            peaks |= peak_megabytes(process.pid)
            with suppress(subprocess.TimeoutExpired):
                printed, errors = process.communicate(timeout=0.2)
    assert process.returncode == 0, printed[:1000] + errors[-1000:]
    return Usage(json.loads(printed), time.perf_counter() - started, _cpu_of_children() - cpu, sum(peaks.values()))


def _against(name, now, release):
    detail = f"CPU {now.cpu:.1f} s against {release.cpu:.1f}; {now.megabytes:.0f} MB against {release.megabytes:.0f}"
    return share(name, now.seconds, release.seconds, " s", at_most=0.5, detail=detail)


def _growth(now, quick, *words):
    """A quick run's smaller store is read by one process, so it has no memory to compare."""
    if not quick:
        small = _run(programs()[0], stores_of(large(quick) // 10)[0], *words)
        detail = f"{now.megabytes:.0f} MB against {small.megabytes:.0f} MB"
        yield Figure("Its memory, against a tenth", now.megabytes / small.megabytes, "×", at_most=1.25, detail=detail)


def verify(quick):
    count = large(quick)
    now, release = (_run(*side, "verify") for side in zip(programs(), stores_of(count), strict=True))
    assert now.answer["events"] >= release.answer["events"] > count
    yield _against(f"verify of {count:,}", now, release)
    yield from _growth(now, quick, "verify")


def _draft(source, folder):
    """The words that test a copy of the full pack which changes every request."""
    shutil.copytree(source / "policies" / "full", folder)
    with (folder / "rules.toml").open("a") as rules:
        rules.write(ONE_MORE_STEP)
    return "policies", "backtest", str(folder)


def backtest(quick):
    count = large(quick)
    ours, theirs = zip(programs(), stores_of(count), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        same, newer = _draft(SOURCE, Path(folder) / "same"), _draft(ROOT, Path(folder) / "newer")
        now, release, grown = _run(*ours, *same), _run(*theirs, *same), _run(*ours, *newer)
        for usage in (now, release, grown):
            assert usage.answer["changed"] + usage.answer["undecided"] == count
        yield _against(f"Backtest of {count:,}, the release's full pack", now, release)
        yield _against("The same, with today's full pack on our side", grown, release)
        yield from _growth(grown, quick, *newer)
