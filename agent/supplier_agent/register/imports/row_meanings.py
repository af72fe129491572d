"""What a row of payments says: that it never happened, that money came back, or that it repeats a total."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from supplier_agent.files.tables.table import Row
from supplier_agent.register.imports.terms import key_of
from supplier_agent.text.values import shorten

_NEVER_PAID = re.compile(
    r"(?:(?:payment|bill|invoice|che(?:ck|que)) )?(?:cancell?ed|void(?:ed)?|failed|draft|deleted|rejected|declined"
    r"|denied|reversed|bounced|stopped|storniert|entwurf|annul[ée]e?|brouillon)\b.*"
)
_CAME_BACK = re.compile(
    r"(?:\w+ )?(?:credit ?(?:note|memo)|refund)|(?:vendor|supplier|bill|purchase|card|credit card|ap) credit"
    r"|purchase return|accpaycredit|gutschrift|avoir"
)
_UNSURE = re.compile(r"credit|cr|cn|debit (?:note|memo)|refunded|return(?:ed)?|reversal|chargeback")
_PER_LINE = re.compile(r"line|item|distribution", re.IGNORECASE)


def invoice_number(row: Row) -> str:
    return plain_number(row["invoice"])


def plain_number(text: str) -> str:
    """Reduce an invoice number to what its spellings share. A filler such as `n/a` or `0` is none."""
    number = re.sub(r"[\W_]", "", text[:100]).upper().lstrip("0")
    return number if re.search("[1-9]", number) else ""


def counted(rows: Sequence[tuple[Row, Decimal]]) -> Iterator[Decimal | str]:
    """Yield for each row the amount that it adds to the spend, or the reason why it is left out."""
    meant = [_meaning(row, amount) for row, amount in rows]
    paid = [(row, amount) for (row, _), amount in zip(rows, meant, strict=True) if isinstance(amount, Decimal)]
    repeats = _repeated_totals(paid)
    return (repeats.get(id(row), amount) for (row, _), amount in zip(rows, meant, strict=True))


def _meaning(row: Row, amount: Decimal) -> Decimal | str:
    for key in ("status", "type"):
        words = " ".join(re.findall(r"[^\W_]+", row[key][:100].casefold()))
        if _NEVER_PAID.fullmatch(words):
            return f"it is marked “{shorten(row[key], 40)}”, so it was not paid"
        if amount > 0 and _UNSURE.fullmatch(words):
            return f"“{shorten(row[key], 40)}” may be money that came back. If so, give it a minus sign"
        if _CAME_BACK.fullmatch(words):
            amount = -abs(amount)
    return amount


def _repeated_totals(rows: Sequence[tuple[Row, Decimal]]) -> dict[int, str]:
    """Find the rows that repeat their invoice's total. If one invoice's rows differ, the amounts are those of lines."""
    invoices = defaultdict(list)
    for row, amount in rows:
        if (number := invoice_number(row)) and not _PER_LINE.search(row.headers["amount"]):
            invoices[key_of(row["supplier"] or row.heading), number, row["date"], amount > 0].append((row, amount))
    if any(len({amount for _, amount in lines}) > 1 for lines in invoices.values()):
        return {}
    return {
        id(row): f"it repeats the invoice and the amount of line {first.line}, which count once"
        for (first, _), *later in invoices.values()
        for row, _ in later
    }
