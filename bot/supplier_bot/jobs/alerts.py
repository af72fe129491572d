"""What the admins must be told, as plain data. Each of them gets it as a notice."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Alert:
    text: str  # Our own sentence, with no markup.
    detail: str = ""  # Words from elsewhere, which are shown as they are.

    @classmethod
    def from_payload(cls, payload: Mapping[str, Any]) -> Self:
        """Reads a queued alert. Version 0.1.0 queued Slack's blocks: the sentence, then the parts of the detail."""
        if "blocks" not in payload:
            return cls(**payload)
        text, *parts = (block["text"]["text"] for block in payload["blocks"])
        return cls(text, "".join(parts))
