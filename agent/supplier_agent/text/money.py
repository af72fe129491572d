"""Amounts as people type them. Money is a Decimal in memory and a decimal string in the ledger."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal

from supplier_agent.text.currencies import decimals
from supplier_agent.text.errors import InputError

MAX_AMOUNT = Decimal(10) ** 12
CENT = Decimal("0.01")
CURRENCY_SIGNS = {
    "£": "GBP", "€": "EUR", "EURO": "EUR", "EUROS": "EUR", "₹": "INR", "A$": "AUD", "AU$": "AUD", "C$": "CAD",
    "CA$": "CAD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "R$": "BRL",
}  # fmt: skip

_SCALES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_DOLLARS = r"usd ?\$?|us ?\$|\$|(?:us )?dollars?"
_AMOUNT = re.compile(
    rf"(?:{_DOLLARS})? ?(?P<digits>[0-9.][0-9.,' ]*?) ?(?P<scale>{'|'.join(_SCALES)})? ?(?:{_DOLLARS})?"
    r"(?: ?(?:/|per |a )(?:year|yr|annum)| annually| yearly| p\.?a\.?)?"
)
# Each pattern fits one reading only. What fits none of them, such as 75.000 or 7,5, is ambiguous.
_NOTATIONS = (
    (re.compile(r"\d+|\d*\.\d{1,2}|(?:0|\d{4,})\.\d+|\d+\.\d{4,}"), "."),
    (re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?:,\d{2})+,\d{3}|(?:[ ']\d{3})+)(?:\.\d+)?"), "."),
    (re.compile(r"[1-9]\d{0,2}(?:\.\d{3}){2,}|(?:[1-9]\d{0,2}(?:[. ']\d{3})+|\d{4,}),\d{1,2}"), ","),
)
_EXAMPLE = "Write it like 75000, $75,000 or 75k."


def parse_amount(value: object) -> Decimal:
    """Read a non-negative amount in US dollars, to the cent."""
    if isinstance(value, str):
        amount = _read(value)
    elif isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        amount = Decimal(value)
    else:
        raise InputError(f"This is not an amount. {_EXAMPLE}")
    if not amount.is_finite():
        raise InputError(f"The amount must be a finite number. {_EXAMPLE}")
    if amount < 0:
        raise InputError("The amount cannot be negative.")
    if amount > MAX_AMOUNT:
        raise InputError(f"The amount is above the limit of {MAX_AMOUNT:,}. Check it for extra digits.")
    return abs(amount).quantize(CENT)


def _read(typed: str) -> Decimal:
    text = " ".join(unicodedata.normalize("NFKC", typed).lower().replace("’", "'").split())
    if len(text) > 60:
        raise InputError(f"This is too long for an amount. {_EXAMPLE}")
    if re.match(rf"(?:{_DOLLARS})? ?[-−–(]", text):
        raise InputError("The amount cannot be negative.")
    found = _AMOUNT.fullmatch(text)
    if not found or not re.search(r"\d", text):
        raise InputError(f"“{text}” is not one amount in US dollars. {_EXAMPLE}")
    digits, scale = found["digits"], _SCALES.get(found["scale"], 0)
    # A scale settles what the bare digits would leave open: 1,5k and 1.234M each have one sensible reading.
    if (scale and re.fullmatch(r"\d+,\d{1,2}", digits)) or (scale > 3 and re.fullmatch(r"\d+\.\d{3}", digits)):
        return Decimal(digits.replace(",", ".")).scaleb(scale)
    for pattern, point in _NOTATIONS:
        if pattern.fullmatch(digits) and not (scale > 3 and "," in digits):
            return Decimal(re.sub(rf"[^\d{point}]", "", digits).replace(",", ".")).scaleb(scale)
    raise InputError(f"“{text}” is ambiguous: its separator could mark thousands or decimals. {_EXAMPLE}")


def show_amount(amount: Decimal | str, currency: str = "USD") -> str:
    """Writes an amount for people. Dollars keep their code, since many currencies share their sign."""
    return write_amount(amount, currency).replace("GBP ", "£").replace("EUR ", "€")


def write_amount(amount: Decimal | str, currency: str) -> str:
    """Writes an amount with its currency's code, as it is stored and as a form is filled with it."""
    places = min(decimals(currency), 2)  # Amounts are kept to two decimals.
    return f"{currency} {Decimal(amount):,.{places}f}".removesuffix(".00")


def show_amounts(amounts: Mapping[str, Decimal]) -> str:
    """Writes a sum that is kept apart by currency."""
    return " and ".join(show_amount(amount, currency) for currency, amount in amounts.items())


def parse_number(value: object) -> Decimal:
    """Read a count or a percentage. Unlike an amount, it may be negative or have any number of decimals."""
    text = unicodedata.normalize("NFKC", str(value)).replace("−", "-").removesuffix("%").strip()
    sign, digits = (-1, text[1:]) if text.startswith("-") else (1, text)
    number: Decimal | None = None
    # 99.995 is a decimal, but a typed 1.500 could be fifteen hundred.
    ambiguous = isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", digits)
    if re.fullmatch(r"[0-9]{1,13}(?:\.[0-9]{1,20}|,[0-9]{1,2})?", digits) and not ambiguous:
        number = Decimal(digits.replace(",", "."))
    elif "$" not in digits:
        with suppress(InputError):
            number = parse_amount(digits)
    if number is None:
        raise InputError("This is not one clear number. Write it like 1500 or 99.9.")
    return sign * number + 0


def cents(amount: str | Decimal) -> int:
    return int(Decimal(amount) * 100)
