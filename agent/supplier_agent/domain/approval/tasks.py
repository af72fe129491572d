"""What is left to do after an approval."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from supplier_agent.domain.approval import events as e


@dataclass
class Task:
    """Something that a group must do after the approval."""

    number: int
    what: str
    groups: tuple[str, ...]
    given_at: datetime
    due: str | None = None  # Its last day.
    policy_id: str = ""
    reference: str = ""
    closed_by: str | None = None
    closed_at: datetime | None = None
    void: bool = False  # The approval was cancelled before it was done.
    missed: bool = False
    calls: dict[str, list[tuple[datetime, e.CallReason]]] = field(default_factory=dict)

    @property
    def is_open(self) -> bool:
        return not (self.closed_by or self.void)

    @property
    def open_to(self) -> tuple[str, ...]:
        """Names the groups that may close it: its own and, once nobody in those was found, the admins."""
        stalled = any(why == "stalled" for calls in self.calls.values() for _, why in calls)
        return (*self.groups, "admins") if stalled else self.groups

    def as_json(self) -> dict[str, object]:
        return {
            "number": self.number,
            "what": self.what,
            "groups": list(self.groups),
            "policy_id": self.policy_id or None,
            "due": self.due,
            "state": self.state,
            "reference": self.reference or None,
            "closed_by": self.closed_by,
            "closed_at": e.stamp(self.closed_at) if self.closed_at else None,
        }

    @property
    def state(self) -> Literal["open", "overdue", "done", "void"]:
        if self.is_open:
            return "overdue" if self.missed else "open"
        return "done" if self.closed_by else "void"
