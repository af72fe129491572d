"""Sends what a request should have sent and has not. It may run any number of times."""

from supplier_agent.domain.approval.events import Mailed
from supplier_agent.text.errors import Unavailable
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.doors import Door, Job, Parts
from supplier_bot.mail.letters import Letter, Purpose, letters
from supplier_bot.mail.links import LIFE_DAYS, Links, Terms
from supplier_bot.mail.smtp import Send, Smtp

_LEADS: dict[Purpose, str] = {"decide": "Read it and decide", "answer": "Answer", "supply": "Answer"}


def mail_door(parts: Parts, smtp: Smtp) -> Door:
    mailer = Mailer(parts, smtp)
    return Door({"mail": mailer.deliver, "mail_alert": mailer.show_alert})


class Mailer:
    def __init__(self, parts: Parts, smtp: Smtp) -> None:
        self._service, self._directory, self._alert = parts.service, parts.directory, parts.queue.alert
        self._links, self._smtp = Links(parts), smtp

    def show_alert(self, job: Job) -> None:
        """Mails an alert to each admin who is known only by an address."""
        alert = Alert.from_payload(job.payload)
        for admin in sorted(filter(self._directory.can_mail, self._directory.members("admins"))):
            with self._smtp.session() as send:
                send(admin, "The supplier bot needs its admin", f"{alert.text}\n\n{alert.detail}")

    def deliver(self, job: Job) -> None:
        case = self._service.queries.find(job.payload["request_id"])
        done, due = {event.key for event in case.all_of(Mailed)}, []
        for letter in (letter for letter in letters(case, self._smtp.company) if letter.key not in done):
            if not (letter.agreed or self._directory.can_mail(letter.address)):
                self._alert(
                    Alert("⚠️ An address is outside the pack's `mail_domains`, so it gets no mail.", letter.address)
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

    def _send(self, send: Send, request_id: str, letter: Letter, terms: Terms | None) -> None:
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
