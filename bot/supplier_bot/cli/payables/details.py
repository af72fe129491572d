"""Commands on a supplier's contact and bank details."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.errors import InputError
from supplier_bot.cli.common import As, AsJson, emit, read_file, runtime
from supplier_bot.cli.requests import conclude

app = typer.Typer()
details = typer.Typer(help="Enter, show and erase a supplier's bank details.", no_args_is_help=True)
app.add_typer(details, name="details")
Supplier = Annotated[str, typer.Argument(metavar="SUPPLIER", help="Its name, or the id of a request for it.")]


@details.command()
def contact(
    supplier: Supplier,
    phone: Annotated[str, typer.Option(metavar="NUMBER", help="One that you already know, and none from a new mail.")],
    user: As,
    email: Annotated[str | None, typer.Option(metavar="ADDRESS", help="It gets the form, and any warning.")] = None,
    as_json: AsJson = False,
) -> None:
    """Put the number for call-backs on file (the supplier's owner, or payables). A changed one must age."""
    from supplier_agent.domain.approval.events import stamp
    from supplier_bot.wording.payables.contacts import given_in_words

    with runtime() as run:
        given = run.contacts.give(supplier, phone, email, Caller(user, "terminal"))
    link = given.offered.link if given.offered else ""
    found = {
        "supplier_name": given.supplier,
        "phone_last4": given.phone_last4,
        "serves_from": stamp(given.serves_from) if given.serves_from else None,
        "link": link or None,
    }
    emit(found, f"{given_in_words(given)}\n{link}".strip(), as_json)


@details.command()
def keep_contact(supplier: Supplier, user: As, as_json: AsJson = False) -> None:
    """Stop a change of phone or mail that is still ageing, so that the earlier one stays."""
    with runtime() as run:
        stopped = run.contacts.stop_change(supplier, Caller(user, "terminal"))
    emit({"stopped": stopped}, "The change is stopped." if stopped else "No change was waiting.", as_json)


@details.command()
def link(supplier: Supplier, user: As, as_json: AsJson = False) -> None:
    """Offer a supplier its form again. Every earlier link ends."""
    from supplier_bot.wording.payables.contacts import offered_in_words

    with runtime() as run:
        offered = run.contacts.send_link(supplier, Caller(user, "terminal"))
    emit({"link": offered.link or None}, f"{offered_in_words(offered)}\n{offered.link}".strip(), as_json)


@details.command()
def submit(
    supplier: Supplier,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The details in JSON, or - for standard input.")],
    user: As,
    as_json: AsJson = False,
) -> None:
    """Ask for a first or changed account (payables only). If a request is open, this edits it."""
    from supplier_agent.files.json_files import MAX_JSON_BYTES, read_details

    with runtime() as run:
        caller = Caller(user, "terminal")
        run.details.member(caller)
        given = read_details(read_file(file, MAX_JSON_BYTES), str(file))
        conclude(run, run.details.submit(supplier, given, caller), as_json)


def _prove(supplier: str, field: str, caller: Caller, as_json: bool) -> None:
    from supplier_bot.wording.payables.suppliers import REVEALED

    with runtime() as run:
        request_id, entry = run.service.revealing.prove(supplier, field, caller)
    found = {"request_id": request_id, "value": entry.value, "salt": entry.salt, "commitment": entry.commitment}
    lines = [f"Value: {entry.value}", f"Salt: {entry.salt}", f"Give both to the auditor, for {request_id}'s evidence."]
    emit(found, "\n".join([*lines, REVEALED]), as_json)


@details.command()
def show(
    supplier: Supplier,
    user: As,
    reveal: Annotated[bool, typer.Option("--reveal", help="Give whole values. The ledger keeps that you did.")] = False,
    proof: Annotated[
        str | None, typer.Option(metavar="FIELD", help="With --reveal: only this value and its salt, for an auditor.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether a supplier is payable, and why not (payables and auditors)."""
    from supplier_bot.wording.payables.suppliers import REVEALED, shown_json, shown_text, values_text

    caller = Caller(user, "terminal")
    if proof is not None:
        if not reveal:
            raise InputError("--proof shows a whole value, so add --reveal.")
        _prove(supplier, proof, caller, as_json)
        return
    with runtime() as run:
        if (named := run.service.queries.find(supplier)).is_details:
            supplier = named.supplier_name
        shown = run.service.showing.show(supplier, caller)
        found, parts, waiting = shown_json(shown), [shown_text(shown)], shown.open_request
        if reveal and (shown.account or not waiting):
            in_force = run.service.revealing.reveal(supplier, caller)
            found |= in_force.as_json()
            parts.append(values_text("In force:", in_force))
        if reveal and waiting:
            asked = run.service.revealing.reveal_request(waiting.id, caller)
            found["waiting"] |= asked.as_json()
            parts.append(values_text(f"Waiting in {waiting.id}, and not to be paid:", asked))
    emit(found, "\n\n".join([*parts, REVEALED] if reveal else parts), as_json)


@details.command()
def stop(
    request_id: Annotated[str, typer.Argument(metavar="ID", help="Such as PAY-2026-001.")],
    user: As,
    reason: Annotated[str, typer.Option(help="The ledger keeps it.")] = "",
    as_json: AsJson = False,
) -> None:
    """Stop an account, even after it was approved (payables only)."""
    with runtime() as run:
        conclude(run, run.details.stop(request_id, Caller(user, "terminal"), reason), as_json)


@details.command()
def namesake(
    request_id: Annotated[str, typer.Argument(metavar="ID", help="Such as PAY-2026-001.")],
    owner: Annotated[str, typer.Option(metavar="POSITION", help="As on the card, such as 1 or 2.1.")],
    reason: Annotated[str, typer.Option(help="How you know. The ledger keeps it.")],
    user: As,
    as_json: AsJson = False,
) -> None:
    """Record that an owner is not the listed party (compliance, or else directors)."""
    from supplier_bot.wording.payables.requests import cleared

    with runtime() as run:
        entries = run.namesakes.clear(request_id, owner, reason, Caller(user, "terminal"))
        run.finish_all()
    emit({"cleared": entries}, cleared(entries), as_json)


@details.command()
def erase(
    supplier: Supplier,
    reason: Annotated[str, typer.Option(help="The ledger keeps it.")],
    user: As,
    as_json: AsJson = False,
) -> None:
    """Delete all that the vault holds of a supplier, for good (payables only)."""
    from supplier_bot.wording.payables.suppliers import erased

    with runtime() as run:
        count = run.details.erase(supplier, reason, Caller(user, "terminal"))
        run.finish_all()
    emit({"erased": count, "payable": False}, erased(count), as_json)
