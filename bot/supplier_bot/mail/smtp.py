"""Hands mail to the server."""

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
_NO_SUCH_ADDRESS = (550, 551, 553)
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
                if error.recipients[address][0] in _NO_SUCH_ADDRESS:
                    return False
                raise smtplib.SMTPResponseException(*error.recipients[address]) from error
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            where = f"The mail server {self._server.host}:{self._server.port}"
            raise Unavailable(f"{where} {_cause(error)}. Check it, and SMTP_URL and MAIL_FROM.") from error


def _cause(error: OSError) -> str:
    """Describes a failure, though not in the server's own words, which may quote a mail."""
    match error:
        case ssl.SSLCertVerificationError():
            return f"has a certificate that cannot be trusted ({error.verify_message})"
        case smtplib.SMTPAuthenticationError():
            return "refused the user or the password"
        case smtplib.SMTPNotSupportedError() | ssl.SSLError():
            return "does not offer TLS, or signing in, on that port"
        case smtplib.SMTPResponseException():
            return f"answered with the code {error.smtp_code}"
    return "did not answer"
