"""Small building blocks that the rest of the domain shares."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Set
from typing import TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from supplier_agent.text.errors import InputError

T = TypeVar("T")
Value = bool | int | str
ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)  # A text for a list of one.

# Control characters, lone surrogates, and invisible marks that could make a card read differently from the ledger.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def clean_text(text: str, limit: int) -> str:
    text = text.strip()
    if len(text) > limit:
        raise InputError(f"The text has {len(text):,} characters. Shorten it to {limit:,}.")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def the_only(found: Set[T]) -> T | None:
    """Gives the one value that was found, or None if there were none or several."""
    return next(iter(found)) if len(found) == 1 else None


def nearest(name: str, known: Iterable[str]) -> str:
    """Return the known name that a misspelt one most likely means."""
    return difflib.get_close_matches(name[:100], list(known), n=1, cutoff=0)[0]


def explain(error: ValidationError) -> str:
    """Put Pydantic's findings on one line, with list positions counted from 1."""
    faults = []
    for fault in error.errors()[:5]:
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        faults.append(f"{place}: {fault['msg']}".lstrip(": "))
    return "; ".join(faults)
