"""The links through which a supplier acts: its form, and "this was not us"."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.contacts.events import ContactStopped, FormOffered, FormUsed
from supplier_agent.domain.approval.contacts.on_file import (
    FORM_DAYS,
    ever_given,
    open_offer,
    standing_lines,
)
from supplier_agent.domain.approval.people import SUPPLIER
from supplier_agent.domain.details.values import Details
from supplier_agent.payables.accounts import Accounts
from supplier_agent.payables.contacts import Contacts
from supplier_agent.payables.supplier_mail import Mail, SupplierMail
from supplier_agent.service.payables.details import SupplierDetails
from supplier_agent.store.database import Connection
from supplier_agent.store.derived import register
from supplier_agent.store.tokens import Token, Tokens
from supplier_agent.text.errors import Denied

PATH = "/supplier"
STOP_DAYS = 90
_FORM, _STOP = "supplier_form", "supplier_stop"
_NOT_US = "The supplier's contact said: this was not us."


class LinkGone(Denied):
    """A supplier's link was used, replaced or has expired."""


@dataclass(frozen=True)
class Invitation:
    id: str  # Its token's.
    supplier_id: str
    offer: int
    name: str
    country: str
    entered_by: str


@dataclass(frozen=True)
class SupplierLinks:
    contacts: Contacts
    accounts: Accounts
    mail: SupplierMail
    details: SupplierDetails
    tokens: Tokens
    public_url: Callable[[], str]

    def to_form(self, supplier_id: str, offer: int) -> str:
        secret, _ = self.tokens.issue(_FORM, supplier_id, {"offer": offer}, FORM_DAYS * 86400)
        return f"{self.public_url()}{PATH}/form/{secret}"

    def link_for(self, mail: Mail) -> str:
        """Makes the link that a mail carries: to the form, or to "this was not us"."""
        if mail.kind == "form":
            return self.to_form(mail.supplier_id, mail.places[0])
        what = {"request_id": mail.about} if mail.kind == "account" else {"places": mail.places}
        days = STOP_DAYS + self.mail.age_days()
        secret, _ = self.tokens.issue(_STOP, mail.supplier_id, {"name": mail.name, **what}, days * 86400)
        return f"{self.public_url()}{PATH}/stop/{secret}"

    def invitation(self, secret: str) -> Invitation:
        """Finds what a link to the form is for, without using it up."""
        if (token := self.tokens.find(_FORM, secret)) is None:
            raise LinkGone
        with self.contacts.cases.database.read() as connection:
            offer = self._still_open(connection, token.person, token.terms["offer"])
            if self.accounts.of(connection, token.person).suspended:
                raise LinkGone
            country = country_of(connection, token.person)
        return Invitation(token.id, token.person, token.terms["offer"], offer.name, country, offer.entered_by)

    def submit(self, invitation: Invitation, details: Details, tax_form: bytes | None) -> Case:
        """Takes the supplier's form. The link is spent in the same transaction, so only one of two uses counts."""
        spend = partial(self._spend, invitation)
        return self.details.submit_from_supplier(
            invitation.supplier_id, details, invitation.entered_by, spend, tax_form
        )

    def _spend(self, invitation: Invitation, connection: Connection) -> None:
        self.contacts.hold(connection, invitation.supplier_id)
        self._still_open(connection, invitation.supplier_id, invitation.offer)
        self.contacts.append(connection, invitation.supplier_id, [FormUsed(offer=invitation.offer)], SUPPLIER)

    def _still_open(self, connection: Connection, supplier_id: str, place: int) -> FormOffered:
        offered = open_offer(self.contacts.entries(connection, supplier_id))
        if offered is None or offered[0] != place:
            raise LinkGone
        return offered[1]

    def warning(self, secret: str) -> Token:
        """Finds what a "this was not us" link is for. Its terms hold the supplier's `name`."""
        if (token := self.tokens.find(_STOP, secret)) is None:
            raise LinkGone
        return token

    def disown(self, token: Token) -> bool:
        """Stops the change of which the old contact was told. False: it had ended already."""
        if request_id := token.terms.get("request_id"):
            return not self.details.stop(request_id, None, _NOT_US).refusal
        with self.contacts.cases.database.write() as connection:
            lines = standing_lines(self.contacts.hold(connection, token.person))
            if places := tuple(line.seq for line in lines if line.seq in token.terms["places"]):
                stopped = ContactStopped(name=token.terms["name"], places=places, why="not_us")
                self.contacts.append(connection, token.person, [stopped], SUPPLIER)
            vouched_for = self._called_back_on(connection, token.person, token.terms["places"])
        for each in vouched_for:
            self.details.stop(each, None, _NOT_US)
        return bool(places or vouched_for)

    def _called_back_on(self, connection: Connection, supplier_id: str, places: Collection[int]) -> list[str]:
        """Lists the requests whose call-back went to one of these lines, and that nobody has ended."""
        lines = ever_given(self.contacts.entries(connection, supplier_id))
        numbers = {line.commitment for line in lines if line.seq in places}
        requests = self.accounts.of(connection, supplier_id).requests
        cases = (self.contacts.cases.load(connection, each) for each in requests)
        alive = (case for case in cases if not (case.stop or case.rejection or case.withdrawal))
        return [case.id for case in alive if case.call_back and case.call_back.decision.called in numbers]


def country_of(connection: Connection, supplier_id: str) -> str:
    return next((row.country for row in register.of_supplier(connection, supplier_id) if row.country), "")
