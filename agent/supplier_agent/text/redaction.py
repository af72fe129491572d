"""Take contact details, payment details and secrets out of text that is about to leave the machine.

Every pattern is bounded or starts only at the edge of a token, so time grows in step with the text.
"""

import re
import threading
from collections.abc import Mapping
from typing import Any

from cachetools import LRUCache, cached
from pydantic import BaseModel

_REMEMBERED_CHARS = 100_000
_SECRET = "[secret]"
_GAP = r" \xa0\u2009\u202f"  # Word processors and web pages put these spaces and dashes into numbers.
_DASH = r"\u2010-\u2013\-"
_AFTER_LABEL = rf"[\s:#=*_|{_DASH}]{{0,6}}"
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]{1,50}-----|\Z)", re.DOTALL
)
_TOKEN = re.compile(
    r"(?<![\w-])(?:(?:xox[a-z]|xapp|glpat|tvly|sk)-(?=[\w-]*\d)[\w-]{16,}|(?:gh[pousr]|github_pat|lsv2|[sr]k_live|[sr]k_test"
    r"|whsec)_\w{16,}|(?:hf|npm)_[A-Za-z0-9]{30,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|A[KS]IA[A-Z0-9]{16}\b"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|hooks\.slack\.com/[\w/]{20,}"
)
_SECRET_LABEL = r"(?:pass(?:word|wd|phrase|code)|pwd|secret|token|(?:api|access|secret|private)[ _-]?key)"
_LABELLED_SECRETS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"""((?<![a-z]){_SECRET_LABEL}["'*]{{0,2}}[ \t]{{0,3}}[:=](?:\*{{1,2}}(?=\s))?+[ \t]{{0,3}})"""
        r"""(?![$€£]?\d{1,3}\.\d+(?!\S)|[$€£]\d[\d.,]*(?!\S))(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|\S+)""",
        rf"(\b{_SECRET_LABEL} is )(?=\S{{0,40}}\d)(?=\S{{0,40}}[a-z])\S{{6,}}",
        r"(\bbearer )(?=[\w.~+/=-]*\d)[\w.~+/=-]{16,}",
        r"(\bauthorization: ?basic )[a-z0-9+/=]{8,}",
        r"(://[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)",
    )
)
_EMAIL = re.compile(r"(?:[\w.]{0,31}\w['’])?[\w.%+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
_IBAN = re.compile(rf"(?<![\w-])(?=([A-Za-z]{{2}}[0-9]{{2}}(?:[{_GAP}-]?[A-Za-z0-9]){{11,30}})\b)")
_CARD = re.compile(
    rf"(?<![\w-])(?<!\d[.,])(?=([2-6](?:\d{{12,18}}|\d{{3}}([.{_GAP}{_DASH}])"
    r"(?:\d{6}\2\d{4,5}|\d{4}\2\d{4}\2\d{4})))(?![\w-]))"
)
_ACCOUNT = re.compile(
    r"(\b(?:account|acct|a/c|routing|aba|sort[ -]?code|bsb|iban)\b\.?(?: (?:number|num|no|nr)\b\.?)?"
    rf"(?: is)?{_AFTER_LABEL})"
    r"(?!\d{4}-\d\d-\d\d\b|20\d\d-20\d\d\b)(?:[A-Z]{2})?\d(?:[ -]?\d){5,33}(?!\w|[.,]\d| ?(?:usd|eur|gbp|dollars))",
    re.IGNORECASE,
)
_LABELLED_PHONE = re.compile(
    r"(\b(?:(?:tele)?phone|tel|mobile|cell|fax|whatsapp|call)\b\.?(?: (?:number|no|me|us|him|her|them)\b\.?)?"
    rf"(?: (?:is|on|at))?{_AFTER_LABEL})"
    r"(?!\d{4}[/-]\d\d[/-]\d\d|\d\d?[./-]\d\d?[./-]\d{4}\b|20\d\d[/–-]20\d\d\b)"
    rf"[+(]{{0,2}}\d(?:[()./{_GAP}{_DASH}]{{0,2}}\d){{6,14}}(?!\w)",
    re.IGNORECASE,
)
_INTERNATIONAL = re.compile(
    rf"(?<![\w+])(?:\(?\+\d|(?<![.,/-])(?<!\d )00[1-9](?=\d{{0,2}} ))(?:[().{_GAP}{_DASH}]{{0,2}}\d){{6,16}}"
)
# Bare digits could be anything, so a national number needs its usual separators.
_NATIONAL = re.compile(
    r"(?<![\w+-])(?<![^\d]/)(?<!\d[.,])(?:(?:1[ .-])?"
    rf"(?:\([2-9]\d\d\)[{_GAP}-]?|[2-9]\d\d[.{_GAP}{_DASH}])[2-9]\d\d[.{_GAP}{_DASH}]\d{{4}}(?:x\d{{1,5}})?"
    r"|0[1-9](?:[ .]\d\d){4}|(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3} )(?:\d{3,4}[ -]\d{3,4}|\d{6,8}))(?![\w-]|[.,]\d)"
)
_REFERENCE = re.compile(
    r"(?:\b(?:po|p\.o\.|order|invoice|inv|ref|quote|contract|usd|eur|gbp)(?: (?:number|no\.?))?|[$€£])[ :#]{0,3}$",
    re.IGNORECASE,
)


def redact(text: str) -> str:
    text = _TOKEN.sub(_SECRET, _PRIVATE_KEY.sub(_SECRET, text))
    for pattern in _LABELLED_SECRETS:
        text = pattern.sub(rf"\1{_SECRET}", text)
    if "@" in text:
        text = _EMAIL.sub("[email]", text)
    text = _replace(text, [(m.start(), _iban_length(m[1])) for m in _IBAN.finditer(text)], "[iban]")
    text = _INTERNATIONAL.sub(_international, text)
    cards = [(m.start(), len(m[1])) for m in _CARD.finditer(text) if _luhn(m[1]) and not _is_reference(m)]
    text = _ACCOUNT.sub(r"\1[account]", _replace(text, cards, "[card]"))
    text = _LABELLED_PHONE.sub(r"\1[phone]", text)
    return _NATIONAL.sub(lambda found: found[0] if _is_reference(found) else "[phone]", text)


def without_accounts(text: str) -> str:
    """Take out IBANs and labelled account numbers, and nothing else."""
    text = _replace(text, [(m.start(), _iban_length(m[1])) for m in _IBAN.finditer(text)], "[iban]")
    return _ACCOUNT.sub(r"\1[account]", text)


def _replace(text: str, spans: list[tuple[int, int]], placeholder: str) -> str:
    """Replace spans, each a start and a length. One that is empty, or starts inside another, is passed over."""
    kept, position = [], 0
    for start, length in spans:
        if length and start >= position:
            kept.append(text[position:start])
            position = start + length
    return placeholder.join([*kept, text[position:]])


def _is_reference(found: re.Match[str]) -> bool:
    return bool(_REFERENCE.search(found.string, max(0, found.start() - 24), found.start()))


def _word_ends(candidate: str) -> list[int]:
    """List where a candidate could end, longest first, since it may run on into the words after it."""
    return [word.end() for word in re.finditer(r"\w+", candidate)][::-1]


def _iban_length(candidate: str) -> int:
    for end in _word_ends(candidate):
        code = re.sub(r"\W", "", candidate[:end])
        if len(code) < 15 or sum(map(str.isdigit, code)) < 10 or code[:2].upper() in ("PO", "FY"):
            break
        if int("".join(str(int(character, 36)) for character in code[4:] + code[:4])) % 97 == 1:
            return end
    return 0


def _luhn(number: str) -> bool:
    digits = [int(character) for character in reversed(number) if character.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _international(found: re.Match[str]) -> str:
    import phonenumbers

    def possible(number: phonenumbers.PhoneNumber) -> bool:
        return phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE

    for test in (phonenumbers.is_valid_number, possible):
        for end in _word_ends(found[0]):
            try:
                if test(phonenumbers.parse(re.sub("^00", "+", found[0][:end]))):
                    return "[phone]" + found[0][end:]
            except phonenumbers.NumberParseException:
                continue
    return found[0]


@cached(LRUCache(_REMEMBERED_CHARS, getsizeof=len), lock=threading.Lock())
def _redact_once(text: str) -> str:
    """Redacts, and remembers: every prompt holds the same keys and much the same policies."""
    return redact(text)


def scrub(value: object, label: str = "") -> Any:
    """Returns plain JSON values, with every text redacted. A key counts as its value's label, as in `contact_phone`.

    It must come before serialising: JSON's escapes hide what the patterns look for.
    """
    if value is None or isinstance(value, bool | float):
        return value
    if isinstance(value, BaseModel):
        return scrub(value.model_dump(mode="json"))
    if isinstance(value, Mapping):
        return {_redact_once(str(key)): scrub(each, str(key)) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [scrub(each, label) for each in value]
    text = _redact_once(str(value).encode(errors="replace").decode())
    if label:
        prefix = f"{label.replace('_', ' ')}: "
        text = _redact_once(prefix + text).removeprefix(prefix)
    return value if isinstance(value, int) and text == str(value) else text
