"""A payment run, whatever its format. Only `Destination` holds an account, and it shows none when printed."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from supplier_agent.files.tables.table import Layout
from supplier_agent.text.errors import InputError

MAX_LINES = 200_000
MAX_NAME_CHARS = 300
IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{10,30}")
_LIKE_AN_ACCOUNT = re.compile(
    r"\b[A-Z]{2}\d\d(?:[ -]?[A-Z0-9]{4}){2,7}(?:[ -]?[A-Z0-9]{1,3})?\b|\d(?:[ .-]?\d){5,}", re.IGNORECASE
)


@dataclass(frozen=True, slots=True, repr=False)
class Destination:
    """Where a line sends its money: an IBAN, or a number at a bank. With a `doubt`, it can match no account."""

    number: str = ""
    bank: str = ""  # A sort code or a routing number.
    country: str = ""  # The bank's, where the file states it.
    bic: str = ""
    doubt: str = ""


@dataclass(frozen=True, slots=True)
class Line:
    place: str  # Such as "Line 3".
    payee: str
    amount: Decimal
    currency: str
    to: Destination
    cut_at: int = 0  # The width of the name's field, if the name fills it.
    prenote: bool = False


@dataclass(frozen=True, slots=True)
class Debit:
    """Money that is collected. An offset is a debit that balances the payments."""

    place: str
    name: str
    amount: Decimal
    currency: str
    offset: bool = False


@dataclass
class Run:
    format: str
    lines: list[Line] = field(default_factory=list)
    debits: list[Debit] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # What could not be read, and totals that disagree.
    layout: Layout | None = None  # Of a table.

    def compare(self, what: str, stated: Decimal | int | None, found: Decimal | int) -> None:
        """Report a control total that the lines do not bear out."""
        if stated is None:
            self.problems.append(f"{what} cannot be read. Export the run again.")
        elif stated != found:
            self.problems.append(f"{what} is given as {stated:,}, but the lines make {found:,}. Export the run again.")


def compact(number: str) -> str:
    """Drop what people and spreadsheets put in and around a number."""
    return re.sub(r"""[\s\u200b-\u200f\u2010-\u2015'’"=./-]""", "", number).upper().removeprefix("IBAN").lstrip(":")


def masked(text: str) -> str:
    """Keep only the last four characters of whatever may be an account."""
    return _LIKE_AN_ACCOUNT.sub(lambda found: f"…{compact(found[0])[-4:]}", text)


def within_limit(count: int, name: str) -> None:
    if count > MAX_LINES:
        raise InputError(f"{name} has more than {MAX_LINES:,} lines. Split it.")
