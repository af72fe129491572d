"""A request as it arrives from any door, checked against the fields."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from supplier_agent.domain.form.currency import Conversion, Rate, convert
from supplier_agent.domain.form.fields import Field
from supplier_agent.text.errors import FieldErrors, InputError
from supplier_agent.text.money import CENT
from supplier_agent.text.values import Value, nearest, shorten

ID_PATTERN = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
ID_KEYS = ("request_id", "supersedes")


@dataclass(frozen=True)
class Request:
    answers: dict[str, Value]  # Money is in US dollars.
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


def parse_request(
    raw: Mapping[str, object], fields: Sequence[Field], rates: Mapping[str, Rate] | None = None
) -> Request:
    """Report every fault at once. A missing answer never gets a default."""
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
            given[name] = value

    answers: dict[str, Value] = {}
    conversions: dict[str, Conversion] = {}
    for field in fields:
        try:
            if field.type == "money" and (conversion := convert(given.get(field.name), rates or {})):
                conversions[field.name], given[field.name] = conversion, conversion.usd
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
    return Request(answers, ids.get("request_id"), conversions, ids.get("supersedes"))


def with_changes(
    given: Mapping[str, Value], changes: Mapping[str, object], fields: Sequence[Field]
) -> dict[str, object]:
    """Apply changes. An empty value clears an answer, and one that the pack no longer asks for is dropped."""
    names = key_names(fields)
    changed = {names.get(normal_key(key)) for key in changes}
    return {name: value for name, value in given.items() if name in names and name not in changed} | dict(changes)


def as_given(answers: Mapping[str, Value], conversions: Mapping[str, Conversion]) -> dict[str, Value]:
    """Return the answers in their own currencies, which a new rate does not change."""
    return dict(answers) | {name: conversion.original for name, conversion in conversions.items()}


def total_commitment(answers: Mapping[str, Value]) -> Decimal | None:
    """Work out the annual spend over the whole term, if a term was given."""
    if "term_months" not in answers:
        return None
    return (Decimal(answers["annual_spend_usd"]) * int(answers["term_months"]) / 12).quantize(CENT)
