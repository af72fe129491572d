"""One delivery of a command, and what came of it."""

from dataclasses import dataclass

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Event, RefusalReason, Refused


@dataclass(frozen=True)
class Once:
    """Names one delivery of a command. A second with the same key gets the first one's outcome."""

    key: str
    checks_content: bool = False  # The caller chose the key, and may use it again by mistake.
    outlives_refusal: bool = False  # A refusal does not use it up.


@dataclass(frozen=True)
class Outcome:
    case: Case
    refusal: RefusalReason | None = None
    repeated: bool = False  # The same request was already there.

    @property
    def status(self) -> str:
        return "APPROVED_ALREADY_RECORDED" if self.repeated and self.case.record else self.case.status


def refusal_in(events: list[Event]) -> RefusalReason | None:
    return next((event.reason for event in events if isinstance(event, Refused)), None)
