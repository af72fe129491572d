"""The command that fetches exchange rates."""

import typer

from supplier_agent.text.figures import counted
from supplier_bot.cli.common import AsJson, emit, runtime, working

app = typer.Typer()
rates = typer.Typer(help="Keep the exchange rates.", no_args_is_help=True)
app.add_typer(rates, name="rates")


@rates.command()
def update(as_json: AsJson = False) -> None:
    """Fetch the European Central Bank's daily rates into the ledger."""
    from supplier_agent.domain.approval.people import OPERATOR

    with working("Fetching the rates"), runtime() as run:
        held, is_new = run.rates.update(run.settings.rates_url, OPERATOR)
    what = f"{counted(len(held.per_euro), 'rate')} of {held.date}"
    text = f"Stored the ECB's {what}." if is_new else f"Nothing new: the ledger has the ECB's {what}."
    emit({"date": held.date, "per_euro": held.per_euro, "changed": is_new}, text, as_json)
