"""A real SMTP server on loopback, which keeps what it gets."""

import asyncio
import re
import threading
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP, AuthResult


class Mailbox:
    def __init__(self, tls=None, starttls=None):
        self._starttls = {
            "tls_context": starttls,
            "require_starttls": bool(starttls),
            "auth_require_tls": bool(starttls),
        }
        self.mails, self.answers, self._tls = [], {}, tls  # `answers`: what it says to an address, instead of OK.

    def __enter__(self):
        loop = self._loop = asyncio.new_event_loop()

        def session():
            return SMTP(self, hostname="mail.test", authenticator=self._sign_in, loop=loop, **self._starttls)

        self._thread = threading.Thread(target=loop.run_forever, daemon=True)
        self._thread.start()
        listening = loop.create_server(session, "127.0.0.1", 0, ssl=self._tls)
        self._server = asyncio.run_coroutine_threadsafe(listening, loop).result()
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._server.close()
        self._loop.close()

    def env(self):
        return {
            "SMTP_URL": f"smtp://bot:p%2Fw@127.0.0.1:{self.port}",
            "MAIL_FROM": "Quillon Ltd <suppliers@example.com>",
        }

    def _sign_in(self, server, session, envelope, mechanism, data):
        return AuthResult(success=(data.login, data.password) == (b"bot", b"p/w"), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.answers:
            envelope.rcpt_tos.append(address)
        return self.answers.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        (mail.recipient,), mail.text = envelope.rcpt_tos, mail.get_content()
        mail.link = next(iter(re.findall(r"^http\S+/link/\S+", mail.text, re.MULTILINE)), None)
        self.mails.append(mail)
        return "250 OK"

    def to(self, address, subject=""):
        return [mail for mail in self.mails if mail.recipient == address and subject in mail["Subject"]]
