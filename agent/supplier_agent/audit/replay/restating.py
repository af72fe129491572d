"""A past assessment in the currency of other rules, so that no amount meets a threshold in another."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from supplier_agent.domain.approval.events import Assessed
from supplier_agent.domain.form.currency import USD, Exchange, Quote
from supplier_agent.domain.form.fields import IN_DOLLARS
from supplier_agent.domain.rules.assessment import Context, Fact
from supplier_agent.domain.rules.rulebook import Rulebook
from supplier_agent.text.money import CENT, show_amount


def restated(assessed: Assessed, book: Rulebook) -> Assessed:
    """Converts the amounts that were in the company's currency of that time. With no rate they are left out."""
    context = assessed.context
    if context.currency == book.currency:
        return assessed
    amounts = amounts_of(book)
    facts = [fact for fact in assessed.facts if fact.name not in amounts]
    if quote := next(filter(None, _quotes(context, book)), None):
        names = {name: name for name in amounts - book.twins.keys()}
        if context.currency == USD:
            names |= {in_dollars: own for own, in_dollars in IN_DOLLARS.items()}
        elif not any(fact.name in book.twins.values() for fact in facts):
            names |= book.twins
        found = (fact for fact in assessed.facts if fact.name in names and is_number(fact))
        facts += [_converted(fact, names[fact.name], quote, book.currency) for fact in found]
    now = context.model_copy(update={"currency": book.currency, "rates": tuple(book.exchange(date.max).rates.values())})
    return assessed.model_copy(update={"facts": tuple(facts), "context": now})


def amounts_of(book: Rulebook) -> set[str]:
    """Names the facts that are in the company's currency, whichever that is."""
    return {fact.name for fact in book.facts if fact.type == "money" and not fact.name.endswith("_usd")}


def is_number(fact: Fact) -> bool:
    return str(fact.value).removeprefix("-").replace(".", "", 1).isdecimal()


def _quotes(context: Context, book: Rulebook) -> Iterator[Quote | None]:
    """Yields the rate that the ledger kept, then the rules' rate for that day, and then their latest."""
    yield Exchange(context.currency, context.rates).quote(context.currency, book.currency)
    if context.today:
        yield book.exchange(date.fromisoformat(context.today)).quote(context.currency)
    yield book.exchange(date.max).quote(context.currency)


def _converted(fact: Fact, name: str, quote: Quote, currency: str) -> Fact:
    amount = (Decimal(fact.value) * quote.factor).quantize(CENT)
    return fact.model_copy(update={"name": name, "value": str(amount), "shown": show_amount(amount, currency)})
