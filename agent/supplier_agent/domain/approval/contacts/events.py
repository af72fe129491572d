"""What can happen to a supplier's contact. No event holds a number or an address, only its commitment."""

from datetime import datetime
from typing import Literal

from supplier_agent.domain.approval.events import Event

Channel = Literal["phone", "email"]
# "new_address": it was sent, but to an address so new that whoever asks for the change may have given it.
Delivery = Literal["sent", "new_address", "no_mail", "no_address", "refused"]


class ContactGiven(Event):
    name: str  # The supplier's.
    channel: Channel
    commitment: str
    serves_from: datetime | None = None  # None: it is a first contact, which does not wait.
    imported: str = ""  # The hash of the file that it came from.
    given_by: str = ""  # Its importer. The event's actor is then whoever accepted it.


class ContactStopped(Event):
    """These changes of contact never serve."""

    name: str
    places: tuple[int, ...]  # Of their events, in the chain.
    why: Literal["replaced", "stopped", "not_us"]


class FormOffered(Event):
    """The supplier may give its details, once. It voids every earlier offer."""

    name: str
    mail: int = 0  # The place of the address that gets the link. 0: it was handed to the actor.
    entered_by: str  # Who held the link, or chose where it went, and so could fill in the form.


class FormUsed(Event):
    offer: int


class SupplierMailed(Event):
    """A mail to the contact went out, or cannot. The same key is never tried again.

    It stands in the request's stream for a change of account, and otherwise in the supplier's.
    """

    key: str
    delivery: Delivery
