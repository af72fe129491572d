"""A contract's terms as facts, and how a signed contract differs from what was approved."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.form.fields import BUILT_IN, CONTRACT, DERIVED, IN_DOLLARS, SOC2_OPINION, SOC2_TYPE, Field
from supplier_agent.domain.form.price import Price
from supplier_agent.domain.rules.assessment import Fact, Flag
from supplier_agent.domain.rules.findings import Reading, Term
from supplier_agent.domain.rules.unexplained import Ceiling, is_fee_unsettled, quoted_doubts
from supplier_agent.text.errors import InputError
from supplier_agent.text.prices import Basis
from supplier_agent.text.sums import sums_in
from supplier_agent.text.values import Value, shorten

FACT_NAMES = {"annual_value_usd": "annual_spend_usd", "total_value_usd": "total_contract_value_usd"}
_BASES: dict[str, Basis] = {"annual_value": "year", "total_value": "term", "one_off_fees": "once"}


class Fee(NamedTuple):
    """A price that a file states, with what it rests on."""

    price: Price
    source: dict[str, str]


def fees_in(reading: Reading) -> list[Fee]:
    """List a contract's prices in its own currency. A term that only repeats its twin in dollars is left out."""
    fees: dict[Price, Fee] = {}
    for name, term in reading.values() if reading.kind == "contract" else []:
        if basis := _BASES.get(name.removesuffix("_usd")):
            price = Price(Decimal(str(term.value)), USD if name in FACT_NAMES else _currency(reading, term), basis)
            twin = reading.terms.get(f"{name}_usd")
            if not (twin and price.currency == USD and price.amount <= Decimal(str(twin.value))):
                fees.setdefault(price, Fee(price, _source(reading, term)))
    return list(fees.values())


def _currency(reading: Reading, term: Term) -> str:
    """Names the file's currency. Where a model gave a sum without one, its quote has it."""
    if "currency" in reading.terms:
        return str(reading.terms["currency"].value)
    return next((each.currency for each in sums_in(term.quote) if each.amount == Decimal(str(term.value))), USD)


def _source(reading: Reading, term: Term) -> dict[str, str]:
    place = f"{reading.name}, page {term.page}" if term.page else reading.name
    return {"source": "document" if term.checked else "scan", "quote": term.quote, "place": place}


def facts_in(reading: Reading, fields: Sequence[Field]) -> Iterator[Fact]:
    """Turn a reading's terms into facts. One that its field cannot take, such as a region for a country, gives none."""
    for field, term in _terms(reading, fields):
        for value in _values(field, term):
            shown = {"name": field.name, "value": value, "label": field.label, "shown": field.show(value)}
            yield Fact.model_validate(shown | _source(reading, term))


def _terms(reading: Reading, fields: Sequence[Field]) -> Iterator[tuple[Field, Term]]:
    by_name = {field.name: field for field in fields}
    for name, term in reading.values():
        field = by_name.get(FACT_NAMES.get(name, name))
        if field and (reading.kind == "contract" or (reading.kind, name) == ("dpa", "data_location")):
            yield field, term


def _values(field: Field, term: Term) -> list[Value]:
    """List a term's values, since data may be kept in several countries."""
    with suppress(InputError):
        return [field.parse(term.value)]
    with suppress(InputError):
        if field.name == "data_location":
            return [field.parse(part) for part in re.split(r"(?:,| and| or)+ ", str(term.value))]
    return []


def doubts(
    readings: Sequence[Reading], answers: Mapping[str, Value], fields: Sequence[Field], ceiling: Ceiling
) -> Iterator[Flag]:
    """Name what the rules cannot see in the files, so that a person looks."""
    is_priced = any(fees_in(each) or is_fee_unsettled(each) for each in readings if each.kind == "contract")
    for reading in (reading for reading in readings if not reading.fault):
        found = list(reading.doubts)
        found += [
            f"gives “{field.label}” as “{shorten(str(term.value), 60)}”, which no rule can test"
            for field, term in _terms(reading, fields)
            if not _values(field, term)
        ]
        if reading.kind == "other":
            found.append("is of no kind that I know, so nothing was read from it")
        if reading.kind == "contract" and not is_priced:
            found.append("states no fee that I could find")
        speaks_of_data = reading.kind == "dpa" or "data_location" in reading.terms
        if speaks_of_data and answers.get("handles_customer_data") is False:
            found.append("speaks of customer data, although the form says that there is none")
        if found:
            yield Flag(kind="unchecked", text=f"{reading.name} {'; and '.join(found)}.")
        yield from quoted_doubts(reading, fields, ceiling)


def differences(approved: Sequence[Fact], read: Sequence[Reading], signed: Reading) -> tuple[str, ...]:
    terms = {fact.name: fact for fact in facts_in(signed, BUILT_IN + CONTRACT + DERIVED)}
    found = []
    for name, term in terms.items():
        before = [fact for fact in approved if fact.name == name]
        value = str(term.value).casefold()
        if not any(fact.quote == term.quote or str(fact.value).casefold() == value for fact in before):
            was = " or ".join(dict.fromkeys(fact.shown for fact in before)) or "not stated"
            found.append(f"{term.label}: approved as {was}, signed as {term.shown}. “{term.quote}” ({term.place})")
    known = {fee.price for reading in read for fee in fees_in(reading)}
    for price, source in fees_in(signed):
        if price not in known and (price.currency != USD or price.basis == "once"):
            was = " or ".join(sorted(each.shown for each in known if each.basis == price.basis)) or "not stated"
            found.append(f"Price: approved as {was}, signed as {price.shown}. “{source['quote']}” ({source['place']})")
    priced = {*IN_DOLLARS, *IN_DOLLARS.values()} if fees_in(signed) else set()
    accounted = {*terms, *priced, SOC2_OPINION.name, SOC2_TYPE.name}  # A report's facts are no part of a contract.
    lost = {fact.label: fact.shown for fact in approved if fact.place and fact.name not in accounted}
    found += [f"{label}: approved as {shown}, and not found in the signed copy." for label, shown in lost.items()]
    return tuple(found)
