"""How long a terminal command takes, from the start of its process to the end."""

import os
import statistics
import subprocess
from functools import partial

from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.bench.report import Figure
from tests.bench.stores import store_of
from tests.bench.timings import timed
from tests.harness import PROGRAM


def measure(quick):
    store = store_of(1_000)
    env = {"DATA_DIR": str(store)}
    with Runtime(parse_settings(env)) as run:
        request_id = run.service.queries.requests(1)[0]["request_id"]
    start = partial(subprocess.run, env=os.environ | env, cwd=store, check=True, stdout=subprocess.DEVNULL)
    for words, target in ((["--help"], 0.3), (["show", request_id], 1)):
        times = [timed(start, [*PROGRAM, *words]) / 1000 for _ in range(3 if quick else 11)]
        yield Figure(f"supplier-bot {words[0]}", statistics.median(times), " s", at_most=target)
