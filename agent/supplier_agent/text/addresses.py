"""Mail addresses, and the domains to which mail may go."""

import re
from collections.abc import Collection

from supplier_agent.text.errors import InputError

_DOMAIN = r"(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{1,62}"
# No `%`, `!`, `=?` or quotes: with them, a mail server or a header may read another recipient into the name.
_ADDRESS = re.compile(rf"[\w'+=&-]+(?:\.[\w'+=&-]+)*@{_DOMAIN}", re.ASCII | re.IGNORECASE)
_PASTED = re.compile(r"<mailto:([^|<>]+)\|[^<>]*>|[^<>@]*<(?:mailto:)?([^<>]+)>|(?:mailto:)?(.*)", re.DOTALL)
_MAX_CHARS = 254


def is_address(text: str) -> bool:
    return len(text) <= _MAX_CHARS and bool(_ADDRESS.fullmatch(text))


def parse_address(typed: str) -> str:
    """Read one address, also as it is pasted: `Kim Lee <kim@example.com>`, or `mailto:kim@example.com`."""
    found = _PASTED.fullmatch(typed.strip(" \t\r\n\xa0,;"))
    address = next(filter(None, found.groups() if found else ()), "").strip()
    if not is_address(address):
        raise InputError("Give one mail address in plain letters, such as kim@example.com.")
    name, _, domain = address.partition("@")
    return f"{name}@{domain.lower()}"


def parse_domain(typed: str) -> str:
    domain = typed.strip().removeprefix("@").lower()
    if not re.fullmatch(_DOMAIN, domain):
        raise ValueError("name each domain in full and in plain letters, such as example.com, with no wildcard")
    return domain


def is_within(address: str, domains: Collection[str]) -> bool:
    return is_address(address) and address.partition("@")[2].lower() in domains
