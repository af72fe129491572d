"""The `policies check` command."""

from pathlib import Path
from typing import Annotated

import typer

from supplier_agent.text.errors import InputError
from supplier_bot.cli.common import AsJson, emit


def check(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The pack. Default: POLICY_DIR.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find faults in the rules, and rules that no longer match their policies."""
    from supplier_agent.policy.check import check_pack
    from supplier_bot.settings import load_settings

    if folder and not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the policies and rules.toml.")
    settings = load_settings()
    findings = check_pack(folder or settings.policy_dir, settings.groups)
    ok = all(finding.level != "error" for finding in findings)
    text = "\n".join(f"{f.file}:{f.line}: {f.level}: {f.message}" for f in findings)
    emit({"ok": ok, "findings": [f._asdict() for f in findings]}, text or "The policy pack has no faults.", as_json)
    if not ok:
        raise typer.Exit(1)
