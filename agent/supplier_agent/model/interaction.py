"""Gemini's answer to one step. It is read here, since the SDK would build a new validator for each."""

from typing import Any

from pydantic import BaseModel


class _Usage(BaseModel):
    total_input_tokens: int | None = None
    total_output_tokens: int | None = None
    total_thought_tokens: int | None = None


class Interaction(BaseModel):
    status: str | None = None
    steps: list[dict[str, Any]] | None = None  # Kept as they came, since a tool's result must go back with them.
    errors: list[dict[str, Any]] | None = None
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        """Joins what the model wrote after the last step of another kind, less its thoughts."""
        parts: list[dict[str, Any]] = []
        for step in self.steps or ():
            if step.get("type") == "model_output":
                parts += step.get("content") or ()
            elif step.get("type") != "thought":
                parts = []
        return "".join(part.get("text") or "" for part in parts if part.get("type") == "text")

    @property
    def input_tokens(self) -> int:
        return (self.usage.total_input_tokens or 0) if self.usage else 0

    @property
    def output_tokens(self) -> int:
        """Counts thoughts too, which are billed as output."""
        usage = self.usage or _Usage()
        return (usage.total_output_tokens or 0) + (usage.total_thought_tokens or 0)
