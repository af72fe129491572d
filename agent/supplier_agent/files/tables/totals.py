"""Rows that add up other rows."""

from collections.abc import Sequence
from decimal import Decimal

from supplier_agent.files.tables.amounts import read_amounts
from supplier_agent.files.tables.table import Row


def without_totals(rows: Sequence[Row], amount: str, identifying: Sequence[str]) -> list[Row]:
    """Leave out notes and totals. `identifying` are the columns that a real row fills, such as a name and a date.

    A total shows two of three signs: it says so, it lacks such cells, and it equals the sum of the rows above it.
    """
    kept: list[Row] = []
    running = Decimal(0)
    starts = {running}  # The running sum wherever a part may have begun.
    previous = None
    for row, value in zip(rows, read_amounts(rows, amount), strict=True):
        if previous and row.headers is not previous.headers:
            starts.add(running)
        previous = row
        cells = [row[key] for key in identifying if key in row.headers]
        adds_up = isinstance(value, Decimal) and round(running - value, 2) in starts
        labelled = row.says_total and (not all(cells) or (len(cells) == 1 and (adds_up or row.filled <= 2)))
        hinted = not any(cells) or (not all(cells) and any(cell.lower().startswith("total") for cell in cells))
        if row.is_note or labelled or (adds_up and (hinted or (row.says_total and len(kept) > 1))):
            starts.add(round(running, 2))
        else:
            kept.append(row)
            running += value if isinstance(value, Decimal) else 0
    return kept
