"""The contract terms that a person may correct, read as people type them."""

import re
from collections.abc import Sequence
from contextlib import suppress

from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.form.fields import BUILT_IN, CONTRACT, Field
from supplier_agent.domain.form.term import ENDS, STARTS, TERM
from supplier_agent.domain.rules.contracts import FACT_NAMES
from supplier_agent.domain.rules.findings import Reading, Term
from supplier_agent.domain.rules.unexplained import FEE
from supplier_agent.text.currencies import current_codes
from supplier_agent.text.errors import FieldErrors, InputError
from supplier_agent.text.money import show_amount
from supplier_agent.text.prices import parse_price
from supplier_agent.text.values import Value, shorten

MAX_VALUE_CHARS = 200
# A corrected price is kept with its currency, as "EUR 75000.00".
_PRICES = {FEE: "Annual spend", "total_value": "Total contract value", "one_off_fees": "One-off fees"}
TERMS = {name: Field(name=name, label=label, type="price") for name, label in _PRICES.items()}
TERMS |= {field.name: field for field in BUILT_IN if field.name in (TERM, STARTS, ENDS)}
TERMS |= {field.name: field for field in CONTRACT}
_IN_A_YEAR = {"month": 12, "quarter": 4, "year": 1, None: 1}
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}
_SPAN = re.compile(r"(?:net )?([0-9]{1,4})(?:[ -]?(d|days?|w|weeks?|mos?|months?|y|years?))?")


def read_typed(term: str, typed: str, contracts: Sequence[Reading] = ()) -> tuple[str, Value]:
    """Gives the term's name and its value. The term may be given by its label."""
    wanted = _key(term)
    name = next((name for name, field in TERMS.items() if wanted in (_key(name), _key(field.label))), None)
    if name is None:
        raise FieldErrors({"term": f"Name the term to correct. It is one of: {', '.join(TERMS)}."})
    try:
        if not typed.strip() or len(typed) > MAX_VALUE_CHARS:
            raise InputError(f"Give what the contract says, in at most {MAX_VALUE_CHARS} characters.")
        return name, _price(name, typed, contracts) if name in _PRICES else _value(TERMS[name], typed)
    except InputError as error:
        raise FieldErrors({"value": str(error)}) from error


def _key(words: str) -> str:
    return "_".join(words.casefold().replace("-", " ").split()).removesuffix("_usd")


def _price(term: str, typed: str, contracts: Sequence[Reading]) -> str:
    """Reads a price. A bare number is in the currency of the file that states it."""
    stated, speaking = parse_price(typed), [each for each in contracts if speaks_of(each, term)] or contracts
    currency = stated.currency or next(map(_currency, speaking), USD)
    if currency not in current_codes():
        raise InputError("Give the currency by its code, such as EUR.")
    if term == FEE and stated.basis in _IN_A_YEAR:
        return f"{currency} {stated.amount * _IN_A_YEAR[stated.basis]}"
    if term == FEE or stated.basis not in (None, "once", "term"):
        raise InputError(
            "Give a price for a month or a year as the annual spend, and a whole sum as a total or one-off."
        )
    return f"{currency} {stated.amount}"


def _value(field: Field, typed: str) -> Value:
    if field.name.endswith("_days"):
        if not (span := _SPAN.fullmatch(" ".join(typed.casefold().split()))):
            raise InputError("Give a number of days, such as 30, “6 weeks” or “3 months”.")
        return str(int(span[1]) * _DAYS_IN[(span[2] or "d")[0]])
    value = field.parse(typed.strip())
    if field.type == "number" and str(value).startswith("-"):
        raise InputError("This cannot be negative.")
    if field.name == "uptime_percent" and float(value) > 100:
        raise InputError("Give a percentage up to 100, such as 99.9.")
    return value


def _currency(reading: Reading) -> str:
    return str(reading.terms["currency"].value) if "currency" in reading.terms else USD


def _names(term: str) -> tuple[str, ...]:
    """Names the term, and its twin in dollars if it has one."""
    return (term, f"{term}_usd") if f"{term}_usd" in FACT_NAMES else (term,)


def speaks_of(reading: Reading, term: str) -> bool:
    return any(name in reading.terms or name in reading.unsettled for name in _names(term))


def as_read(term: str, contracts: Sequence[Reading]) -> str:
    """Says in words what the files were read to say of a term."""
    found = [_said(term, reading) for reading in contracts if speaks_of(reading, term)]
    return " or ".join(dict.fromkeys(found)) or "not found"


def _said(term: str, reading: Reading) -> str:
    name = next((name for name in _names(term) if name in reading.terms), None)
    if name is None:
        return "unclear"
    value = reading.terms[name].value
    if term not in _PRICES:
        return in_words(term, value)
    currency = _currency(reading) if name == term else USD
    return in_words(term, f"{currency} {value}")


def in_words(term: str, value: object) -> str:
    if term in _PRICES:
        currency, amount = str(value).split()
        return show_amount(amount, currency)
    with suppress(InputError):
        return TERMS[term].show(TERMS[term].parse(value))
    return shorten(str(value), MAX_VALUE_CHARS)


def with_term(reading: Reading, term: str, value: Value, quote: str) -> Reading:
    """Puts a person's word in place of all that was read or doubted of a term."""
    replaced, given = set(_names(term)), {term: value}
    if term in _PRICES:
        currency, amount = str(value).split()
        given = dict.fromkeys(_names(term) if currency == USD else [term], amount)
        if currency != _currency(reading):  # A file has one currency, so its other prices were misread too.
            given["currency"] = currency
            replaced |= {"currency", *(name for name in FACT_NAMES if name.removesuffix("_usd") in reading.terms)}
    terms = {name: each for name, each in reading.terms.items() if name not in replaced}
    changes = {
        "terms": terms | {name: Term(value=each, quote=quote) for name, each in given.items()},
        "unsettled": {name: each for name, each in reading.unsettled.items() if name not in replaced},
        "unexplained": reading.unexplained and tuple(each for each in reading.unexplained if each.about != term),
    }
    return reading.model_copy(update=changes)
