"""Every fault in a policy pack at once, where loading it stops at the first."""

import re
from collections.abc import Collection
from pathlib import Path

from supplier_agent.policy.check.rules import Finding, rule_findings
from supplier_agent.policy.pack import RULES_FILE, Pack, load_pack
from supplier_agent.text.errors import SetupError

__all__ = ["Finding", "check_pack"]


def check_pack(folder: Path, groups: Collection[str]) -> list[Finding]:
    """List the pack's faults by file and line. `groups` names the groups that are set."""
    pack, findings, broken = _readable(load_pack(folder))
    if pack.has_rules:
        findings += rule_findings(pack, groups, prose_is_whole=not broken)
    else:
        advice = "Without this or approvals.csv the pack takes no requests. `supplier-bot init DIR` writes both."
        findings.append(Finding("warning", RULES_FILE, 1, advice))
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.file, finding.line))


def _readable(pack: Pack) -> tuple[Pack, list[Finding], bool]:
    """Return the pack without the files that stop it loading, their faults, and whether there were any such files."""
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
    """Place a reader's message, which begins with the file's name, and then its line if there is one."""
    file = max((name for name in pack.files if fault.startswith(name)), key=len, default=".")
    line = re.match(r", line (\d+)", fault[len(file) :])
    partly_read = fault.startswith(f"{file} has a picture")  # It may be no more than a cover or a chart.
    return Finding("warning" if partly_read else "error", file, int(line[1]) if line else 1, fault)
