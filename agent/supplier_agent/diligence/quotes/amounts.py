"""A charge in an order, and the arithmetic of charges."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from supplier_agent.diligence.quotes.lines import Line
from supplier_agent.text.prices import Basis

Role = Literal["fee", "part", "rate", "discount", "tax", "subtotal", "total", "gross"]
MONTHS: dict[Basis | None, int] = {"month": 1, "quarter": 3, "year": 12}
ZERO = Decimal(0)
LATER_YEARS = 99  # Stands for all years after the first, where the term is not known.


@dataclass(frozen=True)
class Charge:
    role: Role
    amount: Decimal
    currency: str
    basis: Basis | None
    line: Line
    label: str  # What it is for.
    years: tuple[int, ...] = ()  # The years of the term that it is for, if not all.
    is_prose: bool = False
    sums: tuple[Decimal, ...] = ()  # Those in its line that it was worked out from.


def same(one: Decimal, other: Decimal) -> bool:
    """Compares two amounts, allowing for rounding."""
    return abs(one - other) <= max(Decimal(1), other / 5000)


def with_role(charges: Iterable[Charge], *roles: str) -> list[Charge]:
    return [charge for charge in charges if charge.role in roles]


def sum_of(charges: Iterable[Charge]) -> Decimal:
    return sum((charge.amount for charge in charges), ZERO)


def a_year(charge: Charge) -> Decimal:
    return charge.amount * 12 / MONTHS.get(charge.basis, 12)


def is_among(amount: Decimal, amounts: Iterable[Decimal]) -> bool:
    return any(each and same(amount, each) for each in amounts)
