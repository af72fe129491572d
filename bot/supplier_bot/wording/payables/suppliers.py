"""Whether a supplier can be paid, in words and as JSON."""

from collections.abc import Mapping
from typing import Any

from supplier_agent.domain.approval.events import stamp
from supplier_agent.domain.details.values import Details, every_owner
from supplier_agent.service.payables.revealing import PHONE_ON_FILE, Revealed
from supplier_agent.service.payables.showing import Shown
from supplier_bot.wording.payables.requests import next_step, request_json

REVEALED = "The ledger now holds that you saw these values."
_LABELS = {
    "iban": "IBAN",
    "bic": "BIC",
    "account_holder": "Name on the account",
    "phone": "Number that came with the details (never call it)",
    "email": "Mail address",
    PHONE_ON_FILE: "Number on file",
}


def why_not(shown: Shown) -> str:
    if shown.payable:
        return ""
    if shown.supplier.suspended:
        return "It is suspended."
    if shown.held:
        return shown.held
    if not shown.approved:
        return "It is neither approved nor imported."
    if shown.account:
        return "The vault no longer holds its account. Enter the details again."
    if shown.cooling:
        return "Its account is cooling off."
    if shown.open_request:
        return f"Its account waits in {shown.open_request.id}."
    return "It has no approved account."


def standing(shown: Shown) -> list[str]:
    """Says all that is known beyond whether it is payable. Digits are there only for payables."""
    lines = [why_not(shown)]
    if shown.account_last4:
        lines.append(f"The account in force ends in {shown.account_last4}.")
    if shown.imported:
        lines.append("It was imported, so nobody called back about it.")
    if shown.cooling:
        ending = f", ending in {shown.cooling_last4}," if shown.cooling_last4 else ""
        lines.append(f"A changed account{ending} is payable from {shown.cooling.payable_from:%Y-%m-%d %H:%M} UTC.")
    if shown.phone_last4:
        lines.append(f"The number on file ends in {shown.phone_last4}.")
    if case := shown.open_request:
        lines.append(f"{case.id}: {next_step(case)}")
    return [line for line in lines if line]


def shown_text(shown: Shown) -> str:
    return "\n".join([f"{shown.supplier.name}: {'payable' if shown.payable else 'not payable'}.", *standing(shown)])


def shown_json(shown: Shown) -> dict[str, Any]:
    cooling = shown.cooling and {
        "request_id": shown.cooling.request_id,
        "account_last4": shown.cooling_last4 or None,
        "payable_from": stamp(shown.cooling.payable_from),
    }
    return {
        "supplier_name": shown.supplier.name,
        "payable": shown.payable,
        "why_not": why_not(shown) or None,
        "account_last4": shown.account_last4 or None,
        "phone_last4": shown.phone_last4 or None,
        "imported": shown.imported,
        "cooling_off": cooling,
        "waiting": request_json(shown.open_request) if shown.open_request else None,
    }


def values(revealed: Revealed) -> dict[str, str]:
    """Labels each revealed value, with what a caller needs first."""
    given: Mapping[str, object] = revealed.as_json() | {"owners": _owners(revealed.details)}
    first = (PHONE_ON_FILE, "iban", "routing_number", "sort_code", "account_number")
    names = [name for name in dict.fromkeys((*first, *given)) if given.get(name)]
    return {_LABELS.get(name, name.replace("_", " ").capitalize()): str(given[name]) for name in names}


def _owners(details: Details) -> str:
    direct = [f"{owner.name} ({owner.percent}%)" for owner in details.owners]
    above = [f"{up.name} ({up.percent}% of {each.name})" for each in every_owner(details.owners) for up in each.owners]
    return "; ".join([*direct, *above])


def values_text(heading: str, revealed: Revealed) -> str:
    return "\n".join([heading, *(f"  {label}: {value}" for label, value in values(revealed).items())])


def erased(count: int) -> str:
    if not count:
        return "The vault held nothing of this supplier."
    return "Its details are erased, and it is not payable. Backups keep them until you delete those."
