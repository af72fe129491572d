"""Whether an approval still holds. Its own chain cannot say, since what ends it is written elsewhere."""

from dataclasses import dataclass
from typing import Literal

State = Literal["APPROVED", "SUSPENDED", "REPLACED", "EXPIRED", "CANCELLED"]


@dataclass(frozen=True)
class Standing:
    suspended: str  # The reason.
    replaced_by: str
    ended_on: str  # Empty until that day has passed.
    cancelled: bool = False

    @property
    def state(self) -> State:
        if self.cancelled:
            return "CANCELLED"
        if self.suspended:
            return "SUSPENDED"
        if self.replaced_by:
            return "REPLACED"
        return "EXPIRED" if self.ended_on else "APPROVED"
