"""A request as it arrives from any door, checked against the fields."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from supplier_agent.domain.form.currency import USD, Conversion, Exchange
from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.form.price import PRICE, SPEND, Price, recurs
from supplier_agent.domain.form.term import ENDS, STARTS, TERM, date_faults, term_by_dates, term_in
from supplier_agent.text.errors import FieldErrors, InputError
from supplier_agent.text.money import parse_amount
from supplier_agent.text.prices import Stated, parse_price
from supplier_agent.text.values import Value, nearest, shorten

ID_PATTERN = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
ID_KEYS = ("request_id", "supersedes")


@dataclass(frozen=True)
class Request:
    answers: dict[str, Value]  # Money is in the company's currency, unless its name ends in _usd.
    request_id: str | None
    conversions: dict[str, Conversion]  # For each amount that was given in another currency.
    supersedes: str | None = None


def key_names(fields: Sequence[Field]) -> dict[str, str]:
    """Map every accepted key to the name that it stands for."""
    names = {alias: field.name for field in fields for alias in field.aliases}
    return {"id": "request_id"} | {key: key for key in ID_KEYS} | names | {field.name: field.name for field in fields}


def normal_key(key: str) -> str:
    """Normalise a key: `Supplier Name`, `supplier-name` and `supplierName` are all `supplier_name`."""
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", "_", key.strip()).lower()


def parse_request(raw: Mapping[str, object], fields: Sequence[Field], exchange: Exchange | None = None) -> Request:
    """Report every fault at once. A missing answer never gets a default, and a bare price is yearly."""
    exchange = exchange or Exchange()
    given, errors = _by_name(raw, fields)
    errors |= _settle_term(given, fields)
    answers: dict[str, Value] = {}
    conversions: dict[str, Conversion] = {}
    price: Price | None = None
    try:
        if SPEND in given:
            price = _price(given, exchange)
    except InputError as error:
        errors[SPEND] = str(error)
    for field in (field for field in fields if not (field.type == "price" and SPEND in given)):
        try:
            if field.type == "money" and field.name in given:
                given[field.name] = _converted(field, given[field.name], exchange, conversions)
            answer = field.parse(given[field.name]) if field.name in given else ""
            if answer != "":
                answers[field.name] = answer
            elif field.required:
                errors.setdefault(field.name, "This is required.")
        except InputError as error:
            errors[field.name] = str(error)

    ids = {key: str(given[key]).strip() for key in ID_KEYS if key in given}
    for key, value in ids.items():
        if not ID_PATTERN.fullmatch(value):
            errors[key] = "Use up to 64 letters, digits, dots, dashes or underscores, or leave it out."
    if errors:
        raise FieldErrors(errors)
    if price:
        answers |= _priced(price, answers, exchange, conversions)
    return Request(answers, ids.get("request_id"), conversions, ids.get("supersedes"))


def _by_name(raw: Mapping[str, object], fields: Sequence[Field]) -> tuple[dict[str, object], dict[str, str]]:
    """Gives each value that is not blank under its field's name, and the faults of the keys."""
    names = key_names(fields)
    given: dict[str, object] = {}
    errors: dict[str, str] = {}
    for key, value in raw.items():
        name = names.get(normal_key(key))
        if name is None:
            if len(errors) < 20:
                errors[shorten(key, 60)] = f"Unknown key. Did you mean {names[nearest(normal_key(key), names)]}?"
        elif name in given:
            errors[name] = "This is given twice. Keep one."
        elif value is not None and not (isinstance(value, str) and not value.strip()):
            given[name] = in_dollars(value) if normal_key(key) == SPEND else value
    return given, errors


def _settle_term(given: dict[str, object], fields: Sequence[Field]) -> dict[str, str]:
    """Adds the term that follows from a start and an end, and returns the faults of those dates."""
    if any(field.name in (STARTS, ENDS) and field.type != "date" for field in fields):
        return {}  # The pack has a meaning of its own for the name.
    faults = date_faults(given)
    if not faults and (months := term_by_dates(given)):
        given.setdefault(TERM, months)
    return faults


def _stated(value: object) -> Stated:
    return parse_price(value) if isinstance(value, str) else Stated(parse_amount(value), None, None, None)


