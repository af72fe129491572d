"""When two spellings mean the same supplier, or the same country."""

import hashlib
import re
import unicodedata
from functools import cache, lru_cache
from urllib.parse import urlsplit

from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten

# Many unrelated companies give an address at one of these.
_SHARED_HOSTS = re.compile(
    r"(?:\w+\.)?(?:gmail|outlook|hotmail|yahoo|icloud|linkedin|facebook|instagram|x|github|google|etsy|upwork)\.com"
)
_COUNTRY_NAMES = {"uk": "GB", "great britain": "GB", "england": "GB", "scotland": "GB", "wales": "GB", "russia": "RU"}
_COUNTRY_NAMES |= {"northern ireland": "GB", "turkey": "TR", "holland": "NL", "uae": "AE", "burma": "MM"}
# Marks that writers leave out at will: accents, the points of Hebrew and Arabic, and variation selectors.
_ACCENTS = re.compile("[\\u0300-\\u036f\\u0591-\\u05c7\\u064b-\\u065f\\u0670\\ufe00-\\ufe0f]")
_TRADING_AS = re.compile(r"\b(?:d/?b/?a|t/a|trading as|doing business as)\b", re.IGNORECASE)
# Legal forms that cleanco knows only in another spelling.
_LONG_FORMS = re.compile(
    r"(?<=\S) \(?(?:(?:pty|proprietary|pvt|private|pte)\W{1,3}(?:ltd|limited)|pty|public limited company"
    r"|limited (?:liability )?(?:company|co|partnership)|(?:sdn|sendirian)\W{1,2}(?:bhd|berhad)|berhad"
    r"|gesellschaft (?:mit beschrankter haftung|mbh)|aktiengesellschaft|kommanditgesellschaft|aktiebolag"
    r"|(?:besloten|naamloze) vennootschap|societe (?:anonyme|a responsabilite limitee|par actions simplifiee)"
    r"|sociedad (?:anonima|limitada)|limitada|societa (?:per azioni|a responsabilita limitata)|kabushiki kaisha)\W*$"
)


def trading_names(name: str) -> list[str]:
    """Splits "A trading as B" into its names. The parts keep their spaces and punctuation."""
    return _TRADING_AS.split(name)


@lru_cache(maxsize=256)
def name_key(name: str) -> str:
    """Reduce a name to what its spellings share: `ACME Limited` and `Acme, Ltd.` are both `acme`."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    # cleanco takes a vowel sign at the end for punctuation, unless something follows it.
    guarded = "".join(f"{c}_" if _is_vowel_sign(c) else c for c in plain)
    bare = _bare(_LONG_FORMS.sub(" ltd", guarded))
    return "".join(c for c in bare if c.isalnum() or _is_vowel_sign(c)) or plain


def ledger_key(name: str) -> str:
    """Reduce a name as the ledger's ids and claims do. It must never change, so compare names with `name_key`."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.sub(r"[\W_]", "", _bare(plain)) or plain


def _is_vowel_sign(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Mc") and not _ACCENTS.match(character)


def _bare(name: str) -> str:
    return re.sub(r"^the ", "", _basename(_basename(name)) or name).replace("&", "and")


@lru_cache(maxsize=256)
def _basename(name: str) -> str:
    """Strip a legal form. cleanco tries each in turn, which is slow, so it gets only those that can match."""
    from cleanco.clean import custom_basename, normalized, strip_punct, strip_tail

    trimmed = strip_tail(name)
    plain = trimmed.casefold() if trimmed.isascii() else normalized(trimmed)
    words = set(strip_punct(plain).split())
    forms = sorted(form for word in words for form in _legal_forms().get(word, ()))
    return str(custom_basename(name, [(len(parts), parts) for _, parts in forms]))


@cache
def _legal_forms() -> dict[str, list[tuple[int, list[str]]]]:
    """Group the legal forms by their first word, each with its place in cleanco's order."""
    from cleanco.clean import prepare_default_terms

    forms: dict[str, list[tuple[int, list[str]]]] = {}
    for place, (_, parts) in enumerate(prepare_default_terms()):
        forms.setdefault(parts[0], []).append((place, parts))
    return forms


def tax_key(tax_id: object) -> str | None:
    """Reduce a tax id to its letters and digits, or to None if it is a filler such as `n/a` or `000`."""
    key = re.sub(r"[\W_]", "", str(tax_id or "")).upper()
    return key if len(key) > 4 and re.search("[1-9]", key) else None


def domain_key(website: object) -> str | None:
    text = str(website or "").strip().lower()
    try:
        host = (urlsplit(text if "//" in text else f"//{text}").hostname or "").removeprefix("www.").rstrip(".")
    except ValueError:
        return None
    return host if "." in host and " " not in host and not _SHARED_HOSTS.fullmatch(host) else None


def supplier_id_for(name: str, apart_as: str = "") -> str:
    """Derive a supplier's id from its name. `apart_as` gives it an id of its own although its name is taken."""
    return hashlib.sha256(f"{ledger_key(name)}/{apart_as}".encode()).hexdigest()[:16]


def country_code(value: object) -> str:
    import pycountry

    name = " ".join(str(value).casefold().replace(".", "").split()).removeprefix("the ")[:80]
    try:
        return _COUNTRY_NAMES.get(name) or str(pycountry.countries.lookup(name).alpha_2)
    except LookupError as error:
        raise InputError(
            f"“{shorten(str(value), 60)}” is not a country. Give its two-letter code, such as DE."
        ) from error
