"""Commands that run the bot, for real or as a demo."""

import gc
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from enum import StrEnum
from typing import Annotated

import typer

from supplier_agent.text.errors import InputError
from supplier_bot.cli.common import runtime, say
from supplier_bot.monitoring.memory import collecting_once

app = typer.Typer()


class Pack(StrEnum):
    STARTER = "starter"
    FULL = "full"


PackOption = Annotated[
    Pack, typer.Option(case_sensitive=False, help="starter: one approver. full: stages, reviews and exceptions.")
]


def _stop_signal() -> threading.Event:
    """Catches the signals to stop. Call it before anything is announced, so that none can skip the drain."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def _wait_for(stop: threading.Event, meanwhile: Callable[[], None] = lambda: None) -> None:
    while not stop.is_set():  # Not `wait`: a signal handler that sets the event could deadlock with it.
        meanwhile()
        time.sleep(0.1)


@app.command()
def demo(
    web: Annotated[bool, typer.Option("--web", help="Play it yourself, in a browser.")] = False,
    pack: PackOption = Pack.STARTER,
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --web. Default: any free port.")] = 0,
    browser: Annotated[bool, typer.Option(help="With --web, open the page.")] = True,
) -> None:
    """Run the real bot against a local Slack sandbox. It needs no keys."""
    from supplier_bot.sandbox import paying
    from supplier_bot.sandbox.demo import play, stage
    from supplier_bot.sandbox.tour import next_step

    if pack is Pack.FULL and not web:
        raise InputError("The full pack is played in a browser. Run `supplier-bot demo --web --pack full`.")
    with stage(port, pack.value, pays=web) as (slack, cast, run):
        if not web:
            play(slack, cast, run.database, say)
            return
        stop = _stop_signal()
        say(f"The sandbox is at {slack.url}\nPress Ctrl+C to stop. Nothing is kept.")
        if browser:
            import webbrowser

            threading.Thread(target=webbrowser.open, args=(slack.url,), daemon=True).start()

        def lead() -> None:
            slack.hint = paying.next_step(run) or next_step(run.database, pack.value)

        _wait_for(stop, lead)


@app.command()
def serve(port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: PORT, or 3000.")] = None) -> None:
    """Run the bot: Slack, if it is set up, and the API, the dashboard and links by mail."""
    with ExitStack() as running:
        with collecting_once():
            from supplier_bot.monitoring.logs import start_logging
            from supplier_bot.serve import listen

            start_logging()
            run = running.enter_context(runtime(port=port))
            server = listen(run)
            stop = _stop_signal()
        gc.freeze()  # What is loaded by now stays for good. Scanning it again would pause every thread.
        run.live_pack.warm()
        gc.freeze()
        door = "Socket Mode" if run.settings.slack_app_token else f"POST {server.url}/slack/events"
        door = door if run.settings.uses_slack else "not set up"
        say(f"Ready. Slack: {door}. Dashboard: {run.dashboard_entry.url}. Health: {server.url}/health")
        _wait_for(stop)
