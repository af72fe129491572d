"""A real Tryton server on loopback. Tryton is GPL, so it has an environment of its own and we never import it.

The environment and a seeded database are built once, into the user's cache folder.
`python -m tests.books.tryton_server` builds them ahead of the tests.
"""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

PACKAGES = [f"{name}==8.2.*" for name in ("trytond", "trytond-bank", "trytond-account-invoice", "proteus")]
SEED = Path(__file__).with_name("tryton_seed.py")
KEY = "a-fictional-application-key"
CACHE = user_cache_path("supplier-bot-tests")


def build():
    """Returns Tryton's Python and the seeded database."""
    python = _cached("tryton", [sys.version, sys.base_prefix, *PACKAGES], _install) / "bin" / "python"
    folder = _cached("tryton-database", [str(python), KEY, SEED.read_text()], lambda into: _seed(python, into))
    return python, folder / "erp.sqlite"


def _cached(name, recipe, make):
    """A folder counts only once it is marked complete, so a build that was killed starts afresh."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / "complete").touch()
    return folder


def _install(folder):
    python = folder / "bin" / "python"
    uv = os.environ.get("UV") or shutil.which("uv")  # `uv run` sets UV.
    _run(sys.executable, "-m", "venv", *(["--without-pip"] if uv else []), folder, cwd=folder)
    if uv:
        _run(uv, "pip", "install", "--quiet", "--python", python, *PACKAGES, cwd=folder)
    else:
        _run(python, "-m", "pip", "install", "--quiet", "--no-compile", *PACKAGES, cwd=folder)


def _seed(python, folder):
    (folder / "erp.sqlite").touch()
    _run(python, "-I", SEED, KEY, cwd=folder)


def _run(*command, cwd):
    subprocess.run(command, cwd=cwd, env=_environment(cwd), stdin=subprocess.DEVNULL, check=True)


def _environment(folder):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "TRYTON", "VIRTUAL_"))}
    return kept | {"TRYTOND_DATABASE__URI": "sqlite://", "TRYTOND_DATABASE__PATH": str(folder)}


class TrytonServer:
    """Serves a fresh copy of the seeded database at `url`."""

    def __init__(self, folder):
        self._folder = folder
        self._python, self._seeded = build()

    def __enter__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/erp"
        self._folder.mkdir()
        shutil.copy(self._seeded, self._folder)
        log = self._folder / "server.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [self._python, self._python.with_name("trytond")],
                cwd=self._folder,
                env=_environment(self._folder) | {"TRYTOND_WEB__LISTEN": f"127.0.0.1:{self.port}"},
                stdout=output,
                stderr=output,
            )
        try:
            while not self._listens():
                assert self._process.poll() is None, log.read_text()
                time.sleep(0.05)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


if __name__ == "__main__":
    build()
