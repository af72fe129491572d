"""Functions that the model may ask us to run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from supplier_agent.model.tracing import span

MAX_STEPS = 4  # Calls to the model for one reply. The last may use no tool.
MAX_CALLS_A_STEP = 3
_MAX_ARGUMENT_CHARS = 500


@dataclass(frozen=True)
class Tool:
    """Takes one text. It must only read: whoever wrote the model's input may be choosing that text."""

    name: str
    description: str
    parameter: str
    run: Callable[[str], object]

    @property
    def declaration(self) -> dict[str, Any]:
        schema = {"type": "object", "properties": {self.parameter: {"type": "string"}}, "required": [self.parameter]}
        return {"type": "function", "name": self.name, "description": self.description, "parameters": schema}


def run_calls(tools: Sequence[Tool], calls: Sequence[Mapping[str, Any]]) -> list[object]:
    """Give one result for each call, even a refused one: Gemini requires that."""
    too_many = {"error": f"Not run. Make at most {MAX_CALLS_A_STEP} calls at a time."}
    return [_run(tools, call) if number < MAX_CALLS_A_STEP else too_many for number, call in enumerate(calls)]


def _run(tools: Sequence[Tool], call: Mapping[str, Any]) -> object:
    tool = next((tool for tool in tools if tool.name == call.get("name")), None)
    if tool is None:
        return {"error": f"There is no such tool. Use {' or '.join(tool.name for tool in tools)}."}
    arguments = call.get("arguments")
    text = arguments.get(tool.parameter) if isinstance(arguments, dict) else None
    if not isinstance(text, str) or not 0 < len(text) <= _MAX_ARGUMENT_CHARS:
        return {"error": f"Give {tool.parameter} as text of at most {_MAX_ARGUMENT_CHARS} characters."}
    with span(tool.name, "tool", {tool.parameter: text}) as outputs:
        outputs["result"] = tool.run(text)
        return outputs["result"]
