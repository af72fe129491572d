"""The facts that the gate is given. Where sources disagree, a name has more than one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial

from supplier_agent.domain.form.currency import USD, Conversion, Exchange
from supplier_agent.domain.form.fields import IN_DOLLARS, Field
from supplier_agent.domain.form.price import SPEND, Price, recurs
from supplier_agent.domain.form.term import STARTS
from supplier_agent.domain.rules.assessment import Fact
from supplier_agent.domain.rules.audit_reports import report_facts
from supplier_agent.domain.rules.contracts import Fee, facts_in, fees_in
from supplier_agent.domain.rules.findings import Reading, Screening
from supplier_agent.domain.rules.own_documents import for_terms
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.text.values import Value

SCREENING = "sanctions_screening"
AFTER_THE_FACT = "after_the_fact"
Source = dict[str, str]  # What a fact rests on: any of its `source`, `quote` and `place`.
_DERIVED: Source = {"source": "derived"}
SUPPLIER_TOTALS = ("supplier_total", "supplier_total_usd")


def facts_of(
    book: Rulebook,
    answers: Mapping[str, Value],
    conversions: Mapping[str, Conversion] | None = None,
    other_spend: Decimal | None = Decimal(0),
    readings: Sequence[Reading] = (),
    screening: Screening | None = None,
    exchange: Exchange | None = None,
) -> tuple[Fact, ...]:
    """Gathers the facts. `other_spend` is the rest of the supplier's total, in the company's currency."""
    fields, conversions = {field.name: field for field in book.facts}, conversions or {}
    fact = partial(_fact, fields, book.currency)
    exchange = exchange or Exchange(book.currency)
    readings = for_terms(book.own_documents, readings)

    price = Price.of(answers, conversions)
    rates = {name: str(made) for name, made in conversions.items()} | {SPEND: price.converted(conversions.get(SPEND))}
    facts = [fact(name, answers[name], quote=rates.get(name, "")) for name in fields if name in answers]
    if screening and screening.conclusive and answers.get(SCREENING) != "hit":
        facts = [each for each in facts if each.name != SCREENING]
        facts.append(_screened(fields, book.currency, screening))
    facts += [found for reading in readings for found in facts_in(reading, book.facts)]
    facts += report_facts(readings, book.facts)
    said = tuple(facts)
    for currency in dict.fromkeys((book.currency, USD)):
        # The rate to dollars is that of the day on which the price was given.
        made = (
            conversions.get(SPEND) if currency == USD else exchange.conversion(price.amount, price.currency, currency)
        )
        if made or price.currency == currency:
            declared = Fee(price.at(made.rate.value, currency) if made else price, {"quote": price.converted(made)})
            files = [_converted(fees_in(reading), currency, exchange, made) for reading in readings]
            others = exchange.convert(other_spend, book.currency, currency) if other_spend else other_spend
            known = {(each.name, each.value, each.place) for each in facts}
            for name, value, source in _figures(declared, files, said, others):
                figure = fact(IN_DOLLARS[name] if currency == USD else name, str(value), **source)
                if (key := (figure.name, figure.value, figure.place)) not in known:
                    facts.append(figure)
                    known.add(key)
    return tuple(facts)


def _fact(fields: Mapping[str, Field], currency: str, name: str, value: Value, **more: str) -> Fact:
    field = fields[name]
    usual = {"name": name, "value": value, "label": field.label, "shown": field.show(value, currency)}
    return Fact.model_validate(usual | more)


def _screened(fields: Mapping[str, Field], currency: str, screening: Screening) -> Fact:
    """Gives the result of screening. To the rules a possible match is clear: it has a first step of its own."""
    shown = "possible match" if screening.matches else "clear"
    lists = ", ".join(state.edition for state in screening.lists)
    return _fact(fields, currency, SCREENING, "clear", shown=shown, source="screened", quote=lists)


def after_the_fact(book: Rulebook, facts: Sequence[Fact], asked_on: str) -> tuple[Fact, ...]:
    """Gives the fact that it started before the day of the request, or did not, if any start is known."""
    starts = [str(fact.value) for fact in dated(book, facts) if fact.name == STARTS]
    if not starts or not book.derives(AFTER_THE_FACT):
        return ()
    field, late = next(field for field in book.facts if field.name == AFTER_THE_FACT), min(starts) < asked_on
    return (Fact.derived(field, late, field.show(late)),)


def dated(book: Rulebook, facts: Sequence[Fact]) -> list[Fact]:
    """Picks the facts that are dates."""
    names = {field.name for field in book.fields if field.type == "date"}
    return [fact for fact in facts if fact.name in names]


def _converted(fees: Sequence[Fee], currency: str, exchange: Exchange, made: Conversion | None) -> list[Fee]:
    """Gives a file's prices in this currency. One in the form's currency takes the form's rate, so that they agree."""
    found = []
    for price, source in fees:
        if made and made.rate.currency == price.currency:
            found.append(Fee(price.at(made.rate.value, currency), source))
        elif (amount := exchange.convert(price.amount, price.currency, currency)) is not None:
            found.append(Fee(replace(price, amount=amount, currency=currency), source))
    return found


def _figures(
    declared: Fee, files: Sequence[Sequence[Fee]], facts: Sequence[Fact], others: Decimal | None
) -> Iterator[tuple[str, Decimal, Source]]:
    """Yields the yearly figures and the totals. The requester's price is tried on every term."""
    terms: list[int | None] = [int(fact.value) for fact in facts if fact.name == "term_months"] or [None]
    renews = any(recurs({fact.name: fact.value}) for fact in facts)
    yearly = [(declared.price.yearly(months, renews), declared.source) for months in terms]
    yearly += [(price.amount, source) for fees in files for price, source in fees if price.basis == "year"]
    highest = max(figure for figure, _ in yearly)
    rates = {declared.price: Decimal(0)}  # Each price that a total follows from, with what is paid once on top.
    for fees in files:
        once = max((price.amount for price, _ in fees if price.basis == "once"), default=Decimal(0))
        annual = [price for price, _ in fees if price.basis == "year"]
        totals = [fee for fee in fees if fee.price.basis == "term"]
        yield from (("total_contract_value", price.amount, source) for price, source in totals)
        if not totals or len(set(terms)) > 1:
            rates |= dict.fromkeys(annual, once)
        elif declared.price in annual and not once:  # The file's own total knows of a ramp or a discount.
            rates.pop(declared.price, None)
        for price, source in (fee for fee in fees if fee.price.basis != "year"):
            recurring = replace(price, amount=price.amount - once) if price.basis == "term" else price
            spread = recurring.yearly(terms[-1], renews)
            if spread > highest + 1:  # Otherwise it says nothing new of a year.
                yearly.append((spread, source))
    yield from (("annual_spend", figure, source) for figure, source in yearly)
    for price, once in rates.items():
        whole = (price.total(months) for months in terms)
        yield from (("total_contract_value", total + once, _DERIVED) for total in whole if total is not None)
    if others is not None:
        yield from (("supplier_total", figure + others, _DERIVED) for figure, _ in yearly)
