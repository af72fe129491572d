"""Commands that set an installation up and check it."""

from __future__ import annotations

import json
import shutil
import sys
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from supplier_agent.files.assets import asset
from supplier_agent.text.errors import InputError, SetupError
from supplier_bot.cli.common import AsJson, emit, emit_check, runtime, working
from supplier_bot.cli.running import Pack, PackOption

if TYPE_CHECKING:
    from supplier_bot.admin.doctor import Finding

app = typer.Typer()
_QUESTIONS = {
    "GROUP_DIRECTORS": "The directors' mail addresses, with commas between (Enter to skip)",
    "APPROVAL_CHANNEL": "The Slack channel for requests (Enter to skip)",
}
_ADVICE = {
    Pack.STARTER: "This is the starter pack. For stages, reviews and exceptions, use `init --pack full` instead.",
    Pack.FULL: "This is the full pack: put your own managers and budget owners in policies/rules.toml.\n"
    "For one approver and four policies, use `init --pack starter` instead.",
}


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    pack: PackOption = Pack.STARTER,
    currency: Annotated[
        str, typer.Option(metavar="CODE", help="The company's, such as GBP. Default: ask, or USD.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Start an installation in DIR: a policy pack to edit, .env and the Slack manifest."""
    from dotenv import set_key

    from supplier_agent.policy.shipped import copy_pack

    names = ("policies", "manifest.yml", ".env")
    if taken := [name for name in names if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {', '.join(taken)}. Choose another folder; nothing was overwritten.")
    asks = not as_json and sys.stdin and sys.stdin.isatty()
    if asks and not currency:
        currency = typer.prompt("Your company's currency, such as GBP or EUR", default="USD")
    currency = _currency_code(currency or "USD")
    answers = {name: _ask(question) for name, question in _QUESTIONS.items()} if asks else {}
    copy_pack(pack, folder / "policies", currency)
    shutil.copyfile(asset("manifest.yml"), folder / "manifest.yml")
    (folder / ".env").touch(mode=0o600)
    (folder / ".env").write_text(_env_for(folder / "policies"), encoding="utf-8")
    for name, answer in answers.items():
        set_key(folder / ".env", name, answer, quote_mode="always" if answer else "never")
    link, findings = _create_app_link(), _first_findings(folder)
    steps = (
        f"Wrote {', '.join(names)} in {folder}. Next, in that folder:\n"
        f"  1. Create the Slack app. This link fills in manifest.yml for you:\n\n{link}\n\n"
        "  2. Fill in .env. To use only the dashboard, API and mail, skip step 1 and set just the groups\n"
        "  3. Run `supplier-bot doctor`, then `supplier-bot serve`\n"
        f"The pack's amounts are in {currency}. They are examples, so put in your own.\n"
        f"{_ADVICE[pack]}\n\n"
        f"What `doctor` says of the settings and the pack so far:\n{_findings_text(findings)}"
    )
    written = {"folder": str(folder), "pack": pack.value, "currency": currency, "files": names}
    emit(written | {"create_app_url": link, "checks": list(map(asdict, findings))}, steps, as_json)


def _ask(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False)).strip().removeprefix("#")


def _create_app_link() -> str:
    import yaml

    manifest = json.dumps(yaml.safe_load(asset("manifest.yml").read_bytes()), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(manifest, safe='')}"


def _first_findings(folder: Path) -> list[Finding]:
    """Checks a new folder without making a store in it, so that a backup or PostgreSQL can still be used."""
    from supplier_bot.admin.doctor import Finding, examine_files

    try:
        with chdir(folder), runtime(embeddings="off") as run:
            return examine_files(run)
    except SetupError as error:
        return [Finding("Settings", "FAIL", str(error))]


def _findings_text(findings: list[Finding]) -> str:
    return "\n".join(f"{finding.level:<5}{finding.subject}: {finding.message}" for finding in findings)


def _currency_code(typed: str) -> str:
    from supplier_agent.text.currencies import current_codes

    if (code := typed.strip().upper()) not in current_codes():
        raise InputError(
            f"“{typed}” is not a currency's code. Give its three letters, such as GBP; nothing was written."
        )
    return code


def _env_for(pack: Path) -> str:
    """Gives the template, with a line to fill in for each group that the pack needs."""
    from supplier_agent.policy.pack import load_pack

    groups = load_pack(pack).gate.book.groups - {"directors"}
    needed = [f"GROUP_{group.upper()}=" for group in sorted(groups)]
    lines = asset(".env.example").read_text(encoding="utf-8").replace("# POLICY_DIR=", "POLICY_DIR=").splitlines()
    lines = [line for line in lines if line.removeprefix("# ") not in needed]
    after = lines.index("GROUP_DIRECTORS=") + 1
    return "\n".join([*lines[:after], *needed, *lines[after:], ""])


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check tokens, scopes, channel, groups, pack and model, and say how to mend each fault."""
    from supplier_bot.admin.doctor import examine

    with working("Checking"), runtime() as run:
        findings = examine(run)
    faults = sum(finding.level == "FAIL" for finding in findings)
    verdict = f"{faults} to mend." if faults else "Ready: run `supplier-bot serve`."
    emit_check(not faults, {"checks": list(map(asdict, findings))}, f"{_findings_text(findings)}\n{verdict}", as_json)
