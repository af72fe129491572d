"""An event, and its place in a chain."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from supplier_agent.domain.approval.people import Door
from supplier_agent.text.values import Frozen

EVENT_TYPES: dict[str, type["Event"]] = {}


class Event(Frozen):
    wakes: ClassVar[bool] = False  # The request's graph has work to do after it.
    shown: ClassVar[bool] = True  # It changes what people should see.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        EVENT_TYPES[cls.__name__] = cls


@dataclass(frozen=True)
class Entry:
    """An event in its place in a chain."""

    seq: int
    at: datetime
    actor: str
    door: Door
    event: Event
    hash: str


def stamp(at: datetime) -> str:
    """UTC, in a form that sorts as text."""
    return at.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
