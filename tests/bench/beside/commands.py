"""How long the admin waits: for a terminal command to end, and for `serve` to be healthy."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx

from tests.bench.beside.release import level, programs, share
from tests.bench.beside.stores import stores_of
from tests.bench.rig import serving
from tests.bench.timings import medians
from tests.harness import a_request

SETTINGS = {"GROUP_DIRECTORS": "dana@example.com", "EMBEDDINGS": "off"}


def _one_round(program, store):
    seconds = {}

    def run(*words, typed=None):
        env, started = os.environ | SETTINGS | {"DATA_DIR": str(store)}, time.perf_counter()
        printed = subprocess.check_output([*program, *words], input=typed, env=env, cwd=store, text=True)
        seconds[words[0]] = time.perf_counter() - started
        return printed

    request = json.dumps(a_request(supplier_name=f"Supplier {uuid.uuid4().hex[:10]}"))
    request_id = json.loads(run("submit", "-", "--as", "rita@example.com", "--json", typed=request))["request_id"]
    run("decide", request_id, "approve", "--as", "dana@example.com")
    assert json.loads(run("show", request_id, "--json"))["status"] == "APPROVED_AND_RECORDED"
    run("--help")
    return seconds | {"serve": _until_healthy(program, store)}


def _until_healthy(program, store):
    """Asks from the start: `serving` returns only once search is ready too, which health does not wait for."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with ThreadPoolExecutor(1) as pool:
        healthy = pool.submit(_first_healthy, f"http://127.0.0.1:{port}/health")
        with serving(store, program=program, PORT=str(port)) as office:
            return healthy.result() - office.started


def _first_healthy(url):
    deadline = time.perf_counter() + 60
    with httpx.Client(trust_env=False) as client:
        while time.perf_counter() < deadline:
            with suppress(httpx.TransportError):
                if client.get(url).is_success:
                    return time.perf_counter()
            time.sleep(0.02)
    raise TimeoutError("serve is not healthy after a minute.")


def measure(quick):
    with tempfile.TemporaryDirectory() as folder:
        stores = [shutil.copytree(store, Path(folder) / store.name) for store in stores_of(1_000)]
        ours, theirs = (partial(_one_round, *side) for side in zip(programs(), stores, strict=True))
        now, release = medians(1 if quick else 5, warm_up=1, now=ours, release=theirs).values()
    for name in ("submit", "decide", "show"):
        yield share(f"supplier-bot {name}", now[name], release[name], " s", at_most=0.6)
    yield share("supplier-bot serve, until healthy", now["serve"], release["serve"], " s", at_most=0.6)
    yield level("supplier-bot --help", now["--help"], release["--help"], " s", at_most=0.3)
