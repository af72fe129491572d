"""Compares the books with the approvals, and closes an alarm."""

from typing import Annotated

import typer

from supplier_agent.domain.approval.people import Caller
from supplier_bot.cli.books.group import books, require_books
from supplier_bot.cli.common import As, AsJson, emit, emit_check, require_store, runtime, working


@books.command()
def check(as_json: AsJson = False) -> None:
    """Read the books afresh, write nothing to them, and list the open alarms. With any, the exit code is 1."""
    from supplier_bot.wording.payables import alarms as words

    with runtime() as run:
        system = require_books(run)
        require_store(run)
        with working(f"Reading {system.name}"):
            checked = run.alarms.check(system)
        text = words.report(checked, system.name, run.directory.has_payables, run.directory.name)
    details = {
        "differences": [words.as_json(alarm) for alarm in checked.board.open],
        "closed": [words.as_json(alarm) for alarm in words.still_there(checked)],
        "accounts_checked": checked.watches_accounts,
        "bills_checked": checked.has_bills,
    }
    emit_check(not checked.board.open, details, text, as_json)


@books.command()
def close(
    alarm: Annotated[str, typer.Argument(metavar="ID", help="Such as ALM-1.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="What you found, and what was done.")],
    user: As,
    as_json: AsJson = False,
) -> None:
    """Close an alarm (payables or admins, but not the supplier's owner). That approves nothing."""
    from supplier_bot.wording.payables import alarms as words

    with runtime() as run:
        require_store(run)
        closed = run.alarms.close(alarm, reason, Caller(user, "terminal"))
    emit(words.as_json(closed), words.closed(closed), as_json)
