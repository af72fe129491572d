"""The company's currency, and the dated rates at which others convert."""

import datetime
from collections.abc import Iterable
from decimal import Decimal
from typing import Annotated, NamedTuple, Self

from pydantic import Field as Constraint
from pydantic import StringConstraints, model_validator

from supplier_agent.text.money import CENT, show_amount, write_amount
from supplier_agent.text.values import Frozen

USD = "USD"
Code = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]
Worth = Annotated[Decimal, Constraint(gt=0, lt=10**6)]


class Rate(Frozen):
    currency: Code
    usd: Worth | None = None  # What one unit is worth in dollars,
    worth: Worth | None = None  # or else in the company's currency.
    date: datetime.date  # It holds from this day.

    @model_validator(mode="after")
    def _one_value(self) -> Self:
        if (self.usd is None) == (self.worth is None):
            raise ValueError("give either `worth`, in the pack's own currency, or `usd`")
        return self

    @property
    def value(self) -> Decimal:
        return self.usd or self.worth or Decimal(0)


class Conversion(Frozen):
    amount: str
    rate: Rate

    @property
    def original(self) -> str:
        return write_amount(self.amount, self.rate.currency)

    def __str__(self) -> str:
        return f"{show_amount(self.amount, self.rate.currency)} {self.rate_in_words}"

    @property
    def rate_in_words(self) -> str:
        rounded = Decimal(f"{self.rate.value:.5g}")
        about = "" if rounded == self.rate.value else "about "
        return f"at {about}{rounded:f}, the rate of {self.rate.date}"


class Quote(NamedTuple):
    """What one unit of a currency is worth in another."""

    factor: Decimal
    date: datetime.date = datetime.date.max  # Of the oldest rate that went into it.


class Exchange:
    def __init__(self, currency: str = USD, rates: Iterable[Rate] = ()) -> None:
        """Takes the company's currency, and the one rate of each other that is in force."""
        self.currency = currency
        # The dollar's `worth` and the company currency's `usd` are one rate, so the later of them counts.
        latest = {currency if rate.currency == USD else rate.currency: rate for rate in rates}
        self.rates = {rate.currency: rate for rate in latest.values()}

    @classmethod
    def on(cls, day: datetime.date, currency: str, rates: Iterable[Rate]) -> Self:
        """Takes the latest rates that are not in the future. Of two of one day, the one that comes later counts."""
        return cls(currency, (rate for rate in sorted(rates, key=lambda rate: rate.date) if rate.date <= day))

    def quote(self, source: str, target: str | None = None) -> Quote | None:
        """Finds the rate from one currency to another, by default the company's."""
        target = target or self.currency
        if source == target:
            return Quote(Decimal(1))
        one, other = self._in_dollars(source), self._in_dollars(target)
        if not (one and other):
            one, other = self._in_own(source), self._in_own(target)
        return Quote(one.factor / other.factor, min(one.date, other.date)) if one and other else None

    def convert(self, amount: Decimal, source: str, target: str | None = None) -> Decimal | None:
        quote = self.quote(source, target)
        return (amount * quote.factor).quantize(CENT) if quote else None

    def conversion(self, amount: Decimal, source: str, target: str) -> Conversion | None:
        """Describes a conversion for the ledger, or returns None if there is none to make or no rate."""
        if source == target or (quote := self.quote(source, target)) is None:
            return None
        factor = quote.factor if len(str(quote.factor)) < 12 else Decimal(f"{quote.factor:.8g}")
        value = {"usd" if target == USD else "worth": factor}
        return Conversion(
            amount=str(amount), rate=Rate.model_validate({"currency": source, "date": quote.date} | value)
        )

    def _in_dollars(self, currency: str) -> Quote | None:
        rate = self.rates.get(currency)
        if currency == USD:
            return Quote(Decimal(1))
        return Quote(rate.usd, rate.date) if rate and rate.usd else None

    def _in_own(self, currency: str) -> Quote | None:
        """Values a currency in the company's: by its `worth`, or else through the dollar."""
        if currency == self.currency:
            return Quote(Decimal(1))
        if (rate := self.rates.get(currency)) and rate.worth:
            return Quote(rate.worth, rate.date)
        dollars = self._in_dollars(currency)
        if currency == USD:
            own = self._in_dollars(self.currency)
            return Quote(1 / own.factor, own.date) if own else None
        dollar = self._in_own(USD)
        return Quote(dollars.factor * dollar.factor, min(dollars.date, dollar.date)) if dollars and dollar else None
