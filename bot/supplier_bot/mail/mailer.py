"""Sends what a request should have sent and has not. It may run any number of times."""

from cachetools.func import ttl_cache

from supplier_agent.domain.approval.events import Mailed
from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.addresses import is_address
from supplier_agent.text.errors import Unavailable
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.doors import Door, Job, Notice, Parts
from supplier_bot.mail.letters import Letter, Purpose, letters
from supplier_bot.mail.links import LIFE_DAYS, Links, Terms
from supplier_bot.mail.smtp import Send, Smtp

_LEADS: dict[Purpose, str] = {
    "decide": "Read it and decide",
    "answer": "Answer",
    "supply": "Answer",
    "task": "Mark it as done",
}


def mail_door(parts: Parts, smtp: Smtp) -> Door:
    mailer = Mailer(parts, smtp)
    return Door({"mail": mailer.deliver}, carrier=mailer.tell)


class Mailer:
    def __init__(self, parts: Parts, smtp: Smtp) -> None:
        self._service, self._directory, self._alert = parts.service, parts.directory, parts.queue.alert
        self._links, self._smtp = Links(parts), smtp
        self._name = ttl_cache(10_000, 3600)(parts.directory.name)

    def tell(self, notice: Notice) -> bool:
        """Mails a notice. Returns False for someone who has no address that may get it."""
        address = self._address_of(notice.person)
        if not (address and self._directory.can_mail(address)):
            return False
        case = self._service.queries.find(notice.about)
        for earlier in case.all_of(Mailed):
            if earlier.key == notice.message_key:
                return not earlier.refused
        detail = "It is confidential, so this mail leaves out its details." if notice.confidential else notice.detail
        letter = Letter(notice.message_key, address, notice.line, f"{notice.line}\n\n{detail}")
        with self._smtp.session() as send:
            if case.entries and not case.halted:  # A request's ledger lists each mail about it.
                return self._send(send, case.id, letter, None)
            return send(address, letter.subject, letter.text)

    def _address_of(self, person: str) -> str | None:
        if is_address(person):
            return person
        if not self._directory.ids.person.fullmatch(person):
            return None
        found = self._directory.identify(Caller(person, "system"))
        return None if found.outsider else found.email

    def deliver(self, job: Job) -> None:
        case = self._service.queries.find(job.payload["request_id"])
        done, due = {event.key for event in case.all_of(Mailed)}, []
        for letter in (letter for letter in letters(case, self._smtp.company, self._name) if letter.key not in done):
            if not (letter.agreed or self._directory.can_mail(letter.address)):
                self._alert(
                    Alert("⚠️ An address is outside the pack's mail_domains, so it gets no mail.", letter.address)
                )
            elif (terms := self._links.terms_for(case, letter)) or not letter.link:
                due.append((letter, terms))
        if not due:
            return
        faults = []
        with self._smtp.session() as send:
            for letter, terms in due:
                try:
                    self._send(send, case.id, letter, terms)
                except Unavailable as fault:  # One full mailbox must not hold up the others.
                    faults.append(fault)
        if faults:
            raise faults[0]

    def _send(self, send: Send, request_id: str, letter: Letter, terms: Terms | None) -> bool:
        parts = [letter.text]
        if terms:
            parts.append(f"{_LEADS[terms.purpose]} here:\n{self._links.issue(letter.address, terms)}")
            parts.append(f"The link acts in your name, so do not pass it on. It works once, for {LIFE_DAYS} days.")
        taken = send(letter.address, letter.subject, "\n\n".join([*parts, "Nobody reads replies to this mail."]))
        event = Mailed(key=letter.key, address=letter.address, forward=letter.forward, refused=not taken)
        self._service.record_mail(request_id, event)
        if not taken:
            self._alert(
                Alert(f"⚠️ The mail server refused an address, which was not told of {request_id}.", letter.address)
            )
        return taken
