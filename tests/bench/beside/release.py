"""The release, installed from git's history into an environment of its own, in the system's temp folder."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.bench.report import Figure, SkippedError, digits
from tests.harness import PROGRAM

COMMIT = "69a3f8b"
ROOT = Path(__file__).resolve().parents[3]
CACHE = Path(tempfile.gettempdir()) / f"supplier-bench-release-{COMMIT}"
SOURCE = CACHE / "source"
PYTHON = CACHE / "venv" / "bin" / "python"


def programs():
    """The words that start today's program and the release's, in that order."""
    if not Path("/proc/self/status").exists():
        raise SkippedError("needs Linux's /proc")
    if not (CACHE / "installed").exists():
        _install()
    return PROGRAM, [str(PYTHON), "-I", *PROGRAM[1:]]  # Isolated, so that PYTHONPATH cannot lead to today's code.


def _install():
    if not (uv := shutil.which("uv")):
        raise SkippedError("needs uv, to install the release")
    archive = ["git", "archive", "--output", CACHE / "source.tar", COMMIT]
    shutil.rmtree(CACHE, ignore_errors=True)
    CACHE.mkdir(mode=0o700)
    if not shutil.which("git") or subprocess.run(archive, cwd=ROOT, capture_output=True).returncode:
        raise SkippedError(f"needs commit {COMMIT} from git's history")
    with tarfile.open(CACHE / "source.tar") as files:
        files.extractall(SOURCE, filter="data")
    for words in (
        ["venv", "--python", sys.executable, CACHE / "venv"],
        ["pip", "install", "--python", PYTHON, "--compile-bytecode", "--constraints", "constraints.txt", ".[postgres]"],
    ):
        subprocess.run([uv, "--quiet", *words], cwd=SOURCE, check=True)
    (CACHE / "installed").touch()


def run_in_source(code):
    """What this code prints when the release runs it, with its own tests to import."""
    env = os.environ | {"PYTHONPATH": str(SOURCE), "TMPDIR": str(CACHE)}
    return subprocess.check_output([PYTHON, "-c", code], cwd=SOURCE, env=env, text=True).strip()


def share(measure, now, release, unit, at_most, detail=""):
    """Today's figure as a share of the release's."""
    both = f"{digits(now)}{unit} against the release's {digits(release)}{unit}"
    return Figure(measure, now / release, "×", at_most=at_most, detail=f"{both}; {detail}" if detail else both)


def level(measure, now, release, unit, detail="", **target):
    """Today's figure, for a target that does not depend on the release's."""
    theirs = f"the release {digits(release)}{unit}"
    return Figure(measure, now, unit, **target, detail=f"{theirs}; {detail}" if detail else theirs)
