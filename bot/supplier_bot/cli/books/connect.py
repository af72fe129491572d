"""The command that connects the books."""

from functools import partial
from typing import Annotated

import typer

from supplier_agent.text.errors import Denied, SetupError
from supplier_agent.text.figures import counted
from supplier_bot.cli.books.group import NOT_SET, books, require_books
from supplier_bot.cli.common import AsJson, emit, runtime, say

REDIRECT = "http://localhost:8765/connected"


@books.command()
def connect(
    redirect: Annotated[str, typer.Option(metavar="URL", help="A redirect address that your app lists.")] = REDIRECT,
    custom: Annotated[bool, typer.Option("--custom", help="Use a Xero custom connection.")] = False,
    switch: Annotated[bool, typer.Option("--switch", help="Change company, and end all links to vendors.")] = False,
    as_json: AsJson = False,
) -> None:
    """Connect the accounting system, or connect it again."""
    from supplier_agent.domain.approval.people import OPERATOR
    from supplier_agent.domain.books.events import BooksConnected
    from supplier_agent.payables.books.company import note_connection
    from supplier_agent.store.upkeep import is_served
    from supplier_bot.books.guide import Guide
    from supplier_bot.wording.payables.books_notes import limits

    with runtime() as run:
        if (held := run.books_connection) is None:
            raise SetupError(NOT_SET)
        if switch and is_served(run.database):
            raise Denied("The bot is running, and may be in the middle of a sync. Stop it before you switch.")
        with run.database.read() as connection:
            run.vault.key(connection)  # A missing key is better found before the consent than after it.
        guide, system = Guide(held, partial(say, err=True), _ask), held.system.name
        company, grant = guide.reach(redirect.strip(), custom)
        event = BooksConnected(system=system, company_id=held.system.lasting_id(company.id), company=company.name)
        with run.database.write() as connection:
            ended = note_connection(run.cases, connection, event, switch, OPERATOR)
            held.keep(connection, company, grant)
        cannot = limits(system, require_books(run).abilities())
    lines = [f"Connected to {company.name} in {system}.", *cannot]
    if ended:
        lines.append(f"Ended {counted(ended, 'link')} to the earlier company's vendors.")
    lines.append("Next, see what a sync would write: supplier-bot books sync --dry-run")
    result = {"system": system, "company": company.name, "links_ended": ended, "limits": cannot}
    emit(result, "\n".join(lines), as_json)


def _ask(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False, err=True))
