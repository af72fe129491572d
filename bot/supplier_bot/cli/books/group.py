"""The `books` group, and what its commands share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import typer

from supplier_agent.text.errors import SetupError

if TYPE_CHECKING:
    from supplier_agent.domain.books.system import Books
    from supplier_bot.wiring import Runtime

app = typer.Typer()
books = typer.Typer(help="Work with Xero, QuickBooks or Tryton.", no_args_is_help=True)
app.add_typer(books, name="books")
NOT_SET = "BOOKS is not set. Set it to xero, quickbooks or tryton in .env, as docs/books.md says."


def require_books(run: Runtime) -> Books:
    if run.books is None:
        raise SetupError(NOT_SET)
    return run.books
