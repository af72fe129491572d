"""Prose files that cannot be read."""

import re

from supplier_agent.policy.check.finding import Finding
from supplier_agent.policy.pack import Pack
from supplier_agent.text.errors import SetupError


def readable(pack: Pack) -> tuple[Pack, list[Finding], bool]:
    """The pack without the files that stop it loading, their faults, and whether there were any such files."""
    findings: list[Finding] = []
    while True:
        try:
            return pack, findings + [_finding(fault, pack) for fault in pack.skipped], bool(findings)
        except SetupError as error:
            findings.append(_finding(str(error), pack))
            if findings[-1].file not in pack.files:
                raise
            pack = Pack({name: data for name, data in pack.files.items() if name != findings[-1].file})


def _finding(fault: str, pack: Pack) -> Finding:
    """A reader's message begins with the file's name, and then its line if there is one."""
    file = max((name for name in pack.files if fault.startswith(name)), key=len, default=".")
    line = re.match(r", line (\d+)", fault[len(file) :])
    partly_read = fault.startswith(f"{file} has a picture")  # It may be no more than a cover or a chart.
    return Finding("warning" if partly_read else "error", file, int(line[1]) if line else 1, fault)
