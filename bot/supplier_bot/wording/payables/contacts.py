"""What is said of a supplier's contact, to the company and to the supplier."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.contacts.events import (
    Channel,
    ContactGiven,
    ContactStopped,
    Delivery,
    SupplierMailed,
)
from supplier_agent.domain.approval.contacts.on_file import FORM_DAYS, account_key
from supplier_agent.domain.approval.events import Event
from supplier_agent.domain.approval.people import SUPPLIER

if TYPE_CHECKING:
    from supplier_agent.payables.supplier_mail import Mail
    from supplier_agent.service.payables.contacts import Given, Offered

ASK = "Give the supplier's contact"
WHY = "Payables will call this number before they pay. Give one that you already know, and none from a new mail."
PHONE_HINT = "With its country's code, such as +44 20 7946 0000."
MAIL_HINT = "It gets the form for bank details, and a warning whenever they change."
_CHANNELS: dict[Channel, str] = {"phone": "phone number", "email": "mail address"}
_UNSENT: dict[Delivery, str] = {
    "no_mail": "mail is not set up",
    "no_address": "no earlier mail address is on file",
    "refused": "the mail server refused the address",
}


def _moment(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M} UTC"


def channels(changed: Iterable[Channel]) -> str:
    return " and ".join(_CHANNELS[channel] for channel in changed)


def given_in_words(given: Given) -> str:
    """Leaves out the number's last digits and the link, so that it may be queued."""
    if given.serves_from:
        what, when = channels(line.channel for line in given.waiting), _moment(given.serves_from)
        return f"The new {what} of {given.supplier} will serve from {when}. Until then, only an earlier one does."
    if not given.changed:
        return f"That contact of {given.supplier} was on file already."
    return f"The contact of {given.supplier} is on file. {offered_in_words(given.offered)}".strip()


def offered_in_words(offered: Offered | None) -> str:
    if offered is None:
        return ""
    if not offered.link:
        return "The supplier will get its form by mail."
    return (
        f"Pass this link on to the supplier. It works once, for {FORM_DAYS} days. Since you hold it, "
        "you count as having entered what comes through it, and cannot call back or approve."
    )


def told_in_words(case: Case) -> str:
    """Says on the card of a changed account whether the old contact was told."""
    if case.checked is None or case.checked.first:
        return ""
    delivery = next((each.delivery for each in case.all_of(SupplierMailed) if each.key == account_key(case)), None)
    if delivery is None:
        return "" if case.finished else "⚠️ The supplier's old contact has not been told of this change yet."
    return delivery_in_words(delivery)


def delivery_in_words(delivery: Delivery) -> str:
    if delivery == "sent":
        return "The supplier's old contact was mailed, with a link to stop this change."
    if delivery == "new_address":
        return "⚠️ Only a mail address that was given lately was told of this change."
    return f"⚠️ Nobody at the supplier could be told of this change: {_UNSENT[delivery]}."


def asked(case: Case, link: str) -> tuple[str, str]:
    return f"📇 {case.id} is approved. Payables need the supplier's contact", f"{WHY}\n{link}"


def account_stopped(case: Case, by: str) -> tuple[str, str]:
    if case.stop and case.stop.by == SUPPLIER.id:
        detail = f"{case.supplier_name} says: this was not us. Do not pay that account, and find out who asked for it."
        return f"🚨 A supplier disowned a change of account, so {case.id} is stopped", detail
    return f"🛑 {case.id} is stopped", f"{by} stopped it. Do not pay that account of {case.supplier_name}."


def for_payables(event: Event, supplier: str, by: str, link: str) -> tuple[str, str] | None:
    """Words the notice that an event of a supplier's stream calls for, if any."""
    match event:
        case ContactGiven(serves_from=datetime() as serves_from):
            detail = f"{by} gave it for {supplier}. It serves from {_moment(serves_from)}. To stop it: {link}"
            return f"📇 A supplier's {_CHANNELS[event.channel]} is being changed", detail
        case ContactStopped(why="not_us"):
            detail = f"{supplier} says that it did not ask for it, so it was stopped. Find out who did."
            return "🚨 A supplier disowned a change of its contact", detail
        case ContactStopped(why="stopped"):
            return "📇 A change of a supplier's contact was stopped", f"{by} stopped it, for {supplier}."
        case SupplierMailed() if event.delivery in _UNSENT:
            form = event.key.startswith("form")
            line = "A supplier did not get its form" if form else "A supplier was not told that its contact changes"
            return f"⚠️ {line}", f"{supplier}: {_UNSENT[event.delivery]}.\n{link}"
    return None


def letter(mail: Mail, last4: str, company: str, link: str) -> tuple[str, str]:
    """Gives the subject and the text of a mail to a supplier."""
    if mail.kind == "form":
        subject = f"{company} asks for your bank details"
        lead = f"To pay {mail.name}, {company} needs its bank and tax details. Give them here:"
        end = f"The link works once, for {FORM_DAYS} days. Someone will then call you to confirm the account."
        return subject, f"{lead}\n{link}\n\n{end}\n\nNobody reads replies to this mail."
    if mail.kind == "contact":
        subject = f"Your contact at {company} is being changed"
        lead = f"{company} was given a new {channels(mail.channels)} for {mail.name}."
    else:
        subject = f"Your bank account at {company} is being changed"
        ending = f", ending in {last4}" if last4 else ""
        lead = f"{company} was asked to pay {mail.name} to a new account{ending}."
    if mail.in_force_from:
        lead += f" It takes effect on {_moment(mail.in_force_from)}."
    stop = "If that was you, do nothing. If this was not you, stop it here:"
    return subject, f"{lead}\n\n{stop}\n{link}\n\nNobody reads replies to this mail."
