"""Amounts in other currencies, converted by the pack's dated rates."""

import datetime
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Annotated

from pydantic import Field as Constraint
from pydantic import StringConstraints

from supplier_agent.text.errors import InputError
from supplier_agent.text.money import CURRENCY_SIGNS, parse_amount, show_amount
from supplier_agent.text.values import Frozen

_SIGNS = CURRENCY_SIGNS | {"POUND": "GBP", "POUNDS": "GBP", "YEN": "JPY"}
_MARK = re.compile(r"[€£₹¥]|(?<![a-z])(?:[a-z]{1,2}\$|[a-z]{3,6}(?![a-z]))", re.IGNORECASE)


class Rate(Frozen):
    currency: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]
    usd: Annotated[Decimal, Constraint(gt=0, lt=10**6)]  # What one unit is worth.
    date: datetime.date  # It holds from this day.


class Conversion(Frozen):
    amount: str
    rate: Rate

    @property
    def usd(self) -> Decimal:
        return parse_amount(Decimal(self.amount) * self.rate.usd)

    @property
    def original(self) -> str:
        return show_amount(self.amount, self.rate.currency)

    def __str__(self) -> str:
        return f"{self.original} at {self.rate.usd}, the rate of {self.rate.date}"


def rates_on(day: datetime.date, rates: Iterable[Rate]) -> dict[str, Rate]:
    return {rate.currency: rate for rate in sorted(rates, key=lambda rate: rate.date) if rate.date <= day}


def names_currency(text: str, code: str) -> bool:
    return any(_SIGNS.get(mark.upper(), mark) == code for mark in _MARK.findall(text))


def convert(value: object, rates: Mapping[str, Rate]) -> Conversion | None:
    """Convert an amount at the pack's rate, or return None if it names no other currency than US dollars."""
    text = value if isinstance(value, str) and len(value) < 100 else ""
    currencies: set[str] = set()

    def take_out(mark: re.Match[str]) -> str:
        if mark[0] == "¥":
            raise InputError("¥ could be yen or yuan. Write JPY or CNY.")
        code = _SIGNS.get(mark[0].upper(), mark[0].upper())
        is_currency = code in rates or code in _SIGNS.values() or re.fullmatch("[A-Z]{3}", mark[0])
        if code in ("USD", "PER") or not is_currency:
            return mark[0]
        currencies.add(code)
        return " "

    rest = _MARK.sub(take_out, text)
    if not currencies:
        return None
    if len(currencies) > 1 or re.search("usd|us ?[$d]", rest, re.IGNORECASE):
        raise InputError("This names two currencies. Give one amount.")
    if (currency := currencies.pop()) not in rates:
        raise InputError(
            f"The policy pack has no rate for {currency} that is in force today. "
            "Give the amount in US dollars, or ask an admin to add one."
        )
    return Conversion(amount=str(parse_amount(rest)), rate=rates[currency])
