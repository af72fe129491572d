"""A supplier's contact that is really a colleague's."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from supplier_agent.domain.approval.events import DetailsFlag
from supplier_agent.domain.details.values import mailbox
from supplier_agent.people.directory import Directory
from supplier_agent.text.errors import Unavailable

_LAST_DIGITS = 9  # A profile's number often lacks its country's code.
_EXTENSION = re.compile(r"(?:ext|x|#).*", re.IGNORECASE)


class Contact(NamedTuple):
    field: str  # "phone" or "email".
    value: str
    words: str  # What a flag calls it.

    def __repr__(self) -> str:
        return self.words


def employee_flags(contacts: Sequence[Contact], directory: Directory) -> Iterator[DetailsFlag]:
    """Flags details that an employee shares. It names nobody, since the name would lead to the value."""
    if not contacts:
        return
    addresses, phones = [*directory.staff(), *(entry for group in directory.groups.values() for entry in group)], []
    try:
        for person in directory.colleagues():
            addresses.append(person.email or "")
            phones.append(person.phone)
    except Unavailable:
        text = "Slack did not answer, so the contact was not compared with employees' profiles."
        yield DetailsFlag(code="contact_unchecked", text=text)
    known = {*map(mailbox, addresses), *map(_ending, phones)}
    for contact in contacts:
        if (_ending if contact.field == "phone" else mailbox)(contact.value) in known:
            yield DetailsFlag(code="employee_contact", text=f"{contact.words} is also an employee's.")


def _ending(phone: str) -> str:
    return re.sub(r"\D", "", _EXTENSION.sub("", phone))[-_LAST_DIGITS:]
