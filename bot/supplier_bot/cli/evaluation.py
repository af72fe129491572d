"""Commands that try rules on cases or on past requests: eval, replay, backtest and drift."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.text.errors import Denied, InputError, Unavailable
from supplier_agent.text.figures import counted, first_few
from supplier_bot.cli.common import AsJson, RequestId, emit, emit_check, progress, require_folder, runtime, say

if TYPE_CHECKING:
    from supplier_agent.audit.replay.backtest import Backtest
    from supplier_agent.audit.replay.edits import Edit
    from supplier_agent.audit.replay.friction_report import Drift
    from supplier_agent.audit.replay.replayer import Replay
    from supplier_agent.policy.pack import Pack

app = typer.Typer()


@app.command("eval")
def run_cases(
    cases: Annotated[Path | None, typer.Argument(help="A file or folder of cases. Default: the pack's own.")] = None,
    ungrounded: Annotated[
        bool, typer.Option("--ungrounded", help="Put the questions to the model without the policies.")
    ] = False,
    repeat: Annotated[
        int, typer.Option(min=1, max=100, metavar="N", help="Run each case N times, and score consistency.")
    ] = 1,
    upload: Annotated[bool, typer.Option("--upload", help="Send the results to LangSmith.")] = False,
    as_json: AsJson = False,
) -> None:
    """Score the pack's rules, search and answers against its cases, on a scratch store."""
    from rich.console import Console
    from rich.progress import track

    from supplier_bot.admin.evaluation import evaluate

    console = Console(stderr=True)
    with runtime() as run:
        langsmith = run.uploader if upload else None
        report = evaluate(
            run,
            cases,
            grounded=not ungrounded,
            repeat=repeat,
            watch=lambda each: track(each, "Cases", console=console, transient=True) if console.is_terminal else each,
        )
    emit(report.as_json(), "\n".join(report.lines()), as_json)
    if langsmith:
        try:
            langsmith.send(report)
        except Unavailable as error:  # Raised, it would put a second JSON value after the report.
            say(f"Error: {error}", err=True)
            raise typer.Exit(1) from error
        say(f"Sent the results to the LangSmith project {langsmith.project}.", err=True)
    if not report.ok:
        raise typer.Exit(1)


@app.command()
def replay(request_id: RequestId, as_json: AsJson = False) -> None:
    """Derive a request's decision again, and check that each approver had authority then."""
    with runtime() as run:
        if not run.has_store:
            raise Denied(f"There are no requests in {run.settings.data_dir}. Check DATA_DIR.")
        result = run.replayer.replay(request_id)
    emit_check(result.ok, asdict(result), "\n".join(_replay_lines(result)), as_json)


