"""Commands that set an installation up, and check it."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from supplier_agent.files.assets import asset
from supplier_agent.text.errors import InputError
from supplier_bot.cli.common import AsJson, emit, runtime

app = typer.Typer()


class Pack(StrEnum):
    STARTER = "starter"
    FULL = "full"


PackOption = Annotated[
    Pack,
    typer.Option(case_sensitive=False, help="starter: one approver. full: stages, reviews and exceptions."),
]
_ADVICE = {
    Pack.STARTER: "This is the starter pack. For stages, reviews and exceptions, use `init --pack full` instead.",
    Pack.FULL: "This is the full pack: put your own managers and budget owners in policies/rules.toml.\n"
    "For one approver and four policies, use `init --pack starter` instead.",
}


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")], pack: PackOption = Pack.STARTER, as_json: AsJson = False
) -> None:
    """Start an installation in DIR: a policy pack to edit, .env and the Slack manifest."""
    import shutil

    names = ("policies", "manifest.yml", ".env")
    if taken := [name for name in names if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {', '.join(taken)}. Choose another folder; nothing was overwritten.")
    shutil.copytree(asset("policies") / pack, folder / "policies", copy_function=shutil.copyfile)
    shutil.copyfile(asset("manifest.yml"), folder / "manifest.yml")
    (folder / ".env").touch(mode=0o600)
    (folder / ".env").write_text(_env_for(folder / "policies"), encoding="utf-8")
    steps = (
        f"Wrote {', '.join(names)} in {folder}. Next, in that folder:\n"
        "  1. Create the Slack app from manifest.yml, at https://api.slack.com/apps\n"
        "  2. Fill in .env. To use only the dashboard, API and mail, skip step 1 and set just the groups\n"
        "  3. Run `supplier-bot doctor`, then `supplier-bot serve`\n"
        f"{_ADVICE[pack]}"
    )
    emit({"folder": str(folder), "pack": pack.value, "files": names}, steps, as_json)


def _env_for(pack: Path) -> str:
    """The template, with a line to fill in for each group that the pack needs."""
    from supplier_agent.domain.rules.rulebook import parse_rules

    groups = parse_rules((pack / "rules.toml").read_text(encoding="utf-8")).groups - {"directors"}
    needed = [f"GROUP_{group.upper()}=" for group in sorted(groups)]
    lines = asset(".env.example").read_text(encoding="utf-8").replace("# POLICY_DIR=", "POLICY_DIR=").splitlines()
    lines = [line for line in lines if line.removeprefix("# ") not in needed]
    after = lines.index("GROUP_DIRECTORS=") + 1
    return "\n".join([*lines[:after], *needed, *lines[after:], ""])


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check tokens, scopes, channel, groups, pack and model, and say how to mend each fault."""
    from supplier_bot.admin.doctor import examine

    with runtime() as run:
        findings = examine(run)
    faults = sum(finding.level == "FAIL" for finding in findings)
    lines = [f"{finding.level:<5}{finding.subject}: {finding.message}" for finding in findings]
    verdict = f"{faults} to mend." if faults else "Ready: run `supplier-bot serve`."
    emit({"ok": not faults, "checks": [asdict(finding) for finding in findings]}, "\n".join([*lines, verdict]), as_json)
    if faults:
        raise typer.Exit(1)
