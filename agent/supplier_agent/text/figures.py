"""Counts and sums as the bot writes them."""

from decimal import Decimal


def counted(count: int, noun: str = "request") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plain_decimal(amount: Decimal) -> str:
    """Writes two decimals, or all of them if there are more."""
    return f"{amount:.2f}" if amount == round(amount, 2) else f"{amount:f}"
