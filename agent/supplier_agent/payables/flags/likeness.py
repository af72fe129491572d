"""Whether the bank's country, the holder and the mail domain fit the supplier. No I/O."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import TYPE_CHECKING

from supplier_agent.domain.approval.events import DetailsFlag
from supplier_agent.domain.details.account import Account
from supplier_agent.domain.details.values import Details
from supplier_agent.text.company_names import name_key, trading_names

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

# Places whose accounts carry another country's code.
_BANKS_AS = {
    **dict.fromkeys(("GG", "IM", "JE"), "GB"),
    **dict.fromkeys(("AS", "GU", "MP", "PR", "VI"), "US"),
    **dict.fromkeys(("BL", "GF", "GP", "MF", "MQ", "NC", "PF", "PM", "RE", "WF", "YT"), "FR"),
    "AX": "FI",
}
_CUT_AT = 16  # Banks cut a long name short, but leave at least so many letters.
# The big free mail services. The first kind has a domain in many countries.
_FREE_EVERYWHERE = re.compile(r"(?:aol|gmx|hotmail|live|outlook|yahoo|yandex)\.(?:com|net|(?:com?\.)?[a-z]{2})")
_FREE = re.compile(
    r"(?:126|163|aim|fastmail|foxmail|gmail|googlemail|hey|hushmail|icloud|mac|mail|me|msn|naver|protonmail|qq"
    r"|rediffmail|rocketmail|sina|tuta|tutamail|tutanota|ymail|zoho|zohomail)\.com"
    r"|(?:bk|inbox|list|mail|rambler)\.ru|(?:freenet|t-online|web)\.de|(?:free|orange|wanadoo)\.fr"
    r"|(?:daum|laposte|ukr)\.net|(?:interia|onet|wp)\.pl|(?:pm|proton)\.me|libero\.it|seznam\.cz|tuta\.io"
)
_READS_AS = (("rn", "m"), ("vv", "w"), ("cl", "d"), ("0", "o"), ("1", "l"), ("i", "l"), ("5", "s"), ("-", ""))


def country_flags(details: Details, approved_in: str | None, last: Account | None) -> Iterator[DetailsFlag]:
    """Flags a bank in another country than the supplier.

    A thief may state the bank's country as the supplier's, so the one in the approval counts too.
    """
    bank = _banks_as(details.account.bank_country)
    unlike = []
    if any(_banks_as(country) != bank for country in filter(None, (details.country, approved_in))):
        unlike.append("the supplier")
    if last and _banks_as(last.bank_country) != bank:
        unlike.append("the last account")
    if unlike:
        yield DetailsFlag(code="bank_country", text=f"The bank is in another country than {' and '.join(unlike)}.")


def holder_flags(details: Details, known_names: Collection[str]) -> Iterator[DetailsFlag]:
    """Flags a holder whose name is unlike the supplier's.

    The legal name came with the account, so it cannot vouch for the holder.
    """
    if any(_same_name(details.account_holder, name) for name in known_names):
        return
    text = "The name on the account is not the supplier's."
    if details.legal_name and _same_name(details.account_holder, details.legal_name):
        text += " It matches only the legal name that came with these details."
    yield DetailsFlag(code="holder_name", text=text)


def mail_flags(address: str, whose: str, on_file: Collection[str], supplier_name: str) -> Iterator[DetailsFlag]:
    """Flags a domain that is none of the hosts `on_file`. Likeness only words the warning."""
    if fault := _mail_fault(address.partition("@")[2].lower(), set(map(_registrable, on_file)), supplier_name):
        yield DetailsFlag(code="mail_domain", text=f"{whose} {fault}.")


def _mail_fault(host: str, known: set[str], supplier_name: str) -> str:
    from disposable_email_domains import blocklist

    domain = _registrable(host)
    if host in blocklist or domain in blocklist:
        return "is at a throw-away mail service"
    if _FREE.fullmatch(domain) or _FREE_EVERYWHERE.fullmatch(domain):
        return "is at a free mail service, where anyone can take any name"
    if domain in known:
        return ""
    if any(_resembles(host, each) for each in known):
        return "is at a domain that looks like the one on file, but is another"
    if known:
        return "is at another domain than the one on file"
    label, name = domain.partition(".")[0].replace("-", ""), name_key(supplier_name)
    if label != name and _skeleton(label) == _skeleton(name):
        return "is at a domain that looks like the supplier's name, but is spelt otherwise"
    return "is at a domain with special letters, which can imitate others" if "xn--" in domain else ""


def _resembles(host: str, known: str) -> bool:
    from rapidfuzz.distance import OSA

    label, real = (_skeleton(each.partition(".")[0]) for each in (_registrable(host), known))
    return label == real or (len(real) > 3 and (real in _skeleton(host) or OSA.distance(label, real) <= 1))


def _skeleton(text: str) -> str:
    for letters, seen_as in _READS_AS:
        text = text.replace(letters, seen_as)
    return text


def _registrable(host: str) -> str:
    return _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def _banks_as(country: str) -> str:
    return _BANKS_AS.get(country, country)


def _same_name(holder: str, name: str) -> bool:
    """Compares two names. In "A trading as B" the account is A's, so only the supplier's own name is read both ways."""
    held = _spellings(holder)
    known = {key for part in (name, *trading_names(name)) for key in _spellings(part)}
    return any(key == each or (len(key) >= _CUT_AT and each.startswith(key)) for key in held for each in known)


def _spellings(name: str) -> set[str]:
    from anyascii import anyascii

    spelt_out = name.casefold().replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
    return {name_key(each) for each in (name, anyascii(name), anyascii(spelt_out))} - {""}
