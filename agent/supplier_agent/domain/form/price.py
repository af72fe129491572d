"""What is paid. The yearly figure and the total are derived here, and nowhere else."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

from supplier_agent.domain.form.currency import USD, Conversion
from supplier_agent.text.money import CENT, show_amount
from supplier_agent.text.prices import BASIS_WORDS, Basis
from supplier_agent.text.values import Value

SPEND = (
    "annual_spend_usd"  # The price's field. As a stored answer it is the yearly figure in dollars, if that is known.
)
PRICE = "spend"  # The stored answer that holds any price which is not simply so much a year in a dollar company.
_MONTHS: dict[Basis, int] = {"month": 1, "quarter": 3, "year": 12}


def recurs(answers: Mapping[str, Value]) -> bool:
    """Says whether one term follows another, because the contract renews itself or the request is a renewal."""
    return answers.get("auto_renews") is True or answers.get("kind") == "renewal"


@dataclass(frozen=True)
class Price:
    amount: Decimal  # Net of tax.
    currency: str
    basis: Basis

    def __str__(self) -> str:
        """Writes it in full, as it is stored and as a form is filled with it."""
        return f"{self.currency} {f'{self.amount:,.2f}'.removesuffix('.00')} {BASIS_WORDS[self.basis]}"

    @property
    def shown(self) -> str:
        return f"{show_amount(self.amount, self.currency)} {BASIS_WORDS[self.basis]}"

    def converted(self, conversion: Conversion | None) -> str:
        """Says from what a yearly figure was converted, if it was."""
        return f"{self.shown} {conversion.rate_in_words}" if conversion else ""

    @classmethod
    def of(cls, answers: Mapping[str, Value], conversions: Mapping[str, Conversion]) -> Self:
        if PRICE in answers:
            currency, amount, words = str(answers[PRICE]).split(" ", 2)
            basis = next(basis for basis, written in BASIS_WORDS.items() if written == words)
            return cls(Decimal(amount.replace(",", "")), currency, basis)
        if converted := conversions.get(SPEND):
            return cls(Decimal(converted.amount), converted.rate.currency, "year")
        return cls(Decimal(answers.get(SPEND, 0)), USD, "year")

    def at(self, rate: Decimal, currency: str) -> Self:
        return replace(self, amount=(self.amount * rate).quantize(CENT), currency=currency)

    def total(self, months: int | None) -> Decimal | None:
        """Gives what the whole term costs, or None if that depends on a term that is not known."""
        if self.basis not in _MONTHS:
            return self.amount.quantize(CENT)
        return None if months is None else (self.amount * months / _MONTHS[self.basis]).quantize(CENT)

    def yearly(self, months: int | None, renews: bool = False) -> Decimal:
        """Gives what one year costs. A shorter term costs only its total, unless it renews or is priced by the year."""
        months = months or 12
        total = self.total(months) or Decimal(0)
        if self.basis == "year":
            return self.amount.quantize(CENT)
        if self.basis == "once" or (months < 12 and not renews):
            return total.quantize(CENT)
        return (total * 12 / months).quantize(CENT)
