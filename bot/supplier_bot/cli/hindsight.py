"""Commands that look back at past requests: `replay`, `policies backtest` and `policies drift`."""

import json
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from supplier_agent.text.errors import Denied, InputError
from supplier_bot.cli.common import AsJson, RequestId, emit, progress, runtime

app = typer.Typer()


@app.command()
def replay(request_id: RequestId, as_json: AsJson = False) -> None:
    """Derive a request's decision again, and check that each approver had authority then."""
    from supplier_bot.cli.hindsight_text import replay_lines

    with runtime() as run:
        if not run.has_store:
            raise Denied(f"There are no requests in {run.settings.data_dir}. Check DATA_DIR.")
        result = run.replayer.replay(request_id)
    emit({"ok": result.ok, **asdict(result)}, "\n".join(replay_lines(result)), as_json)
    if not result.ok:
        raise typer.Exit(1)


def backtest(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The draft pack.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file for every change, as JSON Lines.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run past requests through a draft pack, and list what would change."""
    from supplier_agent.audit.replay.backtest import backtest as run_backtest
    from supplier_agent.policy.pack import load_pack
    from supplier_agent.store.ledger.assessments import past_requests
    from supplier_bot.cli.hindsight_text import backtest_lines

    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the policies and rules.toml.")
    if out and out.exists():
        raise InputError(f"{out} already exists. Name a new file.")
    draft = load_pack(folder).checked().gate
    with runtime() as run, out.open("x") if out else nullcontext() as file, progress("Backtesting") as advance:
        past = past_requests(run.database, advance) if run.has_store else ()
        each = (lambda change: print(json.dumps(change.as_json()), file=file)) if file else None
        result = run_backtest(past, draft, each=each)
    emit({"ok": not result.damaged, **result.as_json()}, "\n".join(backtest_lines(result)), as_json)
    if result.damaged:
        raise typer.Exit(1)


def drift(as_json: AsJson = False) -> None:
    """Find recurring friction, and suggest a change to the rules. Nothing is changed."""
    from supplier_agent.audit.replay.friction_report import drift as find_drift
    from supplier_agent.audit.replay.friction_report import recent
    from supplier_agent.policy.check.lines import Lines
    from supplier_agent.policy.pack import load_pack
    from supplier_bot.cli.hindsight_text import drift_lines, line_of

    with runtime() as run:
        pack = load_pack(run.settings.policy_dir)
        gate = pack.gate
        with progress("Reading requests") as advance:
            result = find_drift(recent(run.cases, advance) if run.has_store else (), gate)
    lines = Lines(pack.rules_text)
    suggestions = [
        found._asdict()
        | {"edits": [edit._asdict() | {"line": line_of(edit, lines)} for edit in found.edits]}
        | {"backtest": tested.as_json()}
        for found, tested in result.suggestions
    ]
    summary = {"ok": True, **vars(result), "enough_history": result.enough_history, "suggestions": suggestions}
    emit(summary, "\n".join(drift_lines(result, lines)), as_json)
