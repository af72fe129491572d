"""Hands mail to the server."""

import re
import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from functools import partial

from supplier_agent.text.errors import Unavailable
from supplier_bot.mail.server import MailServer

TIMEOUT_SECONDS = 20
_REFUSALS = (550, 551, 553)
# The same codes turn away the bot itself: 5.7.x is policy, and 5.1.7 and 5.1.8 are the sender's address.
_OUR_FAULT = re.compile(r"\b5\.7\.\d|\b5\.1\.[78]\b|relay(?! recipient)|sender|authenticat", re.IGNORECASE)
Send = Callable[[str, str, str], bool]  # Address, subject and text. False: the server will never take the address.


class Smtp:
    def __init__(self, server: MailServer, sender: str) -> None:
        name, address = parseaddr(sender)
        self._server, self.sender = server, Address(name, addr_spec=address)

    @property
    def company(self) -> str:
        return self.sender.display_name or self.sender.domain

    @contextmanager
    def session(self) -> Iterator[Send]:
        server, tls = self._server, ssl.create_default_context()
        connect = partial(smtplib.SMTP_SSL, context=tls) if server.tls_from_start else smtplib.SMTP
        with self._explained():
            client = connect(server.host, server.port, self.sender.domain, timeout=TIMEOUT_SECONDS)
        with closing(client):
            with self._explained():
                if not (server.tls_from_start or server.is_local):
                    client.starttls(context=tls)
                if server.user:
                    client.login(server.user, server.password)
            yield partial(self._send, client)
            with suppress(OSError):
                client.quit()

    def _send(self, client: smtplib.SMTP, address: str, subject: str, text: str) -> bool:
        message = EmailMessage(SMTP)
        message["From"], message["To"], message["Subject"] = self.sender, Address(addr_spec=address), subject
        message["Date"], message["Message-ID"] = formatdate(usegmt=True), make_msgid(domain=self.sender.domain)
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(text, cte="quoted-printable")
        with self._explained():
            try:
                client.sendmail(self.sender.addr_spec, [address], message.as_bytes())
            except smtplib.SMTPRecipientsRefused as error:
                answer = smtplib.SMTPResponseException(*error.recipients[address])
                if answer.smtp_code in _REFUSALS and not _is_our_fault(answer):
                    return False
                raise answer from error
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            where = f"The mail server {self._server.host}:{self._server.port}"
            raise Unavailable(f"{where} {_cause(error)}. Check it, and SMTP_URL and MAIL_FROM.") from error


def _is_our_fault(answer: smtplib.SMTPResponseException) -> bool:
    """Says whether the server objects to the bot and not to the recipient. An address in its words is no clue."""
    said = answer.smtp_error
    text = said.decode(errors="replace") if isinstance(said, bytes) else said
    words = (word for word in text.split() if "@" not in word)
    return bool(_OUR_FAULT.search(" ".join(words)))


def _cause(error: OSError) -> str:
    """Describes a failure, though not in the server's own words, which may quote a mail."""
    match error:
        case ssl.SSLCertVerificationError():
            return f"has a certificate that cannot be trusted ({error.verify_message})"
        case smtplib.SMTPAuthenticationError():
            return "refused the user or the password"
        case smtplib.SMTPNotSupportedError() | ssl.SSLError():
            return "does not offer TLS, or signing in, on that port"
        case smtplib.SMTPResponseException() if _is_our_fault(error):
            return f"does not let this user or sender send the mail (code {error.smtp_code})"
        case smtplib.SMTPResponseException():
            return f"answered with the code {error.smtp_code}"
    return "did not answer"
