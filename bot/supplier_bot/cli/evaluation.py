"""The command that checks a pack against its cases."""

from pathlib import Path
from typing import Annotated

import typer

from supplier_agent.text.errors import Unavailable
from supplier_bot.cli.common import AsJson, emit, runtime, say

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
