"""The sync with the books, and the answers to its questions."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.errors import InputError, SetupError
from supplier_bot.cli.books.group import NOT_SET, books
from supplier_bot.cli.common import As, AsJson, RequestId, emit, runtime, say, working

if TYPE_CHECKING:
    from supplier_agent.service.books.linking import Linking


@contextmanager
def _linking() -> Iterator[Linking]:
    with runtime() as run:
        if run.linking is None:
            raise SetupError(NOT_SET)
        yield run.linking


def _pause(seconds: float) -> None:
    say(f"The books ask for a pause of {seconds:,.0f} seconds. Waiting.", err=True)
    time.sleep(seconds)


@books.command()
def sync(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be written. It must come first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Send approved suppliers and payable accounts to the books, and read their vendors and bills."""
    from supplier_bot.wording.payables import books_sync as words

    with _linking() as linking, working("Reading the books"):
        report = linking.sync.preview(None) if dry_run else linking.sync.run(pause=_pause)
    emit(words.as_json(report), "\n".join(words.lines(report)), as_json)


@books.command()
def link(
    supplier: Annotated[str, typer.Argument(metavar="SUPPLIER", help="Its name, or its latest request's id.")],
    user: As,
    vendor: Annotated[str, typer.Argument(metavar="[VENDOR]", help="Its name or id in the books.")] = "",
    create: Annotated[bool, typer.Option("--create", help="It is a new vendor. VENDOR may give its name.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say which vendor a supplier is, or have it created."""
    if not (vendor or create):
        raise InputError("Give the vendor's name or id, or --create if the supplier is none of them.")
    with _linking() as linking:
        if create:
            name = linking.create(supplier, Caller(user, "terminal"), vendor)
            emit({"ok": True, "vendor_id": None, "vendor_name": name}, f"The next sync creates {name}.", as_json)
        else:
            found = linking.link(supplier, vendor, Caller(user, "terminal"))
            emit({"ok": True, "vendor_id": found.id, "vendor_name": found.name}, f"Linked to {found.name}.", as_json)


@books.command()
def send(request_id: RequestId, user: As, as_json: AsJson = False) -> None:
    """As its owner, let a confidential supplier go to the books."""
    with _linking() as linking:
        supplier = linking.send(request_id, Caller(user, "terminal"))
    text = "goes to the books with the next sync" if supplier.kept_back else "is not being kept back"
    emit({"ok": True, "supplier_name": supplier.name}, f"{supplier.name} {text}.", as_json)
