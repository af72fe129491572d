"""Commands that set an installation up, check it and run it."""

import gc
import shutil
import signal
import sys
import threading
import time
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from supplier_agent.files.assets import asset
from supplier_agent.text.errors import InputError
from supplier_bot.cli.common import AsJson, emit, emit_check, runtime, say

app = typer.Typer()


class Pack(StrEnum):
    STARTER = "starter"
    FULL = "full"


PackOption = Annotated[
    Pack, typer.Option(case_sensitive=False, help="starter: one approver. full: stages, reviews and exceptions.")
]
_ADVICE = {
    Pack.STARTER: "This is the starter pack. For stages, reviews and exceptions, use `init --pack full` instead.",
    Pack.FULL: "This is the full pack: put your own managers and budget owners in policies/rules.toml.\n"
    "For one approver and four policies, use `init --pack starter` instead.",
}


def _stop_signal() -> threading.Event:
    """Catches the signals to stop. Call it before anything is announced, so that none can skip the drain."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def _wait_for(stop: threading.Event) -> None:
    while not stop.is_set():  # Not `wait`: a signal handler that sets the event could deadlock with it.
        time.sleep(0.1)


@app.command()
def demo(
    web: Annotated[bool, typer.Option("--web", help="Play it yourself, in a browser.")] = False,
    pack: PackOption = Pack.STARTER,
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --web. Default: any free port.")] = 0,
    browser: Annotated[bool, typer.Option(help="With --web, open the page.")] = True,
) -> None:
    """Run the real bot against a local Slack sandbox. It needs no keys."""
    from supplier_bot.sandbox.demo import play, stage

    if pack is Pack.FULL and not web:
        raise InputError("The full pack is played in a browser. Run `supplier-bot demo --web --pack full`.")
    with stage(port, pack.value) as (slack, cast, database):
        if not web:
            play(slack, cast, database, say)
            return
        stop = _stop_signal()
        say(f"The sandbox is at {slack.url}\nPress Ctrl+C to stop. Nothing is kept.")
        if browser:
            import webbrowser

            threading.Thread(target=webbrowser.open, args=(slack.url,), daemon=True).start()
        _wait_for(stop)


@app.command()
def serve(port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: PORT, or 3000.")] = None) -> None:
    """Run the bot: Slack, if it is set up, and the API, the dashboard and links by mail."""
    from supplier_bot.monitoring.logs import start_logging
    from supplier_bot.serve import start

    start_logging()
    with runtime(port=port) as run:
        server = start(run)
        gc.freeze()  # What is loaded by now stays for good. Scanning it again would pause every thread.
        stop = _stop_signal()
        door = "Socket Mode" if run.settings.slack_app_token else f"POST {server.url}/slack/events"
        door = door if run.settings.uses_slack else "not set up"
        say(f"Ready. Slack: {door}. Dashboard: {run.dashboard_entry.url}. Health: {server.url}/health")
        _wait_for(stop)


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
    from supplier_agent.policy.shipped import copy_pack

    names = ("policies", "manifest.yml", ".env")
    if taken := [name for name in names if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {', '.join(taken)}. Choose another folder; nothing was overwritten.")
    if not currency and not as_json and sys.stdin and sys.stdin.isatty():
        currency = typer.prompt("Your company's currency, such as GBP or EUR", default="USD")
    currency = _currency_code(currency or "USD")
    copy_pack(pack, folder / "policies", currency)
    shutil.copyfile(asset("manifest.yml"), folder / "manifest.yml")
    (folder / ".env").touch(mode=0o600)
    (folder / ".env").write_text(_env_for(folder / "policies"), encoding="utf-8")
    steps = (
        f"Wrote {', '.join(names)} in {folder}. Next, in that folder:\n"
        "  1. Create the Slack app from manifest.yml, at https://api.slack.com/apps\n"
        "  2. Fill in .env. To use only the dashboard, API and mail, skip step 1 and set just the groups\n"
        "  3. Run `supplier-bot doctor`, then `supplier-bot serve`\n"
        f"The pack's amounts are in {currency}. They are examples, so put in your own.\n"
        f"{_ADVICE[pack]}"
    )
    emit({"folder": str(folder), "pack": pack.value, "currency": currency, "files": names}, steps, as_json)


def _currency_code(typed: str) -> str:
    from supplier_agent.text.currencies import current_codes

    if (code := typed.strip().upper()) not in current_codes():
        raise InputError(
            f"“{typed}” is not a currency's code. Give its three letters, such as GBP; nothing was written."
        )
    return code


def _env_for(pack: Path) -> str:
    """Gives the template, with a line to fill in for each group that the pack needs."""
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
    emit_check(not faults, {"checks": list(map(asdict, findings))}, "\n".join([*lines, verdict]), as_json)
