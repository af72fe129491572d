"""The mail server and the sender, as the settings name them."""

import ipaddress
from dataclasses import dataclass, field
from email.utils import parseaddr
from urllib.parse import unquote, urlsplit

from supplier_agent.text.addresses import is_address

_PORTS = {"smtp": 587, "smtps": 465}
_FORM = "write smtp://user:password@host:587, or :465 for TLS from the start, with %2F, %3F and %23 for /, ? and #"


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    tls_from_start: bool
    user: str
    password: str = field(repr=False)

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def parse_server(url: str) -> MailServer:
    try:
        parts = urlsplit(url)
        port = parts.port or _PORTS[parts.scheme]
    except (ValueError, KeyError):  # Their messages may quote the password.
        raise ValueError(_FORM) from None
    if parts.scheme not in _PORTS or not parts.hostname or parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError(_FORM)
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    if not (user + password).isascii():
        raise ValueError("the user and the password must be in ASCII")
    tls_from_start = parts.scheme == "smtps" or port == _PORTS["smtps"]
    return MailServer(parts.hostname, port, tls_from_start, user, password)


def parse_sender(sender: str) -> str:
    if not (sender.isprintable() and sender.count("@") == 1 and is_address(parseaddr(sender)[1])):
        raise ValueError("write one address, such as Example Ltd Procurement <suppliers@example.com>")
    return sender
