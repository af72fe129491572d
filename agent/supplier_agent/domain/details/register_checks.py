"""What a public register said about a supplier. It is stored in an event, so it holds no name and no number."""

from typing import Literal

from supplier_agent.text.values import Frozen

RegisterResult = Literal["valid", "invalid", "unknown"]


class RegisterCheck(Frozen):
    source: str  # Such as "VIES".
    result: RegisterResult
    checked_on: str
    note: str  # Our own words, never the register's.
    other_name: bool = False  # The register has the number under a name unlike the supplier's.

    @property
    def needs_a_look(self) -> bool:
        return self.result == "invalid" or self.other_name

    def __str__(self) -> str:
        return f"{self.source}: {self.result} on {self.checked_on} ({self.note})."
