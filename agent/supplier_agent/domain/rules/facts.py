"""The facts that the gate is given. Where sources disagree, a name has more than one."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from supplier_agent.domain.form.currency import USD, Conversion, Exchange
from supplier_agent.domain.form.fields import IN_DOLLARS
from supplier_agent.domain.form.price import SPEND, Price, recurs
from supplier_agent.domain.form.term import STARTS
from supplier_agent.domain.rules.assessment import Fact
from supplier_agent.domain.rules.contracts import facts_in
from supplier_agent.domain.rules.findings import Reading, Screening
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.text.prices import Basis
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
    exchange = exchange or Exchange(book.currency)

    def fact(name: str, value: Value, **more: str) -> Fact:
        shown = {
            "name": name,
            "value": value,
            "label": fields[name].label,
            "shown": fields[name].show(value, book.currency),
        }
        return Fact.model_validate(shown | more)

    price = Price.of(answers, conversions)
    rates = {name: str(made) for name, made in conversions.items()} | {SPEND: price.converted(conversions.get(SPEND))}
    facts = [fact(name, answers[name], quote=rates.get(name, "")) for name in fields if name in answers]
    if screening and screening.conclusive and answers.get(SCREENING) != "hit":
        # To the rules a possible match is clear: it has a step of its own, which comes before all others.
        shown = "possible match" if screening.matches else "clear"
        lists = ", ".join(f"{state.source} of {state.list_date}" for state in screening.lists)
        facts = [
            *(f for f in facts if f.name != SCREENING),
            fact(SCREENING, "clear", shown=shown, source="screened", quote=lists),
        ]
    facts += [found for reading in readings for found in facts_in(reading, book.facts)]
    said = tuple(facts)
    for currency in dict.fromkeys((book.currency, USD)):
        # The rate to dollars is that of the day on which the price was given.
        made = (
            conversions.get(SPEND) if currency == USD else exchange.conversion(price.amount, price.currency, currency)
        )
        if made or price.currency == currency:
            prices = [(price.at(made.rate.value, currency) if made else price, {"quote": price.converted(made)})]
            prices += _in_documents(said, currency, exchange)
            others = exchange.convert(other_spend, book.currency, currency) if other_spend else other_spend
            known = {(each.name, each.value, each.place) for each in facts}
            for name, value, source in _figures(prices, said, others):
                figure = fact(IN_DOLLARS[name] if currency == USD else name, str(value), **source)
                if (key := (figure.name, figure.value, figure.place)) not in known:
                    facts.append(figure)
                    known.add(key)
    return tuple(facts)


def after_the_fact(book: Rulebook, facts: Sequence[Fact], asked_on: str) -> tuple[Fact, ...]:
    """Gives the fact that it started before the day of the request, or did not, if any start is known."""
    starts = [str(fact.value) for fact in dated(book, facts) if fact.name == STARTS]
    if not starts or not book.derives(AFTER_THE_FACT):
        return ()
    field, late = next(field for field in book.facts if field.name == AFTER_THE_FACT), min(starts) < asked_on
    return (Fact(name=field.name, value=late, label=field.label, shown=field.show(late), source="derived"),)


def dated(book: Rulebook, facts: Sequence[Fact]) -> list[Fact]:
    """Picks the facts that are dates."""
    names = {field.name for field in book.fields if field.type == "date"}
    return [fact for fact in facts if fact.name in names]


def _in_documents(facts: Sequence[Fact], currency: str, exchange: Exchange) -> list[tuple[Price, Source]]:
    """Gives the yearly fees and totals that documents state, in this currency."""
    bases: dict[str, Basis] = {SPEND: "year", "total_contract_value_usd": "term"}
    found = []
    for fact in (fact for fact in facts if fact.place and fact.name in bases):
        if (amount := exchange.convert(Decimal(fact.value), USD, currency)) is not None:
            source = {"source": fact.source, "quote": fact.quote, "place": fact.place}
            found.append((Price(amount, currency, bases[fact.name]), source))
    return found


def _figures(
    prices: Sequence[tuple[Price, Source]], facts: Sequence[Fact], others: Decimal | None
) -> Iterator[tuple[str, Decimal, Source]]:
    """Yields the yearly figures and the totals. The first price is the requester's, and is tried on every term."""
    terms: list[int | None] = [int(fact.value) for fact in facts if fact.name == "term_months"] or [None]
    renews = any(recurs({fact.name: fact.value}) for fact in facts)
    (declared, how), *read = prices
    yearly = [(declared.yearly(months, renews), how) for months in terms]
    yearly += [(price.amount, source) for price, source in read if price.basis == "year"]
    rates, highest = [declared], max(figure for figure, _ in yearly)
    rates += [price for price, _ in read if price.basis == "year"]
    for price, source in (each for each in read if each[0].basis == "term"):
        yield "total_contract_value", price.amount, source
        if (spread := price.yearly(terms[-1])) > highest + 1:  # Otherwise the total says nothing new of one year.
            yearly.append((spread, source))
            rates.append(price)
    yield from (("annual_spend", figure, source) for figure, source in yearly)
    totals = (price.total(months) for price in rates for months in terms)
    yield from (("total_contract_value", total, _DERIVED) for total in totals if total is not None)
    if others is not None:
        yield from (("supplier_total", figure + others, _DERIVED) for figure, _ in yearly)
