"""The contract terms that a person may correct, read as people type them."""

import re
from collections.abc import Sequence
from contextlib import suppress

from supplier_agent.domain.form.fields import BUILT_IN, CONTRACT, DERIVED, Field
from supplier_agent.domain.form.term import ENDS, STARTS, TERM
from supplier_agent.domain.rules.contracts import FACT_NAMES
from supplier_agent.domain.rules.findings import Reading, Term
from supplier_agent.text.errors import FieldErrors, InputError
from supplier_agent.text.values import Value, shorten

MAX_VALUE_CHARS = 200
_FIELDS = {field.name: field for field in BUILT_IN + CONTRACT + DERIVED}
# Each term by its name in a reading, with the field of the fact that it gives.
TERMS = {name: _FIELDS[FACT_NAMES.get(name, name)] for name in (*FACT_NAMES, TERM, STARTS, ENDS)}
TERMS |= {field.name: field for field in CONTRACT}
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}
_SPAN = re.compile(r"(?:net )?([0-9]{1,4})(?:[ -]?(d|days?|w|weeks?|mos?|months?|y|years?))?")


def read_typed(term: str, value: str) -> tuple[str, Value]:
    """Gives the term's name and its value. The term may be given by its label."""
    wanted = "_".join(term.casefold().split())
    for name, field in TERMS.items():
        if wanted in (name, field.name, "_".join(field.label.casefold().split())):
            try:
                return name, _value(field, " ".join(value.casefold().split()), value)
            except InputError as error:
                raise FieldErrors({"value": str(error)}) from error
    raise FieldErrors({"term": f"Name the term to correct. It is one of: {', '.join(TERMS)}."})


def _value(field: Field, words: str, typed: str) -> Value:
    if not words or len(typed) > MAX_VALUE_CHARS:
        raise InputError(f"Give what the contract says, in at most {MAX_VALUE_CHARS} characters.")
    if field.name.endswith("_days"):
        if not (span := _SPAN.fullmatch(words)):
            raise InputError("Give a number of days, such as 30, “6 weeks” or “3 months”.")
        return str(int(span[1]) * _DAYS_IN[(span[2] or "d")[0]])
    if field.type in ("money", "price") and "annual" in field.name:
        typed = re.sub(r" ?(?:/|a |per )(?:year|yr|annum)$", "", words)
    value = field.parse(typed)
    if field.type == "number" and str(value).startswith("-"):
        raise InputError("This cannot be negative.")
    if field.name == "uptime_percent" and float(value) > 100:
        raise InputError("Give a percentage up to 100, such as 99.9.")
    return value


def as_read(term: str, contracts: Sequence[Reading]) -> str:
    """Says in words what the files were read to say of a term."""
    found = []
    for reading in contracts:
        if term in reading.terms:
            found.append(in_words(term, reading.terms[term].value))
        elif term in reading.unsettled:
            found.append("unclear")
    return " or ".join(dict.fromkeys(found)) or "not found"


def in_words(term: str, value: object) -> str:
    with suppress(InputError):
        return TERMS[term].show(TERMS[term].parse(value))
    return shorten(str(value), MAX_VALUE_CHARS)


def with_term(reading: Reading, term: str, value: Value, quote: str) -> Reading:
    """Puts a person's word in place of what was read of a term."""
    replaced = (term, term.removesuffix("_usd"))  # A price in dollars stands for the one in the file's currency too.
    terms = {name: each for name, each in reading.terms.items() if name not in replaced}
    terms[term] = Term(value=value, quote=quote)
    unsettled = {name: each for name, each in reading.unsettled.items() if name not in replaced}
    return reading.model_copy(update={"terms": terms, "unsettled": unsettled})
