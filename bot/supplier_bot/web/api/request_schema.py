"""The pack's questions as JSON Schema. It only describes: every door's requests are checked by the same code."""

from collections.abc import Sequence
from typing import Any

from supplier_agent.domain.form.fields import Field

# Any other type of field is written as text. Amounts may be too, as in "75k".
_JSON_TYPES: dict[str, dict[str, Any]] = {
    "price": {"type": ["number", "string"]},
    "money": {"type": ["number", "string"]},
    "number": {"type": "number"},
    "months": {"type": "integer", "minimum": 1},
    "yesno": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
}


def request_schema(fields: Sequence[Field]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {field.name: _field_schema(field) for field in fields},
        "required": [field.name for field in fields if field.required],
        "additionalProperties": False,
    }


def _field_schema(field: Field) -> dict[str, Any]:
    text = {"type": "string"} | ({"enum": list(field.choices)} if field.choices else {"maxLength": field.max_length})
    description = f"{field.question or field.label + '.'} {field.hint}".strip()
    if field.type == "multichoice":
        return {"type": "array", "items": text, "description": description}
    return {**_JSON_TYPES.get(field.type, text), "description": description}
