"""How long `payments check` takes, from the start of its process to the end."""

import json
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.bench.report import Figure
from tests.harness import PROGRAM
from tests.payment_files import add_supplier, entry, nacha

COUNT = 10_000


def measure(quick):
    """Every supplier has an account, and a name that NACHA cuts. One line in 100 has a wrong account."""
    suppliers = [(f"Société {number} Trading Company Ltd", f"{number + 1:08}") for number in range(COUNT)]
    lines = [(name, number if at % 100 else "99999999") for at, (name, number) in enumerate(suppliers)]
    rows = (f"{name.removesuffix(' Ltd')} Limited,021000021,{number},12.50" for name, number in lines)
    files = {
        "CSV": "\n".join(["Payee,Routing number,Account number,Amount", *rows]),
        "NACHA": nacha(*(entry(name.replace("é", "e").upper(), number) for name, number in lines)),
    }
    with tempfile.TemporaryDirectory() as folder:
        env = {"DATA_DIR": f"{folder}/data", "GROUP_PAYABLES": "pat@example.com"}
        with Runtime(parse_settings(env)) as run, run.cases.database.write() as connection:
            for name, number in suppliers:
                add_supplier(run, connection, name, f"US:021000021:{number}")
        for kind, text in files.items():
            Path(folder, "run").write_text(text, encoding="utf-8")
            command = [*PROGRAM, "payments", "check", "run", "--json"]
            started, cpu = time.perf_counter(), _cpu()
            done = subprocess.run(command, env=os.environ | env, cwd=folder, capture_output=True, check=False)
            wall, cpu = time.perf_counter() - started, _cpu() - cpu
            results = [line["result"] for line in json.loads(done.stdout)["lines"]]
            assert (results.count("ok"), results.count("wrong_account")) == (9_900, 100)
            yield Figure(f"{COUNT:,} payments as {kind}", wall, " s", at_most=10, detail=f"{cpu:.1f} s of CPU")


def _cpu():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
