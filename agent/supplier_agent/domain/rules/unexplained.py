"""Warnings that quote what a file mentions and the reader could not account for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from supplier_agent.domain.form.currency import USD, Exchange
from supplier_agent.domain.form.fields import IN_DOLLARS, Field
from supplier_agent.domain.form.price import Price, recurs
from supplier_agent.domain.rules.assessment import Fact, Flag
from supplier_agent.domain.rules.findings import Mention, Reading, Term
from supplier_agent.text.values import shorten

FEE = "annual_value"
PRICES = (FEE, "annual_value_usd", "total_value", "total_value_usd")
MAX_QUOTED = 2  # Warnings for one file, since a card is short.
_QUOTE_CHARS = 185
_ROUNDING = Decimal("1.005")
_TOPICS = {"auto_renews": "renewal", "renewal_term_months": "renewal", "renewal_notice_days": "notice"}
_TOPICS |= dict.fromkeys(PRICES, "the price") | {"term_months": "the term"}


@dataclass(frozen=True)
class Ceiling:
    """The most that is known to be paid. A sum within it needs no explaining."""

    yearly: Decimal
    total: Decimal
    exchange: Exchange  # Its currency is that of the two figures.
    unmarked: str  # The currency of a sum that names none.
    months: int | None = None
    renews: bool = False

    @classmethod
    def of(cls, declared: Price, facts: Sequence[Fact], exchange: Exchange) -> Self:
        """Takes the highest figures that the rules are given. One from a file already warns, if the form differs."""

        def highest(name: str) -> Decimal:
            return max((Decimal(fact.value) for fact in facts if fact.name == name), default=Decimal(0))

        names = ("annual_spend", "total_contract_value")
        yearly, total = (highest(IN_DOLLARS[name] if exchange.currency == USD else name) for name in names)
        renews = any(recurs({fact.name: fact.value}) for fact in facts)
        return cls(yearly, total, exchange, declared.currency, int(highest("term_months")) or None, renews)

    @classmethod
    def stated_in(cls, reading: Reading) -> Self:
        """Takes a file's own price."""
        said = {name.removesuffix("_usd"): str(term.value) for name, term in sorted(reading.values(), key=_usd_first)}
        yearly, total, months = (Decimal(said.get(name, 0)) for name in (FEE, "total_value", "term_months"))
        currency = said.get("currency", USD)
        total = total or yearly * months / 12
        return cls(yearly or total, total, Exchange(currency), currency, int(months) or None)

    def excess(self, mention: Mention) -> Decimal:
        """Says by how much a sum is above it. One that cannot be converted counts in full."""
        price = Price(Decimal(mention.amount), mention.currency or self.unmarked, mention.basis)
        yearly = price.yearly(self.months, self.renews)
        converted = self.exchange.convert(yearly, price.currency)
        limit = max(self.yearly, self.total) if mention.basis == "once" else self.yearly
        return yearly if converted is None else converted - limit * _ROUNDING


def _usd_first(named: tuple[str, Term]) -> bool:
    return not named[0].endswith("_usd")


def is_fee_unsettled(reading: Reading) -> bool:
    return not reading.unsettled.keys().isdisjoint(PRICES)


def beyond(reading: Reading, ceiling: Ceiling) -> list[Mention]:
    """Lists the sums above the ceiling, the largest first, and then the unexplained sentences."""
    sums = [each for each in reading.unexplained or () if each.amount and ceiling.excess(each) > 0]
    return sorted(sums, key=ceiling.excess, reverse=True) + [m for m in reading.unexplained or () if not m.amount]


def quoted_doubts(reading: Reading, fields: Sequence[Field], ceiling: Ceiling) -> Iterator[Flag]:
    """Yields one warning for each topic, with the file's own words. The last counts those that have no room."""
    labels = {field.name: field.label.lower() for field in fields} | _TOPICS
    said: dict[str, str] = {}
    for each in beyond(reading, ceiling):
        topic = labels[each.about]
        lead = "names a larger sum" if each.amount else f"also says of {topic}"
        said.setdefault(topic, f"{_place(reading, each)} {lead}, which I cannot account for: {_quoted(each)}")
    for name, unsettled in sorted(reading.unsettled.items(), key=lambda each: each[0] not in _TOPICS):
        topic, first = labels.get(name, name.replace("_", " ")), unsettled.mentions[0]
        if unsettled.why == "depends":
            rivals = " or ".join(dict.fromkeys(_quoted(term, _QUOTE_CHARS // 2) for term in unsettled.mentions[:2]))
            said.setdefault(topic, f"In {reading.name}, {topic} depends: {rivals}")
        else:
            said.setdefault(topic, f"I did not understand {_place(reading, first)} on {topic}: {_quoted(first)}")
    texts = list(said.values())[:MAX_QUOTED]
    if others := list(said)[MAX_QUOTED:]:
        texts[-1] += f" Also check {', '.join(others)}."
    return (Flag(kind="unchecked", text=text) for text in texts)


def _place(reading: Reading, words: Mention | Term) -> str:
    return f"{reading.name} (page {words.page})" if words.page else reading.name


def _quoted(words: Mention | Term, room: int = _QUOTE_CHARS) -> str:
    return f"“{shorten(words.quote, room)}”"
