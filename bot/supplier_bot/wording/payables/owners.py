"""Words about a supplier's owners."""

from collections.abc import Sequence


def cleared(entries: Sequence[str]) -> str:
    return f"Recorded: this owner is not {' or '.join(entries)}. That holds until new details are entered."
