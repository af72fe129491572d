"""Whether the books mean an account. Some hold it as free text, with labels, a BIC or a bank's name around it."""

import re
import unicodedata

from supplier_agent.domain.details.account import Account

MAX_CHARS = 500
_WORD = re.compile(r"[^\W_]+")


def squeezed(text: str) -> str:
    """Keep the letters and digits, so that spaces and dashes make no other account."""
    return "".join(_words(text))


def is_same(text: str, account: Account) -> bool:
    """Say whether the text names this account and no other. A digit that is left over makes it another."""
    from stdnum import bic

    if len(text) > MAX_CHARS:
        return False
    own = (account.bic or "")[:8]
    words = [word for word in _words(text) if not (own and word.startswith(own) and len(word) in (8, 11))]
    named_by_bic = not (account.iban or account.sort_code or account.routing_number)
    if named_by_bic and any(map(bic.is_valid, words)):
        return False
    return any(re.fullmatch(rf"\D*{pattern}\D*", "".join(words)) for pattern in _patterns(account))


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).upper())


def _patterns(account: Account) -> list[str]:
    if ":" not in account.key:
        return [account.key]
    scheme, code, number = account.key.split(":")
    patterns = [rf"{code}\D*{number}", rf"{number}\D+{code}"]  # The number comes first only before a label.
    if account.iban:
        return [account.iban, *patterns]
    return [rf"GB\d\d[A-Z]{{4}}{code}{number}", *patterns] if scheme == "GB" else patterns
