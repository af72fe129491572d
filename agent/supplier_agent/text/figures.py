"""Counts, lists and sums as the bot writes them."""

from collections.abc import Sequence
from decimal import Decimal


def counted(count: int, noun: str = "request") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str], joint: str = "and") -> str:
    """Writes "a, b and c"."""
    return f" {joint} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def first_few(items: Sequence[str], most: int = 10, separator: str = ", ", total: int | None = None) -> str:
    """Writes "a, b and 3 more". `total` is needed if the items are themselves only the first of a longer list."""
    more = (len(items) if total is None else total) - most
    return separator.join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


def as_number(amount: Decimal) -> int | float:
    """Gives a whole amount as an integer, so that JSON shows no fraction."""
    return float(amount) if amount % 1 else int(amount)


def plain_decimal(amount: Decimal) -> str:
    """Writes two decimals, or all of them if there are more."""
    return f"{amount:.2f}" if amount == round(amount, 2) else f"{amount:f}"
