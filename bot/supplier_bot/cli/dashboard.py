"""The command that gives a link to the dashboard."""

import typer

from supplier_bot.cli.common import As, AsJson, emit, require_store, runtime, say

app = typer.Typer()


@app.command()
def dashboard(user: As, as_json: AsJson = False) -> None:
    """Print a link that signs one person in to the dashboard, once. `serve` must be running."""
    from supplier_bot.wording.sign_in import LINK_TERMS

    with runtime() as run:
        require_store(run)
        url = run.dashboard_entry.link(user)
    emit({"url": url}, url, as_json)
    say(f"{LINK_TERMS} Its address comes from PUBLIC_URL, or else PORT.", err=True)