def in_dollars(value: object) -> object:
    """Writes a value of the key `annual_spend_usd` in full: there a bare amount is dollars a year, in any company."""
    with suppress(InputError):
        stated = _stated(value)
        if stated.months is None:
            return str(Price(stated.amount, stated.currency or USD, stated.basis or "year"))
        return value if stated.currency else f"{USD} {value}"
    return value


def _price(given: dict[str, object], exchange: Exchange) -> Price:
    """Reads the price. A term that is named with it becomes the request's."""
    stated = _stated(given[SPEND])
    if stated.months and term_in(given) not in (None, stated.months):
        raise InputError(f"This is for {stated.months} months, but the term is {term_in(given)}. Correct one.")
    if stated.months:
        given.setdefault(TERM, stated.months)
    price = Price(stated.amount, stated.currency or exchange.currency, stated.basis or "year")
    _require_rate(price.currency, exchange.currency, exchange)
    parse_amount(price.yearly(None))  # Within the limit on amounts.
    return price


def _require_rate(source: str, target: str, exchange: Exchange) -> Decimal:
    if (quote := exchange.quote(source, target)) is None:
        lacking = target if source == exchange.currency else source
        raise InputError(
            f"The policy pack has no rate for {lacking} that is in force today. "
            f"Give the amount in {target}, or ask an admin to add one."
        )
    return quote.factor


def _priced(
    price: Price, answers: Mapping[str, Value], exchange: Exchange, conversions: dict[str, Conversion]
) -> dict[str, Value]:
    """Gives the answers that store a price, and notes its conversion to dollars."""
    stored: dict[str, Value] = {} if (price.basis, exchange.currency) == ("year", USD) else {PRICE: str(price)}
    if conversion := exchange.conversion(price.amount, price.currency, USD):
        conversions[SPEND] = conversion
        price = price.at(conversion.rate.value, USD)
    if price.currency == USD:
        stored[SPEND] = str(price.yearly(int(answers.get(TERM, 0)), recurs(answers)))
    return stored


def _converted(field: Field, value: object, exchange: Exchange, conversions: dict[str, Conversion]) -> Decimal:
    """Reads an amount into its field's currency, and notes any conversion."""
    stated, target = _stated(value), field.currency_in(exchange.currency)
    if stated.basis not in (None, "once", "year"):
        raise InputError("Give one amount, with no period.")
    factor = _require_rate(stated.currency or target, target, exchange)
    if conversion := exchange.conversion(stated.amount, stated.currency or target, target):
        conversions[field.name] = conversion
    return stated.amount * factor


def spell_out(typed: Mapping[str, Any], currency: str, *, ask: bool) -> dict[str, Any]:
    """Writes a typed price in full. A bare one with a term under a year is asked about, or else is the whole term's."""
    try:
        stated, months = _stated(typed.get(SPEND)), term_in(typed)
    except InputError:
        return dict(typed)  # `parse_request` names the fault.
    if stated.months and months not in (None, stated.months):
        return dict(typed)
    price = Price(stated.amount, stated.currency or currency, stated.basis or "year")
    if stated.basis is None and stated.amount and (stated.months or months or 12) < 12:
        whole = replace(price, basis="term")
        if ask:
            raise FieldErrors({SPEND: f"Is that for the whole term, or a year? Write “{whole}” or “{price}”."})
        price = whole
    return {**typed, SPEND: str(price)} | ({TERM: str(stated.months)} if stated.months else {})


def with_changes(
    given: Mapping[str, Value], changes: Mapping[str, object], fields: Sequence[Field]
) -> dict[str, object]:
    """Apply changes. An empty value clears an answer, and one that the pack no longer asks for is dropped."""
    names = key_names(fields)
    changed = {names.get(normal_key(key)) for key in changes}
    return {name: value for name, value in given.items() if name in names and name not in changed} | dict(changes)


def as_given(answers: Mapping[str, Value], conversions: Mapping[str, Conversion]) -> dict[str, Value]:
    """Return the answers in their own currencies, which a new rate does not change, with the price in full."""
    given = dict(answers) | {name: conversion.original for name, conversion in conversions.items()}
    if term_by_dates(answers) == answers.get(TERM, 0):
        del given[TERM]  # It follows the dates when they change.
    if SPEND in answers or PRICE in answers:
        given.pop(PRICE, None)
        given[SPEND] = str(Price.of(answers, conversions))
    return given