def backtest(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The draft pack.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file for every change, as JSON Lines.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run past requests through a draft pack, and list what would change."""
    from supplier_agent.audit.cores import Cores
    from supplier_agent.audit.replay.backtest import Backtest, backtest_store
    from supplier_agent.domain.rules.gate import Gate
    from supplier_agent.policy.pack import load_pack

    require_folder(folder)
    if out and out.exists():
        raise InputError(f"{out} already exists. Name a new file.")
    draft = load_pack(folder).checked().gate
    with runtime() as run, out.open("x") if out else nullcontext() as file, progress("Backtesting") as advance:
        each = (lambda change: print(json.dumps(change.as_json()), file=file)) if file else None
        fetched = run.rates.latest() if run.has_store else []
        book = draft.book.with_rates(fetched)
        gate, cores = Gate(book), Cores.available()
        result = backtest_store(run.database, gate, cores, advance, each) if run.has_store else Backtest()
    emit_check(not result.damaged, result.as_json(), "\n".join(_backtest_lines(result)), as_json)


def drift(as_json: AsJson = False) -> None:
    """Find recurring friction, and suggest a change to the rules. Nothing is changed."""
    from supplier_agent.audit.replay import friction_report

    with runtime() as run:
        pack = run.live_pack.prose
        gate = pack.gate
        with progress("Reading requests") as advance:
            result = friction_report.drift(friction_report.recent(run.cases, advance) if run.has_store else (), gate)
    suggestions = [
        found._asdict()
        | {
            "edits": [
                edit._asdict() | {"file": _file_of(edit, pack), "line": _line_of(edit, pack)} for edit in found.edits
            ]
        }
        | {"backtest": tested.as_json()}
        for found, tested in result.suggestions
    ]
    summary = {"ok": True, **vars(result), "enough_history": result.enough_history, "suggestions": suggestions}
    emit(summary, "\n".join(_drift_lines(result, pack)), as_json)


def _replay_lines(replay: Replay) -> Iterator[str]:
    yield f"{replay.request_id}: {replay.status}"
    for found in replay.events:
        mark = "FAILED" if found.faults else "ok"
        yield f"  {mark:<6} event {found.seq}, revision {found.revision}: {found.event} {found.text}".rstrip()
        yield from (f"         Fault: {fault.rstrip('.')}." for fault in found.faults)
        yield from (f"         Note: {note}" for note in found.notes)
    if replay.halted:
        yield f"  FAILED the request is halted: {replay.halted}"
    if not replay.ok:
        yield "The replay failed. Do not rely on this request, and run `supplier-bot verify`."
    elif any(found.event == "Assessed" for found in replay.events):
        yield "The pinned rules give the same result, and everyone who decided had authority then."
    elif any(found.event == "DetailsAssessed" for found in replay.events):
        yield "It took the fixed route for an account, and everyone who signed had authority then."
    else:
        yield "It has not been assessed, so there is no decision to replay."


def _backtest_lines(result: Backtest) -> Iterator[str]:
    if not (result.requests or result.damaged):
        yield "There are no past requests to run through these rules."
        return
    yield from _totals(result)
    for change in result.changes:
        yield f"\n{change.request_id}\n  was:      {change.before}\n  would be: {change.after}"
    if result.changed > len(result.changes):
        yield f"\nThese are the first {len(result.changes)} of {result.changed:,} changes. `--out FILE` writes all."
    if absent := [f"{name} ({count:,})" for name, count in sorted(result.absent.items()) if name not in result.needed]:
        yield f"\nThe draft also reads facts that some requests lack, and was run without them: {', '.join(absent)}."
    if result.damaged:
        damaged = first_few(result.damaged_ids, total=result.damaged)
        yield f"\nLeft out as damaged: {damaged}. Run `supplier-bot verify`."
    yield "\nEach assessment was checked against its hash. `supplier-bot verify` checks signatures and chains."


def _totals(result: Backtest) -> Iterator[str]:
    yield f"{result.changed:,} of {counted(result.requests)} would change."
    for (before, after), count in result.moves.most_common():
        yield f"  {count:,}: {before}{', with other steps' if before == after else f' → {after}'}"
    if result.undecided:
        ids = first_few(result.undecided_ids, total=result.undecided)
        yield f"{counted(result.undecided)} cannot be judged, and so count neither as changes nor as work: {ids}."
        yield from (f"  The draft needs {name}, absent from {counted(n)}." for name, n in result.needed.most_common())
    if result.work:
        yield "Decisions asked of each group:"
        yield from (f"  {who}: {old:,} → {new:,} ({new - old:+,})" for who, old, new in result.work)


def _file_of(edit: Edit, pack: Pack) -> str:
    return str(pack.matrix_file) if edit.rule and pack.row_of(edit.rule) else "rules.toml"


def _line_of(edit: Edit, pack: Pack) -> int | None:
    """Finds the line or row that an edit changes, or None if the file has no [reminders] yet."""
    from supplier_agent.policy.check.lines import Lines

    lines = Lines(pack.rules_text)
    if edit.rule:
        return pack.row_of(edit.rule) or lines.of("rule", edit.rule - 1, edit.key or "")
    return lines.of("reminders", 0, edit.key or "") if lines.has("reminders") else None


def _drift_lines(drift: Drift, pack: Pack) -> Iterator[str]:
    from supplier_agent.audit.replay.friction_report import ENOUGH

    if not drift.enough_history:
        yield f"Too little history: people have decided on {counted(drift.decided)}, and a pattern takes {ENOUGH}."
    elif not drift.suggestions:
        yield f"No recurring friction in {counted(drift.requests)}. A rule or a step is judged once it has {ENOUGH}."
    for found, tested in drift.suggestions:
        yield found.finding
        yield f"  Evidence: {first_few(found.supporting)}"
        if found.contrary:
            yield f"  Against: {first_few(found.contrary)}"
        yield f"  Suggestion: {found.advice}"
        for edit in found.edits:
            line = f", line {number}" if (number := _line_of(edit, pack)) else ""
            place = f"    rules.toml{line}, {f'rule {edit.rule}' if edit.rule else '[reminders]'}"
            if _file_of(edit, pack) == pack.matrix_file:
                place = f"    {pack.matrix_file}, row {number}"
            old, new = (f"{edit.key} = {json.dumps(value, ensure_ascii=False)}" for value in (edit.old, edit.new))
            yield f"{place}:\n    - {old}\n    + {new}" if edit.key else f"{place}: remove it"
        yield "  Backtest:"
        yield from (f"    {line}" for line in _totals(tested))
        yield ""
    if drift.halted:
        yield f"Left out as halted: {counted(drift.halted)}. Run `supplier-bot verify`."
    if drift.suggestions:
        yield "Nothing was changed. If you adopt a suggestion, reword the rule's message and its policy to match."
