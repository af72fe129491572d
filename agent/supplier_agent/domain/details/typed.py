"""Single values as people type them. An error says what is wrong and never quotes the value."""

import re
import unicodedata
from decimal import Decimal

from supplier_agent.text.addresses import parse_address
from supplier_agent.text.company_names import country_code
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import clean_text

MAX_CODE_CHARS = 80
_SEPARATORS = re.compile(r"[\s._/'’\u2010-\u2015\u2212-]")
_VAT_PREFIX = re.compile(
    r"(AT|BE|BG|CY|CZ|DE|DK|EE|EL|ES|FI|FR|GB|GR|HR|HU|IE|IT|LT|LU|LV|MT|NL|PL|PT|RO|SE|SI|SK|XI).+"
)
_VAT_COUNTRIES = {"EL": "GR", "XI": "GB"}


def parse_text(typed: object, limit: int = 200) -> str:
    if not isinstance(typed, str):
        raise InputError("Give this as text, in quotes.")
    text = " ".join(clean_text(typed, limit).split())
    if not any(character.isalnum() for character in text):
        raise InputError("This has no letters or digits. Type it again.")
    return text


def compact(typed: object) -> str:
    """Reduce a code to capitals and digits, whatever separates them and however wide they are."""
    if isinstance(typed, bool) or not isinstance(typed, str | int):
        raise InputError("Give this as text, in quotes.")
    text = unicodedata.normalize("NFKC", clean_text(str(typed), MAX_CODE_CHARS))
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
        raise InputError("A spreadsheet has rounded this number. Type it again, as text.")
    visible = (str(unicodedata.decimal(c, c)) for c in text if unicodedata.category(c) != "Cf")
    return _SEPARATORS.sub("", "".join(visible)).upper()


def parse_digits(typed: object, count: int, what: str) -> str:
    digits = compact(typed)
    if not re.fullmatch("[0-9]+", digits):
        raise InputError(f"{what} has {count} digits and no letters. Check it.")
    if len(digits) != count:
        hint = "If it starts with a zero, keep that." if len(digits) < count else "Check it."
        raise InputError(f"{what} has {count} digits, and this has {len(digits)}. {hint}")
    return digits


def parse_country(typed: object) -> str:
    try:
        return country_code(unicodedata.normalize("NFKC", parse_text(typed)))
    except InputError:
        raise InputError("This is not a country. Give its name in English, or its two letters, such as DE.") from None


def parse_email(typed: object) -> str:
    return parse_address(parse_text(typed, 400))


def parse_phone(typed: object, country: str | None = None) -> str:
    """Return the number in its international form. Without a country, it must start with its country's code."""
    import phonenumbers

    if not isinstance(typed, str):
        raise InputError("Give the phone number as text, in quotes, such as +44 20 7946 0000.")
    text = unicodedata.normalize("NFKC", clean_text(typed, MAX_CODE_CHARS))
    try:
        number = phonenumbers.parse(re.sub(r"^00\s*", "+", text), country)
    except phonenumbers.NumberParseException:
        raise InputError("Give the phone number with its country's code, such as +44 20 7946 0000.") from None
    if number.extension:
        raise InputError("Leave the extension out of the phone number.")
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        raise InputError("The phone number has too few or too many digits. Check it, and its country's code.")
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def parse_number(typed: object) -> str:
    """Read a register's number, which has no check that holds everywhere."""
    number = compact(typed)
    if not (number.isalnum() and re.search("[1-9]", number)):
        raise InputError("Give the number in letters and digits, or leave it empty.")
    return number


def parse_tax_id(typed: object, country: str | None) -> str:
    """Check a European VAT number that has its prefix, and the length of a US number."""
    from stdnum import vatin

    number = parse_number(typed)
    prefix = _VAT_PREFIX.fullmatch(number)
    # An Italian's personal code is 16 long and starts with letters of their name.
    if prefix and len(number) < 16 and _VAT_COUNTRIES.get(prefix[1], prefix[1]) == country:
        if not vatin.is_valid(number):
            raise InputError("This VAT number fails its check, so a character is wrong or missing. Check it.")
    elif country == "US":
        return parse_digits(number, 9, "A US tax id")
    return number


def parse_percent(typed: object) -> Decimal:
    text = unicodedata.normalize("NFKC", str(typed)[:40]).strip().removesuffix("%").strip().replace(",", ".")
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,20})?", text) or not 0 < Decimal(text) <= 100:
        raise InputError("Give the share as a percentage above 0 and up to 100, such as 25.")
    return Decimal(f"{Decimal(text).normalize():f}")
